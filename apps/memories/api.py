"""Reading, correcting, forgetting and blocking.

Writing is one layer up, where fields get the first claim.
"""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.agents.channels import address_of
from apps.agents.models import AgentKey
from apps.core.api import parsers
from apps.core.api.pagination import page_of, paged
from apps.core.api.parsers import check_storable
from apps.core.errors import Forbidden, Invalid, found
from apps.core.tenancy import tenant
from apps.memories import commitments
from apps.memories import serializers as shapes
from apps.memories.models import Memory, State, Tier
from apps.memories.recall import recall
from apps.memories.rules import rules
from apps.memories.scope import Scope, narrowed, reaching, scope_of, shared_memories
from apps.memories.write import amendable, personal, shared, storing
from apps.memories.write.drafts import Draft
from apps.memories.write.indexing import Index
from apps.organizations.actors import check_role
from apps.organizations.models import Role
from apps.privacy import blocks, gate, perimeter
from apps.privacy.api.calls import CallView
from apps.privacy.api.people import PersonRoute
from apps.privacy.api.serializers import RuntimeCall
from apps.privacy.calls import identify
from apps.privacy.claims import Origin
from apps.privacy.masking.placeholders import masked_text, without_secrets
from apps.privacy.models import Person
from apps.privacy.writer import Writer

MEMORY_PAGE = page_of(shapes.Memory)


class MemoryRoute(CallView):
    """An agent key reaches what its agent may read, and an organization key the shared tiers."""

    calls_models = True

    def check_permissions(self, request: Request) -> None:
        if request.auth is None or isinstance(request.auth, AgentKey):
            super().check_permissions(request)
        else:
            check_role(self.actor, Role.CONTRIBUTOR, "use the management API")

    @property
    def is_staff(self) -> bool:
        return self.actor.membership is not None

    def inside(self) -> Any:
        return tenant(self.actor.organization.id)

    def check_is_not_personal(self, body: dict[str, Any]) -> None:
        if body.get("person") is not None:
            raise Forbidden(self.wrong_key, code="wrong_key")

    def readable(self, place: dict[str, Any]) -> tuple[QuerySet[Memory], Scope | None]:
        if not self.is_staff:
            scope = scope_of(self.call_for(place))
            return scope.held().filter(label__in=perimeter.labels_told_to(scope.call)), scope
        self.check_is_not_personal(place)
        owners = {"agent__slug": "agent", "channel": "channel", "endpoint__address": "endpoint"}
        named = {path: place[name] for path, name in owners.items() if place.get(name)}
        if "endpoint__address" in named:
            named["endpoint__address"] = address_of(place["endpoint"])
            if "channel" in named:
                named["endpoint__channel"] = named.pop("channel")
        return shared_memories(self.actor.organization).filter(**named), None


def query_of(request: Request) -> dict[str, Any]:
    query = parsers.query_of(request)
    for name in query.keys() & {"tier", "kind"}:
        query[name] = ",".join(request.query_params.getlist(name))
    check_storable(query, ())
    return query


class MemoryList(MemoryRoute):
    @extend_schema(summary="List memories", parameters=[shapes.Listing], responses=MEMORY_PAGE)
    def get(self, request: Request) -> Response:
        filters = shapes.Listing.read(query_of(request))
        with self.inside():
            rows, scope = self.readable({**filters, "conversation": None})
            if scope and filters.get("conversation"):  # it already carries their labels
                named = replace(scope.call, conversation=filters["conversation"])
                rows = scope.held().filter(label__in=perimeter.labels_told_to(named))
            rows = narrowed(
                rows.filter(state=filters["state"], is_summary=False),
                filters,
                self.agent.id if scope else None,
            )
            context = {"organization": self.actor.organization}
            keep = rules.RuleFilter(scope).allows if scope else None
            return paged(request, rows, shapes.Memory, keep=keep, context=context)


class OneMemoryRoute(MemoryRoute):
    def access(self, memory_id: UUID, place: dict[str, Any]) -> tuple[Memory, Scope | None]:
        rows, scope = self.readable(place)
        self._readable, self._scope = rows, scope
        return found(rows.filter(id=memory_id).first(), "memory"), scope

    def access_to_change(
        self, memory_id: UUID, place: dict[str, Any]
    ) -> tuple[Memory, Scope | None, Person | None]:
        memory, scope = self.access(memory_id, place)
        if scope is None:
            # The services check a member's role.
            return shared.access_locked(actor=self.actor, memory_id=memory.id), None, None
        memory, person = amendable.access_to_change(scope.call, self._readable, memory_id)
        return memory, scope, person

    def access_to_forget(
        self, memory_id: UUID, place: dict[str, Any]
    ) -> tuple[Memory, Person | None]:
        if not self.is_staff and (
            own := amendable.stored_by_agent(self.call_for(place), memory_id)
        ):
            return own
        memory, _, person = self.access_to_change(memory_id, place)
        return memory, person

    def note_read(self, memory: Memory, scope: Scope | None) -> None:
        """One that a rule denies is not found."""
        if scope:
            found(memory if rules.RuleFilter(scope).allows(memory) else None, "memory")
            recall.note_read(scope.call, [memory])

    def shown(self, memory: Memory) -> dict[str, Any]:
        agent = None if self.is_staff else self.agent
        allows = rules.RuleFilter(self._scope).allows if self._scope else bool
        return shapes.with_history(self.actor.organization, memory, self._readable, agent, allows)

    def replay(self, outline: Any) -> Any:
        if "reason" in outline:
            return outline
        with self.inside():
            place = shapes.Place.read(query_of(self.request)) | self.request.data
            return self.shown(self.access(outline["id"], place)[0])


class MemoryView(OneMemoryRoute):
    @extend_schema(
        summary="Read a memory with its history", parameters=[shapes.Place], responses=shapes.Memory
    )
    def get(self, request: Request, memory_id: UUID) -> Response:
        with self.inside():
            memory, scope = self.access(memory_id, shapes.Place.read(query_of(request)))
            self.note_read(memory, scope)
            return Response(self.shown(memory))

    @extend_schema(
        summary="Correct a memory in place",
        parameters=[shapes.Place],
        request=shapes.Correction,
        responses=shapes.Memory,
    )
    def patch(self, request: Request, memory_id: UUID) -> Response:
        place = shapes.Place.read(query_of(request)) | shapes.Correction.read(request.data)
        index = Index.of((without_secrets if self.is_staff else masked_text)(place["text"]))
        with self.inside():
            memory, scope, person = self.access_to_change(memory_id, place)
            draft = Draft(
                index.text, memory.tier, memory.kind, Origin.CORRECTION, corrects=memory.id
            )
            if person:
                claim = personal.claim_for(self.agent, draft, indexed=False).with_prepared(index)
                conversation = scope.state.conversation if scope else None
                writer = Writer(self.actor, self.call_for(place).consent_of(person), conversation)
                reason = gate.write(writer, [claim])[0].reason
            elif not (reason := shared.objection(scope, draft) if scope else None):
                shared.correct_shared(actor=self.actor, memory=memory, index=index)
            if reason:
                return Response({"status": "refused", "id": memory.id, **reason.explained()})
            return Response(self.shown(Memory.objects.get(id=memory.id)))

    @extend_schema(
        summary="Forget a memory and its history", parameters=[shapes.Place], responses={204: None}
    )
    def delete(self, request: Request, memory_id: UUID) -> Response:
        place = shapes.Place.read({**query_of(request), **request.data})
        with self.inside():
            memory, person = self.access_to_forget(memory_id, place)
            if person:
                personal.forget(
                    actor=self.actor,
                    person=person,
                    memories=[memory],
                    through=self.agent.id,
                    block=place["block"],
                )
            else:
                shared.forget_shared(actor=self.actor, memory=memory)
        return Response(status=204)


class TiersView(MemoryRoute):
    @extend_schema(
        summary="List the six tiers for a piece of work",
        parameters=[shapes.Place],
        responses=shapes.Tiers,
    )
    def get(self, request: Request) -> Response:
        by_tier: dict[str, list[Any]] = {tier: [] for tier in Tier.values}
        with self.inside():
            place = shapes.Place.read(query_of(request))
            rows, scope = self.readable(place)
            if self.is_staff:
                rows = shared_memories(self.actor.organization).filter(reaching(place))
            memories = list(rows.filter(state=State.LIVE, is_summary=False).order_by("created_at"))
            if scope:
                memories = list(filter(rules.RuleFilter(scope).allows, memories))
                recall.note_read(scope.call, memories)
            for memory in memories:
                by_tier[memory.tier].append(shapes.described(self.actor.organization, memory))
        return Response({"tiers": [{"tier": k, "memories": v} for k, v in by_tier.items()]})


class RestoreView(OneMemoryRoute):
    @extend_schema(
        summary="Put a memory that has ended back in use",
        request=shapes.Place,
        responses=shapes.Memory,
    )
    def post(self, request: Request, memory_id: UUID) -> Response:
        place = shapes.Place.read({**query_of(request), **request.data})
        with self.inside():
            memory, scope, _ = self.access_to_change(memory_id, place)
            self.note_read(memory, scope)
            if scope is None:
                return Response(
                    self.shown(shared.bring_back(actor=self.actor, memory_id=memory.id))
                )
            if not memory.is_personal:
                shared.lock_owner(memory)
            return Response(self.shown(storing.bring_back(memory, by_staff=False)))


class CommitmentList(MemoryRoute):
    @extend_schema(
        summary="List a person's commitments",
        parameters=[shapes.CommitmentListing],
        responses=MEMORY_PAGE,
    )
    def get(self, request: Request) -> Response:
        asked = shapes.CommitmentListing.read(query_of(request))
        if asked.get("person") is None:
            raise Invalid.field("person", "Name the person.")
        with self.inside():
            rows, scope = self.readable({**asked, "conversation": None})
            rows = commitments.with_status(rows, asked["status"])
            keep = rules.RuleFilter(scope).allows if scope else None
            context = {"organization": self.actor.organization}
            return paged(request, rows, shapes.Memory, keep=keep, context=context)


class CloseView(OneMemoryRoute):
    @extend_schema(summary="Close a commitment", request=shapes.Place, responses=shapes.Memory)
    def post(self, request: Request, memory_id: UUID) -> Response:
        place = shapes.Place.read({**query_of(request), **request.data})
        with self.inside():
            memory, scope, _ = self.access_to_change(memory_id, place)
            self.note_read(memory, scope)
            return Response(self.shown(commitments.close(memory)))


class BlockView(PersonRoute):
    open_to_unverified = True  # it is the host's decision, not the person's

    @extend_schema(
        summary="Block a person, on one channel or all",
        request=RuntimeCall,
        responses=shapes.Memory,
    )
    def put(self, request: Request, ref: str) -> Response:
        body = RuntimeCall.read(request.data)
        identity = found(identify(self.call_about(ref, body), enrol=True), "person")
        how = {"identity": identity, "channel": body.get("channel", ""), "agent": self.agent}
        return Response(blocks.block(actor=self.actor, **how))

    @extend_schema(summary="Lift a block", responses={204: None})
    def delete(self, request: Request, ref: str) -> Response:
        body = RuntimeCall.read({**request.query_params.dict(), **request.data})
        identity = found(identify(self.call_about(ref, body)), "person")
        channel = body.get("channel", "")
        blocks.lift(actor=self.actor, identity=identity, channel=channel, agent=self.agent)
        return Response(status=204)
