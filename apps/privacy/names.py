"""The ways a host can name a person, each reduced to one spelling."""

import re
from dataclasses import dataclass
from typing import Any

import phonenumbers

from apps.core.crypto import keyed_digest
from apps.core.errors import Invalid, found
from apps.organizations.members import members, normal_email
from apps.organizations.models import Membership
from apps.privacy.models import IdentityKind

MAX_REF_CHARACTERS = 200


@dataclass(frozen=True)
class Name:
    kind: IdentityKind
    value: str

    @classmethod
    def of_member(cls, membership: Membership) -> "Name":
        return cls(IdentityKind.MEMBER, str(membership.account_id))

    @property
    def digest(self) -> str:
        return keyed_digest("identity", self.kind, self.value)

    @property
    def as_ref(self) -> "Name":
        """The ref given to someone first named this way. It stays the same after an erasure."""
        if self.kind == IdentityKind.REF:
            return self
        return Name(IdentityKind.REF, f"p_{keyed_digest('ref', self.kind, self.value)[:24]}")

    @property
    def is_proof(self) -> bool:
        """Anyone can put an address or a number on a message; a ref comes from a sign-in."""
        return self.kind in (IdentityKind.REF, IdentityKind.MEMBER)


def name_for(kind: str, text: str, *, field: str = "person") -> Name:
    if kind == IdentityKind.EMAIL:
        return Name(IdentityKind.EMAIL, normal_email(text, field=field))
    if kind == IdentityKind.PHONE:
        return Name(IdentityKind.PHONE, _normal_phone(text, field))
    if kind == IdentityKind.MEMBER:
        membership = members().filter(account__email=normal_email(text, field=field)).first()
        return Name.of_member(found(membership, "member"))
    if not text.strip() or len(text) > MAX_REF_CHARACTERS or "\x00" in text:
        raise Invalid.field(field, f"A ref is text of 1 to {MAX_REF_CHARACTERS} characters.")
    return Name(IdentityKind.REF, text)


def spelled(person: Any, *, field: str = "person") -> tuple[str, str]:
    """The kind and the text of the API's `person`."""
    if isinstance(person, str):
        return IdentityKind.REF, person
    if isinstance(person, dict) and len(person) == 1:
        ((kind, text),) = person.items()
        if kind in IdentityKind.values and kind != IdentityKind.REF and isinstance(text, str):
            return kind, text
    message = "A person is a ref as text, or an object with one of: email, phone, member."
    raise Invalid.field(field, message)


def _normal_phone(text: str, field: str) -> str:
    text = re.sub(r"^00", "+", text.strip())
    digits = phonenumbers.normalize_digits_only(text)
    if not 5 <= len(digits) <= 16 or re.search(r"[^\d\s()+＋./‐-―-]", text):
        raise Invalid.field(field, "Enter a phone number like +351 912 345 678.")
    try:
        number = phonenumbers.parse(text)
    except phonenumbers.NumberParseException:
        return digits  # with no country code, guessing one could join two people
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
