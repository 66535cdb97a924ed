"""The process that parses one file. It answers with a line of JSON, then the text."""

import json
import math
import os
import resource
import select
import sys
import threading
from contextlib import suppress
from pathlib import Path

from apps.knowledge.files import failures
from apps.knowledge.files.formats import parse
from apps.knowledge.files.reading import OUT_OF_MEMORY
from apps.knowledge.files.text import Limits, Unreadable

WATCH_SECONDS = 0.02


def main() -> None:
    request = json.loads(sys.argv[1])
    limits = Limits(**request["limits"])
    confine(limits)
    try:
        answer = vars(parse(Path(request["path"]), request["suffix"], limits)).copy()
        text = answer.pop("text").encode()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except ImportError:
        raise  # the installation is at fault, not the file
    except Exception as error:  # noqa: BLE001  (parsers raise all sorts on malformed input)
        failure = error if isinstance(error, Unreadable) else failures.corrupt()
        answer, text = {"code": failure.code, "message": failure.message}, b""
    sys.stdout.buffer.writelines([json.dumps(answer).encode(), b"\n", text])
    sys.stdout.buffer.flush()


def confine(limits: Limits) -> None:
    threading.Thread(target=_watch, args=[limits], daemon=True).start()
    for kind, most in [
        (resource.RLIMIT_CPU, math.ceil(limits.seconds)),
        # Only a backstop: C code aborts when refused memory, which would hide the cause.
        (resource.RLIMIT_DATA, 2 * limits.memory_bytes + 2**28),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError, OSError):  # macOS refuses some
            resource.setrlimit(kind, (most, most and most + 1))
    sys.addaudithook(_refuse_sockets)


def _watch(limits: Limits) -> None:
    """Ends this process when its parent is gone or it has grown too large."""
    while not select.select([sys.stdin], [], [], WATCH_SECONDS)[0]:
        if _resident_bytes() > limits.memory_bytes:
            os._exit(OUT_OF_MEMORY)
    os._exit(1)


def _resident_bytes() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux that figure starts at the parent's, which holds the models.
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * resource.getpagesize()
    return 0


def _refuse_sockets(event: str, arguments: object) -> None:
    if event.startswith("socket."):
        raise PermissionError("Reading a file never needs the network.")


if __name__ == "__main__":
    main()
