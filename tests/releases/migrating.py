"""A program that fills an empty database as version 0.1.0 would, migrates it, and reports."""

import json
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from uuid import uuid4

import django
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

UNDER_TEST = [
    ("memories", "0008_time_and_change"),
    ("fields", "0004_time_and_change"),
    ("privacy", "0005_end_with_the_role"),
]
ROLES = ("owner", "admin", "user")
LESSONS = {
    "imported": {},
    "approved": {"by_staff": True},
    "learned": {"origin": "on_request"},
    "superseded": {"state": "superseded"},
    "for all": {"tier": "organization", "agent": None},
}
# For each value, the conversations that left it: their labels, and whether they were restricted.
VALUES = {
    "plain": [],
    "open": [("internal", False)],
    "team": [("public", True)],
    "internal": [("internal", True)],
    "confidential": [("confidential", True)],
    "both": [("restricted", True), ("internal", True)],
}


class Rows:
    """One organization's rows, in the models of one moment."""

    def __init__(self, apps, organization_id):
        self.apps, self.organization_id = apps, organization_id

    def of(self, label):
        return self.apps.get_model(label)._base_manager.filter(organization=self.organization_id)

    def add(self, label, /, **given):
        model = self.apps.get_model(label)
        row = model(**given)
        if hasattr(row, "organization_id"):
            row.organization_id = self.organization_id
        for column in model._meta.concrete_fields:
            is_missing = getattr(row, column.attname) in (None, "") and not column.null
            if is_missing and not column.has_default() and column.name not in given:
                setattr(row, column.attname, filler(column))
        row.save()
        return row


def filler(column):
    match column:
        case models.DateTimeField():
            return timezone.now()
        case models.CharField() | models.TextField():
            return "" if column.choices else uuid4().hex[: column.max_length]
        case models.JSONField():
            return {}
    return 1


@contextmanager
def inside(apps, organization_id):
    from apps.core.tenancy import SETTING

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT set_config(%s, %s, true)", [SETTING, str(organization_id)])
        yield Rows(apps, organization_id)


def fill(rows):
    rows.add("core.Organization", id=rows.organization_id)
    for role in ROLES:
        account = rows.add("organizations.Account")
        member = rows.add("organizations.Membership", account=account, role=role)
        agent = rows.add("agents.Agent", name=role, owner=member)
        rows.add("agents.AgentKey", name=role, agent=agent, maker=member)
        rows.add("organizations.OrganizationKey", name=role, maker=member)
        name = f"{role}, for requests"
        rows.add("organizations.OrganizationKey", name=name, maker=member, subject_requests=True)
        rows.add("privacy.Grant", membership=member)
    rows.add("privacy.Grant", membership=None)

    imported = {"tier": "agent", "agent": agent, "origin": "import", "state": "live"}
    for text, differences in LESSONS.items():
        rows.add("memories.Memory", text=text, embedding=[1.0] * 384, **imported | differences)

    person = rows.add("privacy.Person")
    add_a_history(rows, person)
    for key, conversations in VALUES.items():
        field = rows.add("fields.Field", agent=agent, key=key)
        value = rows.add("fields.Value", field=field, person=person, said_at=month(1))
        for label, is_restricted in conversations:
            own = {"agent": agent, "person": person, "kept": [[], [str(value.id)]]}
            rows.add("privacy.Conversation", label=label, is_restricted=is_restricted, **own)


def month(number):
    return datetime(2020, number, 1, tzinfo=UTC)


def add_a_history(rows, person):
    """Two moves, the last of them dated by the host, and a repeat that consolidation merged."""

    def add(text, said, **rest):
        own = {"tier": "person", "person": person, "state": "superseded", "said_at": month(said)}
        return rows.add("memories.Memory", text=text, embedder="earlier", **own | rest)

    ghent = add("Ghent", 9, state="live", occurred_at=month(6))
    add("Porto", 1, superseded_by=add("Tartu", 3, superseded_by=ghent))
    merge = rows.add("memories.Change", move="merge", status="applied", result=ghent)
    rows.add("memories.Source", change=merge, memory=add("Gent", 10, superseded_by=ghent))


def report(rows):
    def listed(label, column):
        return list(rows.of(label).order_by(column).values_list(column, flat=True))

    return {
        "lessons": dict(
            rows.of("memories.Memory").filter(person=None).values_list("text", "state")
        ),
        "months held": {
            row.text: [row.began_at.month, row.ended_at and row.ended_at.month, row.embedder]
            for row in rows.of("memories.Memory").exclude(person=None)
        },
        "values began": list({str(day.date()) for day in listed("fields.Value", "began_at")}),
        "labels": dict(rows.of("fields.Value").values_list("field__key", "label")),
        "agent keys": listed("agents.AgentKey", "name"),
        "organization keys": listed("organizations.OrganizationKey", "name"),
        "grants": listed("privacy.Grant", "membership__role"),
        "owners": dict(rows.of("agents.Agent").values_list("name", "owner__role")),
    }


def models_after(migrations):
    state = MigrationExecutor(connection).migrate(migrations)
    state.clear_delayed_apps_cache()
    return state.apps


if __name__ == "__main__":
    django.setup()
    organizations = [uuid4(), uuid4()]
    released = ["core", "organizations", "agents", "privacy", "fields", "memories"]
    then = models_after([(app, "0001_initial") for app in released])
    for id in organizations:
        with inside(then, id) as rows:
            fill(rows)
    now, reports = models_after(UNDER_TEST), []
    for id in organizations:
        with inside(now, id) as rows:
            reports.append(report(rows))
    json.dump(reports, sys.stdout)
