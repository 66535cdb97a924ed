"""The words for the people and pets in someone's life, in groups."""

from apps.inference.english.words import singular

RELATIONS = {
    "partner": "partner spouse wife husband girlfriend boyfriend fiance fiancee fiancé fiancée",
    "child": "child children kid son daughter baby toddler boy girl twin teenager eldest youngest",
    "parent": "parent mother father mum mom dad folks",
    "sibling": "sibling brother sister",
    "pet": "pet dog cat puppy kitten rabbit hamster parrot horse",
    "manager": "manager boss supervisor",
    "doctor": "doctor gp dentist therapist physician",
    "friend": "friend buddy pal mate bestie",
    "colleague": "colleague coworker teammate assistant client customer employee",
    "other": """grandma grandpa grandmother grandfather grandparent granny grandson granddaughter
        aunt uncle cousin niece nephew family relative law neighbour neighbor roommate flatmate
        housemate landlord teacher coach trainer tutor ex guy woman man lady
        someone somebody everyone character""",
}
GROUP_OF = {word: group for group, words in RELATIONS.items() for word in words.split()}


def group_of(word: str) -> str:
    word = word.lower().removesuffix("'s")
    return GROUP_OF.get(word) or GROUP_OF.get(singular(word), "")
