"""What a person is told before an agent keeps memories about them."""

from django.utils.translation import gettext_noop

from apps.agents.models import Agent
from apps.privacy.claims import Purpose

STORE = "memories"
_LABEL = gettext_noop("Things you tell me about yourself")
# Translators: The purpose of "Things you tell me about yourself", which is what "them" means.
SHARED = Purpose(
    STORE,
    _LABEL,
    gettext_noop("To help you better. The organization’s other agents will see them."),
)
PRIVATE = Purpose(STORE, _LABEL, gettext_noop("To help you better. No other agent will see them."))
SPECIAL = Purpose(
    "special memories",
    gettext_noop("Sensitive things you tell me, such as health or beliefs"),
    gettext_noop("To help you better. No other agent will see them."),
    special=True,
)


def purpose_for(agent: Agent, *, special: bool) -> Purpose:
    return SPECIAL if special else PRIVATE if agent.private_memories else SHARED
