"""Writing memories. Their other routes are in the `memories` app."""

from itertools import groupby, islice
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.agents.channels import address_of, endpoint_for
from apps.agents.selectors import access_agent
from apps.conversations.context import voice_brief
from apps.core.errors import Forbidden, Invalid, KeepwellError
from apps.extraction.remember import remember
from apps.memories import serializers as shapes
from apps.memories.api import MemoryList, MemoryRoute
from apps.memories.models import PERSONAL_TIERS, Kind, Tier
from apps.memories.write import shared
from apps.memories.write.indexing import Index
from apps.privacy.api.serializers import WritingCall
from apps.privacy.claims import Status
from apps.privacy.masking.placeholders import without_secrets
from apps.privacy.results import Result

ITEMS_IN_A_TRANSACTION = 50
_CALL = tuple(WritingCall().fields)


class WritingRoute(MemoryRoute):
    def write(self, bodies: list[dict[str, Any]]) -> list[Result]:
        """The bodies all name the same person and conversation."""
        if self.is_staff:
            return [self._write_as_staff(body) for body in bodies]
        return remember(self.call_for(bodies[0]), [shapes.draft_from(body) for body in bodies])

    def _write_as_staff(self, body: dict[str, Any]) -> Result:
        self.check_is_not_personal(body)
        draft = shapes.draft_from(body, tier=Tier.ORGANIZATION).masked(without_secrets)
        if draft.tier in PERSONAL_TIERS or draft.kind == Kind.COMMITMENT:
            raise Forbidden(self.wrong_key, code="wrong_key")
        needed = {Tier.ORGANIZATION: [], Tier.ENDPOINT: ["channel", "endpoint"]}
        for name in needed.get(Tier(draft.tier), [draft.tier]):
            if not address_of(body.get(name) or ""):
                raise Invalid.field(name, f"Name the {name} that this memory is for.")
        index = Index.of(draft.text)
        with self.inside():
            agent = (
                access_agent(actor=self.actor, slug=body["agent"]) if body.get("agent") else None
            )
            channel = body.get("channel", "")
            endpoint = (
                endpoint_for(channel, body["endpoint"]) if draft.tier == Tier.ENDPOINT else None
            )
            status, memory = shared.write_as_staff(
                actor=self.actor,
                draft=draft,
                owner=shared.Owner(agent, channel, endpoint),
                index=index,
            )
            warning = voice_brief.warning_for(self.actor.organization, memory)
        return {"status": status, "id": memory.id, **({"warning": warning} if warning else {})}


class MemoriesView(WritingRoute, MemoryList):
    @extend_schema(summary="Remember something", request=shapes.NewMemory, responses=shapes.Written)
    def post(self, request: Request) -> Response:
        return Response(self.write([shapes.NewMemory.read(request.data)])[0])


class BatchView(WritingRoute):
    @extend_schema(
        summary="Remember many things, in order",
        request=shapes.Batch,
        responses=shapes.BatchWritten,
    )
    def post(self, request: Request) -> Response:
        batch = dict(shapes.Batch.read(request.data))
        items = [batch | item for item in batch.pop("items")]
        results: list[Result] = []
        for _, alike in groupby(items, lambda item: [item.get(name) for name in _CALL]):
            while chunk := list(islice(alike, ITEMS_IN_A_TRANSACTION)):
                results += self._write_or_say_why(chunk)
        return Response({"results": results})

    def _write_or_say_why(self, bodies: list[dict[str, Any]]) -> list[Result]:
        """Earlier items are committed by now, so a bad one must not fail the whole call."""
        if self.is_staff and len(bodies) > 1:
            return [self._write_or_say_why([body])[0] for body in bodies]
        try:
            return self.write(bodies)
        except KeepwellError as error:
            if len(bodies) > 1:
                return [self._write_or_say_why([body])[0] for body in bodies]
            problem = {"code": error.code, "message": error.message, "fields": error.fields}
            return [{"status": Status.FAILED, "id": None, "error": problem}]
