"""Runs one command with a throwaway database and queue: `python -m <this module> COMMAND`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from config.embedded.errors import LaunchError
from config.embedded.services import running_services
from config.home import Home


def main(command: list[str]) -> int:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_services(Home(Path(folder)), durable=False) as services,
    ):
        urls = {"DATABASE_URL": services.owner_database_url, "REDIS_URL": services.redis_url}
        return subprocess.run(command, env=os.environ | urls, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except LaunchError as error:
        sys.exit(f"Error: {error}")
