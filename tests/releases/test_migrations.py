"""What the upgrade from version 0.1.0 does to the rows that it changes."""

import json
import subprocess
import sys

import pytest

from config.embedded.services import running_services
from config.home import Home
from tests.launcher.stack import environment
from tests.releases import migrating


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """What each of two organizations holds afterwards."""
    home = Home(tmp_path_factory.mktemp("upgraded"))
    with running_services(home, durable=False) as services:
        urls = {"DATABASE_URL": services.owner_database_url, "REDIS_URL": services.redis_url}
        variables = environment(home, DJANGO_SETTINGS_MODULE="config.settings", **urls)
        printed = subprocess.check_output([sys.executable, "-m", migrating.__name__], env=variables)
    first, second = json.loads(printed)
    assert first == second
    return first


def test_an_imported_lesson_that_nobody_read_waits_for_approval(upgraded):
    assert upgraded["lessons"] == {
        "imported": "proposed",
        "approved": "live",
        "learned": "live",
        "superseded": "superseded",
        "for all": "live",
    }


def test_a_value_gets_the_highest_label_of_the_restricted_conversations_that_left_it(upgraded):
    assert upgraded["labels"] == {
        "plain": "public",
        "open": "public",
        "team": "internal",
        "internal": "internal",
        "confidential": "confidential",
        "both": "restricted",
    }


def test_a_member_loses_what_only_a_higher_role_may_hold(upgraded):
    assert upgraded["agent keys"] == ["owner"]
    assert upgraded["organization keys"] == ["admin", "owner", "owner, for requests"]
    assert upgraded["grants"] == ["admin", "owner", None]  # the last is for all staff
    assert upgraded["owners"] == {"owner": "owner", "admin": "admin", "user": None}


def test_what_was_held_gets_its_times(upgraded):
    assert upgraded["values began"] == ["2020-01-01"]
    assert upgraded["months held"] == {
        "Porto": [1, 3, ""],  # with no embedder, it is given a vector again
        "Tartu": [3, 6, ""],
        "Ghent": [6, None, "earlier"],
        "Gent": [10, None, "earlier"],
    }
