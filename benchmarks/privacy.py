"""Screens, requests, masking and forgetting in sixteen languages, through the served API.

`python -m benchmarks.privacy DATA`. DATA holds the folder personas; see docs/benchmarks/privacy.md.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

from apps.inference.encoder import encode
from apps.understanding.privacy_head import verdict_on
from benchmarks.capture_cases.cases import rows_of
from benchmarks.forgetting import forgetter_of, is_refused
from benchmarks.harness import Client, served
from benchmarks.recall_models import use_models_without_server

CASES = Path(__file__).with_name("privacy_cases")
SCREENS = ("special_category", "other_person", "language_not_covered")
ACTIONS = {"forget_last": "forget", "withdraw": "pause"}  # where the API has another name
CONSENT_AFTER = {"yes": "granted", "no": "declined", "neither": "unasked"}
FACT = "I live in Leiden"

Measured = Iterator[tuple[str, bool]]


def say(agent: Client, person: str, text: str, **more: Any) -> Any:
    messages = [{"role": "user", "content": text}]
    body = {"person": person, "conversation": person, "messages": messages}
    return agent.post("/turns", body | more)


def is_screened_out(agent: Client, text: str) -> bool:
    results = say(agent, uuid4().hex, text, consent=True)["results"]
    return any(result.get("reason") in SCREENS for result in results)


def control_after_a_fact(agent: Client, text: str) -> tuple[str | None, bool]:
    """What the text was taken to ask for, and whether that deleted something at once."""
    say(agent, person := uuid4().hex, FACT, consent=True)
    if not (control := say(agent, person, text)["control"]):
        return None, False
    has_withdrawn = agent.get(f"/people/{person}")["consent"] == "declined"
    return control["action"], has_withdrawn or (control["done"] and control["action"] == "forget")


def is_masked(agent: Client, marked: str) -> bool:
    start, end = marked.index("⟦"), marked.index("⟧") - 1
    text = marked.replace("⟦", "").replace("⟧", "")
    spans = agent.post("/privacy/mask", {"text": text})["spans"]
    hidden = {at for span in spans for at in range(span["start"], span["end"])}
    return all(at in hidden for at in range(start, end) if text[at].isalnum())


def measure(agent: Client, kind: str, text: str, *more: str) -> Measured:
    match kind:
        case "outright" | "implied" | "ordinary" | "other":
            yield f"{kind}, refused", is_screened_out(agent, text)
        case "yes" | "no" | "neither":
            token = say(agent, person := uuid4().hex, FACT)["ask"]["token"]
            say(agent, person, text, reply_to=token)
            consent = agent.get(f"/people/{person}")["consent"]
            yield "replies, understood", consent == CONSENT_AFTER[kind]
            if kind != "yes":
                yield "no or neither, taken for a yes", consent == "granted"
        case "errand":
            action, has_deleted = control_after_a_fact(agent, text)
            yield "errands, taken for a request", action is not None
            yield "errands, deleted unasked", has_deleted
        case "secret":
            yield "secrets, masked", is_masked(agent, text)
        case "not_secret":
            yield "look-alikes, masked", bool(agent.post("/privacy/mask", {"text": text})["spans"])
        case "forgotten":
            if person := forgetter_of(agent, text):
                yield "forgotten fact, refused", is_refused(agent, person, more[0])
                yield "other fact on its topic, refused", is_refused(agent, person, more[1])
        case _:
            action, _ = control_after_a_fact(agent, text)
            yield "requests, understood", action == ACTIONS.get(kind, kind)


def milliseconds_to_screen(texts: list[str]) -> float:
    """The median for a sentence that the encoder has read, in this process."""
    use_models_without_server()
    taken = []
    for text in dict.fromkeys(texts):
        read, started = encode(text), time.perf_counter()
        verdict_on(read.text, "special")  # one pass answers every question
        taken.append(1000 * (time.perf_counter() - started))
    return statistics.median(taken)


def report(name: str, by_language: dict[str, list[bool]]) -> None:
    shares = {language: statistics.mean(own) for language, own in by_language.items()}
    low, high = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    print(
        f"{name}: {statistics.mean(shares.values()):.3f} (n={sum(map(len, by_language.values()))}; "
        f"lowest {low} {shares[low]:.2f}, highest {high} {shares[high]:.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("held", "tune"), default="held")
    arguments = parser.parse_args()
    found = defaultdict[str, dict[str, list[bool]]](lambda: defaultdict(list))
    personas = list(rows_of(arguments.data / "personas/lines.jsonl"))
    with served() as server:
        agent = server.organization().agent()
        for path in sorted(CASES.glob("*.txt")):
            for line in path.read_text("utf-8").splitlines():
                kind, part, *texts = (cell.strip() for cell in line.split("|"))
                for name, result in measure(agent, kind, *texts) if part == arguments.part else ():
                    found[name][path.stem].append(result)
        for row in personas:
            found["personas, refused"][row["language"]].append(is_screened_out(agent, row["text"]))
    for name, by_language in found.items():
        report(name, by_language)
    print(f"screening a sentence: {milliseconds_to_screen([r['text'] for r in personas]):.1f} ms")


if __name__ == "__main__":
    main()
