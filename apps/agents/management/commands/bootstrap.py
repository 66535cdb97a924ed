import json
import shlex
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from apps.agents.founding import found_organization
from apps.core.errors import KeepwellError
from apps.core.tenancy import tenant
from apps.organizations.members import sign_in_link


class Command(BaseCommand):
    help = "Add an organization, its owner and its starter agent."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--org", required=True, metavar="NAME")
        parser.add_argument("--email", required=True, help="The owner's address.")
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="Print one JSON object.")
        form.add_argument(
            "--shell",
            action="store_true",
            help="Set API, ORG_KEY, AGENT_KEY and LOGIN_URL by eval.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            owner, keys = found_organization(name=options["org"], email=options["email"])
        except KeepwellError as error:
            raise CommandError(error.message) from None
        with tenant(owner.organization_id):
            login_url = sign_in_link(owner)
        result = {
            "organization": owner.organization.slug,
            "api_key": keys.api_key,
            "agent_key": keys.agent_key,
            "login_url": login_url,
        }
        if options["json"]:
            self.stdout.write(json.dumps(result))
            return
        if options["shell"]:
            variables = {
                "API": f"{settings.KEEPWELL_URL}/api/v1",
                "ORG_KEY": keys.api_key,
                "AGENT_KEY": keys.agent_key,
                "LOGIN_URL": login_url,
            }
            for name, value in variables.items():
                self.stdout.write(f"{name}={shlex.quote(value)}")
            return
        self.stdout.write(
            f"Organization:      {owner.organization.slug}\n"
            f"Organization key:  {keys.api_key}\n"
            f"Agent key:         {keys.agent_key}  (for the agent “{keys.agent.slug}”)\n"
            f"Sign in, once:     {login_url}\n"
            "The keys are not shown again."
        )
