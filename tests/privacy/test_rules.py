"""Random sequences of what can happen to a person, against a small model of the rules."""

from dataclasses import dataclass, field
from datetime import timedelta
from uuid import uuid4

from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.cast import CITY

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

    @property
    def is_open(self):
        return bool(self.consent) and not self.is_paused and not self.is_erased

    @property
    def in_context(self):
        return {self.city if each == "city" else each for each in self.ages if self.is_open}

    def write(self, subject):
        if is_kept := self.is_open and subject not in self.forgotten:
            self.ages[subject] = 0
        return is_kept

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

    def about(self, method, path, body=None):
        return self.host.send(method, f"/people/{self.person}{path}", body)

    def consent(self, granted):
        status = self.about("PUT", "/consent", {"granted": granted}).status_code
        assert status == (409 if self.model.is_erased else 200)
        if not self.model.is_erased:
            if self.model.consent is not False:
                self.model.days_since_no = 0
            self.model.consent = granted

    def remember(self, fact):
        written = self.host.ok("POST", "/memories", {"person": self.person, "text": fact})
        assert (written["status"] in ("created", "merged")) == self.model.write(fact)
        self.ids[fact] = written["id"] or self.ids.get(fact)

    def say(self, city):
        self.host.turn(f"I live in {city}", person=self.person)
        if self.model.write("city"):
            self.model.city = city

    def forget(self, subject):
        if subject not in self.model.ages:
            return
        if subject == "city":
            self.about("DELETE", "/fields/city").raise_for_status()
        else:
            self.host.ok("DELETE", f"/memories/{self.ids[subject]}?person={self.person}")
        del self.model.ages[subject]
        self.model.forgotten.add(subject)

    def pause(self, paused):
        self.about("POST", "/pause" if paused else "/resume")
        self.model.is_paused = paused and not self.model.is_erased

    def erase(self):
        self.about("POST", "/erase").raise_for_status()
        self.model = Model(is_erased=True)

    def opt_in(self):
        self.about("PUT", "/consent", {"granted": True, "opt_in_again": True}).raise_for_status()
        self.model.is_erased, self.model.consent = False, True

    def wait(self, days, is_swept):
        self.clock.shift(timedelta(days=days))
        self.model.wait(days)
        if is_swept:
            self.host.company.sweep()

    def check(self):
        items = self.host.context(self.person, explain=False)["items"]
        assert {item.get("value") or item["text"] for item in items} == self.model.in_context


def step(name, *choices):
    return st.tuples(st.just(name), *map(st.sampled_from, choices))


WRITES = step("remember", FACTS) | step("say", CITIES)
STEPS = st.one_of(
    WRITES,
    step("consent", [True, False]),
    step("forget", [*FACTS, "city"]),
    step("pause", [True, False]),
    step("wait", [1, 29, 31, 41, 120], [True, False]),
    step("erase"),
    step("opt_in"),
)
START = [("consent", True), ("remember", FACTS[0]), ("say", "Porto")]


def test_the_context_holds_just_what_the_rules_allow(company, clock):
    host = company.agent(memory="user", fields=[CITY | {"retention_days": FIELD_DAYS}])

    @settings(max_examples=15)
    @given(st.sampled_from([START, []]), st.lists(STEPS, min_size=8, max_size=14))
    @example(START, [("consent", False), ("wait", 29, True), ("consent", True)])
    @example(START, [("consent", False), ("wait", 31, False), ("consent", True)])
    @example(START, [("forget", "city"), ("erase",), ("opt_in",), ("say", "Ghent")])
    def agrees(start, steps):
        run = Run(host, clock)
        for name, *arguments in [*start, *steps]:
            getattr(run, name)(*arguments)
            run.check()

    agrees()
