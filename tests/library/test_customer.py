import io

import pytest

from shopagent import connect, customer_confirms, set_customer


@pytest.mark.parametrize(("answer", "word"), [(True, "yes"), (False, "no")])
def test_a_scripted_customer_prints_two_lines(capsys, answer, word):
    set_customer(answer)
    assert customer_confirms("Sure?") is answer
    assert capsys.readouterr().out == f"Customer is asked: Sure?\nCustomer answers: {word}\n"


def test_a_silent_customer_prints_nothing(capsys):
    set_customer(lambda question: "7" in question, silent=True)
    assert [customer_confirms("Order 7?"), customer_confirms("Order 8?")] == [True, False]
    assert capsys.readouterr().out == ""


def test_the_word_no_is_never_taken_for_a_yes():
    with pytest.raises(TypeError, match="True or False"):
        set_customer("no")
    set_customer(lambda question: "no")
    with pytest.raises(TypeError, match="True or False"):
        customer_confirms("Sure?")


@pytest.mark.parametrize(
    ("typed", "agreed"),
    [("yes\n", True), (" Y \r\n", True), ("no\n", False), ("yes but\n", False), ("", False)],
)
def test_at_the_keyboard_only_a_yes_is_a_yes(monkeypatch, typed, agreed):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert customer_confirms("Sure?") is agreed


def test_with_a_real_model_the_keyboard_answers_unless_the_script_is_silent(monkeypatch, server):
    monkeypatch.setenv("SHOPAGENT_MODEL", server.setting)
    monkeypatch.setattr("sys.stdin", io.StringIO("no\n"))
    connect([])
    set_customer(True)
    assert customer_confirms("Sure?") is False
    set_customer(True, silent=True)
    assert customer_confirms("Sure?") is True
