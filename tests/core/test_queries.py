import pytest
from django.utils import timezone

from apps.agents.models import Agent
from apps.core.queries import compiled_once
from apps.core.tenancy import TenantError


@compiled_once
def agents_named(slug):
    return Agent.objects.filter(slug=slug).select_related("organization")


def test_each_call_uses_its_own_arguments_and_tenant(company, rival):
    for each in (company, rival):
        with each.inside():
            assert [agent.organization.id for agent in agents_named("assistant")] == [each.id]
            assert agents_named("nobody' OR '1'='1") == []
    with pytest.raises(TenantError):
        agents_named("assistant")


def test_a_value_that_would_be_frozen_in_is_refused(company):
    stale = compiled_once(lambda: Agent.objects.filter(created_at__lt=timezone.now()))
    with pytest.raises(TypeError, match="exactly its arguments"), company.inside():
        stale()
