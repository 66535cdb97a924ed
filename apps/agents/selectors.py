from django.db import connection
from django.db.models import QuerySet

from apps.agents.models import Agent, AgentKey
from apps.core.errors import Forbidden, NotFound, found
from apps.organizations.actors import Actor, check_role
from apps.organizations.models import Role


def agents(*, actor: Actor) -> QuerySet[Agent]:
    check_role(actor, Role.CONTRIBUTOR, "see how agents are set up")
    return Agent.objects.select_related("organization", "owner__account").order_by("name", "slug")


def access_agent(*, actor: Actor, slug: str, lock: bool = False) -> Agent:
    rows = agents(actor=actor).filter(slug=slug)
    if lock:
        rows = rows.select_for_update(no_key=True, of=["self"])
    return found(rows.first(), "agent")


def hold_agent(agent: Agent) -> None:
    """Makes a deletion of the agent wait for this transaction. Take it before a person's lock."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT FROM {Agent._meta.db_table} WHERE id = %s FOR KEY SHARE", [agent.id]
        )
        if not cursor.rowcount:
            raise NotFound("This agent has just been deleted.")


def agent_keys(*, actor: Actor) -> QuerySet[AgentKey]:
    check_role(actor, Role.CONTRIBUTOR, "see keys")
    return AgentKey.objects.select_related("agent", "maker__account").order_by("created_at")


def can_delete(actor: Actor, agent: Agent) -> bool:
    return actor.is_admin or (actor.is_staff and agent.owner == actor.membership)


def check_may_delete(actor: Actor, agent: Agent) -> None:
    if not can_delete(actor, agent):
        raise Forbidden("Only this agent’s owner or an admin can delete it.", code="role_too_low")
