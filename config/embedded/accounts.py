"""The system account that the database and the queue run under: PostgreSQL refuses root."""

import os
import pwd
import subprocess
from pathlib import Path
from typing import Any

CONVENTIONAL_NOBODY = 65534


def _service_ids() -> tuple[int, int] | None:
    if os.geteuid() != 0:
        return None
    try:
        nobody = pwd.getpwnam("nobody")
    except KeyError:
        return CONVENTIONAL_NOBODY, CONVENTIONAL_NOBODY
    return nobody.pw_uid, nobody.pw_gid


def as_service_account() -> dict[str, Any]:
    """Arguments for `subprocess` that give up root; none for any other user."""
    ids = _service_ids()
    return {"user": ids[0], "group": ids[1], "extra_groups": [], "cwd": "/"} if ids else {}


def give_to_service_account(path: Path) -> None:
    if ids := _service_ids():
        os.chown(path, *ids)


def service_account_can_run(program: Path) -> bool:
    probe = ["/bin/sh", "-c", 'test -x "$0"', str(program)]
    return subprocess.run(probe, check=False, **as_service_account()).returncode == 0
