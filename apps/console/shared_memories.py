"""The pages on which staff write shared memories, decide on proposals and block people."""

from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.agents.channels import access_endpoint
from apps.agents.selectors import agents
from apps.conversations.context import voice_brief
from apps.core.errors import Conflict, Invalid, NotFound, found
from apps.core.forms import errors_shown_on, posted
from apps.core.text import in_words
from apps.core.views import back
from apps.memories import decay
from apps.memories.forms import BlockForm, CorrectionForm, SharedMemoryForm
from apps.memories.models import Memory, State, Tier
from apps.memories.oversight import inbox, left_out, revoking
from apps.memories.oversight.losses import loss_of
from apps.memories.oversight.views import stale
from apps.memories.scope import shared_memories, with_owners
from apps.memories.write import shared, storing
from apps.memories.write.drafts import Draft
from apps.memories.write.indexing import Index
from apps.organizations.actors import Actor
from apps.organizations.models import Role
from apps.organizations.pages import member_page
from apps.privacy import blocks, people
from apps.privacy.claims import Status
from apps.privacy.masking import PLACEHOLDER
from apps.privacy.masking.placeholders import without_secrets
from apps.privacy.names import name_for

staff_page = member_page(Role.CONTRIBUTOR)
_NEWS = {
    Status.CREATED: "Saved.",
    Status.MERGED: "That was known already, so the existing memory is renewed.",
    Status.SUPERSEDED: "Saved. It replaces an earlier memory, which stays in its history.",
}


@staff_page
def new_memory(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    place = request.GET.get("place", f"{Tier.ORGANIZATION}:")
    form = SharedMemoryForm(posted(request), initial={"place": place})
    similar: list[Memory] = []
    if form.is_valid():
        with errors_shown_on(form):
            chosen = form.cleaned_data
            tier, _, name = chosen["place"].partition(":")
            typed = Draft(chosen["text"], tier, chosen["kind"], topic=chosen["topic"])
            draft, owner = typed.masked(without_secrets), _owner(actor, tier, name)
            similar = shared.similar_to(actor=actor, draft=draft, owner=owner)
            answer = request.POST.get("replaces")
            named = next((each.id for each in similar if str(each.id) == answer), None)
            if named or answer == "none" or not (similar or answer):
                draft = replace(draft, supersedes=named)
                status, memory = shared.write_as_staff(
                    actor=actor, draft=draft, owner=owner, was_asked=bool(answer)
                )
                _say_what_was_masked(request, typed.all_text, draft.all_text)
                return _saved(request, actor, memory, _NEWS[status])
            if answer:
                raise Conflict("The memory that you chose has changed, so nothing was saved.")
    return render(request, "memories/new.html", {"form": form, "similar": similar})


def _owner(actor: Actor, tier: str, name: str) -> shared.Owner:
    if tier == Tier.AGENT:
        return shared.Owner(agent=found(agents(actor=actor).filter(id=name).first(), "agent"))
    if tier == Tier.ENDPOINT:
        return shared.Owner(endpoint=access_endpoint(actor=actor, endpoint_id=UUID(name)))
    return shared.Owner(channel=name)


@staff_page
def change(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    access = shared.access_locked if request.method == "POST" else shared.access_shared
    with stale.shown_but_gone(request):
        memory = access(actor=actor, memory_id=memory_id)
    if request.method == "POST":
        shared.check_may_change(actor, memory.kind, memory.state)
    form = CorrectionForm(posted(request), initial={"value": memory.text})
    if form.is_valid():
        with errors_shown_on(form):
            return _replace_text(request, actor, memory, form.cleaned_data["value"])
        memory = shared.access_shared(actor=actor, memory_id=memory_id)
    readable = shared_memories(actor.organization)
    history, is_replaced = storing.history_of(memory), memory.state == State.SUPERSEDED
    may_change = not is_replaced and shared.can_change(actor, memory)
    parents = with_owners(readable).filter(id__in=memory.parents)
    context = {
        "actor": actor,
        "form": form,
        "memory": memory,
        "loss": loss_of(memory),
        "why_left_out": left_out.causes(actor.organization, [memory], readable, {}).get(memory.id),
        "ends_at": decay.ends_at(actor.organization, memory),
        "agents": agents(actor=actor).filter(id__in=memory.writers),
        "history": history,
        "parents": parents.exclude(id__in=[each.id for each in history]),
        "reached": revoking.reached_by([memory.id]).count(),
        "may_change": may_change,
        "may_edit": may_change and not memory.is_summary,
    }
    status = 409 if form.errors and is_replaced else 200
    return render(request, "memories/change.html", context, status=status)


def _replace_text(
    request: HttpRequest, actor: Actor, memory: Memory, typed: str
) -> HttpResponseBase:
    if memory.state == State.SUPERSEDED:
        raise Conflict("Another memory has taken this one’s place, so nothing was changed.")
    if (text := without_secrets(typed)) == memory.text:
        _say_what_was_masked(request, typed, text)
        messages.info(request, "The text is the same, so nothing was changed.")
        return back(request, "memories:viewer")
    if request.POST.get("how") == "supersede":
        draft = Draft(text, memory.tier, memory.kind, topic=memory.topic, supersedes=memory.id)
        draft = replace(draft, metadata=memory.metadata)  # a rule may withhold it by that
        owner = shared.Owner(memory.agent, memory.channel, memory.endpoint)
        status, saved = shared.write_as_staff(actor=actor, draft=draft, owner=owner)
        news = _NEWS[status]
    else:
        saved = shared.correct_shared(actor=actor, memory=memory, index=Index.of(text))
        news = "Corrected."
    _say_what_was_masked(request, typed, text)
    return _saved(request, actor, saved, news)


def _say_what_was_masked(request: HttpRequest, typed: str, stored: str) -> None:
    marks = dict.fromkeys(each[0] for each in PLACEHOLDER.finditer(stored) if each[0] not in typed)
    if marks:
        listed = in_words(list(marks), "and")
        news = (
            f"Part of your text looked like a secret and was not kept. Agents see {listed} there."
        )
        messages.warning(request, news)


@require_POST
@member_page(Role.ADMIN)
def approve(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    with stale.shown_but_gone(request):
        proposal = shared.access_locked(actor=actor, memory_id=memory_id)
    stale.check_is_as_shown(request, inbox.of_proposal(actor, proposal).mark, "difference.shown")
    return _saved(request, actor, shared.approve(actor=actor, memory_id=memory_id), "Approved.")


@require_POST
@staff_page
def bring_back(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    with stale.shown_but_gone(request):
        memory = shared.bring_back(actor=actor, memory_id=memory_id)
    return _saved(request, actor, memory, "It is in use again, beside the one that replaced it.")


@require_POST
@staff_page
def forget(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    """For a proposal, this is turning it down."""
    with stale.shown_but_gone(request):
        memory = shared.access_locked(actor=actor, memory_id=memory_id)
    stale.check_is_as_shown(request, loss_of(memory).mark)
    shared.forget_shared(actor=actor, memory=memory)
    messages.success(request, "Turned down." if memory.state == State.PROPOSED else "Forgotten.")
    return back(request, "memories:viewer")


def _saved(request: HttpRequest, actor: Actor, memory: Memory, news: str) -> HttpResponseBase:
    messages.success(request, news)
    if warning := voice_brief.warning_for(actor.organization, memory):
        messages.warning(request, warning)
    return back(request, "memories:viewer")


@staff_page
def block(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = BlockForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            chosen = form.cleaned_data
            try:
                name = name_for(chosen["kind"], chosen["person"])
            except NotFound as error:
                raise Invalid.field("person", error.message) from None
            if request.POST.get("how") != "lift":
                blocks.block(actor=actor, identity=people.enrol(name), channel=chosen["channel"])
                messages.success(request, "Blocked.")
                return back(request, "console:block")
            identity = people.find_identity(name)
            if not (
                identity and blocks.lift(actor=actor, identity=identity, channel=chosen["channel"])
            ):
                raise Invalid.field("person", "There is no such block.")
            messages.success(request, "The block is lifted.")
            return back(request, "console:block")
    return render(request, "memories/block.html", {"form": form})
