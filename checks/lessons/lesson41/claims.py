"""Claims about how the learner describes `lookup_order`."""

from dataclasses import replace

from checks.authoring import Call, Program, Wrong, expect_schema, expect_tool
from checks.engine.offers import line_of
from checks.engine.text import mark_difference

NAME = "lookup_order"
KEYS = ["name", "description", "input_schema"]


def expect_named(program: Program) -> None:
    """`tools` has a dict with the function's name."""
    tools = program.value("tools")
    for tool in tools if isinstance(tools, list | tuple) else []:
        if not isinstance(tool, dict):
            continue
        if not isinstance(tool.get("name"), str) or tool["name"].split() != [tool["name"]]:
            raise Wrong(
                "tool-has-no-name",
                "A dict in `tools` has no name that the API would accept.",
                expected=f"one dict, which has {NAME!r} under the key 'name'",
                got=repr(tool),
                advice="A name is text: it needs quotes, and has no spaces.",
                line=line_of(program, "tools"),
                explains_crash=True,
            )
    expect_tool(program, NAME)


def expect_accepted(program: Program) -> None:
    """The tool has its three keys, and a schema that the API would take."""
    tool = expect_tool(program, NAME)
    if set(tool) != set(KEYS):
        raise Wrong(
            "wrong-tool-keys",
            f"The dict for {NAME} does not have just the three keys of a tool.",
            expected=repr(KEYS),
            got=repr(list(tool)),
            advice="Check the spelling. All that is about the input goes inside the schema.",
            line=line_of(program, "tools"),
            explains_crash=True,
        )
    if problem := program.drive("why_refused", tried=f"the schema of {NAME}").result:
        raise Wrong(
            "schema-refused",
            f"The API would refuse the schema of {NAME}.",
            expected="a schema in the form of the lesson's example",
            got=repr(tool["input_schema"]),
            advice=str(problem),
            line=_schema_line(program),
            explains_crash=True,
        )


def expect_order_id(program: Program) -> None:
    try:
        expect_schema(program, NAME, "order_id", "integer")
    except Wrong as wrong:  # It points at `tools`, and here the schema has lines of its own.
        wrong.problem = replace(wrong.problem, line=_schema_line(program))
        raise


def try_input(program: Program, order_id: object) -> Call:
    """What the schema says to this input."""
    tool_input = {"order_id": order_id}
    call = program.drive("why_turned_down", tool_input, tried=f"your schema on {tool_input}")
    return replace(call, result=f"turned down: {call.result}" if call.result else "accepted")


def expect_let_through(program: Program, order_id: int) -> None:
    call = try_input(program, order_id)
    if call.result != "accepted":
        raise Wrong(
            "schema-too-narrow",
            f"Your schema does not let the model ask about order {order_id}.",
            call,
            expected="accepted",
            got=call.result,
            advice="A schema is for every customer's question, and not only for today's.",
            line=_schema_line(program),
        )


def expect_described(program: Program) -> None:
    """`described` equals the dict in `tools`."""
    tool, described = expect_tool(program, NAME), program.value("described")
    if described == tool:
        return
    id, summary = "not-described", "`described` is not yet a tool's dict."
    advice = "describe takes the dict's three values, and returns the dict. Keep what it returns."
    difference = ""
    if isinstance(described, dict) and set(described) == set(KEYS):
        key = next(key for key in KEYS if described[key] != tool[key])
        id, summary = "described-differs", f"`described` has another {key} than your plain dict."
        advice = "Give describe the same three values, in the order name, description, schema."
        difference = mark_difference(repr(tool[key]), repr(described[key]))
    raise Wrong(
        id,
        summary,
        expected=repr(tool),
        got=repr(described),
        difference=difference,
        advice=advice,
        line=line_of(program, "described"),
    )


def _schema_line(program: Program) -> int | None:
    return line_of(program, "order_id_schema") or line_of(program, "tools")
