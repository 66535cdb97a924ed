"""Keeps the translation catalogues in step with the code: `bin/translations` runs this."""

import io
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
_KEYWORDS: dict[str, Any] = {**DEFAULT_KEYWORDS, "gettext_lazy": None, "gettext_noop": None}


def template() -> Catalog:
    """Every string that is marked for translation."""
    catalog = Catalog(project="Keepwell", header_comment="# What Keepwell says to a person.")
    for path, source in _sources():
        found = extract(
            "python", io.BytesIO(source.encode()), _KEYWORDS, ["Translators:"], None, True
        )
        for _, text, comments, context in found:
            location = (path.relative_to(ROOT).as_posix(), 0)
            catalog.add(text, None, [location], auto_comments=comments, context=context)
    return catalog


def _sources() -> Iterator[tuple[Path, str]]:
    for path in sorted(ROOT.glob("apps/**/*.py")):
        if "django.utils.translation" in (source := path.read_text("utf-8")):
            yield path, source
    for path in sorted(ROOT.glob("templates/**/*.html")):
        lines = templatize(path.read_text("utf-8")).splitlines()
        yield path, "\n".join(line.strip() for line in lines)


def write(catalog: Catalog, path: Path) -> None:
    with path.open("wb") as file:
        write_po(file, catalog, width=100, include_lineno=False, ignore_obsolete=True)


def update() -> None:
    """Adds new strings to each catalogue, untranslated, and drops those that are gone."""
    strings = template()
    for path in catalogues_in(FOLDER):
        with path.open("rb") as file:
            catalog = read_po(file, locale=path.parent.parent.name)
        catalog.update(strings, no_fuzzy_matching=True, update_creation_date=False)
        write(catalog, path)


if __name__ == "__main__":
    update()
