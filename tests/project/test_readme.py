import json
import os
import re
import subprocess

from tests.conftest import PROJECT
from tests.support.cast import http


def test_the_example_works_as_pasted(server, services, settings):
    _, example, *_ = re.findall(r"```sh\n(.*?)```", (PROJECT / "README.md").read_text(), re.S)
    environment = os.environ | {
        "DATABASE_URL": services.database_url,
        "REDIS_URL": services.redis_url,
        "KEEPWELL_URL": server,
        "KEEPWELL_SECRET_KEY": settings.SECRET_KEY,
        "no_proxy": "127.0.0.1",
    }
    output = subprocess.check_output(
        ["sh", "-ec", example], cwd=PROJECT, env=environment, text=True
    )
    *answers, sign_in = output.splitlines()
    answer, context, link = map(json.loads, answers)
    assert [(each["status"], each["value"]) for each in answer["results"]] == [
        ("created", "Lisbon")
    ]
    assert "Lisbon" in context["text"]
    assert "Lisbon" in http.get(link["url"]).text
    assert http.get(sign_in).headers["Location"] == "/"


def test_every_link_between_the_docs_leads_somewhere():
    for page in (PROJECT / "README.md", *PROJECT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
