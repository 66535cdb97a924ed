"""Bytes to text, in whatever encoding they were saved."""

import codecs
import re

from apps.knowledge.files.alphabets import latin_code_page
from apps.knowledge.files.blocks import unix_lines

SAMPLE_BYTES = 2**16
# UTF-32 first, because its little-endian mark begins with UTF-16's.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
_WIDE = ["utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"]
# Rarer code pages would only win by accident.
_LEGACY = [
    *("cp1252", "cp1251", "cp1250", "gb18030", "cp932", "cp949", "big5", "euc_jp", "koi8_r"),
    *("cp1253", "cp1255", "cp1256", "cp874", "iso8859_5", "iso8859_7", "koi8_u", "cp866"),
]
# Pages that declare the first are written in the second, as browsers assume.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_DECLARED = re.compile(rb"<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*[\"']?([\w-]+)", re.I)
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\ufffd]")


def decode(content: bytes) -> str | None:
    """The text with "\\n" line ends, or None if the bytes are not text."""
    text = content.decode(_encoding(content), "replace")
    sample = text[:SAMPLE_BYTES].rstrip("\0")
    if len(_CONTROL.findall(sample)) + sample.count("\0") / 4 > 2 + len(sample) / 20:
        return None
    return unix_lines(text).lstrip("\ufeff")


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if wide := _wide_encoding(content[:SAMPLE_BYTES]):
        return wide
    if content.isascii() and b"\x1b$B" in content:
        return "iso2022_jp"
    # Ahead of any declaration: editors save as UTF-8 and leave the old one in place.
    if _is_utf8(content):
        return "utf-8"
    return _declared_encoding(content) or _guess(content)


def _wide_encoding(sample: bytes) -> str | None:
    """With no mark, UTF-16 and UTF-32 show by how their ASCII characters are padded."""
    # Ordinary text with a stray NUL has far more spaces and line ends than NULs.
    if sample.count(0) <= (sample.count(b" ") + sample.count(b"\n")) / 8:
        return None
    plain = {}
    for encoding in _WIDE:
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(sample).rstrip("\0")
        except UnicodeDecodeError:
            continue
        if text and "32" in encoding:
            return encoding  # hardly anything else is valid as UTF-32
        if text.count("\0") <= len(text) / 20:
            plain[encoding] = len(re.findall("[ -~\n\r]", text))
    best = max(plain, key=plain.__getitem__, default=None)
    if not best or not plain[best]:
        return None
    # Nearly all ASCII and with few NULs, it is narrow text after all.
    printable = len(re.findall(rb"[ -~\n\r\t\0]", sample))
    narrow = printable == len(sample) and plain[best] < len(sample) / 8
    return None if narrow and len(re.findall(rb"[a-z ]", sample)) > len(sample) / 2 else best


def _is_utf8(content: bytes) -> bool:
    """A few bad bytes, from a cut or a paste, do not make it another encoding."""
    text = content.decode("utf-8", "replace")
    bad = text.count("\ufffd") - content.count("\ufffd".encode())
    return not bad or len(text) - len(text.encode("ascii", "ignore")) >= 4 * bad


def _declared_encoding(content: bytes) -> str | None:
    if not (declared := _DECLARED.search(content[:SAMPLE_BYTES])):
        return None
    try:
        name = codecs.lookup(declared[1].decode()).name
        name = _SUPERSETS.get(name, name)
        content.decode(name)
    except (LookupError, UnicodeError):
        return None
    return None if name.startswith("utf") else name


def _guess(content: bytes) -> str:
    # From the first line that is not ASCII, which may come late in a long file.
    first = re.search(rb"[\x80-\xff]", content)
    start = max(0, (first.start() if first else 0) - 100)
    if page := latin_code_page(content[start : start + SAMPLE_BYTES]):
        return page
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=_LEGACY, preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"
