"""Changes, commitments and dates, through the served API: `python -m benchmarks.time_and_change`.

See docs/benchmarks/memory.md for what each figure counts.
"""

import argparse
import json
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from apps.core.text import folded
from benchmarks.capture_cases.cases import rows_of
from benchmarks.harness import Client, Organization, Server, served

CASES = Path(__file__).with_name("time_cases")
Row = dict[str, Any]
Scores = Iterator[tuple[str, bool]]  # each under the name of its figure
NOW = datetime.now(UTC)
OTHERS = 5
SIZES = (500, 5_000)
COPIES = """
    WITH own AS (SELECT m FROM memories_memory m WHERE person_id = '{person_id}' AND state = 'live')
    INSERT INTO memories_memory SELECT copy.*
    FROM generate_series(1, 100) n, own, jsonb_populate_record(
        m, jsonb_build_object('id', md5((m).digest || n), 'digest', md5((m).digest || n))
    ) AS copy LIMIT {size} - (SELECT count(*) FROM own)
"""


class Person:
    def __init__(self, agent: Client) -> None:
        self.agent, self.ref = Client(agent.port, agent.key), uuid4().hex
        self.agent.put(f"/people/{self.ref}/consent", {"granted": True})

    def say(self, conversation: str, *messages: Row) -> list[Row]:
        body = {"person": self.ref, "conversation": self.ref + conversation, "messages": messages}
        return list(self.agent.post("/turns", body)["results"])

    def told(self, message: str = "hello") -> list[Row]:
        body = {"person": self.ref, "conversation": uuid4().hex, "message": message}
        return list(self.agent.post("/context", body)["items"])

    def entries(self) -> set[str]:
        """Each memory by its id, and each value or item of a list by itself."""
        values = (each["value"] for each in self.told() if each["type"] == "field")
        items = (item for value in values for item in (value if type(value) is list else [value]))
        ids = (each["id"] for each in self.told() if each["type"] == "memory")
        return {*ids, *(folded(str(item)) for item in items)}


def typed(text: str, at: datetime | str) -> Row:
    return {"role": "user", "content": text, "at": at if isinstance(at, str) else at.isoformat()}


def before_and_after(agent: Client, row: Row) -> tuple[set[str], set[str]]:
    person, is_at_once = Person(agent), row["kind"] == "correction"
    person.say("first", typed(row["held"], NOW - timedelta(days=21)))
    before = person.entries()
    if old := folded(row.get("old") or ""):  # the other items of its list stay
        before = {each for each in before if old in each or each in old} or before
    later = NOW - timedelta(days=21, minutes=-1) if is_at_once else NOW
    person.say("first" if is_at_once else "second", typed(row["said"], later))
    return before, person.entries()


def changed(agent: Client, row: Row) -> Scores:
    before, after = before_and_after(agent, row)
    yield "first fact kept", bool(before)
    if before:
        for name in ("", f" ({row['kind']})", " (field)" if row.get("field") else " (memory)"):
            yield f"changed fact left the context{name}", not before <= after


def holding(agent: Client, row: Row) -> Scores:
    before, after = before_and_after(agent, row)
    if before:
        for name in ("", " (field)" if row.get("field") else " (memory)"):
            yield f"true fact wrongly ended{name}", not before <= after


def bystanders(agent: Client, row: Row) -> Scores:
    """The person also holds other facts, in the same language, which the change does not touch."""
    person = Person(agent)
    for text in row["others"]:
        person.say("first", typed(text, NOW - timedelta(days=21)))
    listed = partial(person.agent.get, f"/memories?person={person.ref}")
    before = {each["id"] for each in listed()["results"]}
    person.say("second", typed(row["said"], NOW))
    after = {each["id"] for each in listed()["results"]}
    yield from (("unrelated fact wrongly ended", id not in after) for id in before)


def _with_others(rows: list[Row]) -> list[Row]:
    """Each change, with the facts of some other rows in place of its own."""
    rows = [{**row, "field": None} for row in rows if row["kind"] != "correction"]
    for row in rows:
        others = [e["held"] for e in rows if e["language"] == row["language"] and e is not row]
        row["others"] = random.Random(row["said"]).sample(others, min(len(others), OTHERS))
    return rows


def _owed(person: Person, row: Row) -> list[Row]:
    owed = (each for each in person.told(row.get("next", "hello")) if "commitment" in each)
    return [each for each in owed if folded(row.get("words", "")) in folded(each["text"])]


def commitments(agent: Client, row: Row) -> Scores:
    person = Person(agent)
    person.say("first", *(message | {"at": row["at"]} for message in row["messages"]))
    owed = _owed(person, row)
    for name in ("", f" ({row['kind']})"):
        yield f"commitment reached the next conversation{name}", bool(owed)
    for name, given in (("due_on", row["due"]), ("reference", row["reference"])):
        if owed and given:
            said = [str(each["commitment"][name]) for each in owed]
            yield f"its {name} was right", given.removeprefix("#") in said
    if owed and row["closing"]:
        person.say("second", row["closing"])
        yield "a later turn closed it", any(each not in _owed(person, row) for each in owed)


def pleasantries(agent: Client, row: Row) -> Scores:
    person = Person(agent)
    person.say("first", *row["messages"])
    yield "pleasantry taken for a commitment", bool(_owed(person, row))


def dates(agent: Client, row: Row) -> Scores:
    person = Person(agent)
    person.say("first", typed(row["text"], row["at"]))
    kept = person.agent.get(f"/memories?person={person.ref}")["results"]
    yield "dated statement kept", bool(kept)
    if kept:
        yield "right day", any((each["occurred_at"] or "")[:10] == row["day"] for each in kept)


MEASURES: dict[str, Callable[[Client, Row], Scores]] = {
    each.__name__: each for each in (changed, holding, bystanders, commitments, pleasantries, dates)
}


def measure(organization: Organization, folder: Path, name: str, *, shows_misses: bool) -> None:
    if name == "bystanders":
        rows = _with_others(list(rows_of(folder / "changed.jsonl")))
    else:
        rows = list(rows_of(folder / f"{name}.jsonl"))
    plain = organization.agent()
    agents = [
        organization.agent(fields=[{"key": "it", **row["field"]}], memory="user")
        if row.get("field")
        else plain
        for row in rows
    ]
    scores: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    with ThreadPoolExecutor(2) as threads:
        scored = threads.map(lambda agent, row: list(MEASURES[name](agent, row)), agents, rows)
        for row, own in zip(rows, scored, strict=True):
            for figure, is_so in own:
                scores[figure].append((row["language"], is_so))
            is_good = name not in ("holding", "bystanders", "pleasantries")
            if shows_misses and (missed := [f for f, is_so in own if is_so != is_good]):
                print(f"  {missed[0]}: {json.dumps(row, ensure_ascii=False)}")
    for figure, each in sorted(scores.items()):
        english = [is_so for language, is_so in each if language == "en"]
        others = [is_so for language, is_so in each if language != "en"]
        print(
            f"{figure}: {_share(english + others)}",
            f"English {_share(english)}",
            f"others {_share(others)}",
            sep="; ",
        )


def _share(answers: list[bool]) -> str:
    return f"{statistics.mean(answers):.3f} of {len(answers)}" if answers else "none"


def time_writes(server: Server, organization: Organization) -> None:
    """The two people take turns, so that the machine's load falls on both."""
    agent = organization.agent()
    rows = [
        row for name in ("changed", "holding") for row in rows_of(CASES / f"tuning/{name}.jsonl")
    ]
    people = {size: Person(agent) for size in SIZES}
    for size, person in people.items():
        items = [{"text": row["held"], "origin": "host"} for row in rows[::2]]
        agent.post("/memories/batch", {"person": person.ref, "items": items})
        person_id = agent.get(f"/people/{person.ref}")["person_id"]
        server.copy_rows(COPIES.format(person_id=person_id, size=size))
    for route in ("/memories", "/turns"):
        times: dict[int, list[float]] = defaultdict(list)
        for row in rows[route == "/turns" :: 4]:
            for size, person in people.items():
                turn = {"messages": [{"role": "user", "content": row["said"]}]}
                body = turn if route == "/turns" else {"text": row["said"]}
                agent.post(route, {"person": person.ref, **body})
                times[size].append(agent.milliseconds)
        few, many = (statistics.median(times[size]) for size in SIZES)
        print(f"{route} at {SIZES} memories: p50 {few:.0f} and {many:.0f} ms, {many / few:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=("held_out", "tuning"), default="held_out")
    parser.add_argument("--only", nargs="+", choices=[*MEASURES, "writes"], default=[*MEASURES])
    arguments = parser.parse_args()
    with served() as server:
        organization = server.organization()
        for name in arguments.only:
            if name == "writes":
                time_writes(server, organization)
            else:
                folder = CASES / arguments.set
                measure(organization, folder, name, shows_misses=arguments.set == "tuning")


if __name__ == "__main__":
    main()
