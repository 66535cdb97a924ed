"""The embedded Valkey, on loopback with a password: redis-py and Celery spell sockets differently.

It writes nothing to disk. The database is the record of pending work, so a lost queue loses
nothing, and erased data cannot linger in a snapshot.
"""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import redis

from config.embedded.accounts import as_service_account
from config.embedded.processes import Child
from config.home import Home


@dataclass(frozen=True)
class Valkey:
    child: Child
    url: str


@contextmanager
def running_valkey(home: Home, *, programs: Path) -> Iterator[Valkey]:
    port, password = free_port(), secrets.token_hex(32)
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    settings = {
        "bind": "127.0.0.1",
        "port": port,
        "requirepass": password,
        "save": '""',
        "appendonly": "no",
        "dbfilename": f"{secrets.token_hex(8)}.rdb",  # Never load a stranger's dump.rdb.
        "loglevel": "warning",
        "commandlog-execution-slower-than": -1,
        "crash-log-enabled": "no",
    }
    child = Child(
        "valkey",
        # Settings go through standard input, since anyone can read a command line.
        [programs / "valkey-server", "-"],
        home,
        environment={"LC_ALL": "C"},
        logs_to_file=True,
        standard_input="".join(f"{name} {value}\n" for name, value in settings.items()),
        popen_options=as_service_account(),
    )
    with child:
        child.wait_until(lambda: answers_ping(url))
        yield Valkey(child, url)


def answers_ping(url: str) -> bool:
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=5) as client:
            return bool(client.ping())
    except (redis.RedisError, ValueError):
        return False


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
