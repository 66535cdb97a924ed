"""Short-lived links that a host hands to a person."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from apps.core.crypto import BrokenSeal, seal, unseal
from apps.core.errors import KeepwellError
from apps.core.links import public_url

PAGE_LINK_LIFE = timedelta(minutes=15)
EXPORT_LINK_LIFE = timedelta(minutes=5)


class LinkGone(KeepwellError):
    status = 410

    def __init__(self) -> None:
        super().__init__("It has run out, or what it led to was erased. Ask for a new one.")


@dataclass(frozen=True)
class Pass:
    """What a link opens: one person, as one agent knows them, while the key that made it lasts."""

    organization: str
    person: str
    key: str
    format: str = ""

    @classmethod
    def of(cls, organization: UUID, person: UUID, key: UUID, format: str = "") -> "Pass":
        return cls(str(organization), str(person), str(key), format)


def link(route: str, opens: Pass, life: timedelta) -> dict[str, Any]:
    until = timezone.now() + life
    return {"url": public_url(route, seal(route, asdict(opens), until=until)), "expires_at": until}


def read_link(route: str, token: str) -> Pass:
    try:
        return Pass(**unseal(route, token))
    except BrokenSeal:
        raise LinkGone from None
