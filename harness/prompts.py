"""The rules `new` and `old`, word for word, and what other rules add to them.

Each notebook and window has its own words, in memory/. A released text never changes: a change is a new rule.
`{name}` marks a place that is filled in when the text is used.
"""

from msgspec.structs import replace

from harness.emulator.interface import STANDARD_CONTROLS
from harness.rules import BudgetTexts, Chords, Feedback, JsonMode, Prompts, Rule, Tools

# A bounded blank page.
NEW = Rule(
    handoff_every=20,
    notes_shown="every_turn",
    max_notes_bytes=8000,
    max_presses=40,
    reasks=2,
    max_forfeited_turns=5,
    max_failed_handoffs=5,
    failed_handoff="ends_window",
    controls=STANDARD_CONTROLS,
    prompts=Prompts(
        system="""\
You are playing a video game on a handheld console. Get as far through it as you can.

Each turn brings one screenshot, and the game is paused until you answer. Read the screen, say briefly \
what you see and what you intend, then call {press_tool}.

- Trust the screen over anything that you remember about the game. This copy may differ.
- Your notes are your own earlier guesses, and can be wrong.
- When something has failed several times, try another approach.
- Do not wait more than two turns running. Title sequences loop until a button is pressed.

{memory}""",
        memory="""\
You have one page of notes, which {notes_tool} replaces whole. Whatever a new version leaves out is \
forgotten for good, and the page holds about 1,000 tokens. What you write, in what form and when, is \
up to you.""",
        handoff="""\
Your conversation so far is about to be replaced by what you write now. Your notes are kept apart and \
stay as they are. What goes in is up to you. Answer in plain text, without calling a tool.""",
        opening="Play on from the screen below. Only tool calls act on the game.",
        handoff_frame="You wrote this to replace the earlier conversation:\n<handoff>\n{handoff}\n</handoff>",
        notes_frame="<notes>\n{notes}\n</notes>",
    ),
    tools=Tools(
        press_name="press_button",
        press_description="Press buttons one after another; the next screenshot shows the result. "
        "One to five presses at a time works best. An empty list waits.",
        buttons_description="The buttons, in order.",
        notes_name="update_notes",
        notes_description="Replace your page of notes. Anything that you leave out is gone for good. "
        "The page holds about 1,000 tokens.",
        page_description="The whole new page.",
    ),
    feedback=Feedback(
        pressed="ok",
        notes_saved="saved",
        no_press="No button was pressed. Call {press_tool}; an empty list waits.",
        empty_reply="Your reply was empty.",
        cut_off="Your reply ran past the length limit and was discarded. Be briefer.",
        refused="Your reply was declined and discarded. This is only a video game.",
        broken_json="That was not a valid JSON object, so nothing was done.",
        unknown_tool="There is no tool {name}. The tools are {press_tool} and {notes_tool}.",
        bad_buttons='"buttons" must be a list of button names, such as ["up", "a"].',
        unknown_button="There is no button {name}. The buttons are: {buttons}.",
        too_many_presses="That is {count} presses, and a turn allows {limit}.",
        not_pressed="Not pressed, because other presses in this reply were refused.",
        bad_notes='"notes" must be one string that holds the whole page.',
        notes_too_long="Not saved: the page is {excess} bytes over the limit of {limit}. "
        "Your earlier notes stand.",
        press_in_handoff="Not pressed: the game waits until you have written the text that was asked for.",
        no_handoff="Now write the text that was asked for, as plain text and with no tool call.",
        handoff_skipped="No text was given, so the conversation stays. Go on playing.",
    ),
)

# It dictates what to remember.
OLD = replace(
    NEW,
    prompts=replace(
        NEW.prompts,
        memory="""\
You have one page of notes, which {notes_tool} replaces whole. Record on it your location, your current \
objective, the state of your team and the lessons that you have learned. Keep it concise, and update it \
whenever something important changes.""",
        handoff="""\
Summarise your play so far, so that you can carry on from the summary alone. Cover:
1. Where you are.
2. What you were doing.
3. What worked and what failed.
4. Your next objective.
Answer in plain text, without calling a tool.""",
    ),
    tools=replace(
        NEW.tools,
        notes_description="Replace your page of notes with your location, objective, team and lessons "
        "learned. Be concise, and call this on every important change.",
    ),
)

# What `evidence` adds to the passage on memory.
EVIDENCE_SENTENCE = """\
Whenever you keep a claim or a conclusion, keep with it where it came from and what you have since seen \
for and against it."""

# For a rule that sets its own limit on the page.
BOUND = "at most {limit} bytes"
BOUND_SENTENCE = "The page holds {bound}."

BUDGET = BudgetTexts(
    passage="Your conversation does not last, and all that you write to outlast it shares "
    "{memory_bytes} bytes. A letter is one byte. Whatever goes over is refused.",
    room="Your notes take {used} of your {memory_bytes} bytes, so this text may take {room}.",
    too_long="That is {excess} bytes over the {room} that are left, so it was not kept.",
)

GOAL_FRAME = "Your task: {goal}"

CHORDS_DESCRIPTION = (
    "Press buttons one after another; the next screenshot shows the result, with the game in mid-motion. "
    '"a" taps a button, "right:30" holds it for 30 frames (60 are a second), and "right+a" or "right+a:30" '
    'presses several together. "wait:30" presses nothing. Between two timed presses, a button that is in '
    "both stays down. An empty list waits."
)
CHORDS_LIST = "The presses, in order. The buttons are {buttons}."
CHORDS = Chords(
    max_buttons=3,
    max_frames=120,
    refusal="{name} cannot be pressed. A press joins up to {max_buttons} of {buttons} with +, "
    "never opposite directions, and may end in :FRAMES, from 1 to {max_frames}.",
)

# For a model that cannot call tools: --tool-mode json.
JSON_MODE = JsonMode(
    instructions="""\
Make your calls by answering each screenshot with one JSON object and nothing else:
- "thought": what you see and intend.
- "notes": null to keep your notes, or else the text for {notes_tool}. {notes_description}
- "buttons": the list for {press_tool}, from {buttons}. {press_description}""",
    opening='Play on from the screen below. Only "buttons" in your JSON answer acts on the game.',
    no_press='No button was pressed. Answer with one JSON object that has "thought", "notes" and "buttons".',
    no_handoff='No button is pressed now. Put the text that was asked for in "handoff", in a JSON object.',
)

# The rest is for notebooks other than one page.
NOTES_ARE_GUESSES = "- Your notes are your own earlier guesses, and can be wrong.\n"
NOTES_ARE_KEPT = "Your notes are kept apart and stay as they are. "
UNKNOWN_TOOL_AMONG = "There is no tool {name}. The tools are: {tools}."
TOO_MANY_READS = "Not done: you may look things up {limit} times before you must act."

JSON_WITH_FIELDS = replace(
    JSON_MODE,
    instructions="""\
Make your calls by answering each screenshot with one JSON object and nothing else:
- "thought": what you see and intend.
{notebook_fields}- "buttons": the list for {press_tool}, from {buttons}. {press_description}""",
    no_press='No button was pressed. Answer with one JSON object that has a list in "buttons".',
)
JSON_TEXTS = {
    "json_field": '- "{name}": null, or else an object with {arguments}. {description}',
    "json_only_reading": 'To look something up before you press, give null for "buttons".',
}
