"""How the checks on a language model's values treat right and wrong ones. It calls no provider.

Each labelled value is proposed for its own turn, and then for the next turn that lacks it. The
quote is the whole message, so it is always real. Run: python -m benchmarks.capture_cases.grounding
"""

import os
from collections import Counter

import django

from apps.inference.extraction.local import get_extractor
from apps.inference.proposals import FieldSpec, Proposal, Utterance
from apps.inference.language.grounding import checked_value
from benchmarks.capture_cases.cases import SAID_AT, Turn, bundled_cases


def typed(field: FieldSpec, wording: str) -> str | float | bool:
    if field.type == "yes_no":
        return wording == "true"
    return float(wording) if field.type == "number" else wording


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()

    def passes(turn: Turn, fields: list[FieldSpec], field: FieldSpec, wording: str) -> bool:
        proposal = Proposal(field.key, typed(field, wording), turn.user)
        checked = checked_value(Utterance(turn.user, SAID_AT, turn.assistant), fields, proposal)
        return isinstance(checked, Proposal) and (field.may_infer or not checked.inferred)

    tally: Counter[str] = Counter()
    for cases in bundled_cases():
        fields, turns = cases.specs(), cases.held_out_half().turns
        by_key = {field.key: field for field in fields}
        for at, turn in enumerate(turns):
            utterance = Utterance(turn.user, SAID_AT, turn.assistant)
            for key, wordings in turn.expected:
                field, first = by_key[key], min(wordings)
                others = [*turns[at + 1 :], *turns[:at]]
                other = next(each for each in others if not each.expects(key, first))
                tally["values"] += 1
                tally["sent"] += bool(get_extractor().touched(utterance, fields))
                tally["right"] += any(passes(turn, fields, field, each) for each in wordings)
                tally["wrong"] += passes(other, fields, field, first)
    print(f"Of {tally['values']} values: the cheap check sends the turn for {tally['sent']};")
    print(f"{tally['right']} pass in their own turn, and {tally['wrong']} in another.")


if __name__ == "__main__":
    main()
