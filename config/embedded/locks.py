"""File locks. The kernel frees them when their holders die, so none is ever stale."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from config.embedded.errors import LaunchError
from config.home import Home


def open_lock(path: Path) -> IO[str]:
    return os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+")


def acquire(lock: IO[str], *, wait_seconds: float = 0) -> bool:
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        else:
            return True


def record_holder(lock: IO[str], pid: int) -> None:
    os.ftruncate(lock.fileno(), 0)
    os.pwrite(lock.fileno(), str(pid).encode(), 0)


def holder(lock: IO[str]) -> int | None:
    recorded = os.pread(lock.fileno(), 20, 0)
    return int(recorded) if recorded.isdigit() else None


def is_running(home: Home) -> bool:
    if not _home_lock(home).exists():
        return False
    with open_lock(_home_lock(home)) as lock:
        return not acquire(lock)


@contextmanager
def exclusive_use(home: Home) -> Iterator[None]:
    """Create the home if need be, and keep every other launcher out of it."""
    try:
        home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.run_folder.mkdir(mode=0o700, exist_ok=True)
        home.log_folder.mkdir(mode=0o700, exist_ok=True)
        lock = open_lock(_home_lock(home))
    except OSError as error:
        raise LaunchError(
            f"Cannot write to {home.path} ({error.strerror}). "
            "Set KEEPWELL_HOME to a folder that you own."
        ) from error
    with lock:
        # The short wait outlasts another command's `is_running`.
        if not acquire(lock, wait_seconds=0.2):
            raise LaunchError(
                f"Keepwell is already running on {home.path} (process {holder(lock)}). "
                "Stop it, or set KEEPWELL_HOME to another folder."
            )
        record_holder(lock, os.getpid())
        yield


def _home_lock(home: Home) -> Path:
    return home.run_folder / "home.lock"
