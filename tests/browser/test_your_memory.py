from playwright.sync_api import expect

from tests.support.cast import CARD, CITY, assistant
from tests.support.traces import tables_holding


def test_a_person_sees_corrects_and_erases_what_they_said(company, host, open_page, check_access):
    host.answer(host.turn(f"I moved to Lisbon, my card is {CARD}"))
    host.turn("Thank you!")
    page = open_page(host.page())
    expect(page.get_by_text("Lisbon", exact=True)).to_be_visible()
    check_access(page)

    page.get_by_role("link", name="Correct Home city").click()
    check_access(page)
    page.get_by_label("Home city").fill("Porto")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Corrected by you")).to_be_visible()
    assert host.injected() == {"city": "Porto"}

    with page.expect_download() as download:
        page.get_by_role("link", name="Download as JSON").click()
    assert "Porto" in download.value.path().read_text()

    page.get_by_role("link", name="Erase everything").click()
    check_access(page)
    page.get_by_role("button", name="Erase everything").click()
    expect(page.get_by_role("heading", name="Everything is erased")).to_be_visible()
    check_access(page)
    assert tables_holding(company, "Porto") == set()


def test_ticking_forgets_and_pausing_keeps(host, open_page):
    host.tell("I live in Porto")
    page = open_page(host.page())
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Your memory is paused")).to_be_visible()
    assert (host.injected(), host.held()) == ({}, {"city": "Porto"})

    expect(page.get_by_role("button", name="Forget what is ticked")).to_be_hidden()
    page.get_by_label("Select Home city").check()
    page.get_by_role("button", name="Forget what is ticked").click()
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_role("button", name="Allow again")).to_be_visible()
    assert host.held() == {}


def test_a_name_is_searched_and_forgotten_by_keyboard(company, open_page, check_access):
    host = company.starter
    for text in ("My sister is called Ilse", "I went hiking with Ilse", "I love sailing"):
        host.remember(text)
    page = open_page(host.page())
    page.keyboard.press("Tab")  # past the link to the controls
    page.keyboard.press("Tab")
    page.keyboard.type("Ilse\n")
    expect(page.get_by_text("2 entries mention")).to_be_visible()
    check_access(page)
    page.get_by_role("link", name="Forget them all").press("Enter")
    page.get_by_role("button", name="Forget").press("Enter")
    expect(page.get_by_role("button", name="Allow again")).to_have_count(2)
    check_access(page)
    assert host.listed() == ["I love sailing"]


def test_a_person_sees_a_history_and_closes_a_commitment(company, open_page, check_access):
    host = company.agent(memory="user", fields=[CITY])
    host.tell("I live in Porto")
    host.tell("I moved to Ghent")
    host.tell(assistant("I'll email your voucher by Friday."), "ok great thx")
    page = open_page(host.page())
    expect(page.get_by_role("list", name="History").get_by_role("listitem")).to_have_count(2)
    check_access(page)

    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("heading", name="Open commitments")).to_be_hidden()
    page.get_by_role("button", name="Still true").click()
    expect(page.get_by_text("It is in use again")).to_be_visible()
    check_access(page)
    assert (host.told(), host.injected()) == ([], {"city": "Porto"})
