from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from apps.core.api.serializers import Error


class Schema(AutoSchema):
    """Adds what every route shares: the error shape and, on writes, the idempotency header."""

    def get_override_parameters(self) -> list[Any]:
        if self.method == "GET":
            return []
        description = "Send the same key to repeat this write safely within 24 hours."
        return [OpenApiParameter("Idempotency-Key", str, "header", description=description)]

    def get_operation_id(self) -> str:
        return f"{self.method.lower()}{type(self.view).__name__.removesuffix('View')}"

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        error = self._get_response_for_code(Error, "default", direction=direction)
        return {**super()._get_response_bodies(direction), "default": error}
