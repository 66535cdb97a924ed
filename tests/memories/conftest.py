import pytest


@pytest.fixture
def host(company):
    """An agent that remembers people and its job."""
    return company.agent(memory="user+agent")
