import json
import os
import subprocess
import sys
from dataclasses import asdict

import pytest

from apps.knowledge.files import reading
from apps.knowledge.files.reading import ReaderFailed, read_file
from apps.knowledge.files.text import Limits, Unreadable
from tests.support.documents import docx, locked_pdf, parsed, pdf, word_file, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
ENTITIES = '<!DOCTYPE d [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;&a;">]>'
REFUSED = {
    "no bytes": (b"", "empty", "no text"),
    "blank": (b" \r\n\t", "empty", "no text"),
    "empty docx": (docx([""]), "empty", "no text"),
    "only a script": (b"<html><script>go()</script>", "empty", "no text"),
    "scan": (pdf(["", ""]), "scanned", "OCR"),
    "locked pdf": (locked_pdf("Secret", b"sesame"), "encrypted", "password"),
    "locked docx": (OLD_OFFICE + "EncryptedPackage\0".encode("utf-16-le"), "encrypted", "password"),
    "cut pdf": (pdf(["Hello"])[:60], "corrupt", "damaged"),
    "cut docx": (docx(["Hello"])[:-40], "corrupt", "damaged"),
    "bad xml": (word_file("<w:p>"), "corrupt", "damaged"),
    "entities": (word_file("<w:p>&b;</w:p>", ENTITIES), "unsafe_xml", "entities"),
    "old word": (OLD_OFFICE + "WordDocument\0".encode("utf-16-le"), "unsupported", "as DOCX"),
    "image": (b"\x89PNG\r\n\x1a\n", "unsupported", "an image"),
    "spreadsheet": (zipped({"xl/workbook.xml": ""}), "unsupported", "as CSV"),
    "zip": (zipped({"a.txt": "Hello"}), "unsupported", "Unpack"),
    "binary": (bytes(range(256)) * 8, "unsupported", "binary"),
}


@pytest.fixture
def upload(tmp_path):
    path = tmp_path / "upload"
    path.write_bytes(pdf(["Café one.", "Two."], title="Menu"))
    return path


@pytest.fixture
def stuck(tmp_path):
    """A file whose reading never ends."""
    os.mkfifo(tmp_path / "stuck")
    return tmp_path / "stuck"


def failure(read, *arguments, **options) -> Unreadable:
    with pytest.raises(Unreadable) as raised:
        read(*arguments, **options)
    return raised.value


@pytest.mark.parametrize(("content", "code", "words"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(content, code, words):
    refusal = failure(parsed, content)
    assert refusal.code == code
    assert words in refusal.message


def test_each_limit_has_its_own_cause():
    assert failure(parsed, pdf(["a", "b"]), pages=1).code == "too_many_pages"
    assert failure(parsed, docx(["a" * 10**6]), unpacked_bytes=10**5).code == "unpacks_too_large"
    assert failure(parsed, "Hello", characters=4).code == "too_much_text"


def test_an_external_entity_is_never_read(tmp_path):
    (secret := tmp_path / "secret").write_text("Quillfeather")
    prologue = f'<!--{" " * 70_000}--><!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    file = word_file("<w:p><w:r><w:t>Hello&e;</w:t></w:r></w:p>", prologue)
    assert parsed(file).text == "Hello"


def test_the_child_gives_what_the_parsers_give(upload):
    assert read_file(upload, "Menu.PDF", Limits()) == parsed(upload.read_bytes())


def test_the_child_passes_on_a_refusal(upload):
    assert failure(read_file, upload, "a.pdf", Limits(pages=1)).code == "too_many_pages"


def test_the_child_is_stopped_when_slow(stuck):
    assert failure(read_file, stuck, "a.txt", Limits(seconds=0.2)).code == "too_slow"


def test_the_child_is_stopped_when_large(stuck):
    assert failure(read_file, stuck, "a.txt", Limits(memory_bytes=2**20)).code == "too_much_memory"


def test_the_child_ends_when_its_parent_does(stuck):
    request = json.dumps({"path": str(stuck), "suffix": "", "limits": asdict(Limits())})
    command = [sys.executable, "-m", reading.CHILD, request]
    assert subprocess.run(command, input=b"", cwd=reading.ROOT, timeout=60).returncode == 1


def test_the_child_gets_no_secrets_and_no_django(upload, tmp_path, monkeypatch):
    (tmp_path / "watched.py").write_text(
        "import os, sys\n"
        f"from {reading.CHILD} import main\n"
        "main()\n"
        "assert 'DATABASE_URL' not in os.environ and 'django' not in sys.modules\n"
    )
    monkeypatch.setenv("DATABASE_URL", "secret")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(reading, "CHILD", "watched")
    assert read_file(upload, "a.pdf", Limits()).title == "Menu"


def test_a_child_that_cannot_start_is_not_blamed_on_the_file(upload, monkeypatch):
    monkeypatch.setattr(reading, "CHILD", "no_such_module")
    with pytest.raises(ReaderFailed):
        read_file(upload, "a.pdf", Limits())
