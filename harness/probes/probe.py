"""A whole probe, for the command line and for Python: who reads, what is asked, and the report."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.models.hosted import in_the_hosts_form
from harness.models.hosts import HOSTS
from harness.models.interface import ModelSettings, Reply, Request, UserMessage
from harness.probes import questions, store
from harness.probes.reader import MemoryReader
from harness.probes.store import Lapse, ProbeAnswer, Report
from harness.probes.windows import WindowProbe, memory_message, windows_of
from harness.record import events as ev
from harness.record.held import MemoryLog
from harness.record.run import Run
from harness.session.options import Options
from harness.state import load

_ASIDE = "Before you play on, answer this in plain text, without calling a tool:\n{question}"


def probe(
    run: Run,
    turn: int | None,
    options: Options,
    *,
    ask: str | None = None,
    file: Path | None = None,
    dry_run: bool = False,
    interrupted: Callable[[], bool] = lambda: False,
) -> Report:
    """With a `turn`, only that moment is probed."""
    if ask is not None and (file or not ask.strip()):
        raise InputError("Give either --ask with a question, or --questions with a file.")
    if ask is None and run.header.setup.rule and "save" in run.header.setup.rule.hooks:
        raise InputError(f"{run.name} keeps a store, which only its notebook's code can read. Try --ask.")
    last = run.totals.turns if turn is None else turn
    events = [event for event, _ in run.read() if event.turn <= last]
    asked = questions.from_file(file) if file else []
    if not ask and not file:
        asked = questions.from_referee(run, events)
    with closing(MemoryReader(run, options, interrupted)) as reader:
        answers: list[ProbeAnswer] = []
        findings: list[Lapse] = []
        if ask:
            request = _moment(run, events, reader.settings, ask)
            estimate = reader.announce([request])
            text = None if dry_run else reader.ask(request)
            if not dry_run and not reader.halt:
                answers = [ProbeAnswer(last, ask, text, None, None)]
        else:
            windows = windows_of(events)
            if not windows:
                raise InputError(
                    f"No window of {run.name} has ended, so there is nothing to probe. Try --ask."
                )
            probing = WindowProbe(reader, asked, windows if turn is None else windows[-1:])
            estimate = reader.announce(probing.requests())
            if not dry_run:
                answers, findings = probing.ask_all(last if turn is None else None)
    report = Report(
        run_id=run.header.id,
        reader=reader.settings.name,
        questions=ask or (file.name if file else "milestones"),
        answers=answers,
        findings=findings,
        estimate_usd=estimate,
        cost_usd=reader.cost_usd,
        stopped=reader.halt.detail if reader.halt else None,
        capped=reader.halt is not None and reader.halt.outcome == "cost_limit",
    )
    if report.answers and ask is None and turn is None and _is_news(run, report):
        store.add(run, report)
    return report


def _is_news(run: Run, report: Report) -> bool:
    costs = {"estimate_usd": report.estimate_usd, "cost_usd": report.cost_usd}
    return all(replace(kept, **costs) != report for kept in store.reports_on(run))


def _moment(run: Run, events: list[ev.Event], reader: ModelSettings, question: str) -> Request:
    """All that the player would be shown next. An imported run holds only its notes and handoffs."""
    aside = UserMessage((_ASIDE.format(question=question),))
    if run.header.imported:
        held = MemoryLog(events).now
        memory = memory_message(held.notes, held.handoff)
        return Request(system="You are playing a video game.", tools=(), messages=(memory, aside))
    state = load(run, events[-1].turn if events else 0)
    if not state.frame:
        raise InputError(f"{run.name} has shown no screen yet.")
    if "show" in state.rule.hooks and state.conversation.shown is None:
        raise InputError(
            f"The notebook had shown nothing yet after turn {state.turn}. Ask about an earlier turn."
        )
    request = state.request("player")
    player = state.setup.model
    messages = request.messages
    if (reader.provider, reader.model) != (player.provider, player.model):  # Signatures are a model's own.
        messages = tuple(
            replace(each, raw=Reply().raw) if isinstance(each, Reply) else each for each in messages
        )
    if reader.provider in HOSTS:
        messages = in_the_hosts_form(messages, reader)
    return replace(request, messages=(*messages, aside), json_schema=None)
