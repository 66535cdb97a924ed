"""Every reason Keepwell gives for not keeping or not reading something, with its remedy."""

from enum import StrEnum


class Reason(StrEnum):
    hint: str

    def __new__(cls, code: str, hint: str = "") -> "Reason":
        reason = str.__new__(cls, code)
        reason._value_, reason.hint = code, hint
        return reason

    PERSONALIZATION_OFF = (
        "personalization_off",
        "Turn on `personalization.enabled` with PATCH /agents/{slug}.",
    )
    NO_PERSON = "no_person", "Name who is speaking in `person`."
    SHARED_CONVERSATION = (
        "shared_conversation",
        "Nothing is kept from a shared conversation. Use a new `conversation` without `shared`.",
    )
    CAPTURE_ON_REQUEST = (
        "capture_on_request",
        "This channel is read on request. Send `capture: true`, or PATCH /channels/{channel}.",
    )
    CAPTURE_AT_END = (
        "capture_at_end",
        "This channel is read once, at the end. POST /conversations/{id}/end.",
    )
    THIN_CALL = "thin_call", "The caller said under 20 words. Send them all in `messages`."
    DOUBTFUL_NAME = (
        "doubtful_name",
        "A heard name needs a `confidence` of 0.8, must look like a name, and must agree with "
        "the one on record.",
    )
    UNVERIFIED = (
        "unverified",
        "An unverified person may pause, and no more. Send `verified` if you know who they are.",
    )
    KEPT_APART = (
        "kept_apart",
        "An unverified caller replaces nothing that was verified. The person chooses on their page "
        "(POST /people/{ref}/link).",
    )
    IN_DOUBT = (
        "in_doubt",
        "It may not be meant in place of the value that is held, so agents are told both. The "
        "person chooses on their page, or PUT /people/{ref}/fields/{key} settles it.",
    )
    NOT_EDITABLE = "not_editable", "Turn on the field’s `editable` with PATCH /agents/{slug}."
    BELONGS_IN_A_FIELD = (
        "belongs_in_a_field",
        "A declared field takes this. Use PUT /people/{ref}/fields/{key}.",
    )
    BLOCKED = "blocked", "The person is blocked. DELETE /people/{ref}/block lifts that."
    TIER_CLOSED = "tier_closed", "Open this tier with the agent’s `memory`: PATCH /agents/{slug}."
    STAFF_ONLY = (
        "staff_only",
        "Only staff write an instruction or a policy: POST /memories with an organization key.",
    )
    ABOUT_A_PERSON = (
        "about_a_person",
        "A shared memory holds nothing about a person. Write it with `tier: person`.",
    )
    NO_CONSENT = (
        "no_consent",
        "Send the answer to this conversation’s `ask` to POST /answers, or record consent with "
        "PUT /people/{ref}/consent.",
    )
    NO_SPECIAL_CONSENT = (
        "no_special_consent",
        "Show `ask.text` and POST /answers, or PUT /people/{ref}/consent with `special_category`.",
    )
    CONSENT_DECLINED = (
        "consent_declined",
        "The person said no. If they change their mind, PUT /people/{ref}/consent.",
    )
    PAUSED = "paused", "The person paused their memory. POST /people/{ref}/resume ends that."
    ERASED = (
        "erased",
        "The person was erased. If they ask, PUT /people/{ref}/consent with `opt_in_again: true`.",
    )
    NOT_ALLOWED = (
        "not_allowed",
        "Staff write only with `staff_access` on and a grant, and only over what is already held.",
    )
    ONLY_MASKED = (
        "only_masked",
        "Nothing is left once masked. For an email, phone or address, set `contact_detail` on "
        "the field; secrets are never kept.",
    )
    SPECIAL_CATEGORY = (
        "special_category",
        "It needs `special_category` on (PATCH /organization) and, for a field, `sensitivity` "
        "set to `special`.",
    )
    LANGUAGE_NOT_COVERED = (
        "language_not_covered",
        "The screens do not cover this language. An owner can add it to `accepted_languages` with "
        "PATCH /organization.",
    )
    OTHER_PERSON = (
        "other_person",
        "About other people only a name and relationship are kept, or a `contact_detail` field.",
    )
    FORGOTTEN = (
        "forgotten",
        "The person had this forgotten. Only they reopen it: on their page "
        "(POST /people/{ref}/link), or by correcting it.",
    )
    UNDECLARED_FIELD = (
        "undeclared_field",
        "Declare the key in the agent’s `fields` with PATCH /agents/{slug}.",
    )
    NO_QUOTE = "no_quote", "A value needs the person’s own words in a `user` message."
    DOES_NOT_FIT = "does_not_fit", "The value must fit the field’s `type` and `options`."
    NOT_STATED = "not_stated", "Set the field’s `capture` to `inferred` to accept a guess."
    KEEPS_FIRST = "keeps_first", "The field keeps its first value. Change its `on_change`."
    CORRECTION_KEPT = (
        "correction_kept",
        "A guess never replaces a person’s correction. PUT /people/{ref}/fields/{key} does.",
    )
    OLDER = "older", "The person said something else since. Check the message’s `at`."
    AWAITS_ANSWER = (
        "awaits_answer",
        "Show `ask.text` and POST /answers. The agent’s `confirm` or the field’s `on_change` asks.",
    )
    NOT_CONFIRMED = "not_confirmed", "The person answered no to POST /answers, so nothing changed."
    RESTRICTED_CONVERSATION = (
        "restricted_conversation",
        "This conversation has read what not everyone may. Write it with `tier: person`.",
    )
    NO_KNOWLEDGE = "no_knowledge", "Attach a collection in the agent’s `knowledge`."
    CLOSED_TO_READER = (
        "closed_to_reader",
        "Whoever is asking may read none of the attached collections. A guest reads organization "
        "collections up to the agent’s `guest_label`.",
    )
    NEEDS_CONVERSATION = (
        "needs_conversation",
        "This needs a conversation, which then carries the labels that it has read. Send "
        "`conversation`.",
    )
    NOT_ASKED_FOR = (
        "not_asked_for",
        "Only the person’s own latest `message` sets off a control, and it did not ask for one.",
    )
    TOO_LONG = (
        "too_long",
        "Only part of this message was read. Send it as several shorter `messages`.",
    )
    NOT_LASTING = (
        "not_lasting",
        "It reads as small talk or a passing detail. POST /memories keeps any text.",
    )
    QUESTION = (
        "question",
        "A question or a one-off request is not kept. POST /memories keeps any text.",
    )
    NOT_THEIR_WORDS = (
        "not_their_words",
        "It reads as quoted, supposed or role-played. POST /memories keeps any text.",
    )
    ABOUT_MEMORY = (
        "about_memory",
        "It asks something of the memory itself. See `control` or `results`.",
    )
    ALREADY_READ = (
        "already_read",
        "This `conversation` has had this message, or passed it over. Give a repeat its own `at`.",
    )
    MODEL_FAULT = "model_fault", "A model failed and nothing was kept. Send POST /turns again."

    def explained(self) -> dict[str, str]:
        return {"reason": self.value, "hint": self.hint}


class Withheld(StrEnum):
    """Why something that is held was left out of a context."""

    INACTIVE = "inactive"
    DENIED_BY_RULE = "denied_by_rule"
    OVERRIDDEN = "overridden"
    EXPIRED = "expired"
    OVER_BUDGET = "over_budget"
    NEEDS_REVIEW = "needs_review"
    NO_CONSENT = "no_consent"
    SPECIAL_CATEGORY = "special_category"
    UNVERIFIED = "unverified"
    NEEDS_CONVERSATION = "needs_conversation"


SCREENED = (Reason.SPECIAL_CATEGORY, Reason.OTHER_PERSON, Reason.LANGUAGE_NOT_COVERED)
