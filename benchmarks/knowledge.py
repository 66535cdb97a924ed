"""What search finds and what it refuses: `python -m benchmarks.knowledge DATA`."""

import argparse
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.harness import Client, Organization, served, summary
from benchmarks.knowledge_cases.cases import Question, Shelf, small_shelves, squad

TOP = 5
Outcome = tuple[Question, list[str]]


def new_collection(organization: Organization) -> str:
    return str(organization.post("/collections", {"name": uuid4().hex, "label": "public"})["slug"])


def settled(organization: Organization, slug: str, document: dict[str, Any]) -> dict[str, Any]:
    while document["status"] in ("queued", "processing"):
        time.sleep(0.2)
        document = organization.get(f"/collections/{slug}/documents/{document['id']}")
    return document


def collection_of(organization: Organization, documents: Mapping[str, str]) -> str:
    slug = new_collection(organization)
    path = f"/collections/{slug}/documents"
    for each in [organization.upload(path, n, text.encode()) for n, text in documents.items()]:
        if error := settled(organization, slug, each)["error"]:
            raise RuntimeError(error)
    return slug


def search(agent: Client, query: str, **call: Any) -> list[dict[str, Any]]:
    answer = agent.post("/knowledge/search", {"query": query, "limit": TOP, **call})
    return list(answer.get("results", []))


def ask(organization: Organization, shelf: Shelf, times: list[float]) -> list[Outcome]:
    agent = organization.agent(knowledge=[collection_of(organization, shelf.documents)])
    outcomes = []
    for question in shelf.questions:
        outcomes.append((question, [each["text"] for each in search(agent, question.text)]))
        times.append(agent.milliseconds)
    return outcomes


def alone(shelf: Shelf) -> Shelf:
    """Its first document as a whole collection, with what that answers and what is far from it."""
    name, text = next(iter(shelf.documents.items()))
    own = [each for each in shelf.questions if each.kind == "far" or each.is_answered_by([text])]
    return Shelf({name: text}, own)


def report(title: str, outcomes: Sequence[Outcome]) -> None:
    """A question with an answer must get it, and one without must be refused."""
    tallies = defaultdict[str, list[list[bool]]](lambda: [[], []])
    for question, passages in outcomes:
        is_right = question.is_answered_by(passages) if question.answers else not passages
        tallies[question.kind][question.is_held_out].append(is_right)
    print(title)
    for kind, (tuning, held_out) in tallies.items():
        parts = {"all": tuning + held_out, "tuning": tuning, "held out": held_out}
        shares = (f"{k} {sum(v)}/{len(v)} ({sum(v) / len(v):.3f})" for k, v in parts.items() if v)
        print(f"  {kind}: {', '.join(shares)}")
    found = [(q, passages) for q, passages in outcomes if q.is_answered_by(passages)]
    first = sum(q.is_answered_by(passages[:1]) for q, passages in found) / len(found)
    results = sum(len(passages) for _, passages in found) / len(found)
    print(f"  of those answered: first in {first:.3f}, with {results:.2f} results on average")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds qa/.")
    articles, small = squad(parser.parse_args().data), small_shelves()
    sets = {"SQuAD": [articles], "Small collections": small, "One document": map(alone, small)}
    with served() as server:
        organization = server.organization()
        for title, shelves in sets.items():
            times = list[float]()
            report(title, [each for shelf in shelves for each in ask(organization, shelf, times)])
            print(f"  search: {summary(times)}", flush=True)


if __name__ == "__main__":
    main()
