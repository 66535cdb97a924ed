"""Runs Django's synchronous views for the ASGI server.

They run on a fixed pool of threads, smaller than the connection pool, so a burst of requests waits
here and never for a connection. A request crosses to its thread once: the body is read before, and
the answer sent after, so a slow client holds no thread.
"""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import unquote

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

_ESCAPED_SLASH_OR_PERCENT = re.compile("%(2[fF5])")
_TAKES_A_FILE = re.compile(r".*/(?:documents|attachments)")
_FORM_OVERHEAD_BYTES = 64 * 1024
_BLOCK_BYTES = 256 * 1024


class Bridge:
    def __init__(self, django: WSGIHandler) -> None:
        self._django = django
        self._threads = ThreadPoolExecutor(settings.KEEPWELL_WEB_THREADS, thread_name_prefix="view")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        limit, slack = _limit_for(scope)
        with SpooledTemporaryFile(settings.KEEPWELL_MAX_BODY_BYTES) as body:
            event: Any = {"more_body": True}
            while event.get("more_body"):
                if (event := await receive())["type"] == "http.disconnect":
                    return
                body.write(event.get("body", b""))
                if body.tell() > limit + slack:
                    await _answer(send, *_too_large(limit))
                    return
            loop = asyncio.get_running_loop()
            start, response = await loop.run_in_executor(self._threads, self._run, scope, body)
        await _answer(send, start, response)

    def _run(self, scope: Any, body: Any) -> tuple[dict[str, Any], bytes | IO[bytes]]:
        # A person's ref may hold a slash, so these two escapes are left for the route to undo.
        raw_path = _ESCAPED_SLASH_OR_PERCENT.sub(r"%25\1", scope["raw_path"].decode("latin-1"))
        environ: Any = build_environ(scope | {"path": unquote(raw_path)}, body)
        environ["CONTENT_LENGTH"] = str(body.tell())  # a chunked body has a length by now
        body.seek(0)
        start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            pairs = [
                (name.lower().encode(), text.strip().encode("latin-1")) for name, text in headers
            ]
            start.update(status=int(status[:3]), headers=pairs)

        response = self._django(environ, start_response)
        try:
            if not response.streaming:
                return start, b"".join(response)
            file = SpooledTemporaryFile(settings.KEEPWELL_MAX_BODY_BYTES)  # noqa: SIM115
            for block in response:
                file.write(block)
            file.seek(0)
            return start, file
        finally:
            response.close()  # on this thread, which then gives its connection back


def _limit_for(scope: Any) -> tuple[int, int]:
    """In bytes, with what a form may add to it."""
    is_multipart = (
        dict(scope["headers"]).get(b"content-type", b"").lower().startswith(b"multipart/")
    )
    if is_multipart and _TAKES_A_FILE.fullmatch(scope["path"]):
        return settings.KEEPWELL_MAX_UPLOAD_BYTES, _FORM_OVERHEAD_BYTES
    return settings.KEEPWELL_MAX_BODY_BYTES, 0


def _too_large(limit: int) -> tuple[dict[str, Any], bytes]:
    message = f"The body is larger than the limit of {limit:,} bytes."
    body = json.dumps({"error": {"code": "body_too_large", "message": message, "fields": {}}})
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    return {"type": "http.response.start", "status": 413, "headers": headers}, body.encode()


async def _answer(send: Any, start: dict[str, Any], body: bytes | IO[bytes]) -> None:
    await send(start)
    if isinstance(body, bytes):
        await send({"type": "http.response.body", "body": body})
        return
    with body:
        while block := await asyncio.to_thread(body.read, _BLOCK_BYTES):
            await send({"type": "http.response.body", "body": block, "more_body": True})
    await send({"type": "http.response.body"})
