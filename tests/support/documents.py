"""Builds small PDF and DOCX files."""

import io
import tempfile
import textwrap
import zipfile
from hashlib import md5
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher

from apps.knowledge.files.formats import parse
from apps.knowledge.files.text import Extracted, Limits

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="{WORD}" xmlns:r="{LINKS}" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
PICTURE = b"q 400 0 0 600 100 100 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"


class Text(NamedTuple):
    """A line on a letter-size page, placed in points from its top left corner."""

    words: str
    x: float = 72
    y: float = 100
    size: float = 10
    bold: bool = False


def pdf(pages: list[str], title: str = "") -> bytes:
    """A page for each Windows-1252 text, wrapped. An empty text makes a page like a scan."""
    return drawn_pdf([draw(column(page, y=60)) if page else PICTURE for page in pages], title)


def column(text: str, x: float = 72, y: float = 100, width: int = 100) -> list[Text]:
    lines = [line for each in text.split("\n") for line in textwrap.wrap(each, width) or [""]]
    leading = min(12, 680 / len(lines))
    return [
        Text(line, x, y + leading * row, leading / 1.2) for row, line in enumerate(lines) if line
    ]


def draw(texts: list[Text]) -> bytes:
    return b"".join(
        b"BT /F%d %.2f Tf %.2f %.2f Td <%s> Tj ET\n"
        % (each.bold, each.size, each.x, 792 - each.y, each.words.encode("cp1252").hex().encode())
        for each in texts
    )


def drawn_pdf(pages: list[bytes], title: str = "", page_keys: bytes = b"", trailer: bytes = b""):
    """A page for each content stream."""
    font = b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>"
    kids = b" ".join(b"%d 0 R" % (6 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
        b"<< /Title <feff%s> >>" % title.encode("utf-16-be", "surrogatepass").hex().encode(),
        font % b"Helvetica",
        font % b"Helvetica-Bold",
    ]
    for content in pages:
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R %s "
            b"/Resources << /Font << /F0 4 0 R /F1 5 0 R >> >> >>" % (len(objects) + 2, page_keys)
        )
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content))
    file = bytearray(b"%PDF-1.4\n")
    index = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    ending = b"trailer\n<< /Size %d /Root 1 0 R /Info 3 0 R %s >>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(file) + index + ending % (len(objects) + 1, trailer, len(file))


def docx(paragraphs: list[str]) -> bytes:
    return word_file("".join(paragraph(text) for text in paragraphs))


def run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(text: str, settings: str = "") -> str:
    return f"<w:p><w:pPr>{settings}</w:pPr>{run(text)}</w:p>"


def word_table(*rows: list[str]) -> str:
    """Each cell is text, or the XML of its content."""

    def cell(content: str) -> str:
        return f"<w:tc>{content if content.startswith('<') else paragraph(content)}</w:tc>"

    return (
        f"<w:tbl>{''.join('<w:tr>' + ''.join(map(cell, row)) + '</w:tr>' for row in rows)}</w:tbl>"
    )


def text_box(text: str) -> str:
    """A paragraph with a text box, which Word saves twice: for new readers and for old."""
    box = f"<w:txbxContent>{paragraph(text)}</w:txbxContent>"
    return (
        f'<w:p><w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing>{box}</w:drawing>'
        f"</mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent>"
        "</w:r></w:p>"
    )


def word_file(body: str, prologue: str = "", **parts: str) -> bytes:
    """A DOCX of this body XML. `parts` gives the inner XML of styles, footnotes and the like."""
    document = f"{prologue}<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
    return zipped(
        {
            "[Content_Types].xml": (
                '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
                '<Default Extension="rels" '
                'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
                '<Override PartName="/word/document.xml" ContentType="application/vnd.'
                'openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
            ),
            "_rels/.rels": _links({"officeDocument": "word/document.xml"}),
            "word/document.xml": document,
            "word/_rels/document.xml.rels": _links({kind: f"{kind}.xml" for kind in parts}),
            **{
                f"word/{kind}.xml": f"<w:{kind} {NAMESPACES}>{inner}</w:{kind}>"
                for kind, inner in parts.items()
            },
        }
    )


def zipped(files: dict[str, str]) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _links(targets: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{links}</Relationships>'


def locked_pdf(text: str, password: bytes) -> bytes:
    """A PDF under the standard 40-bit cipher. With no password, only its permissions are locked."""
    padding = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
    owner, permissions = b"o" * 32, -64
    secret = (password + padding)[:32] + owner + permissions.to_bytes(4, "little", signed=True)
    key = md5(secret + b"id").digest()[:5]

    def encrypt(key: bytes, content: bytes) -> bytes:
        return Cipher(ARC4(key), None).encryptor().update(content)

    content = encrypt(md5(key + b"\x07\0\0\0\0").digest()[:10], draw(column(text)))
    lock = b"/ID [(id) (id)] /Encrypt << /Filter /Standard /V 1 /R 2 /P %d /O (%s) /U <%s> >>"
    check = encrypt(key, padding).hex().encode()
    return drawn_pdf([content], trailer=lock % (permissions, owner, check))


def parsed(content: bytes | str, name: str = "file", **limits) -> Extracted:
    """What the parsers make of a file, in this process."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        return parse(Path(file.name), Path(name).suffix, Limits(**limits))


def headings_of(extracted: Extracted) -> list[tuple[str, int]]:
    return [(extracted.text[at:].partition("\n")[0], level) for at, level in extracted.headings]
