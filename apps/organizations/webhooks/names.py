from django.db import models

TEST = "webhook.test"  # sent only on request, so nobody subscribes to it


class Event(models.TextChoices):
    ERASED = "person.erased", "A person was erased"
    FORGOTTEN = "memory.forgotten", "Something was forgotten"
    CONSENT_CHANGED = "consent.changed", "Consent was given or withdrawn"
    PROPOSAL_WAITING = "proposal.waiting", "A proposed memory waits for an admin"
    COMMITMENT_OVERDUE = "commitment.overdue", "A commitment is past its due day"
    DOCUMENT_READY = "document.ready", "A document is ready to search"
