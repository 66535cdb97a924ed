from pathlib import Path

import pypdfium2

from apps.knowledge.files import failures
from apps.knowledge.files.blocks import Block, assemble
from apps.knowledge.files.text import Extracted, Limits


def read_pdf(path: Path, limits: Limits) -> Extracted:
    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        raise (failures.encrypted() if error.err_code == 4 else failures.corrupt()) from error
    if len(document) > limits.pages:
        raise failures.too_many_pages(len(document), limits)
    blocks = (
        Block(page.get_textpage().get_text_range(), page=number)
        for number, page in enumerate(document, 1)
    )
    title = document.get_metadata_value("Title")
    return assemble(blocks, limits, title=title, pages=len(document))
