"""The database and the queue of one home: embedded, or the operator's own."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from config.embedded import locks, roles
from config.embedded.errors import LaunchError
from config.embedded.postgres import running_postgres
from config.embedded.processes import Child
from config.embedded.programs import installed_programs
from config.embedded.valkey import answers_ping, running_valkey
from config.home import Home

SCRATCH_PREFIX = "keepwell-run-"


@dataclass(frozen=True)
class Services:
    database_url: str = field(repr=False)
    owner_database_url: str = field(repr=False)
    redis_url: str = field(repr=False)
    children: list[Child] = field(repr=False)


@contextmanager
def running_services(home: Home, *, durable: bool = True) -> Iterator[Services]:
    """Run the embedded database and queue, whatever the environment names.

    `durable=False` trades crash safety for speed, for tests.
    """
    with locks.exclusive_use(home), provided_services(home, {}, durable=durable) as services:
        yield services


@contextmanager
def provided_services(
    home: Home, environment: Mapping[str, str], *, durable: bool = True
) -> Iterator[Services]:
    """Use the servers that `environment` names and run the others. Hold the home's lock first."""
    database_url, redis_url = environment.get("DATABASE_URL"), environment.get("REDIS_URL")
    if redis_url and not answers_ping(redis_url):
        raise LaunchError(
            "The server in REDIS_URL does not answer. "
            "Correct it, or unset it to use the embedded Valkey."
        )
    if database_url:
        database_url, owner_url = external_database_urls(home, environment)
    children = []
    with ExitStack() as stack:
        if not (database_url and redis_url):
            scratch = stack.enter_context(_scratch_folder(home))
            programs = installed_programs(scratch=scratch)
        if not database_url:
            postgres = stack.enter_context(
                running_postgres(home, programs=programs, scratch=scratch, durable=durable)
            )
            database_url, owner_url = postgres.serving_url, postgres.owner_url
            children.append(postgres.child)
        if not redis_url:
            valkey = stack.enter_context(running_valkey(home, programs=programs))
            redis_url = valkey.url
            children.append(valkey.child)
        yield Services(database_url, owner_url, redis_url, children)


def external_database_urls(home: Home, environment: Mapping[str, str]) -> tuple[str, str]:
    return roles.external_urls(
        environment["DATABASE_URL"],
        environment.get("KEEPWELL_OWNER_DATABASE_URL"),
        home=home,
    )


@contextmanager
def _scratch_folder(home: Home) -> Iterator[Path]:
    """A folder for this run with a path short enough for a socket, open to the service account."""
    link = home.run_folder / "scratch"
    if link.is_symlink():
        _remove_abandoned(link.readlink(), home)
        link.unlink()
    # TMPDIR may itself be long or closed, so it is the second choice.
    parent = "/tmp" if os.access("/tmp", os.W_OK) else None
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=parent))
    (scratch / "home").write_text(str(home.path))
    link.symlink_to(scratch)
    scratch.chmod(0o711)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        link.unlink(missing_ok=True)


def _remove_abandoned(scratch: Path, home: Home) -> None:
    # A copy of a running home points at a folder that the original still uses.
    label = scratch / "home"
    if os.access(label, os.R_OK) and label.read_text() == str(home.path):
        shutil.rmtree(scratch, ignore_errors=True)
