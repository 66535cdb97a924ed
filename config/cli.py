"""The `keepwell` command."""

import os
import sys

import click

from config.embedded import launch, locks
from config.embedded.address import Address
from config.embedded.application import django_environment, python_module
from config.embedded.errors import LaunchError
from config.home import Home

# Django management commands that `keepwell` runs against a running home, with their summaries.
PASSED_THROUGH = {
    "bootstrap": "Add an organization, its owner and its starter agent.",
    "reembed": "Embed memories and knowledge again after a change of model.",
    "audit-erasure": "Check every store for what is left of an erased person.",
    "import": "Import memories from mem0.",
    "apply": "Create or update an agent from a Markdown file.",
}
_MODULES = {"audit-erasure": "audit_erasure", "import": "import_memories"}


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except LaunchError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="keepwell")
def main() -> None:
    """Memory for AI agents that people can see, correct and erase.

    KEEPWELL_HOME holds one installation's data and secrets. KEEPWELL_CACHE holds downloads.
    """


@main.command()
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--demo", is_flag=True, help="Add sample data and print its sign-ins.")
def up(port: int, host: str, demo: bool) -> None:
    """Start the database, queue, web, worker and scheduler."""
    launch.up(Home.from_environment(), Address(host, port), demo=demo)


@main.command()
def migrate() -> None:
    """Bring the database's schema up to date."""
    sys.exit(launch.migrate(Home.from_environment()))


def _pass_through(name: str, summary: str) -> None:
    @main.command(
        name, help=summary, add_help_option=False, context_settings={"ignore_unknown_options": True}
    )
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def run(arguments: tuple[str, ...]) -> None:
        home = Home.from_environment()
        running = home.running_environment() if locks.is_running(home) else {}
        if not (running or os.environ.get("DATABASE_URL") or {"-h", "--help"} & set(arguments)):
            raise LaunchError(
                f"Keepwell is not running on {home.path}. "
                "Start it with `keepwell up`, or set KEEPWELL_HOME to a running home."
            )
        # What the home runs with wins: the shell's DATABASE_URL may be the migrating superuser.
        command = [*python_module("django"), _MODULES.get(name, name), *arguments]
        os.execve(command[0], command, django_environment(home, **running))


for _name, _summary in PASSED_THROUGH.items():
    _pass_through(_name, _summary)

if __name__ == "__main__":
    main()
