"""Replaces contact details, identity numbers and secrets with typed, numbered placeholders."""

from apps.privacy.masking.kinds import CONTACT_KINDS, PLACEHOLDER, Kind
from apps.privacy.masking.masker import Masked, Span, mask, warm_up

__all__ = ["CONTACT_KINDS", "PLACEHOLDER", "Kind", "Masked", "Span", "mask", "warm_up"]
