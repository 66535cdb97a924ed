"""Random sequences of what can happen to a person, against a small model of the rules."""

from copy import deepcopy
from dataclasses import dataclass, field
from datetime import timedelta
from uuid import uuid4

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from apps.organizations.actors import Actor
from apps.privacy.staff_access import roles
from tests.support import snapshots
from tests.support.cast import CITY
from tests.support.handbook import BONUS, WHAT_BONUS

FACTS = ("I breed canaries", "I own a kayak", "I collect old maps")
CITIES = ("Porto", "Ghent")
PRUNE_DAYS, FIELD_DAYS, GRACE_DAYS = 150, 40, 30


@dataclass
class Model:
    consent: bool | None = None
    is_paused: bool = False
    is_erased: bool = False
    ages: dict = field(default_factory=dict)  # of each fact, and of "city"
    city: str = ""
    forgotten: set = field(default_factory=set)
    days_since_no: int = 0
    blocks: set = field(default_factory=set)  # by channel, or "" for all
    labelled: set = field(default_factory=set)
    is_staff: bool = True  # of one member
    has_grant: bool = False

    @property
    def is_open(self):
        return bool(self.consent) and not self.is_paused and not self.is_erased

    @property
    def in_use(self):
        free = self.ages.keys() - self.labelled
        return {self.city if each == "city" else each for each in free if self.is_open}

    @property
    def in_context(self):
        return set() if "" in self.blocks else self.in_use

    def write(self, subject):
        if is_kept := self.is_open and "" not in self.blocks and subject not in self.forgotten:
            self.ages[subject] = 0
        return is_kept

    def forget(self, subject):
        self.ages.pop(subject, None)
        self.forgotten.add(subject)

    def wait(self, days):
        self.days_since_no += days
        if self.consent is False and self.days_since_no >= GRACE_DAYS:
            self.ages = {}
        self.ages = {
            each: age + days
            for each, age in self.ages.items()
            if age + days < (FIELD_DAYS if each == "city" else PRUNE_DAYS)
        }


class Run:
    """Each step does one thing through the API, and the same to the model."""

    def __init__(self, host, clock):
        self.host, self.clock, self.person = host, clock, uuid4().hex
        self.model, self.ids = Model(), {}
        self.company, self.member = host.company, host.company.member("contributor")
        self.backup, self.after_a_restore = None, Model()

    def about(self, method, path, body=None):
        return self.host.send(method, f"/people/{self.person}{path}", body)

    def consent(self, granted):
        status = self.about("PUT", "/consent", {"granted": granted}).status_code
        assert status == (409 if self.model.is_erased else 200)
        if not self.model.is_erased:
            if self.model.consent is not False:
                self.model.days_since_no = 0
            self.model.consent = granted
            if not granted:
                self.after_a_restore.consent = False

    def remember(self, fact):
        written = self.host.ok("POST", "/memories", {"person": self.person, "text": fact})
        assert (written["status"] in ("created", "merged")) == self.model.write(fact)
        self.ids[fact] = written["id"] or self.ids.get(fact)

    def say(self, city, is_labelled=False):
        place = {"person": self.person, "conversation": uuid4().hex}
        if is_labelled:
            self.host.search(WHAT_BONUS, **place)
        self.host.turn(f"I live in {city}", **place)
        is_news = "city" not in self.model.ages or self.model.city != city
        if self.model.write("city") and is_news:
            self.model.city, self.model.labelled = city, {"city"} if is_labelled else set()

    def block(self, channel):
        self.about("PUT", "/block", {"channel": channel} if channel else {}).raise_for_status()
        self.model.blocks.add(channel), self.after_a_restore.blocks.add(channel)

    def lift(self):
        self.about("DELETE", "/block")
        self.model.blocks = set()

    def grant(self):
        if self.model.is_staff:
            self.company.grant(self.member)
            self.model.has_grant = True

    def give_role(self, role):
        with self.company.inside():
            owner = Actor.member(self.company.owner)
            roles.change_role(actor=owner, membership_id=self.member.id, role=role)
        self.model.is_staff = role != "user"
        if role == "user":
            self.model.has_grant = self.after_a_restore.has_grant = False

    def back_up(self):
        self.backup, self.after_a_restore = snapshots.back_up(self.company), deepcopy(self.model)

    def restore(self):
        snapshots.restore(self.company, self.backup)
        self.model = self.after_a_restore

    def forget(self, subject):
        if subject not in self.model.ages:
            return
        if subject == "city":
            self.about("DELETE", "/fields/city").raise_for_status()
        else:
            self.host.ok("DELETE", f"/memories/{self.ids[subject]}?person={self.person}")
        self.model.forget(subject), self.after_a_restore.forget(subject)

    def pause(self, paused):
        self.about("POST", "/pause" if paused else "/resume")
        self.model.is_paused = paused and not self.model.is_erased
        self.after_a_restore.is_paused |= self.model.is_paused

    def erase(self):
        self.about("POST", "/erase").raise_for_status()
        if not self.model.is_erased:
            self.after_a_restore.is_erased = True
        outlasting = ("blocks", "is_staff", "has_grant")
        self.model = Model(
            is_erased=True, **{name: getattr(self.model, name) for name in outlasting}
        )

    def opt_in(self):
        self.about("PUT", "/consent", {"granted": True, "opt_in_again": True}).raise_for_status()
        self.model.is_erased, self.model.consent = False, True

    def wait(self, days, is_swept):
        self.clock.shift(timedelta(days=days))
        self.model.wait(days), self.after_a_restore.wait(days)
        if is_swept:
            self.host.company.sweep()

    def check(self):
        items = self.host.context(self.person, explain=False)["items"]
        assert {item.get("value") or item["text"] for item in items} == self.model.in_context
        staff = self.company.signed_in(self.member)
        page = staff.post("/people", {"kind": "ref", "person": self.person}, follow=True)
        shown = {item.text for item in page.context.get("details") or () if not item.ended_at}
        assert shown == (self.model.in_use if self.model.has_grant else set())


def step(name, *choices):
    return st.tuples(st.just(name), *map(st.sampled_from, choices))


WRITES = step("remember", FACTS) | step("say", CITIES, [False, True])
STEPS = st.one_of(
    WRITES,
    step("consent", [True, False]),
    step("forget", [*FACTS, "city"]),
    step("pause", [True, False]),
    step("wait", [1, 29, 31, 41, 120], [True, False]),
    step("erase"),
    step("opt_in"),
    step("block", ["", "sms"]),
    step("lift"),
    step("grant"),
    step("give_role", ["user", "admin"]),
    step("back_up"),
)
START = [("consent", True), ("remember", FACTS[0]), ("say", "Porto"), ("grant",)]


@pytest.mark.slow
def test_agents_and_staff_get_just_what_the_rules_allow_and_no_more_after_a_restore(company, clock):
    shelf = company.shelf(label="confidential")
    shelf.add("bonus.md", BONUS), company.set(staff_access=True)
    host = company.agent(
        memory="user",
        fields=[CITY | {"retention_days": FIELD_DAYS}],
        knowledge=[shelf.slug],
        guest_label="confidential",
    )

    @settings(max_examples=15)
    @given(st.sampled_from([START, []]), st.lists(STEPS, min_size=8, max_size=14))
    @example(START, [("consent", False), ("wait", 29, True), ("consent", True)])
    @example(START, [("consent", False), ("wait", 31, False), ("consent", True)])
    @example(START, [("forget", "city"), ("erase",), ("opt_in",), ("say", "Ghent")])
    @example(START, [("block", ""), ("say", "Ghent"), ("erase",), ("opt_in",), ("say", "Ghent")])
    @example(START, [("say", "Ghent", True), ("give_role", "user"), ("give_role", "admin")])
    @example(START, [("block", ""), ("lift",), ("forget", FACTS[0])])
    def agrees(start, steps):
        run = Run(host, clock)
        for name, *arguments in [*start, ("back_up",), *steps, ("restore",)]:
            getattr(run, name)(*arguments)
            run.check()

    agrees()
