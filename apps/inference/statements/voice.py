"""Rewrites "The user prefers ..." and "Prefers ..." as "I prefer ...", so that they compare."""

import re

from apps.inference.english.words import pattern, plain, singular, word_set

# Without a list, "Refunds stop" and "Prefers seats" look alike.
HABIT_VERBS = word_set("""
    prefer like love enjoy adore hate dislike detest avoid want need live work study speak own drive
    ride drink eat take use wear play read write run swim cycle walk commute travel fly cook bake
    smoke teach manage lead report go keep follow support collect practise practice train volunteer
    attend watch listen wake sleep pay bank shop buy rent stay know believe suffer plan hope come
    belong hold earn weigh get make do have favour favor visit paint sing dance coach care find
    expect require choose sit start finish spend subscribe identify reside hike climb meditate
    appreciate grow breed build sell code program tend feel think
""")
ADVERB = r"""(?:now|also|still|currently|really|usually|always|never|often|only|just|mostly
    |generally|normally|typically|strongly|actually|recently|sometimes|rarely|no longer|already
    |absolutely|definitely|totally|truly|finally|even|mainly|much|kind of|kinda|regularly)"""
THE_PERSON = pattern(r"""
    (?:(?:the|this) (?:user|customer|person(?= \w+s\b)(?! is \w+ing)|client|caller|member)|user
    |customer(?= (?:is|has|was|does|prefers|likes|lives|wants)\b))(?P<owns>'s)?\s
""")
OPENING_VERB = pattern(rf"(?P<adverbs>(?:{ADVERB} )*)(?P<verb>[a-z]+)\b(?![-:'])")
IRREGULAR = {"is": "am", "has": "have", "does": "do", "goes": "go", "uses": "use"}
TAKES_ANY_PERSON = pattern(r"""
    (?:was|had|did|can|cannot|will|would|used to|quit|went|got|bought|sold|left|grew|gave|became
    |(?:moved|switched|stopped|started|adopted|visited|joined|worked|lived|studied|graduated
    |changed|relocated|turned))\b
""")
DESCRIPTION = pattern(r"""
    (?:not |now |no longer )?(?:allergic|intolerant|based in|living in|working (?:at|as|for)|married
    |interested in|afraid of|fluent in|employed|originally from|(?:vegan|vegetarian|single)$
    |\d+ years old)\b
""")
VERB_AFTER_A_NOUN = pattern(r" (?:are|is|were|have|must|should|can|will|may|of|cost|go|start)\b")
THEIRS = pattern(r"\b(?:their|his|her(?= (?!to\b|in\b|at\b|on\b|by\b)\w))\b")
CONTRACTIONS = [
    (pattern(source), full)
    for source, full in [
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|would|should|could|must)n'?t\b", r"\1 not"),
        (r"\bi'?m\b", "I am"),
        (r"'re\b", " are"),
        (r"'ve got\b(?! to)| have got\b(?! to)", " have"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (r"'s(?= (?:been|helped|allowed|taught|given)\b)", " has"),
        (r"'s(?= (?:an?|the|my|always|mostly|really|so|super|such)\b)", " is"),
        (r"\b(it|he|she|that|there|name)'s\b", r"\1 is"),
    ]
]


def in_first_person(text: str) -> str:
    text = " ".join(plain(text).split()).rstrip(".! ")
    for contraction, full in CONTRACTIONS:
        text = contraction.sub(full, text)
    if person := THE_PERSON.match(text):
        rest = THEIRS.sub("my", text[person.end() :])
        return f"My {rest}" if person["owns"] else f"I {_conjugated(rest)}"
    lowered = text[:1].lower() + text[1:]
    if DESCRIPTION.match(text):
        return f"I am {lowered}"
    if lowered.startswith("born "):
        return f"I was {lowered}"
    return f"I {_conjugated(THEIRS.sub('my', lowered))}" if _lacks_a_subject(text) else text


def _lacks_a_subject(text: str) -> bool:
    opening = OPENING_VERB.match(text)
    if not opening or text.endswith("?"):
        return False
    verb = opening["verb"].lower()
    if verb in IRREGULAR or TAKES_ANY_PERSON.match(text, opening.start("verb")):
        return True
    is_habit = verb not in HABIT_VERBS and singular(verb) in HABIT_VERBS
    return is_habit and not VERB_AFTER_A_NOUN.match(text, opening.end())


def _conjugated(predicate: str) -> str:
    def for_the_speaker(opening: re.Match[str]) -> str:
        verb = opening["verb"].lower()
        return opening["adverbs"] + (IRREGULAR.get(verb) or singular(verb))

    opening = OPENING_VERB.match(predicate)
    return for_the_speaker(opening) + predicate[opening.end() :] if opening else predicate
