"""Forgetting means "do not record again". What is remembered of that holds no text.

A fingerprint is a keyed hash, which knows the same words, and a bit signature, which knows a
paraphrase. Both are made under a secret of the person's, so they say nothing about anyone else.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from uuid import UUID

from apps.core.crypto import keyed_digest
from apps.core.text import sentences
from apps.inference.embedding import embedder_name
from apps.inference.runtime import Floats
from apps.inference.signatures import Signer, are_close, meanings
from apps.privacy.models import Fingerprint, Person

GAP = "[…]"
SENTENCES_CHECKED = 8


def _digest(keyed_by: UUID, subject: str) -> str:
    return keyed_digest("fingerprint", keyed_by, subject)


def _signer(keyed_by: UUID) -> Signer:
    return Signer(keyed_digest("signature", keyed_by).encode())


def record(
    person: Person, said: Collection[tuple[str, str]], *, store: str, entry_id: UUID, agent_id: UUID
) -> None:
    """Refuses each subject from now on, and anything close to the statement beside it."""
    statements = list({statement for _, statement in said if statement})
    signed = dict(zip(statements, _signer(person.id).sign(meanings(statements)), strict=True))
    Fingerprint.objects.bulk_create(
        Fingerprint(
            person=person,
            keyed_by=person.id,
            digest=_digest(person.id, subject),
            signature=signed.get(statement, b""),
            embedder=embedder_name(),
            store=store,
            entry_id=entry_id,
            agent_id=agent_id,
        )
        for subject, statement in set(said)
    )


class Forgotten:
    """All that one person has had forgotten, as it stands now."""

    def __init__(self, person: Person, *, before_merging: Person | None = None) -> None:
        """`before_merging` leaves out what that record forgot itself."""
        rows = person.fingerprints.all()
        self._person = person
        self._rows = list(rows.exclude(keyed_by=before_merging.id) if before_merging else rows)
        self._keys = {row.keyed_by for row in self._rows}  # more than one after a merge
        self._digests = {row.digest for row in self._rows}

    def __bool__(self) -> bool:
        return bool(self._rows)

    def closes(self, subject: str) -> bool:
        return any(_digest(key, subject) in self._digests for key in self._keys)

    def reopen(self, subject: str) -> None:
        digests = [_digest(key, subject) for key in self._keys]
        self._person.fingerprints.filter(digest__in=digests).delete()

    def resembles(self, text: str, *, apart_from: str = "") -> bool:
        """Whether it, or one of its sentences, restates something. This can call the embedder."""
        if not (text and any(row.store != apart_from for row in self._signed)):
            return False
        parts = dict.fromkeys([text.strip(), *sentences(text)[:SENTENCES_CHECKED]])
        return any(self.near(meanings(list(parts)), apart_from=apart_from))

    def near(self, vectors: Floats, *, apart_from: str = "") -> list[bool]:
        rows = [row for row in self._signed if row.store != apart_from]
        own = {key: signer.sign(vectors) for key, signer in self._signers.items()}
        return [
            any(are_close(own[row.keyed_by][position], row.signature) for row in rows)
            for position in range(len(vectors))
        ]

    @cached_property
    def _signed(self) -> list[Fingerprint]:
        return [row for row in self._rows if row.signature and row.embedder == embedder_name()]

    @cached_property
    def _signers(self) -> dict[UUID, Signer]:
        return {key: _signer(key) for key in {row.keyed_by for row in self._signed}}


def without(text: str, traces: Sequence[str]) -> str:
    for trace in sorted(filter(None, traces), key=len, reverse=True):
        if trace.lower() in text.lower():
            text = re.sub(rf"(?<![a-z0-9]){re.escape(trace)}(?![a-z0-9])", GAP, text, flags=re.I)
    return text
