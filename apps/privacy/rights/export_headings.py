"""What the readable export calls each key of the JSON one."""

from django.utils.translation import gettext_noop

HEADINGS = {
    # Translators: This and the next lines name the parts of an entry in a download.
    "organization": gettext_noop("Organization"),
    "paused": gettext_noop("Paused"),
    "exported_at": gettext_noop("Exported at"),
    # Translators: Whether it is sure that the person themselves said it.
    "verified": gettext_noop("Verified"),
    "kind": gettext_noop("Kind"),
    "value": gettext_noop("Value"),
    "agent": gettext_noop("Agent"),
    "answer": gettext_noop("Answer"),
    "special_category": gettext_noop("Sensitive"),
    "purposes": gettext_noop("Purposes"),
    "policy_version": gettext_noop("Policy version"),
    "source": gettext_noop("Source"),
    "at": gettext_noop("Time"),
    "conversation": gettext_noop("Conversation"),
    "channel": gettext_noop("Channel"),
    "started_at": gettext_noop("Started at"),
    "forgotten_at": gettext_noop("Forgotten at"),
    "by": gettext_noop("Who"),
    "what": gettext_noop("What"),
    # Translators: A detail's technical name.
    "key": gettext_noop("Key"),
    "label": gettext_noop("Label"),
    "purpose": gettext_noop("Purpose"),
    "lawful_basis": gettext_noop("Lawful basis"),
    # Translators: The person's own words.
    "quote": gettext_noop("Quote"),
    "origin": gettext_noop("Origin"),
    "said_at": gettext_noop("Said at"),
    "confirmed_at": gettext_noop("Confirmed at"),
    "expires_at": gettext_noop("Expires at"),
    # Translators: A new value that waits for the person's answer.
    "awaiting_value": gettext_noop("Awaiting value"),
    # Translators: The person's words for that new value.
    "awaiting_quote": gettext_noop("Awaiting quote"),
    "text": gettext_noop("Text"),
    # Translators: Which agents a memory is for.
    "tier": gettext_noop("Tier"),
    "state": gettext_noop("Status"),
    "topic": gettext_noop("Topic"),
    "refs": gettext_noop("References"),
    "metadata": gettext_noop("Metadata"),
    "occurred_at": gettext_noop("Occurred at"),
    # Translators: This and the next say from when, and until when, something was true.
    "began_at": gettext_noop("True from"),
    "ended_at": gettext_noop("Ended at"),
    # Translators: This and the next are followed by the id of another entry.
    "replaces": gettext_noop("Replaces"),
    "replaced_by": gettext_noop("Replaced by"),
    "said_by": gettext_noop("Speaker"),
    "due_on": gettext_noop("Due on"),
    "other_wordings": gettext_noop("Other wordings"),
    "role": gettext_noop("Speaker"),
    "status": gettext_noop("Status"),
    "results": gettext_noop("Results"),
    "queued_text": gettext_noop("Queued text"),
    # Translators: Of a file or a token.
    "name": gettext_noop("Name"),
    "created_at": gettext_noop("Created at"),
    "answered": gettext_noop("Answered"),
    # Translators: A set of documents.
    "collection": gettext_noop("Collection"),
    "statement": gettext_noop("Statement"),
    "title": gettext_noop("Title"),
    # Translators: Of emails.
    "thread": gettext_noop("Thread"),
    "sent_by_you": gettext_noop("Sent by you"),
    "people": gettext_noop("People"),
    "from": gettext_noop("Sender"),
}
