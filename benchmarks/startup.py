"""Start time and idle memory of `keepwell up`: `python -m benchmarks.startup`. Linux only."""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.harness import Server, served

SERVICES = ("web", "worker", "beat", "postgres", "valkey")
# Long enough for the scheduler to give the worker its first job.
IDLE_SECONDS = 45


def megabytes_by_service(server: Server, home: Path) -> Counter[str]:
    """Proportional set size, which counts a shared page once across the processes that map it."""
    names = {int((home / "run" / f"{name}.pid").read_text()): name for name in SERVICES}
    supervisor = psutil.Process(server.process.pid)
    sizes: Counter[str] = Counter()
    for process in (supervisor, *supervisor.children(recursive=True)):
        name = names.get(process.pid) or names.get(process.ppid(), "supervisor")
        sizes[name] += round(process.memory_full_info().pss / 1e6)
    return sizes


def seconds_to_start(home: Path) -> float:
    started = time.perf_counter()
    with served(KEEPWELL_HOME=str(home)):
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--starts", type=int, default=5, help="How many warm starts to time.")
    starts = parser.parse_args().starts
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        print(f"First start of a new home: {seconds_to_start(home):.1f} s")
        warm = [seconds_to_start(home) for _ in range(starts)]
        median = statistics.median(warm)
        print(f"Warm start: median {median:.1f} s, slowest {max(warm):.1f} s (n={starts})")
        with served(KEEPWELL_HOME=str(home)) as server:
            time.sleep(IDLE_SECONDS)
            sizes = megabytes_by_service(server, home)
    parts = ", ".join(f"{name} {size}" for name, size in sizes.most_common())
    print(f"Idle memory: {sizes.total()} MB PSS ({parts})")


if __name__ == "__main__":
    main()
