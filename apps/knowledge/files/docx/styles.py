"""What Word works out when it draws a paragraph: its heading level and its list number."""

import re
from collections import defaultdict

from apps.knowledge.files.docx.package import Element, attribute, find, is_on, setting

LEVELS = 9
_ROMAN = [
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
]


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(each, "styleId"): each for each in root.iter("{*}style")}
        self._lineages: dict[str, list[Element]] = {}

    def inherited(self, paragraph: Element, *path: str) -> str:
        """A paragraph's own setting, or else the nearest of its styles'."""
        holders = [paragraph, *self._lineage(setting(paragraph, "pPr", "pStyle"))]
        return next(filter(None, (setting(each, "pPr", *path) for each in holders)), "")

    def level(self, paragraph: Element) -> int:
        if (outline := self.inherited(paragraph, "outlineLvl")).isdecimal():
            return int(outline) + 1 if int(outline) < LEVELS else 0
        # Ids are translated with Word's own language; names are not.
        style = setting(paragraph, "pPr", "pStyle")
        name = setting(self._styles.get(style), "name") or style
        found = re.fullmatch(r"heading ?([1-9])|title", name, re.IGNORECASE)
        if found:
            return int(found[1] or 1)
        return LEVELS if _looks_like_heading(paragraph) else 0

    def _lineage(self, style: str) -> list[Element]:
        if style not in self._lineages:
            lineage: list[Element] = []
            ancestor = self._styles.get(style)
            while ancestor is not None and ancestor not in lineage:
                lineage.append(ancestor)
                ancestor = self._styles.get(setting(ancestor, "basedOn"))
            self._lineages[style] = lineage
        return self._lineages[style]


class Numbering:
    """Counts list items in order, because other text refers to "clause 4.2"."""

    def __init__(self, root: Element) -> None:
        self._lists = {attribute(each, "numId"): each for each in root.iter("{*}num")}
        self._levels = {
            (attribute(scheme, "abstractNumId"), _number(attribute(level, "ilvl"), 0)): level
            for scheme in root.iter("{*}abstractNum")
            for level in scheme.iter("{*}lvl")
        }
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._begun: set[str] = set()

    def marker(self, list_id: str, level: str) -> str:
        """What stands before the next item of this list, indented by its depth."""
        if list_id in {"", "0"}:
            return ""
        depth = min(_number(level, 0), LEVELS - 1)
        scheme = setting(self._lists.get(list_id), "abstractNumId")
        self._count(list_id, scheme, depth)
        definition = self._levels.get((scheme, depth))
        if setting(definition, "numFmt") == "bullet" or definition is None:
            return "  " * depth + "- "
        label = re.sub(
            "%([1-9])",
            lambda place: self._spell(scheme, int(place[1]) - 1),
            setting(definition, "lvlText"),
        )
        return f"{'  ' * depth}{label} " if label.strip() else ""

    def _count(self, list_id: str, scheme: str, depth: int) -> None:
        counts = self._counts[scheme]
        if list_id not in self._begun and list_id in self._lists:
            self._begun.add(list_id)
            for override in self._lists[list_id].iter("{*}lvlOverride"):
                if (start := find(override, "startOverride")) is not None:
                    first = _number(attribute(start, "val"), 1)
                    counts[_number(attribute(override, "ilvl"), 0)] = first - 1
        counts[depth] = counts.get(depth, self._start(scheme, depth) - 1) + 1
        for deeper in range(depth + 1, LEVELS):
            counts.pop(deeper, None)

    def _start(self, scheme: str, depth: int) -> int:
        return _number(setting(self._levels.get((scheme, depth)), "start"), 1)

    def _spell(self, scheme: str, depth: int) -> str:
        count = self._counts[scheme].get(depth, self._start(scheme, depth))
        form = setting(self._levels.get((scheme, depth)), "numFmt")
        if form.endswith("Letter") and 0 < count < 100:
            label = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
        elif form.endswith("Roman") and 0 < count < 4000:
            label = ""
            for worth, letters in _ROMAN:
                times, count = divmod(count, worth)
                label += letters * times
        else:
            label = "" if form == "none" else str(count)
        return label.upper() if form.startswith("upper") else label


def _looks_like_heading(paragraph: Element) -> bool:
    """Many authors never use styles, and make a short line bold."""
    text = ""
    for words in paragraph.iter("{*}t"):
        if (words.text or "").strip() and not is_on(find(words.getparent(), "rPr", "b")):
            return False
        text += words.text or ""
    return 2 < len(text.strip()) < 100 and text.rstrip()[-1] not in ".,;!"


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() else default
