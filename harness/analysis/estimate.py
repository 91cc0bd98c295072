"""What a run will cost and how long it will take, from its setup and the habits of an earlier run."""

import math

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.common.terminal import dollars, duration
from harness.emulator.interface import SCREEN_SIZES, Console
from harness.errors import InputError
from harness.memory.preamble import Preamble
from harness.memory.windows import ending_of
from harness.models.flex import expected_prices
from harness.models.hosts import BUILTIN
from harness.models.interface import ModelSettings, Tier, Usage
from harness.models.prices import cost_of
from harness.models.tokens import TOOL_USE_TOKENS, picture_tokens
from harness.prompts import NEW, OLD
from harness.record.events import Call
from harness.record.header import Setup
from harness.record.run import Run
from harness.rules import Rule
from harness.sculptor.policy import policy_of

# Each kind of call, and how often it is made.
_Calls = list[tuple[Usage, int]]


class Habits(Struct, frozen=True, kw_only=True):
    """Means for a turn or a handoff. `input_scale` corrects for another tokenizer or price of a picture."""

    reply_tokens: float
    handoff_tokens: float
    notes_chars: float
    seconds: float
    input_scale: float = 1.0
    tokens_per_notes_char: float = 0.491


class Range(Struct, frozen=True):
    low: float
    likely: float
    high: float


class Estimate(Struct, frozen=True, kw_only=True):
    """Costs are None without a price. `cost_usd` includes `sculptor_usd`, and `usage` is the player's.

    `caveat` says what was asked for that the figures take no account of.
    """

    turns: int
    basis: str
    cost_usd: Range | None
    sculptor_usd: Range | None
    seconds: Range
    usage: Usage
    caveat: str = ""

    def describe(self) -> str:
        cost = self.cost_usd
        seconds = self.seconds
        price = (
            f"about {dollars(cost.likely)} ({dollars(cost.low)} to {dollars(cost.high)})"
            if cost
            else "cost unknown"
        )
        if self.sculptor_usd:
            price += f", of which the sculptor {dollars(self.sculptor_usd.likely)}"
        time = f"{duration(seconds.likely)} ({duration(seconds.low)} to {duration(seconds.high)})"
        figures = f"Estimate for {self.turns:,} turns: {price}, and {time}, going by {self.basis}."
        return f"{figures} {self.caveat}".rstrip()


# Claude Fable 5 on FireRed, from the log at github.com/QingzeHu/pokemon-vision-agent.
PUBLISHED = Habits(reply_tokens=227, handoff_tokens=598, notes_chars=884, seconds=9.9)
# Kimi K3, from the study that followed. It gives the notes' sizes, how often they were written and the two
# bills, $16.60 and $22.85. The reply's length and the tokens for a character are fitted to those.
_KIMI_TOLD_WHAT_TO_KEEP = replace(
    PUBLISHED,
    reply_tokens=208,
    notes_chars=700,
    tokens_per_notes_char=0.365,
)
_KIMI_ON_A_BLANK_PAGE = replace(_KIMI_TOLD_WHAT_TO_KEEP, reply_tokens=213, notes_chars=2000)
_BUILTIN_SECONDS = 0.02
_TOKENS_PER_PROMPT_CHAR = 0.3
_TURN_FRAMING_TOKENS = 10
# A guess at how much of a notebook of pages is opened in a turn.
_SHOWN_OF_PAGES = 0.25
# No context holds more turns than this.
_LONGEST_WINDOW = 20_000
_SCULPTOR_PROMPT_TOKENS = 1000
_SCULPTOR_QUESTION_TOKENS = 60

# How much less and more than its basis a model may write. A Kimi K3 run kept 2.4 times the published notes.
_SPREAD_OF_ANOTHER_MODEL = (0.5, 2.5)
_SPREAD_OF_THE_SAME_MODEL = (0.8, 1.25)


def estimate(
    setup: Setup, console: Console, turns: int, like: Run | None = None, tier: Tier | None = None
) -> Estimate:
    rule = setup.rule or NEW
    basis, habits = (like.name, habits_of(like)) if like else _published_habits(setup.model, rule)
    if setup.model.provider == BUILTIN and not like:
        habits = replace(habits, seconds=_BUILTIN_SECONDS)
    seen = like.header.setup.model if like else None
    same_model = seen is not None and (seen.model, seen.effort) == (setup.model.model, setup.model.effort)
    low, high = _SPREAD_OF_THE_SAME_MODEL if same_model else _SPREAD_OF_ANOTHER_MODEL
    cases = [_scaled(habits, factor) for factor in (low, 1, high)]
    # A gated sculptor may never be asked, or may spend its whole budget.
    costs = [
        _costs(setup, console, case, turns, tier, used) for case, used in zip(cases, (0, 0.5, 1), strict=True)
    ]
    askers = 2 if setup.sculptor and policy_of(setup.sculptor).consult == "every_turn" else 1
    return Estimate(
        turns=turns,
        basis=basis,
        cost_usd=_range([None if own is None or outer is None else own + outer for own, outer in costs]),
        sculptor_usd=_range([outer for _, outer in costs]) if setup.sculptor else None,
        seconds=Range(*(case.seconds * turns * askers for case in cases)),
        usage=_usage(_calls(setup.model, rule, console, habits, turns)),
        caveat=" ".join(filter(None, (_effort_caveat(setup, seen, same_model), notebook_caveat(setup)))),
    )


def notebook_caveat(setup: Setup) -> str:
    is_own = setup.rule and setup.rule.notebook_kind == "custom"
    return "It leaves out any model that your notebook calls." if is_own else ""


def _effort_caveat(setup: Setup, seen: ModelSettings | None, same_model: bool) -> str:
    model = setup.model
    sculptor = setup.sculptor
    if not same_model and (model.effort or (seen and seen.effort)):
        return (
            f"It takes no account of the effort: how much {model.name} reasons at "
            f"{model.effort or 'its default'} is not known, and may be outside this range. "
            "Play a few turns, and give that run to `harness estimate --like`."
        )
    return "It takes no account of the sculptor's effort." if sculptor and sculptor.model.effort else ""


def _published_habits(model: ModelSettings, rule: Rule) -> tuple[str, Habits]:
    if "kimi-" not in model.model.lower():
        return "the published FireRed run", PUBLISHED
    told = rule.prompts.memory.startswith(OLD.prompts.memory)
    return "the published Kimi K3 study", _KIMI_TOLD_WHAT_TO_KEEP if told else _KIMI_ON_A_BLANK_PAGE


def _notes_tokens(rule: Rule, habits: Habits) -> float:
    return min(habits.notes_chars, rule.page_bytes) * habits.tokens_per_notes_char


def habits_of(run: Run) -> Habits:
    calls = [event for event in run.events if isinstance(event, Call) and event.role != "sculptor"]
    # A function's relayed reply has the time of its side calls, and they have the tokens.
    paid = [call for call in calls if not call.reply.relayed]
    counted = [(call.role, call.reply.usage) for call in paid if call.reply.usage]
    turns = len(run.turns)
    if not turns or not counted:
        raise InputError(f"{run.name} has no token counts to estimate from.")
    handoffs = [usage.output for role, usage in counted if role == "handoff"]
    # Calls without counts are taken to be like the others.
    coverage = len(counted) / len(paid)
    habits = Habits(
        reply_tokens=sum(usage.output for role, usage in counted if role != "handoff") / coverage / turns,
        handoff_tokens=sum(handoffs) / len(handoffs) if handoffs else PUBLISHED.handoff_tokens,
        notes_chars=sum(len(turn.notes) for turn in run.turns) / turns,
        seconds=sum(call.seconds for call in calls if call.role != "side") / turns,
    )
    model = run.header.setup.model
    rule = run.header.setup.rule
    console = run.header.rom.console
    if rule is None:
        return habits
    modelled = _usage(_calls(model, rule, console, habits, turns)).input
    return replace(habits, input_scale=sum(usage.input for _, usage in counted) / coverage / modelled)


def _scaled(habits: Habits, factor: float) -> Habits:
    names = ("reply_tokens", "handoff_tokens", "notes_chars", "seconds")
    return replace(habits, **{name: getattr(habits, name) * factor for name in names})


def _calls(model: ModelSettings, rule: Rule, console: Console, habits: Habits, turns: int) -> _Calls:
    """The calls of a window. Each reads what the one before wrote to the cache."""
    shown = Preamble(rule, console)
    picture = picture_tokens(model, *(side * rule.controls.scale for side in SCREEN_SIZES[console]))
    prompts = shown.system + msgspec.json.encode(shown.tools).decode()
    known = len(prompts) * _TOKENS_PER_PROMPT_CHAR + TOOL_USE_TOKENS * bool(shown.tools)
    notes = _notes_tokens(rule, habits) * (_SHOWN_OF_PAGES if rule.notebook_kind == "pages" else 1)
    notes += len(rule.prompts.notes_frame) * _TOKENS_PER_PROMPT_CHAR * bool(notes)
    later = habits.reply_tokens + _TURN_FRAMING_TOKENS + picture + notes * (rule.notes_shown == "every_turn")
    handoff = min(habits.handoff_tokens, (rule.memory_bytes or math.inf) * habits.tokens_per_notes_char / 2)
    length = min(turns, _LONGEST_WINDOW) if rule.window_kind == "whole" else rule.handoff_every
    length = max(1, min(length, math.ceil(((rule.handoff_tokens or 1e12) - known) / later)))
    has_handoff = ending_of(rule.window_kind) == "handoff"
    after_the_first = max(0, 1 - length / max(turns, 1))
    carried = handoff if has_handoff or not rule.window else later * rule.window.keep_turns * after_the_first
    if rule.window_kind == "masked":
        words = (habits.reply_tokens + 2 * _TURN_FRAMING_TOKENS) * after_the_first
        older = words * max(0, turns - 2 * length) / 2
        # Claude's cache ends only where a request did, and so at a screenshot that has since been erased.
        cached = 0 if "claude" in model.model else older
        carried = words * length + older - cached
        known += cached
    # What each call adds to the input, and what it writes.
    steps = [(carried + notes + picture, habits.reply_tokens), *[(later, habits.reply_tokens)] * (length - 1)]
    if has_handoff:
        steps.append((habits.reply_tokens + len(rule.prompts.handoff) * _TOKENS_PER_PROMPT_CHAR, handoff))
    windows, rest = divmod(turns, length)
    calls = []
    for index, (new, output) in enumerate(steps):
        usage = Usage(
            cache_write=round(new * habits.input_scale),
            cache_read=round(known * habits.input_scale),
            output=round(output),
        )
        calls.append((usage, windows + (index < rest)))
        known += new
    return calls


def _usage(calls: _Calls) -> Usage:
    return sum((Usage(*(n * times for n in msgspec.structs.astuple(call))) for call, times in calls), Usage())


def _cost(calls: _Calls, model: ModelSettings, tier: Tier | None) -> float | None:
    prices = expected_prices(model, tier)
    return None if prices is None else sum(cost_of(call, prices) * times for call, times in calls)


def _costs(
    setup: Setup, console: Console, habits: Habits, turns: int, tier: Tier | None, budget_used: float
) -> tuple[float | None, float | None]:
    """The player's and the sculptor's."""
    rule = setup.rule or NEW
    own = _cost(_calls(setup.model, rule, console, habits, turns), setup.model, tier)
    if setup.sculptor is None:
        return own, 0.0
    policy = policy_of(setup.sculptor)
    model = setup.sculptor.model
    always = _cost(_consultations(rule, _calls(model, rule, console, habits, turns), habits), model, tier)
    if policy.consult == "every_turn":
        return own, always
    return own, always and policy.budget_share * budget_used * (own or always)


def _consultations(rule: Rule, calls: _Calls, habits: Habits) -> _Calls:
    """A sculptor that always passes reads each turn once, with a question and its own last answer."""
    extra = round(_SCULPTOR_QUESTION_TOKENS + _notes_tokens(rule, habits) + habits.reply_tokens)
    consultations = []
    for index, (call, times) in enumerate(calls if rule.window else calls[:-1]):
        cached = call.cache_read + _SCULPTOR_PROMPT_TOKENS + extra * index
        consultations.append((Usage(0, call.cache_write + extra, cached, call.output), times))
    return consultations


def _range(costs: list[float | None]) -> Range | None:
    known = [cost for cost in costs if cost is not None]
    return Range(*known) if len(known) == len(costs) else None
