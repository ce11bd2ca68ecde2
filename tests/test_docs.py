"""Runs the Python examples of the library's pages, in order, as a reader would.

A block that starts with `# name.py` is saved under that name, and pytest runs those files. Any
other block is executed, and must print the `text` block that directly follows it, or nothing.
"""

import os
import re
from pathlib import Path

import httpx2
import pytest

from shopagent.customer import customer
from shopagent.fake import call, reply
from shopagent.fake.server import FakeServer

pytest_plugins = ["pytester"]

DOCS = Path(__file__).parent.parent / "docs"
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.DOTALL | re.MULTILINE)


def examples(page):
    found = EXAMPLE.findall((DOCS / page).read_text(encoding="utf-8"))
    assert found
    return found


def authored_stand_in(request):
    if request.offers("cancel_order") and not request.results():
        return reply(call("cancel_order", order_id=1))
    return reply("An authored answer.")


@pytest.fixture(autouse=True)
def no_real_model(monkeypatch, tmp_path):
    """Where an example goes live, the fake stands where the network would."""
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setattr(customer, "is_present", False)
    monkeypatch.chdir(tmp_path)
    server = FakeServer(authored_stand_in)
    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", lambda _, request: server(request))


@pytest.mark.parametrize("page", ["library.md", "real-models.md"])
def test_each_example_prints_what_the_page_shows(page, capsys):
    names = {}
    for code, shown in examples(page):
        exec(compile(code, page, "exec"), names)
        assert capsys.readouterr().out == shown


def test_the_first_example_has_ten_lines():
    code, _ = examples("library.md")[0]
    assert len(code.splitlines()) == 10


def test_the_testing_page_records_and_then_passes_offline(pytester, monkeypatch):
    for code, _ in examples("testing-your-agent.md"):
        name = code.splitlines()[0].removeprefix("# ")
        (pytester.path / name).write_text(code, encoding="utf-8")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(*options):
        return pytester.runpytest_inprocess("-p", "shopagent.testing.plugin", *options)

    run("test_recorded.py", "--shopagent-record=claude-sonnet-5-6").assert_outcomes(passed=1)
    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", lambda *_: pytest.fail("Went live"))
    run().assert_outcomes(passed=6)
