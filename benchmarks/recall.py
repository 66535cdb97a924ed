"""Recall and its speed through the served API: `python -m benchmarks.recall DATA`."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

from apps.inference.embedding import get_embedder
from benchmarks.harness import Client, Server, served, summary
from benchmarks.recall_data import TOP, Chat, Question, load_chats, recall_summary
from benchmarks.recall_models import use_models_without_server

BATCH = 50
WARM_UP = 20


def remembering_agent(server: Server, chats: Sequence[Chat]) -> Client:
    organization = server.organization()
    organization.patch("/organization", {"special_category": True})
    agent = organization.agent(personalization={"enabled": True})
    for chat in chats:
        agent.put(f"/people/{chat.person}/consent", {"granted": True, "special_category": True})
    return agent


def write(agent: Client, chat: Chat) -> float:
    """Stores each turn as an episode, and returns the milliseconds that all of them took."""
    items = [
        {
            "person": chat.person,
            "text": turn.text,
            "kind": "episode",
            "origin": "host",
            "conversation": f"{chat.person}-{turn.session}",
            "occurred_at": turn.occurred_at.isoformat(),
            "ref": turn.ref,
        }
        for turn in chat.turns
    ]
    milliseconds, unstored = 0.0, 0
    for start in range(0, len(items), BATCH):
        answer = agent.post("/memories/batch", {"items": items[start : start + BATCH]})
        milliseconds += agent.milliseconds
        unstored += sum(not result.get("id") for result in answer["results"])
    if unstored:
        print(f"{unstored} of the {len(items)} turns of {chat.person} were not stored")
    return milliseconds


def recall(agent: Client, question: Question, *, rerank: bool = False) -> float:
    """The share of the question's evidence that came back."""
    body = {"person": question.person, "query": question.text, "limit": TOP, "rerank": rerank}
    results = agent.post("/recall", body)["results"]
    return question.share_of({ref for memory in results for ref in memory["refs"]})


def report_recall(agent: Client, questions: Sequence[Question], *, rerank: bool) -> None:
    shares, times = [], []
    for question in questions:
        shares.append((question, recall(agent, question, rerank=rerank)))
        times.append(agent.milliseconds)
    name = "/recall with rerank" if rerank else "/recall"
    print(f"{name}, evidence in the top {TOP}: {recall_summary(shares)}")
    print(f"{name}: {summary(times[WARM_UP:])}")


def report_context(agent: Client, questions: Sequence[Question]) -> None:
    times = []
    for question in questions:
        agent.post("/context", {"person": question.person, "message": question.text})
        times.append(agent.milliseconds)
    print(f"/context: {summary(times[WARM_UP:])}")


def report_embedder(chats: Sequence[Chat]) -> None:
    use_models_without_server()
    embedder = get_embedder()
    for name, embed, texts in (
        ("question", embedder.embed_queries, [q.text for chat in chats for q in chat.questions]),
        ("turn", embedder.embed_passages, [t.text for chat in chats for t in chat.turns[::10]]),
    ):
        times = []
        for text in texts:
            started = time.perf_counter()
            embed([text])
            times.append((time.perf_counter() - started) * 1000)
        print(f"The embedder alone, one {name}: {summary(times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds locomo/.")
    parser.add_argument("--rerank", action="store_true", help="Also measure reranking (slow).")
    arguments = parser.parse_args()
    chats = load_chats(arguments.data)
    questions = [question for chat in chats for question in chat.questions]
    with served() as server:
        agent = remembering_agent(server, chats)
        turns = sum(len(chat.turns) for chat in chats)
        each = sum(write(agent, chat) for chat in chats) / turns
        print(f"Writing {turns} turns in batches of {BATCH}: {each:.1f} ms each")
        report_recall(agent, questions, rerank=False)
        report_context(agent, questions)
        report_embedder(chats)
        if arguments.rerank:
            report_recall(agent, questions, rerank=True)


if __name__ == "__main__":
    main()
