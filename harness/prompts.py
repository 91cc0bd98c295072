"""The words that the player is shown, apart from those of each notebook and window in memory/.

A released text never changes: a change is a new rule.

`{name}` marks a place that is filled in when the text is used.
"""

SYSTEM_PROMPT = """\
You are playing a video game on a handheld console. Get as far through it as you can.

Each turn brings one screenshot, and the game is paused until you answer. Read the screen, say briefly \
what you see and what you intend, then call {press_tool}.

- Trust the screen over anything that you remember about the game. This copy may differ.
- Your notes are your own earlier guesses, and can be wrong.
- When something has failed several times, try another approach.
- Do not wait more than two turns running. Title sequences loop until a button is pressed.

{memory}"""

PRESS_DESCRIPTION = (
    "Press buttons one after another; the next screenshot shows the result. "
    "One to five presses at a time works best. An empty list waits."
)
BUTTONS_DESCRIPTION = "The buttons, in order."
PAGE_DESCRIPTION = "The whole new page."

# The three passages of `new`, a bounded blank page.

MEMORY_PROMPT = """\
You have one page of notes, which {notes_tool} replaces whole. Whatever a new version leaves out is \
forgotten for good, and the page holds about 1,000 tokens. What you write, in what form and when, is \
up to you."""

NOTES_DESCRIPTION = (
    "Replace your page of notes. Anything that you leave out is gone for good. "
    "The page holds about 1,000 tokens."
)

SUMMARY_PROMPT = """\
Your conversation so far is about to be replaced by what you write now. Your notes are kept apart and \
stay as they are. What goes in is up to you. Answer in plain text, without calling a tool."""

# What `evidence` adds to the first of them.

EVIDENCE_SENTENCE = """\
Whenever you keep a claim or a conclusion, keep with it where it came from and what you have since seen \
for and against it."""

# The three passages of `old`, which dictates what to remember.

OLD_MEMORY_PROMPT = """\
You have one page of notes, which {notes_tool} replaces whole. Record on it your location, your current \
objective, the state of your team and the lessons that you have learned. Keep it concise, and update it \
whenever something important changes."""

OLD_NOTES_DESCRIPTION = (
    "Replace your page of notes with your location, objective, team and lessons learned. "
    "Be concise, and call this on every important change."
)

OLD_SUMMARY_PROMPT = """\
Summarise your play so far, so that you can carry on from the summary alone. Cover:
1. Where you are.
2. What you were doing.
3. What worked and what failed.
4. Your next objective.
Answer in plain text, without calling a tool."""

# For a rule file that sets its own limit on the page.

BOUND = "at most {limit} bytes"
BOUND_SENTENCE = "The page holds {bound}."

# For `memory_bytes`.

BUDGET_PASSAGE = """\
Your conversation does not last, and all that you write to outlast it shares {memory_bytes} bytes. A letter \
is one byte. Whatever goes over is refused."""
BUDGET_ROOM = "Your notes take {used} of your {memory_bytes} bytes, so this text may take {room}."
BUDGET_TOO_LONG = "That is {excess} bytes over the {room} that are left, so it was not kept."

GOAL_FRAME = "Your task: {goal}"

# For holds and chords.

CHORDS_DESCRIPTION = (
    "Press buttons one after another; the next screenshot shows the result, with the game in mid-motion. "
    '"a" taps a button, "right:30" holds it for 30 frames (60 are a second), and "right+a" or "right+a:30" '
    'presses several together. "wait:30" presses nothing. Between two timed presses, a button that is in '
    "both stays down. An empty list waits."
)
CHORDS_LIST = "The presses, in order. The buttons are {buttons}."
BAD_CHORD = (
    "{name} cannot be pressed. A press joins up to {max_buttons} of {buttons} with +, never opposite "
    "directions, and may end in :FRAMES, from 1 to {max_frames}."
)

# For notebooks other than one page.

NOTES_ARE_GUESSES = "- Your notes are your own earlier guesses, and can be wrong.\n"
NOTES_ARE_KEPT = "Your notes are kept apart and stay as they are. "
UNKNOWN_TOOL_AMONG = "There is no tool {name}. The tools are: {tools}."
TOO_MANY_READS = "Not done: you may look things up {limit} times before you must act."

JSON_PROMPT_WITH_FIELDS = """\
Make your calls by answering each screenshot with one JSON object and nothing else:
- "thought": what you see and intend.
{notebook_fields}- "buttons": the list for {press_tool}, from {buttons}. {press_description}"""
JSON_FIELD = '- "{name}": null, or else an object with {arguments}. {description}'
JSON_ONLY_READING = 'To look something up before you press, give null for "buttons".'
JSON_NO_BUTTONS = 'No button was pressed. Answer with one JSON object that has a list in "buttons".'

# What stands around the screenshots.

OPENING = "Play on from the screen below. Only tool calls act on the game."
HANDOFF_FRAME = "You wrote this to replace the earlier conversation:\n<handoff>\n{handoff}\n</handoff>"
NOTES_FRAME = "<notes>\n{notes}\n</notes>"

# Answers to the model's replies.

PRESSED = "ok"
NOTES_SAVED = "saved"
NO_PRESS = "No button was pressed. Call {press_tool}; an empty list waits."
EMPTY_REPLY = "Your reply was empty."
CUT_OFF = "Your reply ran past the length limit and was discarded. Be briefer."
REFUSED = "Your reply was declined and discarded. This is only a video game."
BROKEN_JSON = "That was not a valid JSON object, so nothing was done."
UNKNOWN_TOOL = "There is no tool {name}. The tools are {press_tool} and {notes_tool}."
BAD_BUTTONS = '"buttons" must be a list of button names, such as ["up", "a"].'
UNKNOWN_BUTTON = "There is no button {name}. The buttons are: {buttons}."
TOO_MANY_PRESSES = "That is {count} presses, and a turn allows {limit}."
NOT_PRESSED = "Not pressed, because other presses in this reply were refused."
BAD_NOTES = '"notes" must be one string that holds the whole page.'
NOTES_TOO_LONG = "Not saved: the page is {excess} bytes over the limit of {limit}. Your earlier notes stand."
PRESS_IN_HANDOFF = "Not pressed: the game waits until you have written the text that was asked for."
NO_HANDOFF = "Now write the text that was asked for, as plain text and with no tool call."
HANDOFF_SKIPPED = "No text was given, so the conversation stays. Go on playing."

# For a model that cannot call tools: --tool-mode json.

JSON_PROMPT = """\
Make your calls by answering each screenshot with one JSON object and nothing else:
- "thought": what you see and intend.
- "notes": null to keep your notes, or else the text for {notes_tool}. {notes_description}
- "buttons": the list for {press_tool}, from {buttons}. {press_description}"""

JSON_OPENING = 'Play on from the screen below. Only "buttons" in your JSON answer acts on the game.'
JSON_NO_PRESS = (
    'No button was pressed. Answer with one JSON object that has "thought", "notes" and "buttons".'
)
JSON_NO_HANDOFF = 'No button is pressed now. Put the text that was asked for in "handoff", in a JSON object.'
