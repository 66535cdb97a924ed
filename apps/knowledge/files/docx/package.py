"""The zip around a Word document: its parts, and the links between them."""

import posixpath
from collections.abc import Iterator
from typing import IO, NamedTuple, TypeAlias
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from apps.knowledge.files import failures
from apps.knowledge.files.text import Limits, Unreadable

Element: TypeAlias = etree._Element
_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False, "remove_pis": True}
_ENCRYPTED = 0x1


class Link(NamedTuple):
    kind: str
    part: str


class Package:
    def __init__(self, archive: ZipFile, limits: Limits) -> None:
        self._archive = archive
        # Part names ignore case, and some Windows tools write them with backslashes.
        self._entries = {_key(entry.filename): entry for entry in archive.infolist()}
        self.main = self.linked("", "officeDocument") or "word/document.xml"
        if self.main not in self._entries or self.main.startswith(("xl/", "ppt/", "visio/")):
            raise self._other_kind()
        # An entry is never unpacked past the size that it declares.
        if sum(entry.file_size for entry in archive.infolist()) > limits.unpacked_bytes:
            raise failures.unpacks_too_large(limits)

    def links(self, part: str) -> dict[str, Link]:
        """The parts that this one names, by id. Links out of the file are left alone."""
        folder, name = posixpath.split(part)
        links = {}
        for link in self.root(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = _key(posixpath.join("/", folder, unquote(link.get("Target", ""))))
            if link.get("TargetMode") != "External" and target in self._entries:
                links[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], target)
        return links

    def linked(self, part: str, kind: str) -> str:
        return next((link.part for link in self.links(part).values() if link.kind == kind), "")

    def root(self, part: str) -> Element:
        """A part's XML, or an empty element if there is no such part."""
        if part not in self._entries:
            return etree.Element("missing")
        with self._open(part) as file:
            return etree.parse(file, etree.XMLParser(remove_comments=True, **_SAFE)).getroot()

    def body(self) -> Iterator[Element]:
        """The body's children, each let go once read: a tree is many times its XML's size."""
        with self._open(self.main) as file:
            tags = ["{*}p", "{*}tbl", "{*}body"]
            for _, element in etree.iterparse(file, tag=tags, remove_comments=True, **_SAFE):
                body = element if name_of(element) == "body" else element.getparent()
                if body is not None and name_of(body) == "body":
                    # The parser reads ahead, so later children may be only half there.
                    for child in body[: None if body is element else body.index(element) + 1]:
                        yield child
                        child.clear()
                        body.remove(child)

    def content(self, part: str) -> bytes:
        return self._archive.read(self._entries[part])

    def has_pictures(self) -> bool:
        return any("media/" in name for name in self._entries)

    def _open(self, part: str) -> IO[bytes]:
        entry = self._entries[part]
        if entry.flag_bits & _ENCRYPTED:
            raise failures.encrypted()
        with self._archive.open(entry) as file:
            if b"<!ENTITY" in file.read(2**16).replace(b"\0", b""):
                raise failures.unsafe_xml()
        return self._archive.open(entry)

    def _other_kind(self) -> Unreadable:
        if self.main.startswith("xl/") or "xl/workbook.xml" in self._entries:
            return failures.unsupported("a spreadsheet", "Save it as CSV or PDF.")
        if self.main.startswith(("ppt/", "visio/")):
            return failures.unsupported("a presentation or drawing", "Save it as PDF.")
        if "mimetype" in self._entries:
            return failures.unsupported("an OpenDocument file or e-book", "Save it as DOCX or PDF.")
        if any(name.startswith("word/") for name in self._entries):
            return failures.corrupt()
        return failures.unsupported("a zip archive", "Unpack it and upload the files inside.")


def _key(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/").lower()


# Namespaces are ignored throughout, since strict and transitional files differ only in those.
def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if key.rpartition("}")[2] == name), "")


def find(element: Element | None, *path: str) -> Element | None:
    for name in path:
        if element is None:
            break
        element = next(element.iterchildren(f"{{*}}{name}"), None)
    return element


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in {"0", "false", "off"}


def setting(element: Element | None, *path: str) -> str:
    return attribute(find(element, *path), "val")
