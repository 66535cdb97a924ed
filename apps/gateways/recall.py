"""`POST /recall`. It is here because a question about the past reaches field values too."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.agents.api import RuntimeView
from apps.conversations.context.field_values import values_bearing_on
from apps.conversations.context.result import value_item
from apps.core.api.serializers import StrictSerializer
from apps.core.errors import Invalid
from apps.memories import serializers as shapes
from apps.memories.recall import recall
from apps.memories.recall.ranking import PendingQuery
from apps.privacy.calls import call_from


class Recalled(StrictSerializer):
    results = shapes.Memory(many=True)
    values = serializers.ListField(
        child=serializers.DictField(),
        required=False,
        help_text="Field values, with `as_of` or for a question about the past.",
    )


class RecallView(RuntimeView):
    calls_models = needs_no_record = True

    @extend_schema(summary="Find memories", request=shapes.Question, responses=Recalled)
    def post(self, request: Request) -> Response:
        body = shapes.Question.read(request.data)
        if not body["query"].strip():
            raise Invalid.field("query", "Enter what to look for.")
        call = call_from(actor=self.actor, key=self.key, body=body)
        query, as_of = PendingQuery.begin(body["query"]), body.get("as_of")
        matches = recall.recall(
            call,
            query,
            limit=body["limit"],
            filters=body.get("filter", {}),
            as_of=as_of,
            rerank=body["rerank"],
        )
        found: dict[str, Any] = {
            "results": [
                shapes.described(self.actor.organization, memory) | {"score": round(score, 4)}
                for memory, score in matches
            ]
        }
        if as_of or query.is_about_the_past:
            values = values_bearing_on(call, query, as_of=as_of, limit=body["limit"])
            found["values"] = list(map(value_item, values))
        return Response(found)
