"""Everything that an agent key can do, described once for both clients."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from keepwell import types as t
from keepwell._binding import paged, route
from keepwell._wire import Request, path

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _messages(given: str | Sequence[t.Message] | None) -> list[t.Message] | None:
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    return None if given is None else list(given)


class Routes:
    # Conversations

    @route
    def turn(
        self,
        messages: str | Sequence[t.Message],
        *,
        context: bool = False,
        wait: bool = True,
        capture: bool = False,
        reply_to: str | None = None,
        tools: Sequence[str] | None = None,
        **call: Unpack[t.Write],
    ) -> Request[t.Turn]:
        """Send what was just said, before replying. A text is one message from the person."""
        how = {"context": context, "wait": wait, "capture": capture, "reply_to": reply_to}
        said = {"messages": _messages(messages), "tools": tools}
        return Request("POST", "/turns", {**said, **how, **call})

    @route
    def get_turn(self, turn_id: str) -> Request[t.Turn]:
        """Follow a turn that was sent with `wait=False`."""
        return Request("GET", path("turns", turn_id))

    @route
    def answer(self, token: str, answer: bool, **call: Unpack[t.Write]) -> Request[t.Answered]:
        """Send the person's yes or no to an `ask`."""
        return Request("POST", "/answers", {"token": token, "answer": answer, **call})

    @route
    def context(
        self,
        message: str | None = None,
        *,
        tools: Sequence[str] | None = None,
        explain: bool = False,
        **call: Unpack[t.Call],
    ) -> Request[t.Context]:
        """Get the text for the system prompt. It stores nothing."""
        wish = {"message": message, "tools": tools, "explain": explain}
        return Request("POST", "/context", {**wish, **call})

    @route
    def end(
        self,
        conversation: str,
        messages: str | Sequence[t.Message] | None = None,
        *,
        outcome: str | None = None,
        **call: Unpack[t.Ending],
    ) -> Request[t.Ended]:
        """End a conversation, and capture what waited for that."""
        ending = {"messages": _messages(messages), "outcome": outcome, **call}
        return Request("POST", path("conversations", conversation, "end"), ending)

    @route
    def compact(
        self, conversation: str, **call: Unpack[t.ConversationWrite]
    ) -> Request[t.Compacted]:
        """Keep a summary that later turns get in place of the transcript."""
        return Request("POST", path("conversations", conversation, "compact"), call)

    @route
    def attach(
        self, conversation: str, name: str, content: bytes, **call: Unpack[t.ConversationWrite]
    ) -> Request[t.Document | t.Refusal]:
        """Drop a file on a conversation, for its searches alone."""
        where = path("conversations", conversation, "attachments")
        return Request("POST", where, call, file=(name, content))

    # Memories

    @route
    def remember(self, text: str, **options: Unpack[t.Remembering]) -> Request[t.Result]:
        """Store one memory. Check the result's `status`: a refusal does not raise."""
        return Request("POST", "/memories", {"text": text, **options})

    @route
    def remember_many(
        self, items: Sequence[t.NewMemory], **call: Unpack[t.Write]
    ) -> Request[list[t.Result]]:
        """Store up to 500, with one result for each, in order."""
        return Request("POST", "/memories/batch", {"items": list(items), **call}, part="results")

    @route
    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        rerank: bool = False,
        filter: t.Filter | None = None,
        as_of: t.Time | None = None,
        **call: Unpack[t.Call],
    ) -> Request[list[t.Match]]:
        """Find memories, best first. With `as_of`, those that held at that time."""
        wish = {"query": query, "limit": limit, "rerank": rerank, "filter": filter, "as_of": as_of}
        return Request("POST", "/recall", {**wish, **call}, part="results")

    @route
    def recall_values(
        self, query: str, *, as_of: t.Time, **call: Unpack[t.Call]
    ) -> Request[list[t.Entry]]:
        """Find the field values that held at that time."""
        return Request("POST", "/recall", {"query": query, "as_of": as_of, **call}, part="values")

    @paged
    def memories(self, *, page_size: int = 100, **wish: Unpack[t.Listing]) -> Request[t.Memory]:
        """Go through memories, oldest first. Pages are fetched as they are needed."""
        return Request("GET", "/memories", {"limit": page_size, **wish})

    @route
    def get_memory(self, memory_id: str, **call: Unpack[t.Call]) -> Request[t.MemoryWithHistory]:
        return Request("GET", path("memories", memory_id), call)

    @route
    def correct(
        self, memory_id: str, text: str, **call: Unpack[t.Change]
    ) -> Request[t.MemoryWithHistory | t.Refusal]:
        """Fix a memory that was wrong, in place."""
        return Request("PATCH", path("memories", memory_id), {"text": text, **call})

    @route
    def forget(
        self, memory_id: str, *, block: bool = True, **call: Unpack[t.Change]
    ) -> Request[None]:
        """Delete a memory. Unless `block` is false, the same fact is refused from then on."""
        return Request("DELETE", path("memories", memory_id), {"block": block, **call})

    @route
    def restore(self, memory_id: str, **call: Unpack[t.Change]) -> Request[t.MemoryWithHistory]:
        """Put a memory that has ended back in use."""
        return Request("POST", path("memories", memory_id, "restore"), call)

    @paged
    def commitments(
        self,
        *,
        status: Literal["open", "overdue", "closed", "all"] = "open",
        page_size: int = 100,
        **call: Unpack[t.Call],
    ) -> Request[t.Memory]:
        """Go through what was promised to a person, done for them, or complained of."""
        return Request("GET", "/commitments", {"status": status, "limit": page_size, **call})

    @route
    def close_commitment(
        self, memory_id: str, **call: Unpack[t.Change]
    ) -> Request[t.MemoryWithHistory]:
        return Request("POST", path("commitments", memory_id, "close"), call)

    @route
    def tiers(self, **call: Unpack[t.Call]) -> Request[list[t.TierOfMemories]]:
        """All six tiers, widest first."""
        return Request("GET", "/tiers", call, part="tiers")

    # People

    @route
    def get_person(self, ref: str, *, verified: bool | None = None) -> Request[t.PersonRecord]:
        """What this agent holds about someone. They can see that it was read."""
        return Request("GET", path("people", ref), {"verified": verified})

    @route
    def lookup(self, name: t.ByEmail | t.ByPhone | t.ByMember) -> Request[str]:
        """The ref of someone who is known by an email address, a number or an account."""
        return Request("POST", "/people/lookup", name, part="ref")

    @route
    def set_consent(
        self,
        ref: str,
        granted: bool,
        *,
        special_category: bool | None = None,
        opt_in_again: bool = False,
        **call: Unpack[t.Control],
    ) -> Request[t.PersonState]:
        """Record consent that your application collected, or its withdrawal."""
        more = {"special_category": special_category, "opt_in_again": opt_in_again}
        return Request("PUT", path("people", ref, "consent"), {"granted": granted, **more, **call})

    @route
    def add_identity(
        self, ref: str, name: t.ByEmail | t.ByPhone, **call: Unpack[t.Control]
    ) -> Request[t.PersonState]:
        return Request("POST", path("people", ref, "identities"), {**name, **call})

    @route
    def merge(
        self, ref: str, *, source: t.Person, **call: Unpack[t.Control]
    ) -> Request[t.PersonState | t.Receipt]:
        """Join `source` to this person, for good. If either was erased, both now are."""
        return Request("POST", path("people", ref, "merge"), {"from": source, **call})

    @route
    def set_field(
        self,
        ref: str,
        key: str,
        value: t.Value | date,
        *,
        consent: bool | None = None,
        **call: Unpack[t.Control],
    ) -> Request[t.Result]:
        """Store the person's own correction."""
        given = {"value": value, "consent": consent, **call}
        return Request("PUT", path("people", ref, "fields", key), given)

    @route
    def forget_field(self, ref: str, key: str, **call: Unpack[t.Control]) -> Request[None]:
        """Delete a value, and keep the field closed until the person reopens it."""
        return Request("DELETE", path("people", ref, "fields", key), call)

    @route
    def block(
        self, ref: str, *, channel: t.Channel | None = None, **call: Unpack[t.Control]
    ) -> Request[t.Memory]:
        return Request("PUT", path("people", ref, "block"), {"channel": channel, **call})

    @route
    def unblock(
        self, ref: str, *, channel: t.Channel | None = None, **call: Unpack[t.Control]
    ) -> Request[None]:
        return Request("DELETE", path("people", ref, "block"), {"channel": channel, **call})

    @route
    def pause(self, ref: str, **call: Unpack[t.Control]) -> Request[t.PersonState]:
        """Stop reading and writing, and delete nothing."""
        return Request("POST", path("people", ref, "pause"), call)

    @route
    def resume(self, ref: str, **call: Unpack[t.Control]) -> Request[t.PersonState]:
        return Request("POST", path("people", ref, "resume"), call)

    @route
    def erase(self, ref: str, **call: Unpack[t.Control]) -> Request[t.Receipt]:
        """Delete everything about a person, across agents, and stop recording them."""
        return Request("POST", path("people", ref, "erase"), call)

    @route
    def export(
        self, ref: str, *, format: Literal["json", "markdown"] = "json", **call: Unpack[t.Control]
    ) -> Request[t.Link]:
        """A link to the person's data, for five minutes."""
        return Request("POST", path("people", ref, "export"), {"format": format, **call})

    @route
    def link(self, ref: str, **call: Unpack[t.Control]) -> Request[t.Link]:
        """A short-lived link to the page where they see, correct and erase their memory."""
        return Request("POST", path("people", ref, "link"), call)

    # Knowledge and privacy

    @route
    def search_knowledge(
        self, query: str, *, limit: int = 5, **call: Unpack[t.Call]
    ) -> Request[t.Found | t.NotInKnowledge]:
        return Request("POST", "/knowledge/search", {"query": query, "limit": limit, **call})

    @route
    def get_citation(self, citation: str, **call: Unpack[t.Call]) -> Request[t.Passage]:
        return Request("GET", path("citations", citation), call)

    @route
    def check_citations(
        self, answer: str, *, conversation: str, **call: Unpack[t.PersonPlace]
    ) -> Request[t.CheckedAnswer]:
        """Whether an answer cites only what this conversation retrieved."""
        given = {"answer": answer, "conversation": conversation, **call}
        return Request("POST", "/citations/check", given)

    @route
    def check_perimeter(
        self,
        action: Literal["web", "browser", "agent"],
        *,
        conversation: str,
        to: t.Heir | None = None,
        **call: Unpack[t.PersonPlace],
    ) -> Request[t.Verdict]:
        """Whether a conversation may do this, given what it has read."""
        given = {"action": action, "conversation": conversation, "to": to, **call}
        return Request("POST", "/perimeter/check", given)

    @route
    def mask(self, text: str) -> Request[t.Masked]:
        """Replace contact details and secrets with placeholders. It stores nothing."""
        return Request("POST", "/privacy/mask", {"text": text})

    # For a model

    @route
    def tools(self) -> Request[list[t.Tool]]:
        return Request("GET", "/tools", part="results")

    @route
    def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any],
        *,
        message: str | None = None,
        **call: Unpack[t.Write],
    ) -> Request[dict[str, Any]]:
        """Run a tool that a model asked for. `message` is the person's latest words."""
        given = {"arguments": arguments, "message": message, **call}
        return Request("POST", path("tools", name), given)
