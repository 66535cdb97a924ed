"""Encryption, keyed hashes and tokens. Each use derives its own key from the one secret."""

import base64
import hashlib
import hmac
import json
import os
import re
import secrets
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings
from django.utils import timezone

from apps.core.tenancy import current_tenant

_NONCE_BYTES = 12
_BEARER = re.compile(r"kw_(?P<kind>[a-z]+)_(?P<organization>[0-9a-f]{32})[0-9a-f]{48}")


class BrokenSeal(Exception):
    """The text was not sealed here for this use, or was changed since."""


class ExpiredSeal(BrokenSeal):
    pass


@cache
def _key(use: str) -> bytes:
    return hmac.digest(settings.SECRET_KEY.encode(), use.encode(), "sha256")


def keyed_digest(use: str, *parts: object) -> str:
    """A hash for finding equal things within the current organization, and nowhere else."""
    message = json.dumps([str(part) for part in (current_tenant(), *parts)])
    return hmac.digest(_key(f"digest:{use}"), message.encode(), "sha256").hex()


def encrypt(use: str, text: str) -> str:
    nonce = os.urandom(_NONCE_BYTES)
    sealed = nonce + AESGCM(_key(f"cipher:{use}")).encrypt(nonce, text.encode(), None)
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")


def decrypt(use: str, text: str) -> str:
    try:
        sealed = base64.urlsafe_b64decode(text + "==")
        cipher = AESGCM(_key(f"cipher:{use}"))
        return cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None).decode()
    except (ValueError, InvalidTag):
        raise BrokenSeal from None


def seal(use: str, contents: dict[str, Any], *, until: datetime) -> str:
    """A token that its holder can neither read nor change."""
    return encrypt(use, json.dumps([until.timestamp(), contents], default=str))


def unseal(use: str, token: str) -> dict[str, Any]:
    until, contents = json.loads(decrypt(use, token))
    if timezone.now().timestamp() > until:
        raise ExpiredSeal
    return contents


def mint_bearer(kind: str) -> str:
    """A secret that names its organization, so the tenant can be set before it is looked up."""
    return f"kw_{kind}_{current_tenant().hex}{secrets.token_hex(24)}"


def bearer_of(environ: dict[str, Any]) -> str:
    scheme, _, secret = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def read_bearer(secret: str) -> tuple[str, UUID] | None:
    """The kind and the organization that a secret claims."""
    match = _BEARER.fullmatch(secret)
    return (match["kind"], UUID(match["organization"])) if match else None


def bearer_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
