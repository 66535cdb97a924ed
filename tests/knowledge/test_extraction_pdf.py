import pytest

from apps.knowledge.files.pdf.direction import spelled, word_order
from tests.support.documents import (
    Text,
    column,
    draw,
    drawn_pdf,
    headings_of,
    locked_pdf,
    parsed,
    pdf,
)

LEFT = (
    "Goods may be sent back within forty days of their arrival if they are unused and still in "
    "the box in which they came, and we pay for the postage whenever the fault was ours."
)
RIGHT = (
    "Refunds reach the card that was used for the order within five working days of the parcel "
    "coming back to us, although some banks take a little longer to show them on a statement."
)


def read(*pages: list[Text], **options):
    return parsed(drawn_pdf([draw(page) for page in pages], **options))


def test_it_removes_nul_from_the_title_and_the_text():
    extracted = parsed(pdf(["Returns clo\0se after 45 days."], title="Hand\0book\n2025"))
    assert (extracted.title, extracted.text) == ("Handbook 2025", "Returns close after 45 days.")


@pytest.mark.parametrize("title", ["Untitled", "Microsoft Word - v3.doc", "scan.pdf", "\ud800"])
def test_a_title_that_says_nothing_is_dropped(title):
    assert parsed(pdf(["Hello."], title=title)).title == ""


def test_lines_become_paragraphs():
    assert parsed(pdf([f"{LEFT}\n\n{RIGHT}"])).text == f"{LEFT}\n\n{RIGHT}"


def test_it_knows_where_pages_start_and_warns_of_those_without_text():
    extracted = parsed(pdf(["First.", "", "Third.", ""]))
    assert extracted.page_starts == [0, 8, 8, 14]
    assert extracted.note == "2 of 4 pages have no text; they may be scans."


def test_a_blank_page_is_no_cause_for_warning():
    assert read([Text("First.")], []).note == ""


@pytest.mark.parametrize("order", [lambda t: t.x, lambda t: -t.x, lambda t: t.y])
def test_columns_are_read_in_turn_however_they_were_drawn(order):
    lines = column(LEFT, width=40) + column(RIGHT, x=320, width=40)
    assert read(sorted(lines, key=order)).text == f"{LEFT}\n\n{RIGHT}"


def test_a_footer_drawn_first_comes_last():
    assert read([Text("Small print.", y=740), Text("Body.")]).text == "Body.\n\nSmall print."


def test_it_reads_a_rotated_page():
    turned = b"0 1 -1 0 800 0 cm " + draw(column(LEFT, y=300, width=40))
    assert parsed(drawn_pdf([turned], page_keys=b"/Rotate 90")).text == LEFT


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("We pay for the post-", "age on returns.", "postage"),
        ("We handle the day-to-", "day work.", "day-to-day"),
        ("We ship to the Franco-", "German border.", "Franco-German"),
        ("Send an e-mail, as each e-", "mail is read.", "each e-mail"),
    ],
)
def test_it_mends_words_broken_at_a_line_end(first, second, joined):
    assert joined in read([Text(first), Text(second, y=112)]).text


def test_a_paragraph_runs_on_past_the_running_header_and_page_number():
    bodies = ["We pay for the postage of every", "parcel that comes back.", "Refunds take days."]
    pages = [
        [Text("Acme handbook", y=40), Text(body), Text(f"Page {number} of 3", y=750)]
        for number, body in enumerate(bodies, 1)
    ]
    extracted = read(*pages)
    assert extracted.text == f"Acme handbook\n\n{bodies[0]} {bodies[1]}\n\n{bodies[2]}"
    assert extracted.text[extracted.page_starts[1] :].startswith("parcel")


@pytest.mark.parametrize("amounts", [(310, 475, 12), (1001, 1002, 1003)])
def test_totals_at_the_foot_of_each_page_are_not_taken_for_a_footer(amounts):
    totals = [f"Total {amount}" for amount in amounts]
    pages = [[*column(LEFT, width=30), Text(total, y=750)] for total in totals]
    assert all(total in read(*pages).text for total in totals)


@pytest.mark.parametrize("order", [lambda t: t.y, lambda t: t.x])
def test_a_table_keeps_its_rows(order):
    rows = [["Item", "Size", "Price"], ["Kettle", "Large", "12"], ["Mug", "Small", "3"]]
    cells = [
        Text(words, 72 + 100 * across, 100 + 14 * down)
        for down, row in enumerate(rows)
        for across, words in enumerate(row)
    ]
    assert read(sorted(cells, key=order)).text == "\n".join(map(" | ".join, rows))


def test_a_row_holds_its_wrapped_and_empty_cells():
    head = [Text("Item"), Text("Terms", x=200), Text("Price", x=400)]
    kettle = [Text("Kettle", y=120), *column(LEFT[:60], 200, 120, 25), Text("12", 400, 120)]
    mug = [Text("Mug", y=170), Text("3", 400, 170)]
    assert read(head + kettle + mug).text.split("\n")[1:] == [
        f"Kettle | {LEFT[:60]} | 12",
        "Mug | | 3",
    ]


def test_a_footnote_mark_does_not_change_a_number():
    assert read([Text("750"), Text("1", x=88.7, y=97, size=6)]).text == "750^1"


def test_large_and_bold_lines_are_headings():
    page = [Text("Returns", y=60, size=18), Text("Damaged goods", y=85, bold=True), *column(LEFT)]
    assert headings_of(read(page)) == [("Returns", 1), ("Damaged goods", 2)]


def test_it_reads_a_file_with_only_an_owner_password():
    assert parsed(locked_pdf("Open to all.", password=b"")).text == "Open to all."


def test_right_to_left_text_is_ordered_by_position():
    assert spelled("םולש", [1, 2, 3, 4]) == spelled("שלום", [4, 3, 2, 1]) == "שלום"
    assert word_order(["עולם", "Big", "Co", "שלום"]) == [3, 1, 2, 0]


def test_what_was_typed_into_a_form_follows_its_label():
    widget = b"/Subtype /Widget /FT /Tx /T (a) /V (Ana) /F 4 /DA (/F0 10 Tf)"
    field = b"/Annots [<< %s /Rect [110 688 200 702] >>]" % widget
    form = drawn_pdf([draw([Text("Name:"), Text("Sign below.", y=115)])], page_keys=field)
    form = form.replace(b"/Type /Catalog", b"/Type /Catalog /AcroForm << /Fields [] >>")
    assert parsed(form).text.replace(" | ", " ").startswith("Name: Ana\n")


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turning_a_page_does_not_change_its_text(degrees):
    page = [*column(LEFT, width=40), Text("Mug", y=200), Text("3", 200, 200)]
    assert read(page, page_keys=b"/Rotate %d" % degrees) == read(page)
