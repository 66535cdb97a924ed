"""Whether this process can serve."""

import gc
import threading
from contextlib import closing, suppress

from django.core.cache import cache
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from redis import RedisError

from apps.core import installation
from apps.core.tenancy import bypasses_policies
from apps.inference import runtime
from apps.privacy import fingerprints, masking
from apps.understanding import languages, reading


def warm_up() -> None:
    with suppress(DatabaseError), closing(connection):  # it may start after this process
        installation.check_keys()
    # A download must not keep the server from everyone who does not need that model.
    threading.Thread(target=fingerprints.fetch_at_start, name="fetching", daemon=True).start()
    masking.warm_up()
    runtime.warm_up()
    reading.warm_up()
    languages.warm_up()
    reverse("healthz")  # imports every view
    gc.freeze()  # what is loaded by now stays, and collections need not walk it


def healthz(request: HttpRequest) -> JsonResponse:
    checks = {
        "database": _database(),
        "queue": _queue(),
        "models": "ok" if runtime.is_warm() else "not loaded",
    }
    if set(checks.values()) == {"ok"}:
        return JsonResponse({"status": "ok", **checks})
    return JsonResponse(
        {"status": "unavailable", **checks}, status=503, headers={"Retry-After": "2"}
    )


def _database() -> str:
    try:
        bypasses = bypasses_policies()
    except DatabaseError:
        return "unreachable"
    return "its role bypasses row-level security; serve as a plain role" if bypasses else "ok"


def _queue() -> str:
    try:
        cache.has_key("healthz")
    except RedisError:
        return "unreachable"
    return "ok"
