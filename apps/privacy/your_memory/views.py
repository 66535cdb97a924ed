"""Your memory: what is held about one person, and what they can do about it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from apps.core.errors import Conflict, Invalid, found
from apps.core.forms import errors_shown_on, posted
from apps.core.submissions import shown_once
from apps.core.tenancy import tenant
from apps.core.text import folded, mentions
from apps.core.views import page
from apps.organizations.actors import Actor
from apps.organizations.models import Role
from apps.organizations.pages import member_page
from apps.privacy import consent, people, person_language, policy, registry
from apps.privacy.claims import Outcome
from apps.privacy.consent_state import ConsentState
from apps.privacy.models import ConsentSource, ConsentStatus, Look
from apps.privacy.purpose_wording import Wording
from apps.privacy.refusals import Reason
from apps.privacy.registry import Item
from apps.privacy.rights import erasure, export
from apps.privacy.staff_access.openings import latest_openings
from apps.privacy.viewers import Viewer
from apps.privacy.your_memory import link_binding, links
from apps.privacy.your_memory.timelines import with_timelines
from apps.privacy.your_memory.visits import Visit, own_name

CONFIRMED_BY_NAME = 100
_HAS_CHANGED = gettext_noop(
    "What this asks for has just changed. Go back, reload and read it again."
)
_NOT_RECORDED = gettext_noop("This detail is not being recorded at the moment.")
_NOT_KEPT = {
    Reason.LANGUAGE_NOT_COVERED: gettext_noop(
        "Text in that language cannot be checked for private details, so it is not kept."
    ),
    Reason.PAUSED: gettext_noop("Your memory is paused. Resume it first."),
    Reason.ONLY_MASKED: gettext_noop(
        "That looks like a contact detail or a secret, which is not kept here."
    ),
    Reason.SPECIAL_CATEGORY: gettext_noop(
        "That looks sensitive, and sensitive details are not kept here."
    ),
    Reason.BELONGS_IN_A_FIELD: gettext_noop(
        "That has a detail of its own. Correct it there instead."
    ),
    Reason.FORGOTTEN: gettext_noop("This was forgotten, so it is not recorded again."),
    Reason.OTHER_PERSON: gettext_noop(
        "That looks like someone else’s private detail, which is not kept."
    ),
}


def _matching(items: list[Item], query: str) -> list[Item]:
    """Whole words if there are any, so that a search for Ana does not bring up bananas."""
    if not query:
        return items
    held = [item for item in items if not item.is_closed]
    whole = [item for item in held if mentions(item.searchable_text, query)]
    return whole or [item for item in held if folded(query) in folded(item.searchable_text)]


def _access_item(viewer: Viewer, store: str, item_id: UUID) -> Item:
    shown = registry.store_named(store).show(viewer)
    return found(next((item for item in shown if item.id == item_id), None), "entry")


def memory(visit: Visit) -> HttpResponseBase:
    visit.note(Look.VIEWED)
    viewer, query = visit.viewer, visit.request.GET.get("q", "").strip()
    items = _matching(registry.items_of(viewer), query)
    details = with_timelines([item for item in items if item.text])
    owed = [each for each in details if each.is_owed]
    rest = [each for each in details if not (each.is_owed or each.is_prominent)]
    openings, has_older_openings = latest_openings(viewer)

    def page_of(name: str, rows: list[Item], size: int) -> Page[Item]:
        return Paginator(rows, size).get_page(visit.request.GET.get(name))

    return visit.render(
        "privacy/memory.html",
        query=query,
        policy_url=policy.path_of(viewer.actor.organization),
        matches=len(items) if query else 0,
        prominent=[each for each in details if each.is_prominent],
        owed=page_of("commitments", owed, 20),
        details=page_of("page", rest, 50),
        transcripts=page_of("conversations", [item for item in items if item.lines], 20),
        closed=page_of("forgotten", [item for item in items if item.is_closed], 10),
        agreements=[] if viewer.is_staff else _agreements(viewer),
        openings=openings,
        has_older_openings=has_older_openings,
        additions=[store for store in registry.stores() if store.addition_form(viewer)],
    )


def _agreements(viewer: Viewer) -> list[dict[str, Any]]:
    agreements = []
    for agent in viewer.agents():
        consent_state, all_terms = viewer.consent_state(agent), registry.terms_of(agent)
        for special in (False, True):
            terms = [each for each in all_terms if each.purpose.special == special]
            purposes = [(each.wording, consent_state.covers(each.purpose)) for each in terms]
            status = consent_state.status(special=special)
            is_on_offer = consent.is_on_offer(consent_state, special=special)
            if is_on_offer or status == ConsentStatus.GRANTED:
                agreements.append(
                    {
                        "agent": agent,
                        "special": special,
                        "status": status,
                        "purposes": purposes,
                        "can_agree": is_on_offer
                        and not all(agreed for wording, agreed in purposes),
                        "withdrawn_with_it": [] if special else _withdrawn_with_it(consent_state),
                    }
                )
    return agreements


def _withdrawn_with_it(consent_state: ConsentState) -> list[Wording]:
    """A withdrawal ends the yes to sensitive details too, which then needs a tick of its own."""
    is_withdrawn = consent_state.status(special=True) == ConsentStatus.DECLINED
    if not (
        consent_state.is_declined
        and is_withdrawn
        and consent_state.agent.organization.special_category
    ):
        return []
    return [each.wording for each in registry.terms_of(consent_state.agent) if each.purpose.special]


def correct(visit: Visit, store: str, item_id: UUID) -> HttpResponseBase:
    item = _access_item(visit.viewer, store, item_id)
    if item.is_replaced:
        raise Conflict(gettext_noop("Something newer replaced this."))
    keeper = registry.store_named(store)
    form = keeper.correction_form(visit.viewer, item_id, posted(visit.request))
    if form.is_valid():
        with errors_shown_on(form):
            outcome = keeper.correct(visit.viewer, item_id, form.cleaned_data)
            if outcome.reason == Reason.AWAITS_ANSWER and visit.viewer.is_staff:
                news = "The person corrected this themselves, so they must accept your change."
                return _back(visit, news)
            _check_kept(outcome)
            visit.note(Look.CORRECTED)
            return _back(visit, _("Corrected."))
    visit.note(Look.VIEWED)
    return visit.render("privacy/correct.html", item=item, form=form)


def add(visit: Visit, store: str) -> HttpResponseBase:
    keeper = registry.store_named(store)
    form = found(keeper.addition_form(visit.viewer, posted(visit.request)), "page")
    if form.is_valid():
        with errors_shown_on(form):
            _check_kept(keeper.add(visit.viewer, form.cleaned_data))
            visit.note(Look.ADDED)
            return _back(visit, "Added.")
    return visit.render("privacy/add.html", form=form, title=keeper.addition)


def _check_kept(outcome: Outcome | None) -> None:
    if outcome and outcome.reason:
        message = _NOT_KEPT.get(outcome.reason, _NOT_RECORDED)
        raise Invalid.field("value", _(message))


def choose(visit: Visit, store: str, item_id: UUID) -> HttpResponseBase:
    replace = visit.request.POST.get("replace") == "yes"
    waiting = _access_item(visit.viewer, store, item_id).replacement
    if not waiting or visit.request.POST.get("shown", "").split() != waiting.split():
        raise Conflict(_HAS_CHANGED)
    _check_kept(registry.store_named(store).choose(visit.viewer, item_id, replace=replace))
    return _back(visit, _("Updated.") if replace else _("Kept as it was."))


def forget(visit: Visit) -> HttpResponseBase:
    request = visit.request
    sent = request.POST if request.method == "POST" else request.GET
    wanted = set(" ".join(sent.getlist("item")).split())
    held = [item for item in registry.items_of(visit.viewer) if not item.is_closed]
    # What is forgotten is what was shown for confirmation, never a search made anew.
    query = request.GET.get("q", "").strip() if request.method == "GET" else ""
    items = _matching(held, query) if query else [i for i in held if i.address in wanted]
    if not items:
        messages.info(request, _("Tick what should be forgotten first."))
        return redirect(visit.url)
    if request.method != "POST":
        visit.note(Look.VIEWED)
        return visit.render("privacy/forget.html", items=items, shown=items[:CONFIRMED_BY_NAME])
    registry.forget(visit.viewer, items)
    visit.note(Look.FORGOT)
    return _back(visit, _("Forgotten."))


def close(visit: Visit, store: str, item_id: UUID) -> HttpResponseBase:
    registry.store_named(store).close(visit.viewer, item_id)
    return _back(visit, _("Closed."))


def bring_back(visit: Visit, store: str, item_id: UUID) -> HttpResponseBase:
    registry.store_named(store).bring_back(visit.viewer, item_id)
    return _back(visit, _("It is in use again."))


def reopen(visit: Visit, store: str, item_id: UUID) -> HttpResponseBase:
    registry.store_named(store).reopen(visit.viewer, item_id)
    return _back(visit, _("It can be remembered again when you next mention it."))


def pause(visit: Visit) -> HttpResponseBase:
    paused = visit.request.POST.get("paused") == "yes"
    people.set_paused(actor=visit.viewer.actor, person=visit.viewer.person, paused=paused)
    return _back(visit, _("Paused. Nothing was deleted.") if paused else _("Resumed."))


def answer(visit: Visit, agent_id: UUID) -> HttpResponseBase:
    viewer, sent = visit.viewer, visit.request.POST
    agent = found(viewer.agents().filter(id=agent_id).first(), "agent")
    consent_state = viewer.consent_state(agent)
    granted, special = (sent.get(name) == "yes" for name in ("granted", "special"))
    is_as_shown = sent.get("version") == str(agent.version)
    if granted and not (is_as_shown and consent.is_on_offer(consent_state, special=special)):
        raise Conflict(_HAS_CHANGED)
    how: dict[str, Any] = {"granted": granted, "actor": viewer.actor, "source": ConsentSource.PAGE}
    consent.answer_for_all(consent_state, special=special, **how)
    if granted and "special_too" in sent and consent.is_on_offer(consent_state, special=True):
        consent.answer_for_all(consent_state, special=True, **how)
    stopped = _("Stopped. What was kept is no longer used, and is deleted in 30 days.")
    return _back(visit, _("Your yes is recorded.") if granted else stopped)


def download(visit: Visit) -> HttpResponseBase:
    return export.download(visit.viewer, visit.request.GET.get("format", "markdown"))


def erase(visit: Visit) -> HttpResponseBase:
    if visit.request.method != "POST":
        return visit.render("privacy/erase.html", counts=erasure.would_go(visit.viewer))
    receipt = erasure.erase_person(actor=visit.viewer.actor, person=visit.viewer.person)
    return shown_once(visit.render("privacy/receipt.html", **erasure.shown(receipt)))


def _back(visit: Visit, news: str) -> HttpResponseBase:
    messages.success(visit.request, news)
    return redirect(visit.url)


@page
def exported(request: HttpRequest, token: str) -> HttpResponseBase:
    opens = links.read_link(links.EXPORT, token)
    if link_binding.is_a_preview(request):
        return render(request, "privacy/preview.html")
    with tenant(opens.organization):
        viewer = links.person_behind(opens)
        person_language.for_this_page(request, opens.language, viewer.person.language)
        return export.download(viewer, opens.format)


@require_POST
@member_page(Role.USER)
def opt_in_again(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    erasure.opt_in_again(actor=actor, name=own_name(actor))
    messages.success(request, _("Agents may ask again whether to remember you."))
    return redirect("privacy:own")
