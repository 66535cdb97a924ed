"""Queries that run on every agent call.

The ORM takes longer to turn a queryset into SQL than PostgreSQL takes to answer it. A function
marked `@compiled_once` pays for that on its first call only.
"""

from collections.abc import Callable
from copy import copy
from datetime import datetime, timedelta
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID, uuid4

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet

from apps.core.tenancy import current_tenant

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row", bound=Model)


def compiled_once(build: Callable[Arguments, QuerySet[Row]]) -> Callable[Arguments, list[Row]]:
    """Gives the queryset's rows. Its filters may use only the arguments, as they are passed."""
    template: _Template | None = None

    @wraps(build)
    def run(*arguments: Any) -> list[Row]:
        nonlocal template
        template = template or _Template(build, arguments)
        return template.rows(arguments)

    return run  # type: ignore[return-value]


class _Template:
    def __init__(self, build: Callable[..., QuerySet[Any]], arguments: tuple[Any, ...]) -> None:
        stand_ins = [_stand_in(argument, position) for position, argument in enumerate(arguments)]
        self.queryset = build(*stand_ins)
        self.compiler = self.queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, parameters = self.compiler.as_sql()
        known = [*stand_ins, current_tenant()]
        # Anything else, such as the time of the first call, would be frozen into every later one.
        if set(parameters) != set(known):
            raise TypeError(f"{build.__name__} must filter by exactly its arguments and tenant.")
        self.positions = [known.index(parameter) for parameter in parameters]

    def rows(self, arguments: tuple[Any, ...]) -> list[Any]:
        values = [*arguments, current_tenant()]
        parameters = [values[position] for position in self.positions]
        compiler: Any = copy(self.compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (self.sql, parameters)
        queryset: Any = self.queryset.all()
        queryset.query.get_compiler = lambda using: compiler
        return list(queryset)


def _stand_in(argument: Any, position: int) -> Any:
    """A value of the same type that can be told apart among the query's parameters."""
    if isinstance(argument, UUID):
        return uuid4()
    if isinstance(argument, datetime):
        return argument + timedelta(days=position + 1)
    if isinstance(argument, str):
        return uuid4().hex
    raise TypeError("A compiled query takes ids, texts and times.")
