from django.conf import settings
from django.urls import reverse


def public_url(name: str, *args: object) -> str:
    """A link built from the configured address, since a request's Host can be forged."""
    return settings.KEEPWELL_URL + reverse(name, args=args)
