import pytest
from drf_spectacular.generators import SchemaGenerator

from tests.support.cast import assistant, user
from tests.support.traces import tables_holding

IMAGE = {"type": "image_url", "image_url": {"url": "https://example.com/Quillfeather.png"}}


def text(words, kind="text"):
    return {"type": kind, "text": words}


@pytest.mark.parametrize("path", ["/turns", "/conversations/c/end"])
@pytest.mark.parametrize("kind", ["text", "input_text"])
def test_text_parts_are_read_and_others_ignored(company, host, path, kind):
    question = assistant([text("Which city do you live in?", "output_text")])
    messages = [question, user([IMAGE, text("Porto", kind)])]
    host.ok("POST", path, {"person": "ana", "consent": True, "messages": messages})
    assert host.held() == {"city": "Porto"}
    assert tables_holding(company, "Quillfeather") == set()


@pytest.mark.parametrize("content", [[], [IMAGE]])
def test_a_message_with_no_text_says_nothing(host, content):
    assert host.tell(user(content))["results"] == []


def test_parts_and_plain_text_are_the_same_message(host):
    host.tell(user([text("I live in Porto")]), conversation="c")
    assert host.tell("I live in Porto", conversation="c")["results"] == []


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ([text("x" * 60_000)] * 2, "limit of 100,000 characters"),
        (["Porto"], "Each part"),
        ([{"text": "Porto"}], "Each part"),
        ([{"type": "text"}], "Each part"),
        ([text(7)], "Each part"),
        (text("Porto"), "list of parts"),
        (0, "list of parts"),
    ],
)
def test_bad_content_is_refused(host, content, problem):
    error = host.error(400, "POST", "/turns", {"person": "ana", "messages": [user(content)]})
    assert problem in error["fields"]["messages.0.content"][0]


def test_the_schema_offers_both_forms():
    schemas = SchemaGenerator().get_schema(public=True)["components"]["schemas"]
    (message,) = (schemas[name] for name in ("Message", "MessageRequest") if name in schemas)
    assert [each["type"] for each in message["properties"]["content"]["oneOf"]] == [
        "string",
        "array",
    ]
