from typing import Any

from django.core.management import BaseCommand

from apps.agents.founding import first_owner_link


class Command(BaseCommand):
    help = "Print the link that creates the first owner, or nothing once there is one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if link := first_owner_link():
            self.stdout.write(link)
