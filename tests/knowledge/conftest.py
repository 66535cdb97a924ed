import pytest

from tests.support.handbook import RETURNS


@pytest.fixture
def shelf(company):
    return company.shelf()


@pytest.fixture
def host(company, shelf):
    return company.agent(memory="user+agent", knowledge=[shelf.slug], act_as_members=True)


@pytest.fixture
def returns(shelf):
    return shelf.add("returns.md", RETURNS)
