import pytest

from config.embedded import roles
from config.embedded.services import running_services
from config.home import Home


@pytest.fixture(scope="module")
def awkward_home(tmp_path_factory):
    """Too long for a socket, with a space in it, under a folder that only its owner may enter."""
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    return Home(closed / ("long " * 25).strip() / "home")


@pytest.fixture(scope="module")
def embedded(awkward_home):
    with running_services(awkward_home, durable=False) as services:
        yield services


@pytest.fixture
def superuser_url(embedded, awkward_home):
    password = awkward_home.secret("database-postgres")
    return roles.with_credentials(embedded.database_url, "postgres", password)
