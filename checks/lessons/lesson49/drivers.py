"""What the check does inside the learner's process."""

from types import ModuleType
from typing import Any

memories: dict[str, list[dict[Any, Any]]] = {}  # Old ones are kept, so that no id() comes twice.


def call_in(file: ModuleType, conversation: str, is_new: bool, name: str, tool_input: Any) -> Any:
    if is_new:
        memories.setdefault(conversation, []).append({})
    return file.run_tool(name, memories[conversation][-1], tool_input)
