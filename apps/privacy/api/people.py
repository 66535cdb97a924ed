"""A person's own controls, used through their host."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.agents.api import RuntimeView
from apps.agents.selectors import hold_agent
from apps.core.api.serializers import Link
from apps.core.errors import Conflict, Forbidden, Invalid, found
from apps.privacy import consent, erasure, links, people
from apps.privacy.api import serializers as shapes
from apps.privacy.calls import Call, call_from, identify
from apps.privacy.consent import Standing
from apps.privacy.models import ConsentSource, ConsentStatus, Erasure, Look, Person
from apps.privacy.names import Name
from apps.privacy.openings import record_opening
from apps.privacy.refusals import Reason


class PersonRoute(RuntimeView):
    open_to_unverified = False

    def call_about(self, person: Any, body: dict[str, Any]) -> Call:
        if body.get("person") not in (None, person):
            raise Invalid.field("person", "The path already names the person.")
        call = call_from(actor=self.actor, key=self.key, body={**body, "person": person})
        if not (call.verified or self.open_to_unverified):
            raise Forbidden("An unverified person may pause, and no more.", code="unverified")
        return call

    def open(self, call: Call, look: Look, *, enrol: bool = False) -> Person:
        """The locked person. That this key opened them goes in their log."""
        hold_agent(self.agent)
        identity = identify(call, enrol=enrol)
        person = people.lock_person(identity.person_id) if identity and identity.person_id else None
        if identity and enrol and person is None:
            raise Conflict(Reason.ERASED.hint, code=Reason.ERASED)
        person = found(person, "person")
        record_opening(actor=self.actor, person=person, look=look, agent=self.agent)
        return person

    def state(self, ref: str, standing: Standing) -> dict[str, Any]:
        return {
            "ref": ref,
            "person_id": standing.person.id,
            "consent": standing.status(),
            "special_category": standing.status(special=True),
            "paused": standing.person.paused,
        }


class StateRoute(PersonRoute):
    """A write that answers with the person's state."""

    def replay(self, outline: Any) -> Any:
        person = found(Person.objects.filter(id=outline["person_id"]).first(), "person")
        return self.state(self.kwargs["ref"], Standing.of(person, self.agent))


class ConsentView(StateRoute):
    @extend_schema(
        summary="Record consent that the host collected, or its withdrawal",
        request=shapes.ConsentAnswer,
        responses=shapes.PersonState,
    )
    def put(self, request: Request, ref: str) -> Response:
        body = shapes.ConsentAnswer.read(request.data)
        call = self.call_about(ref, body)
        granted, special = body["granted"], body.get("special_category")
        if special and not granted:
            raise Invalid.field("special_category", "This needs `granted: true` as well.")
        if body["opt_in_again"] and granted and identify(call):
            erasure.opt_in_again(actor=self.actor, name=_name(call))
        standing = Standing.of(self.open(call, Look.CONSENT, enrol=True), self.agent)

        how: dict[str, Any] = {"actor": self.actor, "source": ConsentSource.HOST}
        consent.answer_for_all(standing, granted=granted, special=False, **how)
        # A false withdraws a special-category yes. Before any yes, it only says "not collected".
        if special or (special is False and standing.status(special=True) == ConsentStatus.GRANTED):
            consent.answer_for_all(standing, granted=special, special=True, **how)
        return Response(self.state(ref, standing))


class LookupView(PersonRoute):
    open_to_unverified = only_reads = True

    @extend_schema(
        summary="Get the ref of someone named another way",
        request=shapes.Lookup,
        responses=shapes.Ref,
    )
    def post(self, request: Request) -> Response:
        call = self.call_about(dict(shapes.Lookup.read(request.data)), {})
        identity = identify(call, enrol=True)
        ref = people.ref_of(self.open(call, Look.LOOKED_UP)) if identity and identity.person else ""
        return Response({"ref": ref or _name(call).as_ref.value})


class PauseView(StateRoute):
    open_to_unverified = True

    @extend_schema(
        summary="Stop reading and writing, and delete nothing",
        request=shapes.RuntimeCall,
        responses=shapes.PersonState,
    )
    def post(self, request: Request, ref: str) -> Response:
        call = self.call_about(ref, shapes.RuntimeCall.read(request.data))
        person = self.open(call, Look.PAUSED, enrol=True)
        people.set_paused(actor=self.actor, person=person, paused=True)
        return Response(self.state(ref, Standing.of(person, self.agent)))


class ResumeView(StateRoute):
    @extend_schema(summary="End a pause", request=shapes.RuntimeCall, responses=shapes.PersonState)
    def post(self, request: Request, ref: str) -> Response:
        person = self.open(
            self.call_about(ref, shapes.RuntimeCall.read(request.data)), Look.RESUMED
        )
        people.set_paused(actor=self.actor, person=person, paused=False)
        return Response(self.state(ref, Standing.of(person, self.agent)))


class EraseView(PersonRoute):
    @extend_schema(
        summary="Delete everything about a person, across agents, and stop recording",
        request=shapes.RuntimeCall,
        responses=shapes.Receipt,
    )
    def post(self, request: Request, ref: str) -> Response:
        call = self.call_about(ref, shapes.RuntimeCall.read(request.data))
        identify(call)
        return Response(_receipt(erasure.erase_named(actor=self.actor, name=_name(call))))

    def outline(self, body: Any) -> Any:
        return {"id": str(body["receipt"])}

    def replay(self, outline: Any) -> Any:
        return _receipt(Erasure.objects.get(id=outline["id"]))


class ExportView(PersonRoute):
    only_reads = True

    @extend_schema(
        summary="Get a five-minute link to a person’s data",
        request=shapes.ExportWish,
        responses=Link,
    )
    def post(self, request: Request, ref: str) -> Response:
        body = shapes.ExportWish.read(request.data)
        person = self.open(self.call_about(ref, body), Look.EXPORTED)
        link = links.link(links.EXPORT, actor=self.actor, person=person, format=body["format"])
        return Response(link)


class LinkView(PersonRoute):
    only_reads = True

    @extend_schema(
        summary="Get a short-lived link to Your memory", request=shapes.RuntimeCall, responses=Link
    )
    def post(self, request: Request, ref: str) -> Response:
        person = self.open(self.call_about(ref, shapes.RuntimeCall.read(request.data)), Look.LINKED)
        return Response(links.link(links.PAGE, actor=self.actor, person=person))


def _name(call: Call) -> Name:
    return found(call.name, "person")


def _receipt(done: Erasure) -> dict[str, Any]:
    return {
        "receipt": done.id,
        "erased": done.counts,
        "erased_at": done.created_at,
        "note": erasure.LIMITS,
    }
