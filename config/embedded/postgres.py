"""The embedded PostgreSQL: its data in the home, listening on a private socket only."""

import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from psycopg import pq, sql

from config.embedded import roles
from config.embedded.accounts import as_service_account, give_to_service_account
from config.embedded.processes import Child
from config.home import Home

DATABASE = "keepwell"
SUPERUSER = "postgres"
OWNER_ROLE = "keepwell_owner"
SERVING_ROLE = "keepwell"
LOCALE = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"

SETTINGS = {
    "listen_addresses": "",
    "timezone": "UTC",
    "jit": "off",  # Compiling costs more than any of our queries takes.
    "random_page_cost": "1.1",
    "dynamic_shared_memory_type": "mmap",  # Containers give /dev/shm only 64 MB.
    # An ERROR can quote the value that caused it. In this setting LOG ranks above ERROR.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_statement": "none",
    "log_parameter_max_length": "0",
    "log_checkpoints": "off",
}
NOT_DURABLE = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}


@dataclass(frozen=True)
class Postgres:
    child: Child
    serving_url: str
    owner_url: str


@contextmanager
def running_postgres(
    home: Home, *, programs: Path, scratch: Path, durable: bool
) -> Iterator[Postgres]:
    data = home.path / "postgres"
    if not data.exists():
        _create_cluster(home, programs, data, durable=durable)
    sockets = scratch / "postgres"
    _make_private_folder(sockets)
    settings = SETTINGS | {"unix_socket_directories": str(sockets)}
    if not durable:
        settings |= NOT_DURABLE

    def remove_stale_locks() -> None:
        # `Child` has proved the old server gone; PostgreSQL would trust a reused pid.
        for file in (data / "postmaster.pid", *sockets.glob(".*.lock")):
            file.unlink(missing_ok=True)

    with _reachable(data) as (data_path, descriptor):
        child = Child(
            "postgres",
            [programs / "postgres", "-D", data_path, *(f"--{k}={v}" for k, v in settings.items())],
            home,
            environment={"LC_ALL": "C"},
            stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave.
            logs_to_file=True,
            inherited_descriptors=[descriptor],
            popen_options=as_service_account(),
            before_start=remove_stale_locks,
        )
        with child:
            admin_url = _url(home, sockets, SUPERUSER, database="postgres")
            child.wait_until(lambda: pq.PGconn.ping(admin_url.encode()) == pq.Ping.OK)
            _provision(home, sockets)
            yield Postgres(
                child, _url(home, sockets, SERVING_ROLE), _url(home, sockets, OWNER_ROLE)
            )


def owner_url_beside(home: Home, serving_url: str) -> str:
    return roles.with_credentials(serving_url, OWNER_ROLE, _password(home, OWNER_ROLE))


def _create_cluster(home: Home, programs: Path, data: Path, *, durable: bool) -> None:
    # Built aside and renamed, so that an interrupted first start leaves no half cluster.
    staging = data.with_name(f"postgres.new.{os.getpid()}")
    shutil.rmtree(staging, ignore_errors=True)
    _make_private_folder(staging)
    password_file = staging / "password"
    password_file.write_text(_password(home, SUPERUSER))
    give_to_service_account(password_file)
    with _reachable(staging) as (staging_path, descriptor):
        _make_private_folder(staging / "data")
        with _reachable(staging / "data") as (data_path, data_descriptor):
            initdb = Child(
                "initdb",
                [
                    programs / "initdb",
                    f"--pgdata={data_path}",
                    f"--username={SUPERUSER}",
                    f"--pwfile={staging_path}/password",
                    "--auth=scram-sha-256",
                    "--encoding=UTF8",
                    f"--locale={LOCALE}",
                    *([] if durable else ["--no-sync"]),
                ],
                home,
                environment={"LC_ALL": "C", "TZ": "UTC"},
                logs_to_file=True,
                inherited_descriptors=[descriptor, data_descriptor],
                popen_options=as_service_account(),
            )
            with initdb:
                initdb.finish()
    (staging / "data").rename(data)
    for leftover in home.path.glob("postgres.new.*"):
        shutil.rmtree(leftover, ignore_errors=True)


def _provision(home: Home, sockets: Path) -> None:
    with roles.connect(_url(home, sockets, SUPERUSER, database="postgres")) as admin:
        for role in (OWNER_ROLE, SERVING_ROLE):
            roles.ensure_role(admin, role, _password(home, role), owner=role == OWNER_ROLE)
        if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
            names = sql.Identifier(DATABASE), sql.Identifier(OWNER_ROLE)
            admin.execute(sql.SQL("CREATE DATABASE {} OWNER {}").format(*names))
    # In the template too, since the owner may create databases but not this extension.
    for database in (DATABASE, "template1"):
        with roles.connect(_url(home, sockets, SUPERUSER, database=database)) as admin:
            admin.execute("CREATE EXTENSION IF NOT EXISTS vector")
    with roles.connect(_url(home, sockets, OWNER_ROLE)) as owner:
        roles.grant_row_access_once(owner, SERVING_ROLE)


def _password(home: Home, role: str) -> str:
    return home.secret(f"database-{role}")


def _url(home: Home, sockets: Path, role: str, *, database: str = DATABASE) -> str:
    host = quote(str(sockets), safe="")
    return f"postgresql://{role}:{_password(home, role)}@{host}:5432/{database}"


def _make_private_folder(path: Path) -> None:
    path.mkdir(mode=0o700)
    give_to_service_account(path)


@contextmanager
def _reachable(folder: Path) -> Iterator[tuple[str, int]]:
    """A path to the folder for the service account, and the descriptor that it must inherit.

    A path through an open descriptor skips the folders above, so those can stay closed.
    """
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        by_descriptor = Path(f"/proc/self/fd/{descriptor}")
        needed = os.geteuid() == 0 and by_descriptor.exists()
        yield str(by_descriptor if needed else folder), descriptor
    finally:
        os.close(descriptor)
