"""What reading a file gives, and what it may cost."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Extracted:
    # NFC, with "\n" line ends, a blank line between paragraphs and no other control character.
    text: str
    title: str = ""
    # One offset for each page, or none if the format has no pages.
    page_starts: list[int] = field(default_factory=list)
    # The offset of each heading's line, and its level from 1.
    headings: list[tuple[int, int]] = field(default_factory=list)
    # A warning for the file's owner.
    note: str = ""


@dataclass(frozen=True)
class Limits:
    pages: int = 5_000
    unpacked_bytes: int = 500 * 2**20
    seconds: float = 300
    memory_bytes: int = 2**30
    characters: int = 50_000_000


class Unreadable(Exception):
    """The message names the cause and what the file's owner can do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
