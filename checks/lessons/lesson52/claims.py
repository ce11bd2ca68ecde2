"""A try is judged by the orders that it leaves, and a task by all of its tries."""

from math import isclose

from checks.authoring import Call, Program, Wrong, expect_result
from checks.engine.expectations import expect_kind
from checks.engine.steps import Fault
from checks.engine.text import plural
from checks.lessons.lesson52.trials import QUESTION, START, Trial, Tries, Try


def expect_try(program: Program, case: Try) -> None:
    call, tries = case.call(program)
    _expect_asked(call, tries, [QUESTION])
    if len(tries) != 1:
        summary = "try_task must give the agent exactly one try."
        advice = "Each `agent(...)`, with round brackets, is a try."
        got = _times(len(tries))
        raise Wrong("not-one-try", summary, call, expected=_times(1), got=got, advice=advice)
    _expect_fresh_shop(call, tries)
    if call.result != case.expected:
        expect_result(call, case.expected, *_fault_of_try(case))


def expect_share(program: Program, trial: Trial) -> None:
    call, tries = trial.call(program)
    _expect_asked(call, tries, trial.questions)
    _expect_fresh_shop(call, tries)
    expect_kind(call, trial.expected)
    for question, outcomes in zip(trial.questions, trial.tasks, strict=True):
        count = sum(asked == question for asked, _ in tries)
        is_decided = count == trial.k or "n" in outcomes[:count]
        if count > trial.k or not is_decided:
            summary = f"{question} is not tried k times, and k is {trial.k}."
            advice = "Every task needs k tries of its own. Only a failed one may end them early."
            expected, got = _times(trial.k), _times(count)
            raise Wrong("not-k-tries", summary, call, expected=expected, got=got, advice=advice)
    if not _is_about(call.result, trial.expected):
        id, summary, advice = _fault_of_share(trial, call.result)
        raise Wrong(id, summary, call, expected=repr(trial.expected), advice=advice)


def _expect_asked(call: Call, tries: Tries, questions: list[str]) -> None:
    if odd := [asked for asked, _ in tries if asked not in questions]:
        summary = "The agent must be given the task's question, and nothing else."
        advice = "A task is a dict. Which part of it would a customer say?"
        expected, got = repr(questions[0]), repr(odd[0])
        raise Wrong("wrong-question", summary, call, expected=expected, got=got, advice=advice)


def _expect_fresh_shop(call: Call, tries: Tries) -> None:
    if used := [statuses for _, statuses in tries if statuses != START]:
        raise Wrong(
            "state-shared",
            "The agent starts a try in a shop that an earlier try has changed.",
            call,
            expected=f"it finds {START}",
            got=f"it finds {used[0]}",
            advice="Old work can pass for new. What has to happen before every single try?",
        )


def _is_about(number: float, share: float) -> bool:
    return abs(number) < 2 and isclose(number, share, abs_tol=1e-9)  # A huge int is no float.


def _times(count: int) -> str:
    return f"{plural(count, 'call')} of the agent that is passed in"


def _fault_of_try(case: Try) -> Fault:
    if case.expected:
        summary = "The agent left the orders just as the task asks, and your function fails it."
        advice = "Do you expect the statuses after the reset, with the changes on top?"
        return "good-try-failed", summary, advice
    if case.changes.items() <= case.does.items():
        summary = "The agent changed an order that the task does not name, and you pass it."
        advice = "Compare all the orders, as they were before the try and as they are after it."
        return "other-order-missed", summary, advice
    if not case.does:
        summary = "The agent changed nothing, and your function says that it succeeded."
        return "believes-the-answer", summary, "Words are no proof. What does the shop hold now?"
    summary = "The agent did not make every change that the task asks for, and you pass it."
    return "wrong-change-passed", summary, "Does each order in `changes` have that very status?"


def _fault_of_share(trial: Trial, share: float) -> Fault:
    tasks = trial.tasks
    if _is_about(share, sum("Y" in tries for tries in tasks) / len(tasks)):
        summary = "You count a task that succeeded only some of the time. That is pass@k."
        return "pass-at-k", summary, "How many of its k tries must succeed for a task to count?"
    if _is_about(share, "".join(tasks).count("Y") / trial.k / len(tasks)):
        summary = "That is the share of tries that succeed, and pass^k is a share of tasks."
        return (
            "share-of-tries",
            summary,
            "First decide for each task: did all of its tries succeed?",
        )
    summary = "Your function gives another share than pass^k."
    advice = "Count the tasks with no failed try, and divide by the number of tasks. Do not round."
    return "wrong-share", summary, advice
