import os
import stat
from urllib.parse import urlsplit

import psycopg
import pytest
import redis

from config.embedded import roles
from config.embedded.errors import LaunchError
from config.embedded.services import provided_services, running_services
from config.embedded.valkey import free_port
from config.home import Home, cache_folder


@pytest.fixture(scope="module")
def table(embedded):
    with roles.connect(embedded.owner_database_url) as owner:
        owner.execute("CREATE TABLE notes (id serial, body text UNIQUE, embedding vector(2))")


def test_the_serving_role_writes_rows_but_cannot_get_around_row_security(embedded, table):
    with roles.connect(embedded.database_url) as serving:
        serving.execute("INSERT INTO notes (embedding) VALUES ('[1,2]')")
        powers = "SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user"
        assert serving.execute(powers).fetchone() == (False, False)
        for statement in (
            "ALTER TABLE notes DISABLE ROW LEVEL SECURITY",
            "CREATE TABLE mine (id int)",
            "SET ROLE keepwell_owner",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                serving.execute(statement)


def test_both_servers_need_their_password(embedded):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        roles.connect(roles.with_credentials(embedded.database_url, "postgres", "guess"))
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", urlsplit(embedded.redis_url).port, retry=None).ping()
    assert redis.Redis.from_url(embedded.redis_url).ping()


def test_failed_statements_leave_no_text_in_the_log(embedded, awkward_home, table):
    with roles.connect(embedded.database_url) as serving:
        for statement in ("SELECT %s::uuid", "INSERT INTO notes (body) VALUES (%s), ('zebra')"):
            with pytest.raises(psycopg.Error):
                serving.execute(statement, ["zebra"])
    log = (awkward_home.log_folder / "postgres.log").read_text()
    assert "ready to accept connections" in log
    assert "zebra" not in log


def test_the_home_and_the_folder_above_it_stay_closed(embedded, awkward_home):
    for folder in (awkward_home.path, awkward_home.path.parents[1]):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_second_user_of_the_home_is_refused(embedded, awkward_home):
    refusal = pytest.raises(LaunchError, match=rf"already running .* \(process {os.getpid()}\)")
    with refusal, running_services(awkward_home):
        pass


def test_a_closed_cache_works_with_no_download_beside_another_home(embedded, tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    moved = tmp_path / "cache"
    for installed in cache_folder().glob("programs/*/conda-meta"):
        prefix = moved / "programs" / installed.parent.name
        prefix.mkdir(parents=True)
        (prefix / "conda-meta").symlink_to(installed)
        (prefix / "installed-at").write_text(str(installed.parent))
    (moved / "packages").symlink_to(cache_folder() / "packages")
    monkeypatch.setenv("KEEPWELL_CACHE", str(moved))
    monkeypatch.setenv("KEEPWELL_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())

    with running_services(Home(tmp_path / "home"), durable=False) as second:
        for services in (embedded, second):
            with roles.connect(services.database_url) as serving:
                serving.execute("SET timezone = 'Europe/Lisbon'")
                assert serving.execute("SELECT '[3,4]'::vector <-> '[0,0]'").fetchone() == (5,)


def test_a_superuser_url_migrates_and_a_plain_role_serves(embedded, superuser_url, tmp_path):
    environment = {"DATABASE_URL": superuser_url, "REDIS_URL": embedded.redis_url}
    with provided_services(Home(tmp_path), environment) as services:
        assert services.children == []
        with roles.connect(services.owner_database_url) as owner:
            owner.execute("CREATE TABLE made_later (id serial)")
        with roles.connect(services.database_url) as serving:
            serving.execute("INSERT INTO made_later DEFAULT VALUES")
            assert serving.info.parameter_status("is_superuser") == "off"


def test_a_serving_role_that_bypasses_row_security_is_refused(embedded, tmp_path):
    environment = {"DATABASE_URL": embedded.owner_database_url, "REDIS_URL": embedded.redis_url}
    refusal = pytest.raises(LaunchError, match="bypasses row-level security")
    with refusal, provided_services(Home(tmp_path), environment):
        pass


@pytest.mark.parametrize(
    ("variable", "url"),
    [
        ("DATABASE_URL", "postgresql://ana:zebra@127.0.0.1:{port}/db"),
        ("DATABASE_URL", "mysql://ana:zebra@127.0.0.1:{port}/db"),
        ("REDIS_URL", "redis://:zebra@127.0.0.1:{port}"),
    ],
)
def test_an_unusable_url_is_named_without_its_password(variable, url, tmp_path):
    environment = {variable: url.format(port=free_port())}
    refusal = pytest.raises(LaunchError, match=variable)
    with refusal as raised, provided_services(Home(tmp_path), environment):
        pass
    assert "zebra" not in str(raised.value)
