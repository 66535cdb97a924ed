"""What staff wrote at a shared tier is never replaced unasked."""

CHRISTMAS, NEW_YEAR = (f"The office is closed on {day}." for day in ("25 December", "1 January"))
OLD, NEW = (f"Refunds stop after {days} days" for days in (30, 14))


def test_two_true_facts_both_stay(company, host):
    assert [company.share(text)["status"] for text in (CHRISTMAS, NEW_YEAR)] == ["created"] * 2
    assert set(host.told()) == {CHRISTMAS, NEW_YEAR}


def test_only_its_id_or_its_topic_replaces_one(company, host):
    company.share(OLD, topic="Refunds")
    assert company.share("Refunds stop after 21 days")["status"] == "created"
    assert company.share("Refunds go to the original card", topic="refunds")["status"] == "created"
    assert company.share(NEW, topic="refunds")["status"] == "superseded"
    assert OLD not in host.told() and len(host.told()) == 3


def test_a_replacement_can_be_undone(company, host):
    old = company.share(OLD)["id"]
    new = company.share(NEW, supersedes=old)["id"]
    assert host.error(403, "POST", f"/memories/{old}/restore", {})
    company.api.ok("POST", f"/memories/{old}/restore", {})
    company.api.ok("DELETE", f"/memories/{new}")
    assert host.told() == [OLD]


def test_the_form_shows_similar_memories_and_asks(company, host):
    old, staff = company.share(OLD)["id"], company.signed_in()
    form = {"text": NEW, "place": "organization:", "kind": "fact"}
    asked = staff.post("/shared/new", form)
    assert "Does it replace one of these?" in asked.text and f'value="{old}"' in asked.text
    assert host.told() == [OLD]

    assert staff.post("/shared/new", form | {"replaces": old}).status_code == 302
    assert host.told() == [NEW]
    assert "1 earlier version" in staff.get("/shared").text
    stale = staff.post("/shared/new", form | {"text": "Refunds stop after 7 days", "replaces": old})
    assert "has changed, so nothing was saved" in stale.text

    staff.post(f"/shared/{old}/bring-back")
    assert set(host.told()) == {OLD, NEW}


def test_keeping_both_outweighs_a_shared_topic(company, host):
    company.share(OLD, topic="refunds")
    form = {"text": NEW, "place": "organization:", "kind": "fact", "topic": "refunds"}
    company.signed_in().post("/shared/new", form | {"replaces": "none"})
    assert set(host.told()) == {OLD, NEW}
