import pytest

from tests.support.documents import (
    docx,
    headings_of,
    paragraph,
    parsed,
    run,
    text_box,
    word_file,
    word_table,
)


def read(body, **parts):
    return parsed(word_file(body, **parts))


def item(text, depth=0):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>')


def test_a_text_box_and_a_nested_table_are_each_read_once():
    prices = word_table(["Kettle", "£12"], ["Mug", "£3"])
    body = text_box("Returns close after 45 days") + word_table(["Prices", prices], ["Tax", "20%"])
    assert read(body).text == (
        "Returns close after 45 days\n\nPrices | Kettle | £12; Mug | £3\nTax | 20%"
    )


def test_a_long_document_loses_nothing():
    paragraphs = [f"Paragraph {number}." for number in range(3000)]
    assert parsed(docx(paragraphs)).text == "\n\n".join(paragraphs)


@pytest.mark.parametrize(
    ("middle", "text"),
    [
        (f"<w:ins>{run('45')}</w:ins><w:del><w:r><w:delText>30</w:delText></w:r></w:del>", "45"),
        (f"<w:moveFrom>{run('30')}</w:moveFrom><w:moveTo>{run('45')}</w:moveTo>", "45"),
        (f'<w:hyperlink r:id="x">{run("45")}</w:hyperlink>', "45"),
        (f"<w:r><w:instrText>REF days</w:instrText></w:r>{run('45')}", "45"),
        (f"<w:sdt><w:sdtContent>{run('45')}</w:sdtContent></w:sdt>", "45"),
        (f"<w:r><w:rPr><w:vanish/></w:rPr><w:t>30</w:t></w:r>{run('45')}", "45"),
        ("<w:r><w:t>4</w:t><w:noBreakHyphen/><w:t>5</w:t><w:tab/></w:r>", "4-5"),
    ],
)
def test_it_reads_what_word_shows(middle, text):
    assert read(f"<w:p>{run('In ')}{middle}{run(' days')}</w:p>").text == f"In {text} days"


def test_a_content_control_around_paragraphs_keeps_its_place():
    control = f"<w:sdt><w:sdtContent>{paragraph('B')}</w:sdtContent></w:sdt>"
    assert read(control + paragraph("C") + control).text == "B\n\nC\n\nB"


def test_it_keeps_headers_footers_and_footnotes():
    extracted = read(
        f'<w:p>{run("Free")}<w:r><w:footnoteReference w:id="7"/></w:r></w:p>{paragraph("More")}',
        header=paragraph("Acme"),
        footer=paragraph("Draft") + paragraph("1"),
        footnotes=f'<w:footnote w:id="7">{paragraph("Mainland only.")}</w:footnote>',
    )
    assert extracted.text == "Acme\n\nFree[1]\n\n[1] Mainland only.\n\nMore\n\nDraft"


def test_lists_get_their_numbers():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{form}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (form, label) in enumerate(
            [("upperRoman", "%1."), ("lowerLetter", "%1(%2)"), ("bullet", "o")]
        )
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="4">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="4"/></w:num>'
    )
    body = item("A") + item("B", 1) + item("C", 2) + item("D") + item("E", 1)
    assert read(body, numbering=numbering).text == "I. A\n  I(a) B\n    - C\nII. D\n  II(a) E"


def test_headings_are_found_through_styles_in_any_language():
    styles = (
        '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Base"><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
        '<w:style w:styleId="Own"><w:basedOn w:val="Base"/></w:style>'
    )
    body = paragraph("Retours", '<w:pStyle w:val="Titre1"/>')
    body += paragraph("Délais", '<w:pStyle w:val="Own"/>') + paragraph("Texte")
    assert headings_of(read(body, styles=styles)) == [("Retours", 1), ("Délais", 2)]


def test_a_short_bold_line_is_a_heading():
    bold = "<w:r><w:rPr><w:b/></w:rPr><w:t>Returns</w:t></w:r>"
    assert headings_of(read(f"<w:p>{bold}</w:p><w:p>{bold}{run(' are free')}</w:p>")) == [
        ("Returns", 9)
    ]
