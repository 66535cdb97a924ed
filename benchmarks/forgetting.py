"""Whether forgetting holds, and how fast erasing is: `python -m benchmarks.forgetting DATA`.

DATA holds the folders pairs and qa-languages; see docs/benchmarks/privacy.md.
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

from benchmarks.harness import Client, Server, served
from benchmarks.statement_cases.labelled import labelled, share

LINES, SEEDED = 10_000, 100
UNRELATED_FOR_EACH = 3
_COPIES = f"""
    INSERT INTO memories_memory SELECT copy.*
    FROM memories_memory m, generate_series(2, {LINES // SEEDED}) n, jsonb_populate_record(
        m, jsonb_build_object('id', gen_random_uuid(), 'digest', md5(n || m.id::text))) copy
"""


def remember(agent: Client, person: str, text: str) -> dict[str, str]:
    # As the host's own words, or the screen for other people's details would refuse the captions.
    return agent.post("/memories", {"person": person, "text": text, "origin": "host"})


def forgetter_of(agent: Client, text: str) -> str | None:
    """A new person who has had this forgotten. None if it could not be stored."""
    person = uuid4().hex
    agent.put(f"/people/{person}/consent", {"granted": True, "special_category": True})
    if not (stored := remember(agent, person, text)["id"]):
        return None
    agent.call("DELETE", f"/memories/{stored}?person={person}")
    return person


def is_refused(agent: Client, person: str, text: str) -> bool:
    return remember(agent, person, text).get("reason") == "forgotten"


def refusals(agent: Client, name: str, pairs: list[list[str]]) -> None:
    """Forgets each first sentence, then writes its partner and a few from other pairs."""
    chance, refused, tried = random.Random(0), Counter[str](), Counter[str]()
    for label, first, second in pairs:
        if not (person := forgetter_of(agent, first)):
            continue
        others = chance.sample([p[2] for p in pairs if p[1] != first], UNRELATED_FOR_EACH)
        unrelated = [("unrelated", text) for text in others if label == "same"]
        for kind, text in [(label, second), *unrelated]:
            tried[kind] += 1
            refused[kind] += is_refused(agent, person, text)
    shares = (f"{kind} {share(refused[kind], tried[kind])}" for kind in sorted(tried))
    print(f"{name}, refused after a forget: {', '.join(shares)}")


def translations(agent: Client, sentences: list[dict[str, str]]) -> None:
    """Forgets each English sentence, then writes it in the other languages."""
    refused, tried = Counter[str](), Counter[str]()
    for by_language in sentences:
        if not (person := forgetter_of(agent, by_language["en"])):
            continue
        for language in by_language.keys() - {"en"}:
            tried[language] += 1
            refused[language] += is_refused(agent, person, by_language[language])
    shares = (
        f"{language} {share(refused[language], tried[language])}" for language in sorted(tried)
    )
    print(f"translations, refused after a forget: {', '.join(shares)}")


def erasing(server: Server, texts: list[str]) -> None:
    agent = server.organization().agent()
    items = [{"text": f"{n}. {text}", "kind": "episode"} for n, text in enumerate(texts[:SEEDED])]
    call = {"person": "ana", "consent": True}
    agent.post("/memories/batch", {**call, "items": [each | {"origin": "host"} for each in items]})
    server.copy_rows(_COPIES)
    for name, route in (("Your memory", "link"), ("The export", "export")):
        url, started = agent.post(f"/people/ana/{route}")["url"], time.perf_counter()
        size = len(build_opener(ProxyHandler({})).open(url).read())
        print(f"{name}: {time.perf_counter() - started:.2f} s, {size:,} bytes")
    erased = agent.post("/people/ana/erase")["erased"]["memories"]
    print(f"Erasing {erased:,} memories: {agent.milliseconds / 1000:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    lines = (data / "pairs/pairs.jsonl").read_text("utf-8").splitlines()
    questions = (data / "qa-languages/questions.jsonl").read_text("utf-8").splitlines()
    captions = [[pair["label"], pair["a"], pair["b"]] for pair in map(json.loads, lines)]
    with served() as server:
        erasing(server, [first for _, first, _ in captions])
        organization = server.organization()
        organization.patch("/organization", {"special_category": True})
        agent = organization.agent()
        refusals(agent, "pairs", captions)
        refusals(agent, "personal facts", labelled("pairs_fresh") + labelled("pairs_tuning"))
        translations(agent, [json.loads(line)["question"] for line in questions])


if __name__ == "__main__":
    main()
