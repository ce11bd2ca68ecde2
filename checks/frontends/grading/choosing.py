"""Choose the one file that counts for a student and a lesson, or say why none does."""

import re
from functools import cache
from hashlib import sha256

from checks.engine.errors import CannotRun
from checks.engine.lesson import Lesson, all_lessons
from checks.engine.text import shorten
from checks.engine.verdict import Problem
from checks.frontends.grading.grades import NO_FILE, Grade
from checks.frontends.grading.students import COPY_NUMBER, LESSON, HandedIn, Roll, Student
from checks.frontends.grading.uploads import PROGRAM, Upload
from checks.frontends.notebooks.learner import learner_notebook
from checks.frontends.notebooks.reading import script_of

IMPORT = re.compile(r"^(?:from|import) .*", re.M)
MOST_NOTES = 10


def code_of(upload: Upload) -> str:
    """The text to show and to compare. The check itself gets the file's bytes."""
    data = upload.path.read_bytes() if upload.path else b""
    try:
        return script_of(data) if upload.is_notebook else data.decode("utf-8-sig", "replace")
    except CannotRun:
        return ""


class Candidate:
    """A student's file, with what its name and its code say about it."""

    def __init__(self, file: HandedIn) -> None:
        self.file, self.upload, self.name = file, file.upload, file.upload.name
        code = code_of(self.upload)
        self.essence = _essence(code)
        innermost_first = reversed(file.own_path.split("/"))
        self.lesson_by_name = next(filter(None, map(_lesson_in, innermost_first)), None)
        self.lesson_by_code = _lesson_in(" ".join(IMPORT.findall(code))) or _lesson_in(code)

    @property
    def time(self) -> tuple[int, int]:
        """A file's date says when it was downloaded or copied, so only its name is evidence."""
        copy = COPY_NUMBER.search(PROGRAM.sub("", self.file.own_path))
        return self.file.order, int(copy[1]) if copy else 0

    def is_untouched(self, lesson: Lesson) -> bool:
        return self.essence in _starters(lesson)


def grades_to_give(roll: Roll, lessons: list[Lesson]) -> list[Grade]:
    """A grade for each student and lesson. Those without an outcome have yet to be checked."""
    grades = []
    for student in sorted(roll.work, key=lambda student: (student.name.casefold(), student.id)):
        files = [Candidate(file) for file in roll.work[student] if file.upload.parts[-1]]
        grades += [choose(student, files, lesson, len(lessons) == 1) for lesson in lessons]
    whose = Problem("unknown-student", "Nothing in this file's name or folder says whose it is.")
    for upload in roll.unclaimed:
        file = Candidate(HandedIn(upload, upload.name))
        claims = (file.lesson_by_code, file.lesson_by_name)
        lesson = next((lesson for lesson in lessons if lesson.name in claims), lessons[0])
        grades.append(Grade(Student(""), lesson, upload, outcome=whose))
    return grades


def choose(student: Student, files: list[Candidate], lesson: Lesson, is_alone: bool) -> Grade:
    """`is_alone` says that no other lesson is being graded, so an unmarked file is for this one."""
    programs = [file for file in files if file.upload.is_program or file.upload.fault]
    marked = [f for f in programs if lesson.name in (f.lesson_by_code, f.lesson_by_name)]
    agreed = [f for f in marked if {f.lesson_by_code, f.lesson_by_name} <= {lesson.name, None}]
    unmarked = [f for f in programs if not (f.lesson_by_code or f.lesson_by_name)]
    if not (marked or unmarked):
        return _without_a_program(student, files, lesson, has_other_work=bool(programs))

    def is_work(file: Candidate) -> bool:
        return not file.is_untouched(lesson) and bool(file.essence or file.upload.fault)

    by_code = [file for file in marked if file.lesson_by_code == lesson.name]
    clearest_first = [agreed, by_code, marked or unmarked]
    worked_on = (list(filter(is_work, group)) for group in clearest_first)
    choices = next(filter(None, worked_on), marked or unmarked)
    last_time = max(file.time for file in choices)
    chosen, *rivals = [file for file in choices if file.time == last_time]

    if not (marked or is_alone or chosen.upload.fault):
        return _undecided(student, lesson, "unknown-lesson", "which lesson this is for", unmarked)
    if any(rival.essence != chosen.essence for rival in rivals):
        return _undecided(student, lesson, "several-files", "which counts", [chosen, *rivals])

    notes = [_why_not(file, chosen, lesson) for file in marked + unmarked if file is not chosen]
    if chosen.is_untouched(lesson):
        notes.insert(0, "This is the untouched starter.")
    grade = Grade(student, lesson, chosen.upload, chosen.file.is_late, tuple(notes[:MOST_NOTES]))
    if chosen.upload.fault:
        grade.outcome = Problem("unreadable-upload", f"{chosen.name} {chosen.upload.fault}.")
    return grade


def _why_not(file: Candidate, chosen: Candidate, lesson: Lesson) -> str:
    if file.upload.fault:
        reason = file.upload.fault
    elif file.essence == chosen.essence:
        reason = "holds the same code"
    elif file.is_untouched(lesson):
        reason = "is the untouched starter"
    elif not file.essence:
        reason = "holds no code that we can read"
    elif file.time < chosen.time:
        reason = "was handed in earlier"
    else:
        reason = f"is not clearly for {lesson.name}"
    return f"Not graded: {file.name}, which {reason}."


def _undecided(
    student: Student, lesson: Lesson, id: str, question: str, files: list[Candidate]
) -> Grade:
    problem = Problem(id, f"We cannot tell {question}: {_listed(files)}.")
    return Grade(student, lesson, outcome=problem)


def _without_a_program(
    student: Student, files: list[Candidate], lesson: Lesson, has_other_work: bool
) -> Grade:
    if files and not has_other_work:
        problem = Problem("not-a-program", f"No .py or .ipynb file came, only {_listed(files)}.")
        return Grade(student, lesson, files[0].upload, files[0].file.is_late, outcome=problem)
    others = f" What came: {_listed(files)}." if files else ""
    return Grade(
        student, lesson, outcome=Problem(NO_FILE, f"No file is for {lesson.name}.{others}")
    )


def _listed(files: list[Candidate]) -> str:
    return shorten(", ".join(file.name for file in files), 500)


def _lesson_in(text: str) -> str | None:
    """The lesson that this text names, if it names just one."""
    names = {f"lesson{number}" for number in LESSON.findall(text)}
    names &= {lesson.name for lesson in all_lessons()}
    return names.pop() if len(names) == 1 else None


@cache
def _starters(lesson: Lesson) -> set[bytes]:
    return {_essence(lesson.starter), _essence(script_of(learner_notebook(lesson).encode()))}


def _essence(code: str) -> bytes:
    """The same for two files that differ only in comments, blank lines or line ends."""
    lines = [line.rstrip() for line in code.splitlines() if line.strip()[:1] not in ("", "#")]
    return sha256("\n".join(lines).encode(errors="replace")).digest() if lines else b""
