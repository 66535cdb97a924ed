"""Everything held about a person, as a file. It is made when downloaded, and never stored."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from tempfile import SpooledTemporaryFile
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.http import FileResponse
from django.utils import timezone

from apps.organizations import audit
from apps.organizations.models import Action
from apps.privacy import registry
from apps.privacy.viewers import Viewer

FORMATS = ("json", "markdown")
_IN_MEMORY_BYTES = 8 * 1024 * 1024


def download(viewer: Viewer, format: str) -> FileResponse:
    # Written out first, so that a slow reader holds no database connection.
    file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
    is_json = format == "json"
    for piece in _json(viewer) if is_json else _markdown(viewer):
        file.write(piece.encode())
    file.seek(0)
    audit.record(viewer.actor, Action.PERSON_EXPORTED, viewer.person.id, format=format)
    return FileResponse(
        file,
        as_attachment=True,
        filename="your-memory.json" if is_json else "your-memory.md",
        content_type="application/json" if is_json else "text/markdown; charset=utf-8",
    )


def _heading(viewer: Viewer) -> dict[str, Any]:
    return {
        "organization": viewer.actor.organization.name,
        "person_id": viewer.person.id,
        "paused": viewer.person.paused,
        "exported_at": timezone.now(),
    }


def _dumps(value: Any) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)


def _json(viewer: Viewer) -> Iterator[str]:
    yield _dumps(_heading(viewer)).removesuffix("}")
    for store in registry.stores():
        yield f',\n"{store.name}": ['
        for index, row in enumerate(store.export(viewer)):
            yield f"{',' if index else ''}\n  {_dumps(row)}"
        yield "]"
    yield "}\n"


def _markdown(viewer: Viewer) -> Iterator[str]:
    yield f"# Your memory\n\n{_entry(_heading(viewer))}"
    for store in registry.stores():
        yield f"\n## {store.title}\n"
        is_empty = True
        for row in store.export(viewer):
            is_empty = False
            yield f"\n{_entry(row)}"
        if is_empty:
            yield "\nNothing.\n"


def _entry(row: dict[str, Any]) -> str:
    lines = [
        f"**{name.replace('_', ' ').capitalize()}:** {_plain(value)}"
        for name, value in row.items()
        if value not in (None, "", [])
    ]
    return "- " + "  \n  ".join(lines) + "\n"


def _plain(value: Any) -> str:
    """A value on one line, with nothing in it that Markdown would act on."""
    if isinstance(value, list):
        return "; ".join(map(_plain, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%d %H:%M UTC")
    return re.sub(r"([\\`*_\[\]<>&~|])", r"\\\1", " ".join(str(value).split()))
