from contextlib import nullcontext

import pytest

from checks.frontends.terminal.cli import main


@pytest.fixture
def workspace(tmp_path, monkeypatch, run):
    folder = tmp_path / "my course"
    run("init", str(folder))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def run(checker, monkeypatch, capsys):
    """Run a command in this process, on the warm engine. Gives its status and all its output."""
    monkeypatch.setattr("checks.engine.checker.Checker", lambda **options: nullcontext(checker))

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(arguments))
        return ending.value.code, "".join(capsys.readouterr())

    return run
