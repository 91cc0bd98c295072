"""One turn from a shell: the options make a reply, and what follows is text and picture files."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from harness.common import user_index
from harness.common.files import write_whole
from harness.drivers import views
from harness.drivers.seat import Seat, call_of
from harness.errors import HarnessError, InputError
from harness.models.interface import Request, ToolCall
from harness.record.run import Run
from harness.session.options import Options
from harness.tools import notes_tool

_TOLD_TO_STOP = "told-to-stop"


@dataclass(frozen=True)
class TurnCommand:
    """What the options of one `harness turn` ask for. It is false if they only ask to look."""

    presses: Sequence[str]
    say: str | None
    notes: str | None
    calls: Sequence[tuple[str, str]]

    def __bool__(self) -> bool:
        return bool(self.presses or self.calls) or self.say is not None or self.notes is not None

    def calls_for(self, request: Request) -> Iterator[ToolCall]:
        yield from (ToolCall("", tool, arguments) for tool, arguments in self.calls)
        if self.notes is not None:
            tool = notes_tool(request.tools)
            if not tool:
                others = ", ".join(tool.name for tool in request.tools[1:])
                advice = f" Use --call with one of {others}." if others else ""
                raise InputError(f"This rule has no tool that takes --notes.{advice}")
            yield call_of(tool.name, {"notes": self.notes})
        if self.presses:
            buttons = " ".join(self.presses).replace(",", " ").split()
            yield call_of(request.tools[0].name, {"buttons": buttons})


class TurnOutput(Struct):
    text: str
    screenshot: str | None
    due: views.Awaited
    ended: bool


def take_turn(run: Run, options: Options, command: TurnCommand) -> TurnOutput:
    one_window = run.header.setup.model.one_window
    with Seat(run, options) as seat:
        if command:
            request = seat.question()
            if one_window and user_index.recall(_TOLD_TO_STOP, run.header.id):
                raise InputError(f"Nothing was done. {views.STOP.new[0]}")
            view = seat.answer(list(command.calls_for(request)), command.say or "")
        else:
            view = seat.overview()
    if one_window:  # Only a bare command, which is how an agent starts, lifts this.
        user_index.remember(_TOLD_TO_STOP, run.header.id, "yes" if view.due == "stop" else "")
    try:
        return _shown(view, run.path, options, retell=not command)
    except OSError as error:
        advice = "Nothing is lost. Once that is mended, run this command again with no answer."
        raise HarnessError(f"Cannot write a screenshot beside the run: {error.strerror}. {advice}") from error


def _shown(view: views.PlayerView, folder: Path, options: Options, *, retell: bool) -> TurnOutput:
    pictures = _Pictures(folder)
    notebook = ["--notebook", options.notebook] if options.notebook else []
    command = shlex.join(["harness", "turn", str(folder), *notebook])
    blocks = list(map(pictures.spelled, (*view.mishaps, *view.new)))
    screenshot = pictures.write("screen", view.screenshot.png) if view.screenshot else None
    if view.due == "handoff":
        blocks.append(f"Answer with: {command} --say TEXT")
    if screenshot:
        blocks.append(f"Screenshot: {screenshot}")
    blocks.sort(key=views.is_bulky)
    if view.briefing:
        briefing = _briefing(view.briefing, command)
        path_bytes = len(f"Earlier picture: {screenshot}.earlier-100".encode())
        if retell and (earlier := views.retold(view.briefing, [*briefing, *blocks], path_bytes)):
            briefing += ["# So far", *map(pictures.spelled, earlier)]
        blocks = [*briefing, "# Now", *blocks]
    return TurnOutput("\n\n".join(blocks), screenshot, view.due, view.due == "end")


def _briefing(request: Request, command: str) -> list[str]:
    tools = [
        f"{tool.name}: {tool.description}\n{json.dumps(tool.parameters, ensure_ascii=False)}"
        for tool in request.tools
    ]
    ways = {'--press "up a"': f'calls {request.tools[0].name}; --press "" waits'}
    if writing := notes_tool(request.tools):
        ways["--notes PAGE"] = f"calls {writing.name}"
    if len(request.tools) > len(ways):
        ways["--call TOOL JSON"] = "calls any tool, and may be repeated"
    ways["--say TEXT"] = "is what you say: your thoughts, or plain text when you are asked for it"
    how = [
        f"Look at the screenshot, then run `{command}` with any of these. One command is one reply.",
        *(f"  {option:<18}{meaning}" for option, meaning in ways.items()),
        "It prints what follows, and replaces the screenshot. Go on until you are told to stop.",
        "Open only the pictures that it names, and keep no notes in files.",
    ]
    return [request.system, "# Tools", *tools, "# How to answer", "\n".join(how)]


class _Pictures:
    """They lie beside the run and not in it, under names that tell nothing, until the next command."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._earlier = 0
        ours = re.escape(self._folder.name) + r"\.(screen|earlier-\d+)\.png"
        for old in self._folder.parent.glob("*.png"):
            if re.fullmatch(ours, old.name):
                old.unlink(missing_ok=True)

    def spelled(self, part: views.TextOrPicture) -> str:
        if isinstance(part, str):
            return part
        self._earlier += 1
        return f"Earlier picture: {self.write(f'earlier-{self._earlier}', part.png)}"

    def write(self, label: str, png: bytes) -> str:
        path = self._folder.with_name(f"{self._folder.name}.{label}.png")
        write_whole(path, png)
        return str(path)
