"""What every signed-in page shares: its organization, its actor and its sidebar."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from apps.core.tenancy import tenant
from apps.core.views import page
from apps.organizations.actors import Actor, check_role
from apps.organizations.models import Membership, Role

ORGANIZATION_IN_SESSION = "organization"

OFFICERS = "officers"

# Route, label, icon and the narrowest role that sees it.
_SIDEBAR: dict[str, list[tuple[str, str, str, str]]] = {
    "": [
        ("home", "Home", "home", Role.CONTRIBUTOR),
        ("editing:agents", "Agents", "agent", Role.CONTRIBUTOR),
        ("knowledge:collections", "Knowledge", "book", Role.USER),
        ("shared:memories", "Shared memory", "layers", Role.CONTRIBUTOR),
        ("agents:channels", "Channels", "channel", Role.CONTRIBUTOR),
        ("privacy:look_up", "People", "search", Role.CONTRIBUTOR),
        ("privacy:subjects", "Subject requests", "inbox", OFFICERS),
        ("privacy:own", "Your memory", "memory", Role.USER),
    ],
    "Organization": [
        ("organizations:general", "General", "sliders", Role.CONTRIBUTOR),
        ("privacy:access", "Privacy and access", "shield", Role.CONTRIBUTOR),
        ("knowledge:perimeter", "Perimeter", "globe", Role.CONTRIBUTOR),
        ("organizations:members", "Members", "people", Role.ADMIN),
        ("organizations:teams", "Teams", "teams", Role.ADMIN),
        ("organizations:sign_on", "Single sign-on", "enter", Role.ADMIN),
        ("agents:keys", "Keys", "key", Role.CONTRIBUTOR),
        ("organizations:audit", "Audit log", "list", Role.CONTRIBUTOR),
    ],
}

View = Callable[..., HttpResponseBase]


def memberships_of(request: HttpRequest) -> list[Membership]:
    """The signed-in account's memberships, the one in use first."""
    if not hasattr(request, "_memberships"):
        rows = Membership.objects.filter(account__in=[request.user.pk]).order_by("created_at")
        chosen = request.session.get(ORGANIZATION_IN_SESSION)
        request._memberships = sorted(  # type: ignore[attr-defined]
            rows.select_related("organization", "account"),
            key=lambda membership: str(membership.organization_id) != chosen,
        )
    return request._memberships  # type: ignore[attr-defined]


def member_page(role: Role) -> Callable[[View], View]:
    """Runs the view as one transaction in the member's organization, and passes it the actor."""

    def decorate(view: View) -> View:
        @page
        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if not (memberships := memberships_of(request)):
                return redirect("agents:new_organization")
            actor = Actor.member(memberships[0])
            check_role(actor, role, "do this")
            with tenant(actor.organization.id):
                return view(request, actor, **kwargs)

        return guarded

    return decorate


def sign_in(request: HttpRequest, membership: Membership) -> HttpResponseBase:
    """Goes through allauth, so that a second factor is still asked for."""
    response = perform_login(request, membership.account, redirect_url="/")
    choose_organization(request, membership)
    return response


def choose_organization(request: HttpRequest, membership: Membership) -> None:
    request.session[ORGANIZATION_IN_SESSION] = str(membership.organization_id)
    request.__dict__.pop("_memberships", None)


def navigation(request: HttpRequest) -> dict[str, Any]:
    nav = SimpleLazyObject(lambda: _navigation(request))
    return {"nav": nav, "signup_is_open": settings.KEEPWELL_OPEN_SIGNUP}


def _navigation(request: HttpRequest) -> dict[str, Any]:
    if not (memberships := memberships_of(request)):
        return {}
    actor = Actor.member(memberships[0])
    groups = []
    for title, entries in _SIDEBAR.items():
        links = [
            {"url": url, "label": label, "icon": icon, "is_current": _is_under(request.path, url)}
            for route, label, icon, role in entries
            if _sees(actor, role) and (url := reverse(route))
        ]
        groups += [{"title": title, "links": links}] if links else []
    return {"actor": actor, "others": memberships[1:], "groups": groups}


def _sees(actor: Actor, role: str) -> bool:
    return actor.handles_subject_requests if role == OFFICERS else actor.has_role(Role(role))


def _is_under(path: str, url: str) -> bool:
    return path == url or path.startswith(f"{url}/")
