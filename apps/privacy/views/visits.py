"""The three ways to one person's page: a host's link, a member's own sidebar, a staff look-up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from apps.core.errors import Forbidden
from apps.core.tenancy import tenant
from apps.core.views import page
from apps.organizations.actors import Actor, check_role
from apps.organizations.models import Role
from apps.organizations.pages import View, member_page
from apps.privacy import grants, links, people
from apps.privacy.models import Look
from apps.privacy.names import Name
from apps.privacy.openings import record_opening
from apps.privacy.viewers import Viewer


@dataclass(frozen=True)
class Visit:
    """The viewer's person is locked for the length of the request."""

    request: HttpRequest
    viewer: Viewer
    url: str  # of the main page; the others lie under it
    layout: str

    def render(self, template: str, **context: Any) -> HttpResponseBase:
        return render(self.request, template, {"visit": self, "viewer": self.viewer, **context})

    def note(self, look: Look) -> None:
        if self.viewer.is_staff:
            record_opening(actor=self.viewer.actor, person=self.viewer.person, look=look)


VisitView = Callable[..., HttpResponseBase]


def by_link(view: VisitView) -> View:
    @page
    @wraps(view)
    def visit(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponseBase:
        opens = links.read_link(links.PAGE, token)
        with tenant(opens.organization):
            viewer, url = links.person_behind(opens), reverse(links.PAGE, args=[token])
            return view(Visit(request, viewer, url, "privacy/guest.html"), **kwargs)

    return visit


def as_member(view: VisitView) -> View:
    @member_page(Role.USER)
    @wraps(view)
    def visit(request: HttpRequest, actor: Actor, **kwargs: Any) -> HttpResponseBase:
        identity = people.enrol(own_name(actor))
        person = people.lock_person(identity.person_id) if identity.person_id else None
        if person is None:
            return render(request, "privacy/stopped.html")
        viewer = Viewer(people.as_actor(person, actor.organization), person)
        return view(Visit(request, viewer, reverse("privacy:own"), "app.html"), **kwargs)

    return visit


def as_staff(view: VisitView) -> View:
    @member_page(Role.CONTRIBUTOR)
    @wraps(view)
    def visit(request: HttpRequest, actor: Actor, token: str, **kwargs: Any) -> HttpResponseBase:
        agent_ids = grants.check_may_open_people(actor)
        opens = links.read_link(links.STAFF_PAGE, token)
        person = people.lock_person(opens.person) if opens.maker == actor.id else None
        if person is None:
            raise links.gone()
        if person.paused:
            raise Forbidden("This person has paused their memory, so nobody can read it.")
        viewer, url = Viewer(actor, person, agent_ids), reverse(links.STAFF_PAGE, args=[token])
        return view(Visit(request, viewer, url, "app.html"), **kwargs)

    return visit


def own_name(actor: Actor) -> Name:
    return Name.of_member(check_role(actor, Role.USER, "open their memory"))
