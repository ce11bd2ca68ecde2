"""What can go wrong around a check, as opposed to in the file that is checked."""


class CannotRun(Exception):
    """A command cannot do its job, for a reason that is no verdict on anyone's code.

    The message names the cause and, where there is one, the next step.
    """


class ObserverGone(Exception):
    """The learner's process gave no report. Without a `reason`, its last words hold one."""

    def __init__(self, reason: str | None, last_words: str = "", had_less_time: bool = False):
        self.reason, self.last_words, self.had_less_time = reason, last_words, had_less_time
