"""PostgreSQL, pgvector and Valkey, fetched from conda-forge into the cache."""

import asyncio
import hashlib
import math
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from config.embedded import locks
from config.embedded.accounts import service_account_can_run
from config.embedded.errors import LaunchError, last_line
from config.home import cache_folder

if TYPE_CHECKING:
    from rattler import RepoDataRecord

PINS = ("postgresql ==18.6", "pgvector ==0.8.1", "valkey-server ==9.1.0")


def installed_programs(*, scratch: Path) -> Path:
    """A folder of programs that the service account can run. Only the first call downloads."""
    cache = cache_folder()
    identity = hashlib.sha256(repr((PINS, sys.platform, platform.machine())).encode())
    prefix = cache / "programs" / identity.hexdigest()[:12]
    try:
        with _readable_by_all():
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with locks.open_lock(prefix.with_suffix(".lock")) as lock:
                locks.acquire(lock, wait_seconds=math.inf)
                _ensure_installed(prefix, cache)
                if service_account_can_run(prefix / "bin" / "postgres"):
                    return prefix / "bin"
                # PostgreSQL resolves its own real path, so a link into a closed folder won't do.
                _install(_installed_records(prefix), scratch / "programs", cache)
                return scratch / "programs" / "bin"
    except OSError as error:
        raise LaunchError(
            f"Cannot write to {cache} ({error.strerror}). "
            "Set KEEPWELL_CACHE to a folder that you own, with 500 MB free."
        ) from error


def _ensure_installed(prefix: Path, cache: Path) -> None:
    # The programs hold their own path, so a cache that was moved is linked afresh.
    marker = prefix / "installed-at"
    if marker.exists() and marker.read_text() == str(prefix):
        return
    records = _installed_records(prefix) if marker.exists() else _resolve(cache)
    shutil.rmtree(prefix, ignore_errors=True)
    _install(records, prefix, cache)
    marker.write_text(str(prefix))


def _resolve(cache: Path) -> "list[RepoDataRecord]":
    import rattler  # Not at the top: a warm start needs none of it.

    click.echo(f"Fetching PostgreSQL, pgvector and Valkey into {cache} ...", err=True)
    with _explained_download_failure():
        records = asyncio.run(
            rattler.solve(
                [os.environ.get("KEEPWELL_CONDA_CHANNEL") or "conda-forge"],
                PINS,
                gateway=rattler.Gateway(cache_dir=cache / "repodata"),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
        )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    click.echo(f"Downloading {len(records)} packages ({megabytes:.0f} MB) ...", err=True)
    return records


def _installed_records(prefix: Path) -> "list[RepoDataRecord]":
    import rattler

    return [rattler.PrefixRecord.from_path(file) for file in prefix.glob("conda-meta/*.json")]


def _install(records: "list[RepoDataRecord]", prefix: Path, cache: Path) -> None:
    import rattler

    with _explained_download_failure():
        asyncio.run(
            rattler.install(
                records, prefix, cache_dir=cache / "packages", show_progress=sys.stderr.isatty()
            )
        )


@contextmanager
def _explained_download_failure() -> Iterator[None]:
    from rattler import exceptions

    try:
        yield
    except (
        exceptions.FetchRepoDataError,
        exceptions.GatewayError,
        exceptions.InstallerError,
        exceptions.SolverError,
    ) as error:
        raise LaunchError(
            f"Could not download PostgreSQL and Valkey ({last_line(str(error))}). Check the "
            "network and start again, or set DATABASE_URL and REDIS_URL to servers of your own."
        ) from error


@contextmanager
def _readable_by_all() -> Iterator[None]:
    previous = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(previous)
