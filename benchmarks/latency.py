"""How long a turn and a context take: `python -m benchmarks.latency DATA`."""

import argparse
import json
from pathlib import Path

from benchmarks.harness import Client, Organization, served, summary

WARM_UP = 20
FILLED_FIELDS = 30


def quiet_turns(organization: Organization, data: Path) -> None:
    """The real turns that state no field, each with the assistant's message before it."""
    agent = organization.agent(fields=json.loads((data / "slots/fields.json").read_text()))
    rows = map(json.loads, (data / "slots/turns.jsonl").read_text().splitlines())
    quiet = [row for row in rows if not row["values"]]
    for name, consent in (("who agreed", True), ("not yet asked", False)):
        times = []
        for number, row in enumerate([*quiet[:WARM_UP], *quiet]):
            messages = [{"role": role, "content": row[role]} for role in ("assistant", "user")]
            person = f"{name} {number // 10}"
            if consent and number % 10 == 0:
                agent.put(f"/people/{person.replace(' ', '%20')}/consent", {"granted": True})
            agent.post("/turns", {"person": person, "conversation": person, "messages": messages})
            times.append(agent.milliseconds)
        print(f"A turn that states no field, from someone {name}: {summary(times[WARM_UP:])}")


def full_context(organization: Organization) -> None:
    fields = [
        {"key": f"detail_{n}", "label": f"Detail {n}", "purpose": "To tailor suggestions."}
        for n in range(FILLED_FIELDS)
    ]
    for budget in (800, 400):
        settings = {"enabled": True, "budget_tokens": budget}
        agent = organization.agent(fields=fields, personalization=settings)
        for field in fields:
            correction = {"value": "green tea with lemon", "consent": True}
            agent.put(f"/people/ana/fields/{field['key']}", correction)
        times, items = _contexts(agent)
        print(f"Context, {FILLED_FIELDS} filled, {items} within {budget} tokens: {summary(times)}")


def _contexts(agent: Client) -> tuple[list[float], int]:
    times = []
    for _ in range(WARM_UP + 300):
        context = agent.post("/context", {"person": "ana", "message": "What should I order?"})
        times.append(agent.milliseconds)
    return times[WARM_UP:], len(context["items"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds slots/.")
    data = parser.parse_args().data
    with served() as server:
        organization = server.organization()
        full_context(organization)
        quiet_turns(organization, data)


if __name__ == "__main__":
    main()
