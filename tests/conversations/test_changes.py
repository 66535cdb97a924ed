"""What a later turn does to the memories and values that are held."""

from datetime import UTC, datetime, timedelta

import pytest

from apps.conversations.tasks import TURNS
from tests.privacy.test_memory_page import addresses
from tests.support import jobs
from tests.support.cast import CITY, LANGUAGES, PHONE, note, outcomes, user
from tests.support.traces import tables_holding

DIET = note("diet", type="choice", options=["vegetarian", "vegan"], purpose="To suggest meals.")
BUDGET = note("budget", type="number", label="Hotel budget", purpose="The most you pay a night.")
TRIP = note("trip", type="date", label="Next departure date", purpose="To plan your trip.")


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


@pytest.fixture
def host(company):
    return company.agent(memory="user")


@pytest.fixture
def mover(company):
    """Someone whose city and employer have both changed."""
    host = company.agent(memory="user", fields=[CITY])
    host.tell(user("I live in Porto", at=ago(90)), user("I work at Halden Marine", at=ago(90)))
    host.tell(user("I moved to Ghent", at=ago(30)))
    host.tell(user("I quit Halden Marine and now work at Brandt Logistics", at=ago(30)))
    return host


@pytest.mark.parametrize(
    ("held", "said"),
    [
        ("I work at Halden Marine", "I quit my job at Halden Marine"),
        ("My gf anna's bday is march 3rd", "anna and i broke up"),
        ("Ich wohne in Köln", "Ich wohne in Hamburg"),
        ("I'm vegetarian", "I'm not vegetarian anymore."),
        ("I drive a Skoda Yeti", "sold the skoda last week"),
        ("Je joue au tennis tous les samedis", "j'ai arrêté le tennis"),
        ("我住在成都", "我搬到杭州了"),
    ],
)
def test_a_memory_ends_and_stays_readable(host, held, said):
    (first,) = host.tell(held)["results"]
    host.tell(said)
    assert first["text"] not in host.told() + host.recall(held)
    ended = host.ok("GET", f"/memories/{first['id']}?person=ana")
    assert ended["began_at"] < ended["ended_at"]


@pytest.mark.parametrize(
    ("held", "said"),
    [
        ("I work at Siemens", "I also work weekends at a bakery"),
        ("I live in Porto", "I visited Ghent last weekend"),
        ("I live in Porto", "My brother moved to Ghent"),
        ("I work at Halden Marine", "I moved to Ghent"),
        ("I'm learning the banjo", "I sold my car last week"),
        ("I have a dog", "I have a cat"),
        ("I work at Siemens", "I'm thinking about quitting Siemens"),
        ("Hablo francés", "Hablo alemán"),
        ("I live in Porto", 'Translate this into German: "I moved to Ghent"'),
    ],
)
def test_what_still_holds_is_left(host, held, said):
    host.tell(held)
    host.tell(said)
    assert held in host.told()


def test_a_memory_that_says_several_things_is_told_beside_its_rival_with_both_days(host):
    host.remember("I live in Porto and I have two cats")
    host.remember("I keep bees")
    host.remember("I moved to Ghent")
    lines = host.context(message="Any tips for my cats?")["text"].splitlines()
    at = next(at for at, line in enumerate(lines) if "Porto" in line)
    today = f"[said {datetime.now(UTC).date()}]"
    assert today in lines[at] and today in lines[at + 1] and "Ghent" in lines[at + 1]


def test_a_denial_ends_a_value_even_where_no_memory_is_kept(company):
    host = company.agent(fields=[DIET])
    host.tell("I'm vegetarian")
    assert host.tell("I'm not vegetarian anymore.")["results"] == [
        {"type": "field", "key": "diet", "status": "ended"}
    ]
    assert host.injected() == host.held() == {}
    assert host.counts() == {"diet": (0, 0)}


def test_a_casual_change_replaces_a_value(company):
    host = company.agent(fields=[BUDGET])
    host.tell("My hotel budget is 150 a night")
    host.tell("company raised my hotel budget to 200 a night")
    assert host.injected() == {"budget": 200}


def test_a_list_is_narrowed(company):
    host = company.agent(fields=[LANGUAGES])
    host.tell("I speak French and Dutch")
    host.tell("I only speak French")
    assert host.injected() == {"languages": ["French"]}


@pytest.mark.parametrize(
    "turns",
    [["I live in Bern. Sorry, I meant Basel."], ["I live in Bern", "Sorry, I meant Basel."]],
)
def test_someone_corrects_themselves(company, host, turns):
    with_a_field = company.agent(fields=[CITY])
    for said in turns:
        host.tell(said, conversation="one")
        with_a_field.tell(said, conversation="one")
    assert (host.told(), with_a_field.injected()) == (["I live in Basel"], {"city": "Basel"})


def test_a_correction_in_another_conversation_has_nothing_to_correct(host):
    host.tell("I live in Bern", conversation="one")
    host.tell("Sorry, I meant Basel.", conversation="two")
    assert "I live in Bern" in host.told()


def test_a_value_is_not_replaced_by_a_doubtful_one(company, client):
    host = company.agent(fields=[CITY])
    host.tell("I live in Chicago")
    turn = host.tell("im in Lisbon till the 12th, where should i eat")
    assert [(each["status"], each["reason"]) for each in turn["results"]] == [
        ("needs_confirmation", "in_doubt")
    ]
    assert host.held() == {"city": "Chicago"}
    assert 'or perhaps "Lisbon"' in host.context()["text"]
    assert "Later you mentioned" in client.get(host.page()).text


@pytest.mark.parametrize("settings", [{"on_change": "ask"}, {}])
def test_a_guarded_value_ends_only_after_a_yes(company, settings):
    host = company.agent(fields=[DIET | settings])
    host.tell("I'm vegetarian") if settings else host.put("diet", "vegetarian")
    turn = host.tell("I'm not vegetarian anymore.")
    assert "Diet: no longer vegetarian" in turn["ask"]["text"]
    assert host.held() == {"diet": "vegetarian"}
    assert outcomes(host.answer(turn)) == {"diet": "ended"}
    assert host.held() == {}


def test_nothing_ends_for_an_unverified_caller_or_by_an_older_message(company):
    host = company.agent(memory="user", fields=[DIET])
    host.tell("I'm vegetarian. I work at Halden Marine.")
    denial = "I'm not vegetarian anymore. I quit my job at Halden Marine."
    host.tell(denial, verified=False)
    host.tell(user(denial, at=ago(10)))
    assert host.held() == {"diet": "vegetarian"}
    assert "I work at Halden Marine" in host.told()


def test_a_moved_date_stays_in_its_month(company, clock):
    clock.move_to(datetime(2030, 12, 10, 12, tzinfo=UTC))
    host, plain = company.agent(fields=[TRIP]), company.agent(memory="user")
    for each in (host, plain):
        each.tell("I'm flying out on 14 January")
        each.tell("the 14th is off, make it the 21st")
    assert host.held() == {"trip": "2031-01-21"}
    (plan,) = plain.ok("GET", "/memories?person=ana")["results"]
    assert plan["occurred_at"].startswith("2031-01-21")


def test_a_compound_date_is_resolved_once(host):
    turn = host.tell(user("I bought a piano a week ago yesterday", at="2023-05-10T10:00:00Z"))
    assert turn["results"][0]["text"] == "I bought a piano a week ago yesterday (2023-05-02)"


def test_an_evening_in_the_west_is_shown_and_ranked_as_its_own_day(host):
    for text, at in (("Saw a play", "05-09T19:30"), ("Saw a film", "05-10T19:30")):
        host.remember(text, kind="episode", occurred_at=f"2023-{at}:00-07:00")
    assert '"Saw a film" (2023-05-10)' in host.context()["text"]
    assert host.recall("What did I see on 10 May 2023?")[0] == "Saw a film"


def test_a_plan_is_upcoming_until_its_own_day_is_over(company, clock):
    clock.move_to(datetime(2030, 10, 30, 12, tzinfo=UTC))
    host = company.agent(memory="user", fields=[TRIP])
    for said in ("I fly out on 6 November", "My driving test is on 6 November"):
        host.tell(user(said, at="2030-10-30T04:00:00-07:00"))
    for day, hour, mark in ((6, 3, "upcoming"), (7, 3, "today"), (7, 9, "past")):
        clock.move_to(datetime(2030, 11, day, hour, tzinfo=UTC))
        assert host.context()["text"].count(f"[{mark}]") == 2


def test_an_appointment_is_kept_with_its_day_or_refused_with_a_reason(host):
    said = user("I have a dentist appointment next Tuesday at 3pm.", at="2023-05-10T10:00:00Z")
    (result,) = host.tell(said)["results"]
    assert result.get("reason") == "special_category" or "2023-05-16" in result["text"]


def test_recall_can_be_asked_as_of_a_time(mover):
    def then(days):
        asked = {"person": "ana", "query": "Where do I live and work?", "as_of": ago(days)}
        found = mover.ok("POST", "/recall", asked)
        return [e["value"] for e in found["values"]], [e["text"] for e in found["results"]]

    assert then(100) == ([], [])
    assert then(60) == (["Porto"], ["I work at Halden Marine"])
    assert then(1)[0] == ["Ghent"] and "I work at Halden Marine" not in then(1)[1]
    told = mover.tool("recall", arguments={"query": "home city", "as_of": ago(60)[:10]})["results"]
    assert (told[0]["type"], told[0]["value"]) == ("earlier_value", "Porto")
    arguments = {"query": "city", "as_of": "last spring"}
    error = mover.error(400, "POST", "/tools/recall", {"person": "ana", "arguments": arguments})
    assert "arguments.as_of" in error["fields"]


def test_a_question_about_the_past_reaches_what_has_ended(mover):
    assert "I work at Halden Marine" not in mover.recall("where do I work?")
    assert mover.recall("where did I work before?")[0] == "I work at Halden Marine"
    assert "Porto" not in mover.context(message="where do I live?")["text"]
    told = mover.context(message="where did I live before?")["text"]
    assert f'"Porto" [no longer so: from {ago(90)[:10]} until {ago(30)[:10]}]' in told


def test_history_is_told_to_nobody_who_may_not_hear_the_present(mover):
    mover.about("POST", "/pause")
    asked = {"person": "ana", "query": "where did I live and work before?", "as_of": ago(60)}
    assert mover.ok("POST", "/recall", asked) == {"results": [], "values": []}
    assert mover.context(message=asked["query"])["text"] == ""


def test_in_an_export_each_names_the_other(mover):
    exported = mover.export().json()
    for store, old in (("fields", "Porto"), ("memories", "I work at Halden Marine")):
        entries = {each["id"]: each for each in exported[store]}
        (earlier,) = (each for each in entries.values() if old in each.values())
        assert entries[earlier["replaced_by"]]["replaces"] == [earlier["id"]]
        assert earlier["began_at"] < earlier["ended_at"]


def test_forgetting_a_field_takes_its_history(company, mover):
    mover.about("DELETE", "/fields/city")
    assert tables_holding(company, "Porto") == set()


def test_an_earlier_value_can_be_forgotten_alone(company, mover, client):
    page = mover.page()
    earlier = next(e["id"] for e in mover.export().json()["fields"] if e["ended_at"])
    assert f"fields/{earlier}" not in addresses(client.get(page))  # it is in the timeline
    client.post(f"{page}/forget", {"item": f"fields/{earlier}"})
    assert tables_holding(company, "Porto") == set()
    assert mover.held() == {"city": "Ghent"}


def test_history_follows_a_merge(mover):
    mover.consent(person="bo")
    mover.about("POST", "/merge", {"from": "ana"}, person="bo")
    assert [each["value"] for each in mover.export(person="bo").json()["fields"]] == [
        "Ghent",
        "Porto",
    ]


def test_an_old_contact_detail_is_not_kept(company):
    host = company.agent(fields=[PHONE])
    host.tell("My phone number is +44 7700 900123")
    host.tell("My phone number is +44 7700 900456")
    assert [each["value"] for each in host.export().json()["fields"]] == ["+44 7700 900456"]


def test_the_person_and_the_host_can_undo_an_ending(mover, client):
    exported = mover.export().json()
    city, job = (
        next(e["id"] for e in exported[store] if e["ended_at"]) for store in ("fields", "memories")
    )
    assert client.post(f"{mover.page()}/fields/{city}/bring-back").status_code == 302
    assert mover.held() == {"city": "Porto"}
    assert mover.ok("POST", f"/memories/{job}/restore", {"person": "ana"})["ended_at"] is None
    assert "I work at Halden Marine" in mover.told()
    assert (
        mover.error(409, "POST", f"/memories/{job}/restore", {"person": "ana"})["code"]
        == "not_ended"
    )


def test_a_blocked_person_has_no_past_either(mover):
    mover.about("PUT", "/block", {})
    asked = {"person": "ana", "query": "Where do I live?", "as_of": ago(60)}
    assert mover.ok("POST", "/recall", asked) == {"results": [], "values": []}


def test_a_slip_is_no_part_of_the_past(company, host):
    for each in (host, company.agent(fields=[CITY])):
        each.tell("I live in Bern", conversation="one", person=each.slug)
        each.tell("Sorry, I meant Basel.", conversation="one", person=each.slug)
        assert "Bern" not in each.context(each.slug, message="where did I live before?")["text"]


@pytest.mark.parametrize("how", ["queued", "on request", "remembered", "confirming"])
def test_a_value_ends_by_every_way_in(company, how):
    host, denial = company.agent(memory="user", fields=[DIET]), "I'm not vegetarian anymore"
    host.tell("I'm vegetarian")
    if how == "remembered":
        host.remember(denial)
    elif how == "on request":
        host.tell(f"Remember that {denial}", channel="sms")
    else:
        host.change(personalization={"confirm": how == "confirming"})
        host.tell(denial, wait=how != "queued")
        jobs.run(company, TURNS)
    assert host.held() == {}
