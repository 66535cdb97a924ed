"""The one ASGI application.

Views are synchronous and run on a fixed pool of threads, smaller than the connection pool, so a
burst of requests waits here and never for a connection.
"""

import asyncio
import json
import os
import re
from typing import Any
from urllib.parse import unquote

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_wsgi: Any = get_wsgi_application()
_django: Any = WSGIMiddleware(_wsgi, workers=settings.KEEPWELL_WEB_THREADS)

from config import celery, health  # noqa: E402, F401  (both need Django set up)

_ESCAPED_SLASH_OR_PERCENT = re.compile("%(2[fF5])")


async def application(scope: Any, receive: Any, send: Any) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    elif scope["type"] == "http":
        await _http(scope, receive, send)


async def _lifespan(receive: Any, send: Any) -> None:
    await receive()
    try:
        await asyncio.to_thread(health.warm_up)
    except Exception as error:  # noqa: BLE001  (the server would otherwise start with no models)
        await send({"type": "lifespan.startup.failed", "message": repr(error)})
        return
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await send({"type": "lifespan.shutdown.complete"})


async def _http(scope: Any, receive: Any, send: Any) -> None:
    # The body is read here, so that a slow sender holds no thread and a chunked one has a length.
    body = bytearray()
    while True:
        event = await receive()
        if event["type"] == "http.disconnect":
            return
        body += event.get("body", b"")
        if len(body) > settings.KEEPWELL_MAX_BODY_BYTES:
            await _refuse_size(send)
            return
        if not event.get("more_body"):
            break

    async def whole_body() -> dict[str, Any]:
        return {"type": "http.request", "body": bytes(body)}

    framing = (b"content-length", b"transfer-encoding")
    headers = [header for header in scope["headers"] if header[0] not in framing]
    headers.append((b"content-length", b"%d" % len(body)))
    # A person's ref may hold a slash, so these two escapes are left for the route to undo.
    path = unquote(_ESCAPED_SLASH_OR_PERCENT.sub(r"%25\1", scope["raw_path"].decode("latin-1")))
    await _django({**scope, "path": path, "headers": headers}, whole_body, send)


async def _refuse_size(send: Any) -> None:
    message = f"The body is larger than the limit of {settings.KEEPWELL_MAX_BODY_BYTES:,} bytes."
    body = json.dumps({"error": {"code": "body_too_large", "message": message, "fields": {}}})
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body.encode()})
