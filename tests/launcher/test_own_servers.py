"""The application on a database and a queue that the operator runs."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import redis

from config.embedded import roles
from config.embedded.address import Address
from config.embedded.application import PROJECT_ROOT
from config.embedded.valkey import free_port
from config.home import Home
from tests.launcher.stack import Stack, agent_names, bootstrap, environment, is_alive, wait_for


def procfile_commands() -> dict[str, str]:
    text = (PROJECT_ROOT / "Procfile").read_text().replace("0.0.0.0", "127.0.0.1")
    return dict(line.split(": ", 1) for line in text.splitlines())


def test_up_uses_them_and_sigterm_stops_only_its_own_processes(embedded, superuser_url, tmp_path):
    with roles.connect(superuser_url) as admin:
        admin.execute("CREATE DATABASE hosted TEMPLATE template0")
    database_url = superuser_url.removesuffix("/keepwell") + "/hosted"
    stack = Stack(Home(tmp_path / "home"))
    try:
        stack.start(DATABASE_URL=database_url, REDIS_URL=embedded.redis_url)
        processes = stack.descendants()
        assert len(agent_names(stack.address, bootstrap(stack.home))) == 1
    finally:
        stack.stop()
    assert stack.process.returncode == 0
    assert len(processes) == 3
    assert not any(map(is_alive, processes))
    assert not (stack.home.path / "postgres").exists()
    with roles.connect(database_url) as admin:
        assert admin.execute("SELECT name FROM core_organization").fetchall() == [("Acme",)]


def test_the_procfile_migrates_and_serves(embedded, tmp_path):
    home, address = Home(tmp_path / "home"), Address("127.0.0.1", free_port())
    variables = {
        "DATABASE_URL": embedded.database_url,
        "KEEPWELL_OWNER_DATABASE_URL": embedded.owner_database_url,
        "REDIS_URL": embedded.redis_url,
        "KEEPWELL_SECRET_KEY": "only-for-this-test",
        "PORT": str(address.port),
        "TMPDIR": str(tmp_path),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    options = {"shell": True, "cwd": PROJECT_ROOT, "env": environment(home, **variables)}
    commands = procfile_commands()
    queue = redis.Redis.from_url(embedded.redis_url)
    queue.flushall()

    subprocess.run(commands.pop("release"), check=True, **options)
    with ExitStack() as running:
        processes = []
        for command in commands.values():
            processes.append(running.enter_context(subprocess.Popen(f"exec {command}", **options)))
            running.callback(processes[-1].terminate)

        def one_has_died():
            return any(process.poll() is not None for process in processes)

        def all_have_started():
            worker_listens = queue.exists("_kombu.binding.celery")
            beat_schedules = any(tmp_path.glob("keepwell-beat-schedule*"))
            return worker_listens and beat_schedules and address.is_healthy()

        wait_for(lambda: all_have_started() or one_has_died())
        assert not one_has_died()
        assert len(agent_names(address, bootstrap(home, **variables))) == 1
    assert not home.path.exists()
