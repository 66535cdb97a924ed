"""Compiles the translation catalogues for Django, with Babel, so that nobody needs GNU gettext.

What is compiled lies in the cache under a hash of its sources, so it is never stale.
"""

import hashlib
import logging
import re
import tempfile
from pathlib import Path

from babel.messages import Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

_PLACEHOLDER = re.compile(r"%\(\w+\)s")
_MARKUP = re.compile(r"<[^<>]*>|[<>]")
_COUNT = "%(count)s"


def catalogues_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*/LC_MESSAGES/django.po"))


def compiled(folder: Path, cache: Path) -> Path:
    """A folder for `LOCALE_PATHS`, with this folder's catalogues."""
    sources = {path.relative_to(folder): path for path in catalogues_in(folder)}
    if not sources:
        return folder
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for name, path in sources.items():
        digest.update(bytes(name) + path.read_bytes())
    target = cache / "locale" / digest.hexdigest()[:16]
    try:
        _compile_missing(sources, target)
    except OSError:  # the cache may be read-only
        _compile_missing(sources, target := Path(tempfile.mkdtemp(prefix="keepwell-locale-")))
    return target


def _compile_missing(sources: dict[Path, Path], target: Path) -> None:
    for name, path in sources.items():
        if not (result := (target / name).with_suffix(".mo")).exists():
            result.parent.mkdir(parents=True, exist_ok=True)
            _compile(path, result)


def _compile(source: Path, result: Path) -> None:
    with source.open("rb") as file:
        catalog = read_po(file, locale=source.parent.parent.name)
    catalog.fuzzy = False
    for message in [each for each in catalog if each.id]:
        if problem := problem_with(message):
            logging.getLogger("keepwell").warning("%s: %r %s", source, message.id, problem)
            catalog.delete(message.id, message.context)
    # Written under another name first, since several processes start at once.
    with tempfile.NamedTemporaryFile(dir=result.parent, delete=False) as draft:
        write_mo(draft, catalog)
    Path(draft.name).chmod(0o644)
    Path(draft.name).replace(result)


def problem_with(message: Message) -> str:
    """Why this translation cannot be used, if it cannot."""
    english = message.id if isinstance(message.id, str) else message.id[-1]
    forms = message.string if isinstance(message.string, tuple | list) else [message.string]
    wanted = set(_PLACEHOLDER.findall(english))
    needed = wanted - {_COUNT} if message.pluralizable else wanted  # "one day" can do without it
    for form in forms:
        if not form or message.fuzzy:
            return "is not translated."
        has_stray_sign = "%" in _PLACEHOLDER.sub("", form).replace("%%", "")
        if has_stray_sign or not needed <= set(_PLACEHOLDER.findall(form)) <= wanted:
            return "has other placeholders than the English."
        if sorted(_MARKUP.findall(form)) != sorted(_MARKUP.findall(english)):
            return "has other markup than the English."
    return ""
