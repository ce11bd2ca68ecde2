"""The requests that the API refuses with a 400.

Each message gives the place, the API's key words (so that a search finds them) and how to mend
it. Where the API's behaviour is not known, the request is accepted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from shopagent.fake.replies import Block, blocks_of, is_block
from shopagent.fake.signatures import misplaced_thinking
from shopagent.prices import FAKE_MODEL, SONNET
from shopagent.schemas import name_problem, schema_problem

Body = dict[str, Any]
Problems = Iterator[str]

# Under another model's name, only the rules for all models hold.
STRICT_MODELS = (FAKE_MODEL, SONNET)

TEXT_FIELDS = {"text": ["text"], "tool_use": ["id", "name"], "tool_result": ["tool_use_id"]}
SENT_BY = {"tool_use": "assistant", "tool_result": "user"}


def refusal(body: Body, paused_replies: list[list[Any]]) -> str | None:
    """Why the API would refuse this request, or None."""
    return next(_problems(body, paused_replies), None)


def _problems(body: Body, paused_replies: list[list[Any]]) -> Problems:
    # Only the first problem is taken, so each rule can rely on those above it.
    yield from _field_problems(body)
    yield from _tool_problems(body.get("tools") or [])
    for index, message in enumerate(body["messages"]):
        yield from _message_problems(message, index, index == len(body["messages"]) - 1)
    yield from _pairing_problems(body["messages"])
    if body["model"] in STRICT_MODELS:
        yield from _prefill_problems(body["messages"][-1], paused_replies)
        yield from _option_problems(body)
        if place := misplaced_thinking(body):
            yield (
                f"{place}: The thinking block is bound to a different conversation. Only append to "
                "messages: keep system, tools and all that was sent before exactly as they were."
            )


def _field_problems(body: Body) -> Problems:
    if not isinstance(body.get("model"), str):
        yield "model: Field required. Pass the model's name as text."
    if not isinstance(body.get("max_tokens"), int) or body["max_tokens"] < 0:
        yield "max_tokens: Field required. Pass a whole number, such as 1024."
    if not isinstance(body.get("messages"), list) or not body["messages"]:
        yield "messages: at least one message is required. Pass a list of messages."
    if not isinstance(body.get("tools") or [], list):
        yield "tools: Input should be a valid list. Put even a single tool in [ ]."


def _tool_problems(tools: list[Any]) -> Problems:
    names = []
    for index, tool in enumerate(tools):
        place = f"tools.{index}"
        if not isinstance(tool, dict):
            yield f"{place}: Input should be a valid dictionary. Make it with describe(...)."
        if tool.get("type") == "function":
            yield (
                f"{place}: Input tag 'function' found, which is another API's format. "
                "Give name, description and input_schema at the top of the dict."
            )
        if tool.get("type") in (None, "custom"):  # The server's own tools have other fields.
            yield from _description_problems(tool, place)
        if "name" in tool and tool["name"] in names:
            yield f"tools: Tool names must be unique. Rename or remove one {tool['name']}."
        names.append(tool.get("name"))


def _description_problems(tool: dict[str, Any], place: str) -> Problems:
    if problem := name_problem(tool.get("name")):
        yield f"{place}.name: String should match pattern '^[a-zA-Z0-9_-]{{1,128}}$'. {problem}"
    if not isinstance(tool.get("description") or "", str):
        yield f"{place}.description: Input should be a valid string. Write it in quotes."
    if "input_schema" not in tool:
        yield f"{place}.input_schema: Field required. Put the tool's schema under that key."
    schema = tool["input_schema"]
    if isinstance(schema, dict):  # The SDK's types allow None for "properties" and "required".
        schema = {key: value for key, value in schema.items() if value is not None}
    if problem := schema_problem(schema):
        yield f"{place}.input_schema: JSON schema is invalid. {problem}"


def _message_problems(message: Any, index: int, is_last: bool) -> Problems:
    place = f"messages.{index}"
    if not isinstance(message, dict):
        yield f"{place}: Input should be a valid dictionary, with a role and a content."
    role, content = message.get("role"), message.get("content")
    if role not in ("user", "assistant", "system"):
        yield (
            f"{place}.role: Unexpected role {role!r}. The model's replies are 'assistant'; "
            "all that you send, tool results too, is 'user'."
        )
    if role == "system" and index == 0 and content:
        yield f"{place}: use the top-level 'system' parameter for the first instructions."
    if role != "system" and not isinstance(content, str | list):
        yield (
            f"{place}.content: Input should be text or a valid list. "
            "Send a reply's .content, not the reply, and put even one block in [ ]."
        )
    if not content and (role == "user" or (role == "assistant" and not is_last)):
        yield f"{place}: all messages must have non-empty content. Leave this message out."
    for number, block in enumerate(content if isinstance(content, list) else []):
        yield from _block_problems(block, role, f"{place}.content.{number}")


def _block_problems(block: Any, role: str, place: str) -> Problems:
    if not is_block(block):
        yield f"{place}: Input should be a valid dictionary with a 'type'. This is {block!r:.80}."
    kind = block["type"]
    for field in TEXT_FIELDS.get(kind, []):
        if not isinstance(block.get(field), str):
            yield f"{place}.{field}: Field required. A {kind} block needs {field!r}, as text."
    if SENT_BY.get(kind, role) != role:
        yield f"{place}: `{kind}` blocks can only be in `{SENT_BY[kind]}` messages. Mend the role."
    if kind == "text" and not block["text"]:
        yield f"{place}: text content blocks must be non-empty. Leave this block out."
    if kind == "tool_use" and not isinstance(block.get("input"), dict):
        yield f"{place}.input: Input should be a valid dictionary. Send the call back as it came."
    if kind == "thinking" and "signature" not in block:
        yield f"{place}.signature: Field required. Send the thinking block back as it came."
    if kind == "tool_result" and not _is_result_content(block.get("content")):
        yield (
            f"{place}.content: Input should be text or a list of blocks. "
            "Turn the tool's result into text with json.dumps(result)."
        )


def _is_result_content(content: object) -> bool:
    if isinstance(content, list):
        return all(is_block(block) for block in content)
    return content is None or isinstance(content, str)


@dataclass
class _Turn:
    """Messages of one role in a row, which the API joins."""

    place: str
    role: str
    blocks: list[Block]


def _turns(messages: list[Any]) -> list[_Turn]:
    turns: list[_Turn] = []
    for index, message in enumerate(messages):
        if message["role"] == "system":
            continue
        if not turns or turns[-1].role != message["role"]:
            turns.append(_Turn(f"messages.{index}", message["role"], []))
        turns[-1].blocks += blocks_of(message)
    return turns


def _pairing_problems(messages: list[Any]) -> Problems:
    """Every call gets one result, at the start of the next turn."""
    used_ids: set[str] = set()
    running: set[str] = set()  # A result with this status keeps its call open for more.
    asked = _Turn("", "assistant", [])
    for turn in [*_turns(messages), _Turn("", "user", [])]:
        if turn.role == "user":
            yield from _result_problems(asked, turn, running)
            asked = _Turn("", "assistant", [])
            continue
        asked = turn
        for call_id in _call_ids(turn):
            if call_id in used_ids:
                yield f"{turn.place}: `tool_use` ids must be unique. Append each reply only once."
            used_ids.add(call_id)


def _result_problems(asked: _Turn, answered: _Turn, running: set[str]) -> Problems:
    calls = _call_ids(asked)
    waiting = list(calls)
    follows_other_content = False
    for block in answered.blocks:
        if block["type"] != "tool_result":
            follows_other_content = True
            continue
        call_id = block["tool_use_id"]
        if call_id in waiting:
            waiting.remove(call_id)
            if follows_other_content:
                yield (
                    f"{answered.place}: `tool_result` blocks must come first in their message. "
                    "Put any text after the last result."
                )
        elif call_id in running:
            running.remove(call_id)
        elif call_id in calls:
            yield (
                f"{answered.place}: each tool_use must have a single result. "
                f"{call_id} has several: give each result the id of its own call."
            )
        else:
            yield (
                f"{answered.place}: Each `tool_result` block must have a corresponding `tool_use` "
                f"block in the previous message, and {call_id} has none. Append the model's reply "
                "before the results, and copy each call's id to its result's tool_use_id."
            )
        if block.get("status") == "running":
            running.add(call_id)
    if waiting:
        names = [f"{b['id']} ({b['name']})" for b in asked.blocks if b.get("id") in waiting]
        yield (
            f"{asked.place}: `tool_use` ids were found without `tool_result` blocks immediately "
            f"after: {', '.join(names)}. Answer every call of a reply in the next message."
        )


def _call_ids(turn: _Turn) -> list[str]:
    return [block["id"] for block in turn.blocks if block["type"] == "tool_use"]


def _prefill_problems(last: dict[str, Any], paused_replies: list[list[Any]]) -> Problems:
    if last["role"] != "assistant" or not last["content"]:
        return
    # A reply that stopped with pause_turn is meant to come back as the last message.
    sent = [block.get("text") for block in blocks_of(last)]
    if not any(sent == [block.get("text") for block in paused] for paused in paused_replies):
        yield (
            "messages: This model does not support assistant message prefill. End with a user "
            "message, or stop asking once a reply's stop_reason is 'end_turn'."
        )


def _option_problems(body: Body) -> Problems:
    match body:
        case {"tool_choice": {"type": "any" | "tool"}}:
            yield "tool_choice: This model cannot be forced to use a tool. Ask in the prompt."
        case {"thinking": {"type": "enabled" | "disabled" as kind}}:
            yield f"thinking.type: {kind!r} is not supported for this model. Leave thinking out."
    if body.get("temperature") not in (None, 1) or body.get("top_k") is not None:
        yield "temperature, top_k: This model takes no sampling parameters. Leave them out."
    if isinstance(body.get("top_p"), int | float) and body["top_p"] < 0.99:
        yield "top_p: This model takes no sampling parameters. Leave it out."
