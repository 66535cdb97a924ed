"""The audit log: who changed or opened what, by id, never with content."""

import csv
import io
import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from tempfile import TemporaryFile
from typing import IO
from uuid import UUID

from django.db.models import QuerySet

from apps.core.text import csv_safe
from apps.organizations.actors import Actor, check_role
from apps.organizations.models import Action, AuditEntry, Role

Detail = UUID | bool | int | str | list[str] | None
COLUMNS = ("created_at", "action", "actor_kind", "actor_id", "member_id", "target_id", "details")


def record(actor: Actor, action: Action, target_id: UUID, **details: Detail) -> None:
    if actor.case:
        details["case"] = actor.case
    AuditEntry.objects.create(
        action=action,
        actor_kind=actor.kind,
        actor_id=actor.id,
        member_id=actor.membership.id if actor.membership else None,
        target_id=target_id,
        details={k: str(v) if isinstance(v, UUID) else v for k, v in details.items()},
    )


@dataclass(frozen=True)
class Filter:
    action: str = ""
    member: UUID | None = None
    target: UUID | None = None
    since: date | None = None
    until: date | None = None


def entries(*, actor: Actor, matching: Filter) -> QuerySet[AuditEntry]:
    check_role(actor, Role.CONTRIBUTOR, "read the audit log")
    conditions = {
        "action": matching.action,
        "member_id": matching.member,
        "target_id": matching.target,
        "created_at__gte": matching.since and _midnight(matching.since),
        "created_at__lte": matching.until and _end_of(matching.until),
    }
    wanted = {name: value for name, value in conditions.items() if value}
    return AuditEntry.objects.filter(**wanted).order_by("-created_at")


def export_csv(*, actor: Actor, matching: Filter) -> IO[bytes]:
    check_role(actor, Role.ADMIN, "export the audit log")
    file = io.TextIOWrapper(TemporaryFile(), encoding="utf-8", newline="")  # noqa: SIM115
    writer = csv.writer(file)
    writer.writerow(("time", *COLUMNS[1:]))
    rows = entries(actor=actor, matching=matching).values_list(*COLUMNS)
    for moment, *cells, details in rows.iterator():
        writer.writerow(map(csv_safe, (moment.isoformat(), *cells, json.dumps(details))))
    record(actor, Action.AUDIT_EXPORTED, actor.organization.id)
    file.seek(0)
    return file.detach()


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def _end_of(day: date) -> datetime:
    return _midnight(day) + (timedelta(days=1) - timedelta(microseconds=1))
