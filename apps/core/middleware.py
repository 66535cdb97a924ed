from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from apps.core.text import is_storable
from apps.core.views import not_found

Handler = Callable[[HttpRequest], HttpResponse]

CONTENT_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"


def private_responses(get_response: Handler) -> Handler:
    """No response is kept by a cache, shown in a frame, or able to contact another site."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # PostgreSQL refuses even to look for a NUL, and nothing is named with one.
        response = get_response(request) if is_storable(request.path) else not_found(request, None)
        response["Cache-Control"] = "no-store"
        response["Content-Security-Policy"] = CONTENT_POLICY
        return response

    return middleware
