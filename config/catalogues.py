"""Keeps the translation catalogues in step with the code: `bin/translations` runs this."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

from config.translations import catalogues_in

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "locale"
_UNUSED_HEADERS = re.compile(
    r'^"(Project-Id|Report-Msgid|POT?-|Last-Translator|Language-Team|Generated-By).*\n', re.M
)
_KEYWORDS: dict[str, Any] = {**DEFAULT_KEYWORDS, "gettext_lazy": None, "gettext_noop": None}


def template() -> Catalog:
    """Every string that is marked for translation."""
    catalog = Catalog()
    for source in _sources():
        found = extract(
            "python", io.BytesIO(source.encode()), _KEYWORDS, ["Translators:"], None, True
        )
        for _, text, comments, context in found:
            catalog.add(text, auto_comments=comments, context=context)
    return catalog


def _sources() -> Iterator[str]:
    for path in sorted(ROOT.glob("apps/**/*.py")):
        if "django.utils.translation" in (source := path.read_text("utf-8")):
            yield source
    for path in sorted(ROOT.glob("templates/**/*.html")):
        lines = templatize(path.read_text("utf-8")).splitlines()
        yield "\n".join(line.strip() for line in lines)


def _write(catalog: Catalog, path: Path) -> None:
    file = io.BytesIO()
    write_po(file, catalog, width=100, no_location=True, ignore_obsolete=True)
    path.write_text(_UNUSED_HEADERS.sub("", file.getvalue().decode()).rstrip() + "\n", "utf-8")


def update() -> None:
    """Adds new strings to each catalogue, untranslated, and drops those that are gone."""
    strings = template()
    for path in catalogues_in(FOLDER):
        with path.open("rb") as file:
            catalog = read_po(file, locale=path.parent.parent.name)
        catalog.update(strings, no_fuzzy_matching=True, update_creation_date=False)
        _write(catalog, path)


if __name__ == "__main__":
    update()
