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
MOST_RIVALS = 3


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
        by_name = next(filter(None, map(_lesson_in, innermost_first)), None)
        self.lesson_by_code = _lesson_in(" ".join(IMPORT.findall(code))) or _lesson_in(code)
        self.lessons = {name for name in (by_name, self.lesson_by_code) if name}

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
        lesson = next((lesson for lesson in lessons if lesson.name in file.lessons), lessons[0])
        grades.append(Grade(Student(""), lesson, upload, outcome=whose))
    return grades


def choose(student: Student, files: list[Candidate], lesson: Lesson, is_alone: bool) -> Grade:
    """`is_alone` says that no other lesson is being graded, so an unmarked file is for this one."""
    programs = [file for file in files if file.upload.is_program or file.upload.fault]
    marked = [file for file in programs if lesson.name in file.lessons]
    unmarked = [file for file in programs if not file.lessons]
    if not (marked or unmarked):
        return _without_a_program(student, files, lesson, has_other_work=bool(programs))
    if not (marked or is_alone) and any(file.essence for file in unmarked):
        return _undecided(student, lesson, "unknown-lesson", "which lesson this is for", unmarked)

    best = _best_claims(marked, unmarked if is_alone or not marked else [], lesson)
    if len(best) > MOST_RIVALS:
        return _undecided(student, lesson, "several-files", "which file counts", best)
    grade, *rivals = (_grade_for(student, lesson, file) for file in best)
    notes = [_why_not(file, best[0], lesson) for file in marked + unmarked if file not in best]
    if best[0].is_untouched(lesson):
        notes.insert(0, "This is the untouched starter.")
    grade.notes, grade.rivals = tuple(notes[:MOST_NOTES]), rivals
    return grade


def _best_claims(
    marked: list[Candidate], unmarked: list[Candidate], lesson: Lesson
) -> list[Candidate]:
    """Of the files that most clearly hold work on this lesson, the latest. Copies count once."""
    edited = [file for file in marked if not file.is_untouched(lesson)]
    worked_on = [file for file in edited if file.essence or file.upload.fault]
    clearest_first = [
        [file for file in worked_on if file.lessons == {lesson.name}],
        [file for file in worked_on if file.lesson_by_code == lesson.name],
        worked_on,
        [file for file in unmarked if file.essence],
        edited or unmarked or marked,
    ]
    files = next(filter(None, clearest_first))
    last_time = max(file.time for file in files)
    latest = [file for file in files if file.time == last_time]
    return list({file.essence: file for file in reversed(latest)}.values())[::-1]


def _grade_for(student: Student, lesson: Lesson, file: Candidate) -> Grade:
    grade = Grade(student, lesson, file.upload, file.file.is_late)
    if file.upload.fault:
        grade.outcome = Problem("unreadable-upload", f"{file.name} {file.upload.fault}.")
    return grade


def _why_not(file: Candidate, chosen: Candidate, lesson: Lesson) -> str:
    if file.upload.fault:
        reason = file.upload.fault
    elif file.essence and file.essence == chosen.essence:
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
