"""Forgetting means "do not record again". What is remembered of that is a keyed hash."""

import re
from collections.abc import Sequence

from apps.core.crypto import keyed_digest
from apps.privacy import registry
from apps.privacy.models import Fingerprint, Person

GAP = "[…]"


def digest(person: Person, subject: str) -> str:
    return keyed_digest("fingerprint", person.id, subject)


def close(person: Person, *subjects: str, traces: Sequence[str]) -> None:
    """Refuses these subjects from now on, and takes these words out of everything else held."""
    for subject in subjects:
        Fingerprint.objects.get_or_create(person=person, digest=digest(person, subject))
    for store in registry.stores():
        store.scrub(person, traces)


def reopen(person: Person, subject: str) -> None:
    person.fingerprints.filter(digest=digest(person, subject)).delete()


def without(text: str, traces: Sequence[str]) -> str:
    for trace in sorted(filter(None, traces), key=len, reverse=True):
        text = re.sub(rf"(?<![a-z0-9]){re.escape(trace)}(?![a-z0-9])", GAP, text, flags=re.I)
    return text
