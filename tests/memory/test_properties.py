"""Random calls against every design, through the conversation alone."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from harness.memory.conversation import Conversation
from harness.memory.editions import SHIPPED
from harness.memory.preamble import Preamble
from harness.models.interface import Reply, Screenshot, ToolCall, ToolResult, UserMessage
from harness.session.rule_changes import with_settings
from harness.tools import Mistake

# The player writes only in Greek, so whatever else it is shown must be the rule's.
GREEK = st.text("αβγδ \n", max_size=30)
SHORT = st.text("αβγδ", min_size=1, max_size=2)
ARGUMENTS = {
    "press_button": st.just({"buttons": ["a"]}),
    "update_notes": st.fixed_dictionaries({"notes": GREEK}),
    "add_notes": st.fixed_dictionaries({"notes": GREEK}),
    "edit_notes": st.fixed_dictionaries(
        {},
        optional={
            "add": st.lists(GREEK, max_size=2),
            "delete": st.lists(SHORT, max_size=2),
            "change": st.lists(st.fixed_dictionaries({"old": SHORT, "new": GREEK}), max_size=2),
        },
    ),
    "write_page": st.fixed_dictionaries({"name": SHORT, "text": GREEK}),
    "open_page": st.fixed_dictionaries({"name": SHORT}),
    "search_past": st.fixed_dictionaries({"words": GREEK}),
    "see_again": st.fixed_dictionaries({"turns_ago": st.integers(-1, 6)}),
}
BUDGET = 40


def replies_for(tools):
    call = st.sampled_from([tools[0], *tools]).flatmap(
        lambda tool: ARGUMENTS[tool.name].map(
            lambda given: (tool.name, json.dumps(given, ensure_ascii=False))
        )
    )
    return st.builds(
        lambda text, calls: Reply(
            text=text, calls=tuple(ToolCall(f"c{at}", *each) for at, each in enumerate(calls))
        ),
        GREEK,
        st.lists(call, max_size=2),
    )


def exchanges(rule, data):
    """As the loop would: each request, the screenshots that turns have shown by then, and the reply."""
    conversation, frames = Conversation(rule, "gb", str.encode), ["f0"]
    for reply in data.draw(st.lists(replies_for(conversation.preamble.tools), min_size=10, max_size=25)):
        if conversation.ending_due == "cut":
            conversation.cut()
        asking = conversation.ending_due or "player"
        yield conversation, conversation.request(asking, frames[-1]), frames, reply
        answer = conversation.hear(asking, frames[-1], reply)
        if answer.notes is not None:
            conversation.write_notes(answer.notes)
        if answer.final and asking == "player":
            conversation.count_turn(frames[-1], len(frames), ())
            frames.append(f"f{len(frames)}")
        elif answer.final and answer.handoff is None and rule.memory_bytes:
            conversation.cut()
        elif answer.final:
            conversation.hand_off(answer.handoff)


def told(request):
    for message in request.messages:
        yield from (
            message.parts
            if isinstance(message, UserMessage)
            else [message.text] * isinstance(message, ToolResult)
        )


def english(text):
    return set(re.findall(r"[A-Za-z_]+", text))


@settings(max_examples=120)
@given(st.sampled_from(list(SHIPPED)), st.data())
def test_no_design_shows_the_player_anything_but_its_own_past(design, data):
    rule = with_settings("", SHIPPED[design], {"handoff_every": 2})[1]
    allowed, written = english(repr(rule).replace("\\n", " ")), set()
    allowed |= {tool.name for tool in Preamble(rule, "gb").tools}
    for _, request, frames, reply in exchanges(rule, data):
        for part in told(request):
            if isinstance(part, Screenshot):
                assert part.frame in frames
            else:
                assert english(part) <= allowed
                assert set(re.findall("[αβγδ]", part)) <= written
        written |= set(reply.text + "".join(call.arguments for call in reply.calls))


@settings(max_examples=120)
@given(st.sampled_from(["new", "notes-only", "handoff-only", "append", "edit", "pages", "recall"]), st.data())
def test_no_replies_carry_more_than_the_budget_across_a_window(design, data):
    rule = with_settings("", SHIPPED[design], {"handoff_every": 2, "memory_bytes": BUDGET})[1]
    for conversation, request, _, _ in exchanges(rule, data):
        context = conversation.context
        assert len(context.turn_starts) <= 2
        if not context.messages:
            assert len((context.notes + (context.handoff or "")).encode()) <= BUDGET
            assert len("".join(re.findall("[αβγδ]", request.new_text)).encode()) <= BUDGET


@settings(max_examples=300)
@given(st.lists(st.text("αβγδ ", min_size=1, max_size=6), max_size=6), ARGUMENTS["edit_notes"])
def test_edit_never_loses_a_line_that_it_was_not_told_to(lines, edits):
    notebook = Preamble(SHIPPED["edit"], "gb").notebook
    try:
        after = notebook.use("\n".join(lines), "edit_notes", edits).page.split("\n")
    except Mistake:
        return
    quotes = [*edits.get("delete", ()), *(change["old"] for change in edits.get("change", ()))]
    remaining = iter(after)
    assert all(line in remaining for line in lines if not any(quote in line for quote in quotes))
    assert sum(line not in after for line in lines) <= len(quotes)
