"""Every way in which a file can fail, in the words that its owner sees."""

from apps.knowledge.files.text import Limits, Unreadable

SPLIT = "Split it into smaller files."


def empty() -> Unreadable:
    return Unreadable("empty", "This file holds no text. Check that it is the one you meant.")


def scanned() -> Unreadable:
    return Unreadable(
        "scanned",
        "This file holds pictures but no text, like a scan. "
        "Run it through text recognition (OCR) and upload the result.",
    )


def garbled() -> Unreadable:
    return Unreadable(
        "garbled",
        "This PDF's fonts do not say which letters they draw. "
        "Export it again from the original, or run it through text recognition (OCR).",
    )


def encrypted() -> Unreadable:
    return Unreadable(
        "encrypted", "This file is encrypted. Save a copy without a password and upload that."
    )


def corrupt() -> Unreadable:
    return Unreadable(
        "corrupt",
        "This file is damaged or incomplete. Save or download it again and upload the new copy.",
    )


def unsupported(kind: str, remedy: str = "") -> Unreadable:
    remedy = remedy or "Upload a PDF, DOCX, Markdown, HTML or text file."
    return Unreadable("unsupported", f"This file is {kind}, which cannot be read. {remedy}")


def unsafe_xml() -> Unreadable:
    return Unreadable(
        "unsafe_xml",
        "This file declares XML entities, which Word never does and which are unsafe to expand. "
        "Save it again from a word processor.",
    )


def too_many_pages(pages: int, limits: Limits) -> Unreadable:
    return Unreadable(
        "too_many_pages", f"This PDF has {pages:,} pages; the limit is {limits.pages:,}. {SPLIT}"
    )


def unpacks_too_large(limits: Limits) -> Unreadable:
    return Unreadable(
        "unpacks_too_large",
        f"This file unpacks to more than the limit of {_megabytes(limits.unpacked_bytes)}. {SPLIT}",
    )


def too_much_text(limits: Limits) -> Unreadable:
    return Unreadable(
        "too_much_text",
        f"This file holds more than the limit of {limits.characters:,} characters. {SPLIT}",
    )


def too_slow(limits: Limits) -> Unreadable:
    return Unreadable(
        "too_slow", f"Reading this file took over the limit of {limits.seconds:g} seconds. {SPLIT}"
    )


def too_much_memory(limits: Limits) -> Unreadable:
    return Unreadable(
        "too_much_memory",
        f"Reading this file took over the limit of {_megabytes(limits.memory_bytes)} of memory. "
        f"{SPLIT}",
    )


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MB"
