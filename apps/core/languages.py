"""The languages in which a person is spoken to, and how dates and lists read in each.

A language is named by its two-letter code everywhere but inside Django.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime

from babel import Locale
from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import format_decimal
from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

ENGLISH = "en"
_DJANGO_CODES = {code[:2]: code for code, name in settings.LANGUAGES}
COVERED = tuple(_DJANGO_CODES)


def code_of(tag: str) -> str:
    """The language of a BCP 47 tag: `pt` for `pt-BR`."""
    return tag.partition("-")[0].lower()


def first_covered(*tags: str | None) -> str:
    """The first of these that Keepwell speaks, or nothing."""
    codes = (code_of(tag) for tag in tags if tag)
    return next((code for code in codes if code in COVERED), "")


def speaking(*tags: str | None) -> AbstractContextManager[None]:
    """Within it, text is in the first of these that Keepwell speaks, or else stays as it was."""
    return translation.override(django_code(*tags))


def django_code(*tags: str | None) -> str:
    return _DJANGO_CODES[first_covered(*tags) or current()]


def current() -> str:
    return first_covered(translation.get_language()) or ENGLISH


def name_of(code: str) -> str:
    """Of any language, in the current one."""
    return str(_locale().languages.get(code, code))


def day(when: date) -> str:
    return format_date(when, "long", _locale())


def moment(when: datetime) -> str:
    return _("%(date)s, %(time)s UTC") % {"date": day(when), "time": f"{when:%H:%M}"}


def number(amount: int) -> str:
    return format_decimal(amount, locale=_locale())


def joined(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return format_list(list(items), locale=_locale())


def _locale() -> Locale:
    return Locale(ENGLISH, "GB") if current() == ENGLISH else Locale(current())
