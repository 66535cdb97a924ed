"""Who writes about whom. Every write about a person goes to the gate with one."""

from dataclasses import dataclass, replace
from functools import cached_property

from apps.agents.models import Agent
from apps.core.models import Label
from apps.organizations.actors import Actor
from apps.privacy.consent_state import ConsentState
from apps.privacy.fingerprints import Forgotten
from apps.privacy.models import Conversation, Person


@dataclass(frozen=True)
class Writer:
    """The person must be locked, and their consent read under that lock."""

    actor: Actor
    consent_state: ConsentState
    conversation: Conversation | None = None
    verified: bool = True

    @property
    def person(self) -> Person:
        return self.consent_state.person

    @property
    def agent(self) -> Agent:
        return self.consent_state.agent

    def through(self, agent: Agent) -> "Writer":
        """The same writer, for what another agent holds about the person."""
        return replace(self, consent_state=ConsentState.of(self.person, agent))

    @property
    def label(self) -> str:
        """What is written carries it. A team's Public is not everyone's."""
        if self.conversation and self.conversation.is_restricted:
            return Label.highest(self.conversation.label, Label.INTERNAL)
        return Label.PUBLIC

    def may_repeat(self, label: str) -> bool:
        """Whether a held value may be said back in passing. Any retrieval rule might forbid it."""
        has_rules = any(rule["is_active"] for rule in self.agent.organization.rules)
        return self.verified and not has_rules and label in Label(self.label).and_below

    @cached_property
    def forgotten(self) -> Forgotten:
        return Forgotten(self.person)
