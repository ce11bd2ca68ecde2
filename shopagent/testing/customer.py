"""The customer behind the scripted_customer fixture."""

from shopagent.errors import SetupError


class ScriptedCustomer:
    """Gives its answers in order, and keeps the questions."""

    def __init__(self) -> None:
        self.questions: list[str] = []
        self._answers: list[bool] = []

    def script(self, *answers: bool) -> None:
        """Add answers to the end of the script."""
        for answer in answers:
            if not isinstance(answer, bool):
                raise TypeError(f"A customer answers True or False, not {answer!r}.")
        self._answers += answers

    def __call__(self, question: str) -> bool:
        self.questions.append(question)
        self._refuse_extra_questions()
        return self._answers[len(self.questions) - 1]

    def finish(self) -> None:
        self._refuse_extra_questions()  # Again, because run_tools catches what a tool raises.
        if len(self.questions) < len(self._answers):
            raise SetupError(
                f"The customer's script was not used up: {len(self.questions)} of its "
                f"{len(self._answers)} answers were asked for."
            )

    def _refuse_extra_questions(self) -> None:
        if extra := self.questions[len(self._answers) :]:
            raise SetupError(f"The customer's script ran out: it has no answer to {extra[0]!r}")
