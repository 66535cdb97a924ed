"""The one ASGI application."""

import asyncio
import os
from typing import Any

from django.core.wsgi import get_wsgi_application

from config.bridge import Bridge

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = Bridge(get_wsgi_application())

from config import celery, health  # noqa: E402, F401  (both need Django set up)


async def application(scope: Any, receive: Any, send: Any) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    elif scope["type"] == "http":
        await _django(scope, receive, send)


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
