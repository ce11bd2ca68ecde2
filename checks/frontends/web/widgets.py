"""The few elements that the page is built from."""

import hashlib
from collections.abc import Callable
from typing import Any

from nicegui import ui
from nicegui.elements import codemirror  # noqa: F401 (it serves the CodeMirror that editor.js uses)

from checks.frontends.web.saving import Action, LessonFile, version_of


class View(ui.html):
    """HTML from views.py, whose templates have escaped every value."""

    def __init__(self, content: str = "") -> None:
        super().__init__(content, sanitize=False)


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def button(text: str, on_click: Callable[[], Any], kind: str = "") -> ui.html:
    element = ui.html(text, sanitize=False, tag="button").classes(f"button {kind}")
    return element.on("click", on_click, args=[])


class Tabs:
    """Panels that lie on top of one another, so that each keeps its place when it is left."""

    def __init__(self, *names: str) -> None:
        with ui.tabs(on_change=lambda event: self._show(event.value)) as self._bar:
            for name in names:
                ui.tab(name).props("no-caps :ripple=false")
        self._bar.props("dense align=left breakpoint=0 narrow-indicator")
        with box("panels"):
            self._panels = {
                name: box("panel").props(f'role=tabpanel tabindex=0 aria-label="{name}"')
                for name in names
            }
        self.select(names[0])

    def __getitem__(self, name: str) -> ui.element:
        return self._panels[name]

    def select(self, name: str) -> None:
        self._bar.set_value(name)

    def rewind(self, name: str) -> None:
        ui.run_javascript(f"getHtmlElement({self[name].id}).scrollTop = 0")

    def focus(self, name: str) -> None:
        self.select(name)
        ui.run_javascript(f"getHtmlElement({self[name].id}).focus()")

    def _show(self, chosen: object) -> None:
        for name, panel in self._panels.items():
            panel.style(f"visibility: {'visible' if name == chosen else 'hidden'}")


class Editor(ui.element, component="assets/editor.js"):
    """CodeMirror, saving as the learner types. Its events are check, conflict and reset."""

    def __init__(self, file: LessonFile) -> None:
        super().__init__()
        text = file.open()
        self.props.update(
            name=file.name,
            text=text,
            version=version_of(text),
            url=f"/lessons/{file.lesson.name}/file",
            fileId=hashlib.sha256(bytes(file.path)).hexdigest(),
        )

    def act(self, action: Action) -> None:
        """Do this to the file, then ask for a check."""
        self.run_method("act", action)

    def show_verdict(self, text: str | None, line: int | None) -> None:
        self.run_method("showVerdict", text, line)
