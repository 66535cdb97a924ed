"""Queries that run on every agent call.

The ORM takes longer to turn a queryset into SQL than PostgreSQL takes to answer it. A function
marked `@compiled_once` pays for that on its first call only.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID, uuid4

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model, QuerySet

from apps.core.tenancy import current_tenant

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row", bound=Model)


def compiled_once(build: Callable[Arguments, QuerySet[Row]]) -> Callable[Arguments, list[Row]]:
    """Gives the queryset's rows. Its filters may use the arguments as passed, and fixed texts."""
    compiled = Compiled(build)

    @wraps(build)
    def run(*arguments: Any) -> list[Row]:
        return compiled.rows(*arguments)

    return run  # type: ignore[return-value]


class Compiled:
    def __init__(self, build: Callable[..., QuerySet[Any]]) -> None:
        self._build = build
        self._template: _Template | None = None

    def sql(self, *arguments: Any) -> tuple[str, list[Any]]:
        template, values = self._for(arguments), [*arguments, current_tenant()]
        return template.sql, [values[p] if isinstance(p, int) else p for p in template.parameters]

    def rows(self, *arguments: Any) -> list[Any]:
        template, statement = self._for(arguments), self.sql(*arguments)
        compiler: Any = copy(template.compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: statement
        queryset: Any = template.queryset.all()
        queryset.query.get_compiler = lambda using: compiler
        return list(queryset)

    def _for(self, arguments: tuple[Any, ...]) -> "_Template":
        self._template = self._template or _Template(self._build, arguments)
        return self._template


class _Template:
    def __init__(self, build: Callable[..., QuerySet[Any]], arguments: tuple[Any, ...]) -> None:
        stand_ins = [_stand_in(argument, position) for position, argument in enumerate(arguments)]
        self.queryset = build(*stand_ins)
        self.compiler = self.queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, parameters = self.compiler.as_sql()
        known = [*stand_ins, current_tenant()]
        # Anything else, such as the time of the first call, would be frozen into every later one.
        fixed = set(parameters) - set(known)
        if not (set(known) <= set(parameters) and all(isinstance(each, str) for each in fixed)):
            raise TypeError(f"{build.__name__} must filter by exactly its arguments and tenant.")
        # Each is a fixed text, or the position of an argument.
        self.parameters = [each if each in fixed else known.index(each) for each in parameters]


def _stand_in(argument: Any, position: int) -> Any:
    """A value of the same type that can be told apart among the query's parameters."""
    if isinstance(argument, UUID):
        return uuid4()
    if isinstance(argument, datetime):
        return datetime(2000, 1, 1, tzinfo=UTC) + timedelta(days=position)
    if isinstance(argument, str):
        return uuid4().hex
    raise TypeError("A compiled query takes ids, texts and times.")


def id_array(ids: Iterable[UUID]) -> str:
    """Any number of ids as one argument, to be cast to `uuid[]`."""
    return "{" + ",".join(map(str, ids)) + "}"


def fetch_binary(sql: str, parameters: Sequence[Any]) -> tuple[Any, ...]:
    """The one row of a query. Django's own cursor would fetch bytes as text, at twice the size."""
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(sql, parameters, binary=True).fetchall()[0]
