"""Candidates for fields that hold a contact detail, which arrives as a placeholder."""

from collections.abc import Iterator

from apps.inference.extraction.evidence import Candidate
from apps.inference.extraction.parts import Part
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Reading
from apps.inference.extraction.stance import Stance, stance_on
from apps.inference.extraction.words import PLACEHOLDER, Span, pattern

KINDS = {
    "EMAIL": pattern(r"\be-?mail"),
    "PHONE": pattern(r"phone|\b(?:mobile|cell|number|whatsapp|sms|call|text|tel|fax)\b"),
    "ADDRESS": pattern(r"(?<!mail )\baddress|\b(?:street|postal|deliver\w*|shipping)\b"),
}
OWNED = pattern(r"""
    \b(?:(?:my|our)(?: (?:new|own|current|best|direct|work|office|business|personal|home|billing
    |delivery|shipping|postal|mailing|street|telephone|cellphone)){0,2}
    \s(?:e-?mail|address|(?:tele|cell)?phone|number|mobile|cell|whatsapp|contact|new one)
    |(?:reach|call|text|e-?mail|ring|contact|message|write to) (?:me|us)|(?:i|we) (?:live|moved)
    |(?:i'm|i am) (?:at|on|reachable)|i can be reached|mine is
    |(?:send|ship|deliver)(?: (?:it|them|everything|(?:my|the) \w+))? to|use)\b
    |^(?:new )?(?:e-?mail|phone|mobile|address)(?: address| number)?(?::| is)
""")
NOT_OWNED = pattern(r"\b(?:from|their|your|its|the \w+'s)\b(?: [\w-]+){0,3} $")
QUALIFIER = pattern(
    r"\b(?:work|office|business|personal|home|billing|delivery|shipping|emergency)\b"
)


def contact_kinds(profile: Profile) -> set[str]:
    if not profile.spec.contact_detail:
        return set()
    for description in (profile.label, profile.spec.key.replace("_", " "), profile.spec.purpose):
        if kinds := {kind for kind, words in KINDS.items() if words.search(description)}:
            return kinds
    return set(KINDS)


def contact_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text, kinds = reading.text, contact_kinds(profile)
    start = part.opening
    for match in PLACEHOLDER.finditer(text, part.clause.start, part.clause.end):
        span, nearby, start = Span(*match.span()), text[start : match.start()], match.end()
        if match[1] not in kinds or NOT_OWNED.search(nearby):
            continue
        if stance_on(text, part.clause, span, profile) is not Stance.AFFIRMED:
            continue
        wanted = set(QUALIFIER.findall(profile.label))
        said = set(QUALIFIER.findall(nearby.lower()))
        named, asked = part.phrase.names(profile), reading.asks_for(profile).strength
        is_labelled = any(naming.thing.is_label(profile) > 0.8 for naming in part.namings)
        if profile.relations:
            is_meant = (
                named > 0.7 or asked > 0.7 or profile.concerns(part.clause.subject.group or "pet")
            )
        else:
            is_meant = bool(OWNED.search(part.phrase.text)) or asked >= 0.5 or is_labelled
        if is_meant and not ("work" in said ^ wanted and said and wanted):
            score = 1 + asked + len(wanted & said) - len(wanted - said) / 3
            yield Candidate(profile, part, span, match[0], "text", ruled=score)
