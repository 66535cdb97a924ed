"""The pages on which staff write shared memories, decide on proposals and block people."""

from dataclasses import asdict
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.agents.channels import access_endpoint
from apps.agents.selectors import agents
from apps.conversations import voice
from apps.core.errors import Invalid, NotFound, found
from apps.core.forms import errors_shown_on, posted
from apps.memories import blocks, decay, keeping, shared
from apps.memories.drafts import Draft
from apps.memories.forms import BlockForm, CorrectionForm, DecayForm, SharedMemoryForm
from apps.memories.indexing import Index
from apps.memories.models import SHARED_TIERS, Memory, State, Tier
from apps.memories.scope import shared_memories
from apps.organizations.actors import Actor, check_role
from apps.organizations.models import Role
from apps.organizations.pages import member_page
from apps.privacy import people
from apps.privacy.claims import Status
from apps.privacy.names import name_for
from apps.privacy.placeholders import without_secrets

staff_page = member_page(Role.CONTRIBUTOR)
PAGE_ROWS = 50
_NEWS = {
    Status.CREATED: "Saved.",
    Status.MERGED: "That was known already, so the existing memory is renewed.",
    Status.SUPERSEDED: "Saved. It replaces an earlier memory, which stays in its history.",
}


@staff_page
def shared_list(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    rows = shared_memories(actor.organization).select_related(
        "agent", "endpoint", "author__account"
    )
    live = rows.filter(state=State.LIVE).order_by("-confirmed_at")
    tiers = [
        (tier, Paginator(live.filter(tier=tier), PAGE_ROWS).get_page(request.GET.get(tier)))
        for tier in SHARED_TIERS
    ]
    proposals = rows.filter(state=State.PROPOSED).order_by("created_at")[:PAGE_ROWS]
    context = {"actor": actor, "tiers": tiers, "proposals": proposals}
    return render(request, "memories/shared.html", context)


@staff_page
def new_memory(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = SharedMemoryForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            wish = form.cleaned_data
            tier, _, name = wish["place"].partition(":")
            draft = Draft(wish["text"], tier, wish["kind"], topic=wish["topic"])
            status, memory = shared.write_as_staff(
                actor=actor, draft=draft.masked(without_secrets), owner=_owner(actor, tier, name)
            )
            return _saved(request, actor, memory, _NEWS[status])
    return render(request, "memories/new.html", {"form": form})


def _owner(actor: Actor, tier: str, name: str) -> shared.Owner:
    if tier == Tier.AGENT:
        return shared.Owner(agent=found(agents(actor=actor).filter(id=name).first(), "agent"))
    if tier == Tier.ENDPOINT:
        return shared.Owner(endpoint=access_endpoint(actor=actor, endpoint_id=UUID(name)))
    return shared.Owner(channel=name)


@staff_page
def change(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    memory = shared.access_shared(actor=actor, memory_id=memory_id)
    shared.check_may_change(actor, memory.kind, memory.state)
    form = CorrectionForm(posted(request), initial={"value": memory.text})
    if form.is_valid():
        with errors_shown_on(form):
            text = without_secrets(form.cleaned_data["value"])
            if request.POST.get("how") == "supersede":
                draft = Draft(
                    text, memory.tier, memory.kind, topic=memory.topic, supersedes=memory.id
                )
                owner = shared.Owner(memory.agent, memory.channel, memory.endpoint)
                status, saved = shared.write_as_staff(actor=actor, draft=draft, owner=owner)
                return _saved(request, actor, saved, _NEWS[status])
            shared.correct_shared(actor=actor, memory=memory, index=Index.of(text))
            return _saved(request, actor, memory, "Corrected.")
    context = {"form": form, "memory": memory, "history": keeping.history_of(memory)}
    return render(request, "memories/change.html", context)


@require_POST
@member_page(Role.ADMIN)
def approve(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    return _saved(request, actor, shared.approve(actor=actor, memory_id=memory_id), "Approved.")


@require_POST
@staff_page
def forget(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    shared.forget_shared(actor=actor, memory=shared.access_shared(actor=actor, memory_id=memory_id))
    messages.success(request, "Forgotten.")
    return redirect("shared:memories")


def _saved(request: HttpRequest, actor: Actor, memory: Memory, news: str) -> HttpResponseBase:
    messages.success(request, news)
    if warning := voice.warning_for(actor.organization, memory):
        messages.warning(request, warning)
    return redirect("shared:memories")


@staff_page
def fading(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    forms = {}
    for tier in Tier:
        initial = asdict(decay.decay_of(actor.organization, tier))
        forms[tier.value] = form = DecayForm(posted(request), initial=initial, prefix=tier.value)
        form.title = str(tier.label)
    if request.method == "POST":
        check_role(actor, Role.ADMIN, "change how memories fade")
        if all([form.is_valid() for form in forms.values()]):  # noqa: C419  (each shows its own)
            try:
                changes = {tier: form.cleaned_data for tier, form in forms.items()}
                decay.change_decay(actor=actor, changes=changes)
                messages.success(request, "Saved.")
                return redirect("shared:fading")
            except Invalid as error:
                for name, problems in error.fields.items():
                    forms[name].show_at("prune_days", problems)
    return render(request, "memories/fading.html", {"forms": list(forms.values()), "actor": actor})


@staff_page
def block(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = BlockForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            wish = form.cleaned_data
            try:
                name = name_for(wish["kind"], wish["person"])
            except NotFound as error:
                raise Invalid.field("person", error.message) from None
            if request.POST.get("how") != "lift":
                blocks.block(actor=actor, identity=people.enrol(name), channel=wish["channel"])
                messages.success(request, "Blocked.")
                return redirect("shared:block")
            identity = people.find_identity(name)
            if not (
                identity and blocks.lift(actor=actor, identity=identity, channel=wish["channel"])
            ):
                raise Invalid.field("person", "There is no such block.")
            messages.success(request, "The block is lifted.")
            return redirect("shared:block")
    return render(request, "memories/block.html", {"form": form})
