import pytest

from apps.privacy.models import Fingerprint
from tests.support.cast import CITY, note, outcomes
from tests.support.traces import tables_holding


@pytest.fixture
def host(company):
    return company.agent(memory="user")


def forget(host, text, person="ana", **query):
    stored = host.remember(text, person)
    host.ok("DELETE", f"/memories/{stored['id']}", params={"person": person, **query})


@pytest.mark.parametrize(
    ("forgotten", "again"),
    [
        ("Prefers aisle seats", "prefers aisle seats."),
        ("Prefers aisle seats", "The user prefers an aisle seat"),
        ("I have a dog named Biscuit", "I have a dog called Biscuit"),
        ("I play the cello", "I went shopping today. I play cello."),
        ("我每周三晚上练习大提琴", "我每周三晚上练习大提琴。"),
    ],
)
def test_it_refuses_the_same_fact_in_other_words(host, forgotten, again):
    forget(host, forgotten)
    assert host.remember(again)["reason"] == "forgotten"


def test_it_refuses_no_other_fact_and_nobody_elses(host):
    forget(host, "I play the cello")
    for text in ("I play tennis on Sundays", "I work at Globex"):
        assert host.remember(text)["status"] == "created"
    assert host.remember("I play the cello", "ben")["status"] == "created"


def test_it_binds_every_agent_and_crosses_between_fields_and_memories(company, host):
    with_field = company.agent(fields=[CITY])
    forget(host, "I live in Porto")
    assert outcomes(with_field.tell("I live in Porto")) == {"city": "forgotten"}

    with_field.tell("I live in Ghent", person="ben")
    with_field.about("DELETE", "/fields/city", person="ben")
    assert host.remember("Lives in Ghent", "ben")["reason"] == "forgotten"


def test_a_forgotten_value_with_no_quote_takes_its_twin_along_and_stays_out(company, host):
    with_field = company.agent(fields=[CITY])
    for text in ("I live in Porto", "I went to a concert in Porto"):
        host.remember(text)
    with_field.put("city", "Porto")
    with_field.about("DELETE", "/fields/city")
    assert host.remember("I live in Porto")["reason"] == "forgotten"
    assert host.listed() == ["I went to a concert in Porto"]


def test_it_is_reopened_where_it_was_forgotten(company, host, client):
    other = company.agent(memory="user")
    line = other.remember("I play the cello")
    host.consent()
    host.ok("DELETE", f"/memories/{line['id']}?person=ana")
    assert len(client.get(host.page()).context["closed"]) == 1


def test_one_forgotten_field_leaves_the_others_open(company):
    host = company.agent(fields=[CITY, note("motto")])
    host.tell("I live in Porto")
    host.about("DELETE", "/fields/city")
    assert host.put("motto", "I live in Porto")["status"] == "created"


def test_a_fingerprint_holds_no_text_and_differs_between_people(company, host):
    for person in ("ana", "ben"):
        forget(host, "I breed canaries", person)
    assert tables_holding(company, "canar") == set()
    with company.inside():
        one, other = Fingerprint.objects.all()
    differing = (int.from_bytes(one.signature) ^ int.from_bytes(other.signature)).bit_count()
    assert one.digest != other.digest and differing > 400


@pytest.mark.parametrize(
    "translation",
    ["J'ai deux filles", "Ich habe zwei Töchter", "У меня две дочери", "我有两个女儿"],
)
def test_it_refuses_a_translation(host, translation):
    forget(host, "I have two daughters")
    assert host.remember(translation)["reason"] == "forgotten"


def test_a_host_tidying_up_leaves_no_fingerprint(host):
    forget(host, "I play the cello", block="false")
    assert host.remember("I play the cello")["status"] == "created"


def test_only_the_person_reopens_it(company, host, client):
    forget(host, "I play the cello")
    page = host.page()
    (closed,) = client.get(page).context["closed"]
    host.consent()
    assert host.remember("I play the cello")["reason"] == "forgotten"
    client.post(f"{page}/{closed.address}/reopen")
    assert host.remember("I play the cello")["status"] == "created"


def test_a_member_sees_what_they_forgot_with_any_agent(company):
    host, client = company.agent(memory="user", act_as_members=True), company.signed_in()
    line = host.remember("I play the cello", {"member": company.owner.email})
    client.post("/memory/forget", {"item": f"memories/{line['id']}"})
    assert len(client.get("/memory").context["closed"]) == 1
    assert b"forgotten_at" in b"".join(client.get("/memory/download?format=json").streaming_content)


def test_a_search_for_a_name_forgets_every_line_about_it_in_one_step(host, client):
    for text in ("My sister is called Ana", "I went hiking with Ana", "I like bananas"):
        host.remember(text)
    page = host.page()
    assert "2 entries mention" in client.get(page, {"q": "ana"}).text
    shown = client.get(f"{page}/forget", {"q": "ana"}).context["items"]
    client.post(f"{page}/forget", {"item": " ".join(item.address for item in shown)})
    assert host.listed() == ["I like bananas"]


def test_the_page_shows_many_memories_fifty_at_a_time(host, client):
    notes = [{"text": f"Ticket {n} was closed", "kind": "episode"} for n in range(55)]
    host.ok("POST", "/memories/batch", {"person": "ana", "consent": True, "items": notes})
    assert "1–50 of 55" in client.get(host.page()).text
    assert len(client.get(host.page(), {"page": 2}).context["details"]) == 5


@pytest.mark.parametrize(
    "again",
    ["I am a keen hiker", "I go hiking every weekend", "Me encanta el senderismo", "我喜欢徒步"],
)
def test_it_refuses_the_fact_in_any_words_and_language(host, again):
    forget(host, "I love hiking")
    assert host.remember(again)["reason"] == "forgotten"
    assert host.remember("I love baking")["status"] == "created"


@pytest.mark.parametrize("again", ["My flat is in Lisbon, near the river", "Ich lebe in Lissabon"])
def test_a_forgotten_value_does_not_return_as_a_memory(company, again):
    host, other = company.agent(memory="user", fields=[CITY]), company.agent(memory="user")
    host.put("city", "Lisbon")
    host.about("DELETE", "/fields/city")
    for each in (host, other):
        each.tell(again)
        assert each.remember(again)["reason"] == "forgotten"
    assert tables_holding(company, again) == set()
