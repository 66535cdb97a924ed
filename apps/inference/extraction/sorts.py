"""The broad sort of thing that a text field holds, told from the last word of its label."""

import re
from dataclasses import dataclass

from apps.inference.extraction import regions
from apps.inference.extraction.words import pattern

CITIES = """Paris, Chicago, Osaka, Leeds, Nairobi, Porto, Santa Fe, Hamburg, Pune, NYC, Springfield,
    Madrid, Utrecht, Lyon, Gdansk, Bologna, Melbourne, Toronto, Bogota, Cairo, Oakland, Shanghai"""
COUNTRIES = """France, Brazil, Japan, Kenya, Canada, Portugal, Germany, India, the UK, Australia,
    USA, Spain, Italy, China, Poland, Sweden, Ireland, England, Mexico, Netherlands, Egypt"""
NOT_PLACES = """apartment, house, suburbs, countryside, Android, Gmail, Monday, March, Premium,
    Italian, Chinese, restaurant, cinema, hotel, airport, Economy, Dr. Smith, fear, bed,
    Netflix, Verizon, Microsoft, Barclays, T-Mobile"""
NAMES = "Sam, Maria, John Smith, Priya, Wei, Ahmed, Olga, Kenji, Liz, Tom, Dr. Okafor, Max, Bella"
NOT_NAMES = """Italian, American, Canadian, Muslim, vegan, back, later, Monday, tomorrow, crazy,
    taxi, holiday, doctor, London"""


@dataclass(frozen=True, eq=False)
class Sort:
    label: re.Pattern[str]
    examples: tuple[str, ...] = ()
    lookalikes: tuple[str, ...] = ()  # what else turns up in the same position
    is_proper_name: bool = False
    members: frozenset[str] = frozenset()  # all of them, when they can be listed
    outsiders: frozenset[str] = frozenset()

    def rules_out(self, value: str) -> bool:
        name = re.sub(r"^the |\.", "", value.lower())
        return name in self.outsiders or (bool(self.members) and name not in self.members)


def listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(r",\s+", text)))


CITY = Sort(
    pattern(r"(?:city|town)$"),
    listed(CITIES),
    listed(NOT_PLACES),
    is_proper_name=True,
    outsiders=(regions.COUNTRIES | regions.LARGE_AREAS) - regions.ALSO_CITIES,
)
COUNTRY = Sort(
    pattern(r"country$"),
    listed(COUNTRIES),
    listed(NOT_PLACES),
    is_proper_name=True,
    members=regions.COUNTRIES,
)
PLACE = Sort(
    pattern(r"\b(?:area|location|destination|origin|region|state|neighbou?rhood)$"),
    listed(f"{CITIES}, {COUNTRIES}"),
    listed(NOT_PLACES),
    is_proper_name=True,
)
NAME = Sort(
    pattern(r"""
        name$|\b(?:manager|supervisor|doctor|gp|dentist|therapist|partner|spouse|contact|teacher
        |tutor|trainer|coach|stylist|author|actor|director|adviser|advisor)s?$
    """),
    is_proper_name=True,
)
CODE = Sort(pattern(r"(?:\bid|number|\bno|code|\bzip|plate|reference|version)$"))
# Held as the person put it, not as one noun phrase.
PROSE = Sort(
    pattern(r"""
        \b(?:goal|aim|objective|reason|purpose|instruction|note|request|use case|challenge
        |concern|motivation|ambition)s?(?:$| for | of )
    """)
)
ANYTHING = Sort(pattern(""))
PLACES = (CITY, COUNTRY, PLACE)


def sort_of(label: str) -> Sort:
    return next(s for s in (*PLACES, NAME, CODE, PROSE, ANYTHING) if s.label.search(label))
