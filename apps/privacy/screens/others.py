"""The screen for other people's details. Their name, relationship and contact details may stay."""

import re
from bisect import bisect_left

from apps.privacy.screens.findings import Category, Finding
from apps.privacy.screens.patterns import any_of, lowered, whole_words
from apps.privacy.screens.people import RELATION, Statement, statements_about_others
from apps.privacy.screens.special import special_category

_AS_SAID_OF_ANOTHER = {
    Category.RELIGION: Category.BELIEFS,
    Category.POLITICS: Category.BELIEFS,
    Category.TRADE_UNION: Category.BELIEFS,
}
# Only a person does these, so a bare name before one is taken for a person's.
_HUMAN_DETAILS = {
    Category.MONEY: whole_words("""
        earns?, earned, earning, salary, wages, income, owe[sd]?(?! me| us), in debt, debts,
        bankrupt, inherit(?:ed|ance), mortgage, savings, pension, credit score,
        (?:can't|cannot) (?:afford|pay), unemployed, laid off, (?:got|was|been) fired,
        lost (?:his|her|their) job, got a raise, on (?:benefits|welfare),
        behind on (?:\\w+ )?(?:rent|payments|bills), makes [$€£]?\\d\\w*
    """),
    Category.WHEREABOUTS: whole_words("""
        (?:lives?|lived|living|resides?|stays?|staying) (?:in|at|on|near|with|alone|abroad),
        (?:moved|moving|relocated|relocating|emigrated) (?:to|in|out|away|abroad|back),
        on (?:vacation|holiday|a trip), out of town, (?:travell?ing|flying|flew) (?:to|in|around)
    """),
    Category.HABITS: whole_words("""
        smokes?, smoker, smoking, vapes?, drinks, drinking, gambles?, gambling, snores?,
        vegan, vegetarian, cheat(?:s|ed|ing) on, an affair, (?:does|uses|takes) drugs
    """),
    Category.OPINIONS: whole_words("""
        thinks(?! i\\b| we\\b| my\\b|$), believes, hates, dislikes, loves(?! me| us), likes(?! me),
        prefers, adores, enjoys, despises, disapproves, distrusts, can't stand,
        doesn't (?:like|trust|believe|approve)
    """),
}
_DETAILS_OF_A_KNOWN_PERSON = {
    Category.HEALTH: whole_words("""
        sick, ill, unwell, hospital, surgery, operation, therapy, treatment, medication, diagnosis,
        health, illness, disease, injur(?:y|ed), depress(?:ed|ion), anxiety, disabled, rehab,
        an? (?:rash|cough|lump), the doctor, a scan, unconscious, overweight,
        recovering, dying, a cold, in pain, expecting a baby, can't (?:walk|see|hear|sleep|eat)
    """),
    Category.MONEY: whole_words("""
        rich, wealthy, (?:is|are|went) (?:broke|poor), loans?, money, paid, spends?, owe, earn,
        [$€£]\\d[\\d,.]*\\w?, \\d+k
    """),
    Category.BELIEFS: whole_words("vot(?:e|es|ed|ing), pray(?:s|ing)?, religious, church, mosque"),
    Category.WHEREABOUTS: whole_words("""
        (?:is|are|'s|'re|was|were|be) (?:currently |now |still |back )?(?:in|at)(?! least| love),
        (?:is|are|'s|be) (?:away|abroad|overseas|home|visiting), based in, went to, going to the,
        (?:works?|working|studies|studying) (?:at|in), goes to, left for
    """),
    Category.HABITS: whole_words("""
        always, usually, often, never, regularly, rarely, daily, weekly, tends to, habit,
        works nights, (?:every|each) (?:day|night|morning|evening|week|weekend|\\w+day),
        on (?:\\w+days|weekends), all (?:day|night|the time), drink,
        (?:doesn't|don't|won't) (?:eat|drink), eats, plays
    """),
    Category.OPINIONS: whole_words("""
        think, thought, believe, feels? (?:that|like), hated?, dislike, love(?! me| us), loved,
        prefer, enjoy, liked, supports?(?! me| us), opposes?, against, fan of, favou?rite, opinion,
        supporter,
        (?:don't|didn't) like, (?:dis)?agrees, (?:is|'s) (?:really )?into, obsessed with
    """),
}
_CONTACT_DETAIL = re.compile(
    r"(?:\[(?:email|phone)_\d+\]|\W|is|can be|reached|reachable|available|always|usually|at|on)*+"
)
_OWNER_AFTER = re.compile(
    rf" (?:of|in|for|runs in) (?:my|our|his|her) (?:\w+ )?{any_of(RELATION, 'family')}\b"
)
_RELATION_AFTER = re.compile(rf" {RELATION}\b")


def other_people(text: str) -> list[Finding]:
    """What is said of other people's private lives, in order.

    A finding covers the statement and not its subject. Cutting it from "my sister Ana has
    diabetes" leaves "my sister Ana".
    """
    plain, lower = text.replace("’", "'"), lowered(text)
    special = special_category(text)
    special_ends = sorted((finding.end, finding.category) for finding in special)
    findings = []
    for statement in statements_about_others(plain):
        at = bisect_left(special_ends, (statement.start + 1,))
        if at < len(special_ends) and special_ends[at][0] <= statement.end:
            category = special_ends[at][1]
        elif not (category_found := _ordinary_category(lower, statement)):
            continue
        else:
            category = category_found
        said = text[statement.start : statement.end]
        start = statement.end - len(said.lstrip(" ,"))
        findings.append(Finding(start, statement.end, _AS_SAID_OF_ANOTHER.get(category, category)))
    # "My diabetic sister" puts the detail before the person.
    findings += [
        Finding(found.start, found.end, _AS_SAID_OF_ANOTHER.get(found.category, found.category))
        for found in special
        if _RELATION_AFTER.match(lower, found.end) or _OWNER_AFTER.match(lower, found.end)
    ]
    return sorted(findings, key=lambda finding: finding.start)


def _ordinary_category(lower: str, statement: Statement) -> Category | None:
    said = lower[statement.start : statement.end]
    if _CONTACT_DETAIL.fullmatch(said):
        return None
    vocabularies = [_HUMAN_DETAILS]
    if statement.is_surely_a_person:
        vocabularies.append(_DETAILS_OF_A_KNOWN_PERSON)
    else:
        # A capital may only open the sentence, as in "Thai sounds good, prefers it spicy".
        said = said.lstrip(",").partition(",")[0]
    for vocabulary in vocabularies:
        for category, pattern in vocabulary.items():
            if pattern.search(said):
                return category
    return None
