from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from rest_framework import serializers


class Shape(serializers.Serializer[Any]):
    """A JSON object. As input, it refuses keys that it does not name."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError(
                {name: [self._unknown(str(name))] for name in sorted(unknown, key=str)[:20]}
            )
        return super().to_internal_value(data)

    def _unknown(self, name: str) -> str:
        near = get_close_matches(name, list(self.fields), n=1)
        return f"Unknown key. Did you mean “{near[0]}”?" if near else "Unknown key."

    @classmethod
    def read(cls, data: Any, **options: Any) -> dict[str, Any]:
        shape = cls(data=data, **options)
        shape.is_valid(raise_exception=True)
        return shape.validated_data


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str) or data not in self.choices:
            allowed = ", ".join(str(choice) for choice in self.choices if choice)
            raise serializers.ValidationError(f"Choose one of: {allowed}.")
        return data


class ErrorDetail(Shape):
    def get_fields(self) -> dict[str, Any]:
        return {
            "code": serializers.CharField(),
            "message": serializers.CharField(),
            "fields": serializers.DictField(
                child=serializers.ListField(child=serializers.CharField())
            ),
        }


class Error(Shape):
    error = ErrorDetail()


class Link(Shape):
    url = serializers.URLField()
    expires_at = serializers.DateTimeField()
