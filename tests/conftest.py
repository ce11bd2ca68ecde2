import pytest

from checks.engine.checker import Checker


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    """A developer's own settings must never turn a test live, or add lessons to it."""
    for name in ("SHOPAGENT_MODEL", "SHOPAGENT_LESSONS", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def checker():
    """One warm engine for all tests, since starting one costs an import of the SDK."""
    with Checker() as checker:
        yield checker
