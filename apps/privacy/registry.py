"""Where personal data lives.

Each app declares its models in a `personal_data` module: either in a `Store`, which can show,
export and erase what it holds, or as holding nothing personal. A test fails on any other model.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_noop

from apps.agents.models import Agent
from apps.core import journal
from apps.core.errors import NotFound
from apps.core.forms import Form
from apps.core.models import Label
from apps.organizations import audit
from apps.organizations.actors import Actor
from apps.privacy.claims import Claim, Outcome, Purpose
from apps.privacy.consent_state import ConsentState
from apps.privacy.models import Conversation, Person
from apps.privacy.purpose_wording import Translations, Wording, wording_of
from apps.privacy.questions import question_text
from apps.privacy.refusals import Reason
from apps.privacy.viewers import Viewer
from apps.privacy.writer import Writer


@dataclass(frozen=True)
class Item:
    """One entry on Your memory."""

    store: str
    id: UUID
    agent: Agent | None
    title: str
    text: str = ""
    purpose: str = ""
    quotes: Sequence[str] = ()
    origin: str = ""
    expires_at: datetime | None = None
    lines: Sequence[tuple[str, str]] = ()  # a transcript's speakers and words
    unused_because: str = ""
    replacement: str = ""  # something said later, waiting for the person to choose
    replacement_by: str = ""  # "staff" or "unverified", if not by the person
    is_verified: bool = True
    is_prominent: bool = False
    is_special: bool = False
    is_correctable: bool = False
    is_labelled: bool = False  # the title says what the text is: “Home city”
    label: str = Label.PUBLIC
    is_replaced: bool = False  # it has ended, or lives on in another entry
    began_at: datetime | None = None  # these three are in the speaker's own offset
    ended_at: datetime | None = None
    due_at: datetime | None = None
    replaced_by: UUID | None = None  # one of another entry's `row_ids`
    earlier: Sequence["Item"] = ()  # on the page: those that it replaced, the latest first
    can_come_back: bool = False
    commitment: str = ""  # "promise", "done" or "complaint", if it is one
    row_ids: Sequence[UUID] = ()  # as a turn's results name it
    is_closed: bool = False  # forgotten, and not recorded until the person reopens it

    @property
    def is_owed(self) -> bool:
        return bool(self.commitment) and not self.unused_because

    @property
    def is_overdue(self) -> bool:
        is_awaited = self.is_owed and self.commitment != "done"
        return is_awaited and self.due_at is not None and self.due_at < timezone.now()

    @property
    def address(self) -> str:
        return f"{self.store}/{self.id}"

    @property
    def as_sentence(self) -> str:
        return question_text.labelled(self.title, self.text) if self.is_labelled else self.text

    @property
    def name(self) -> str:
        """What tells it from the others, for a screen reader."""
        is_titled = (self.is_labelled and not self.ended_at) or not self.text
        return self.title if is_titled else f"“{Truncator(self.text).chars(40)}”"

    @property
    def searchable_text(self) -> str:
        said = (words for _, words in self.lines)
        return "\n".join([self.title, self.text, *self.quotes, *said])


@dataclass(frozen=True)
class Terms:
    """One kind of thing that an agent keeps, for the question, the policy and the record."""

    purpose: Purpose
    days: int
    lawful_basis: str = gettext_noop("Consent")
    holds_contact_details: bool = False
    reaches_other_agents: bool = False
    translations: Translations | None = None  # staff's own; None if the words are Keepwell's

    @property
    def wording(self) -> Wording:
        return wording_of(self.purpose.label, self.purpose.sentence, self.translations)


@dataclass(frozen=True)
class DroppedValues:
    """What one field held until it was forgotten or corrected."""

    words: Sequence[str]
    fills_the_field: Callable[[str], bool]  # whether a statement would give that field a value
    in_any_words: bool  # the whole field was forgotten, so its fingerprints count too


@dataclass(frozen=True)
class Mention:
    title: str
    text: str
    url: str


class Store(ABC):
    """One kind of personal data. Exporting, merging and erasing are required of every kind."""

    name: str
    title: str  # as a person would call it, in English
    models: Sequence[type[Model]]
    addition = ""  # what its `addition_form` is called

    @abstractmethod
    def export(self, viewer: Viewer) -> Iterator[dict[str, Any]]: ...

    @abstractmethod
    def erase(self, person: Person) -> int:
        """Deletes all it holds about the locked person, and says how many entries that was."""

    @abstractmethod
    def merge(self, old: Person, new: Person) -> None:
        """Hands what it holds about one locked person to the other, who is the same human."""

    def terms(self, agent: Agent) -> list[Terms]:
        """What this agent would keep here, as the person is told it."""
        return []

    def mentions(self, actor: Actor, names: Sequence[str]) -> list[Mention]:
        """What is not about one person, yet holds one of these names."""
        return []

    def drop_refused(self, consent_state: ConsentState, *, special: bool) -> None:  # noqa: B027
        """Deletes what the person said no to, now that the grace period is over."""

    def reread(
        self, consent_state: ConsentState, ids: Collection[str]
    ) -> dict[str, dict[str, Any]]:
        """The content of these results as it is now, for those still held and in use."""
        return {}

    def drop_agent(self, agent: Agent) -> None:  # noqa: B027
        """The agent is about to be deleted."""

    def drop_conversation(self, conversation: Conversation) -> None:  # noqa: B027
        """The conversation turned out to be shared."""

    def scrub(self, person: Person, forgotten: Sequence[str]) -> None:  # noqa: B027
        """Removes the traces of something that was forgotten elsewhere."""

    def stop_telling(self, person: Person, wrong: Sequence[str]) -> None:  # noqa: B027
        """Something was corrected elsewhere: no model is given these words of it again."""

    def drop_repeating(self, person: Person, gone: DroppedValues) -> None:  # noqa: B027
        """A field lost values: deletes the entries here that say the same."""

    # The rest is for the person's page.

    def show(self, viewer: Viewer) -> list[Item]:
        return []

    def addition_form(self, viewer: Viewer, data: Any = None) -> Form | None:
        """The form with which this viewer may write something new here, if they may."""
        return None

    def add(self, viewer: Viewer, answers: dict[str, Any]) -> Outcome:
        raise _no_such_item()

    def correction_form(self, viewer: Viewer, item_id: UUID, data: Any = None) -> Form:
        raise _no_such_item()

    def correct(self, viewer: Viewer, item_id: UUID, answers: dict[str, Any]) -> Outcome:
        raise _no_such_item()

    def choose(self, viewer: Viewer, item_id: UUID, *, replace: bool) -> Outcome | None:
        """Settles a waiting replacement."""
        raise _no_such_item()

    def close(self, viewer: Viewer, item_id: UUID) -> None:
        """Closes a commitment."""
        raise _no_such_item()

    def bring_back(self, viewer: Viewer, item_id: UUID) -> None:
        """The entry had not ended after all."""
        raise _no_such_item()

    def forget(self, viewer: Viewer, item_ids: Collection[UUID]) -> None:
        raise _no_such_item()

    def reopen(self, viewer: Viewer, item_id: UUID) -> None:
        raise _no_such_item()


class GatedStore(Store):
    """A store that is written through the gate. Only the gate and its questions call these."""

    @abstractmethod
    def restates(self, writer: Writer, claim: Claim) -> bool:
        """Whether the claim says, in other words, something that was forgotten."""

    @abstractmethod
    def keep(self, writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
        """The gate's last stage: merge, supersede or store."""

    def end(self, writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
        """Takes the row that the claim names out of use. It stays readable."""
        return Outcome.refused(claim, Reason.NOT_ALLOWED)

    def objection(self, writer: Writer, claim: Claim) -> Reason | None:
        """Why this writer may not make this claim, whatever the person agreed to."""
        return None

    def to_be_kept(self, claim: Claim) -> str:
        """How the consent question lists a claim that waits."""
        return question_text.shortened(str(claim.value))

    def let_go(self, writer: Writer, claim: Claim) -> None:
        """The person answered no to this claim."""

    def holds_verified(self, consent_state: ConsentState, purpose: Purpose) -> bool:
        """Whether it holds anything for this purpose that the verified person said."""
        return False


def _no_such_item() -> NotFound:
    return NotFound("There is no such entry.")


_stores: dict[str, Store] = {}
_not_personal: dict[type[Model], str] = {}


def personal(store: Store) -> None:
    _stores[store.name] = store


def not_personal(*models: type[Model], because: str) -> None:
    _not_personal.update(dict.fromkeys(models, because))


def stores() -> list[Store]:
    """Lowest app first: a store comes after those whose rows it points at or reads."""
    return list(_stores.values())


def store_named(name: str) -> Store:
    if name not in _stores:
        raise _no_such_item()
    return _stores[name]


def store_for(claim: Claim) -> GatedStore:
    store = _stores[claim.store]
    assert isinstance(store, GatedStore)
    return store


def drop_agent(agent: Agent) -> None:
    for store in stores():
        store.drop_agent(agent)


def scrub(person: Person, traces: Sequence[str]) -> None:
    """Takes these words of something forgotten out of everything else that is held."""
    for store in stores():
        store.scrub(person, traces)
    audit.journal_about(person.id, journal.Kind.SCRUBBED)


def stop_telling(person: Person, wrong: Sequence[str]) -> None:
    for store in stores():
        store.stop_telling(person, [words.rstrip(".!。 ") for words in wrong if words])


def terms_of(agent: Agent) -> list[Terms]:
    return [terms for store in stores() for terms in store.terms(agent)]


def purposes_of(agent: Agent) -> list[Purpose]:
    return [terms.purpose for terms in terms_of(agent)]


def items_of(viewer: Viewer) -> list[Item]:
    return [item for store in stores() for item in store.show(viewer)]


def forget(viewer: Viewer, items: Sequence[Item]) -> None:
    for name in dict.fromkeys(item.store for item in items):
        store_named(name).forget(viewer, [item.id for item in items if item.store == name])


def declared_models() -> set[type[Model]]:
    return {model for store in stores() for model in store.models} | set(_not_personal)
