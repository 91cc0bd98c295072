"""Records written from a script, small for tests and large for benchmarks, and a player who forgets."""

import json
import random
import re
from functools import cache, lru_cache

import numpy as np
from msgspec.structs import replace

from harness.emulator.interface import RomInfo
from harness.emulator.screenshots import encode_png, frame_of
from harness.models.interface import ModelSettings, Reply, ToolCall, Usage
from harness.record.events import Call, Ended, Handoff, Notes, Played, Scene, Sculpted, Totals
from harness.record.header import FORMAT, Header, Setup
from harness.record.run import Run
from harness.record.writer import create_run, new_id, versions
from tests.support.courier_player import courier_player

START = 1_800_000_000
DIRECTIONS = ("up", "down", "left", "right")


def write_run(path, turns, notes=None, *, play=None, thoughts=None, handoffs=None, scale=2):
    """Write a finished run of `turns` turns, and open it.

    `notes`, `thoughts` and `handoffs` map turns to text; notes may be `(text, by)`. `play(turn)` gives the
    pixels shown (or None) and the buttons pressed. By default there are no screenshots.
    """
    notes, thoughts, handoffs = notes or {}, thoughts or {}, handoffs or {}
    play = play or (lambda turn: (None, random.Random(turn).choices([*DIRECTIONS, "a"], k=3)))
    model = ModelSettings(name="scripted", provider="scripted", model="scripted")
    header = Header(
        format=FORMAT,
        id=new_id(),
        created=START,
        setup=Setup(model=model, rule_name="new", rule=None, fingerprint=""),
        rom=RomInfo(name="scripted.gba", sha256="", console="gba"),
        core=None,
        versions=versions(),
    )
    totals = Totals()
    with create_run(path, header) as writer:

        def look(turn):
            pixels, buttons = play(turn)
            frame = None if pixels is None else frame_of(pixels, scale)
            if frame and not writer.has_frame(frame):
                writer.store_frame(frame, encode_png(pixels, scale))
            return frame, tuple(buttons)

        frame, buttons = look(1)
        writer.append(Scene(turn=0, at=START, cause="boot", frame=frame))
        for turn in range(1, turns + 1):
            now = {"turn": turn, "at": START + 10 * turn}
            following, next_buttons = look(min(turn + 1, turns))
            reply = Reply(text=thoughts.get(turn, ""), usage=Usage(fresh_input=900, output=90), cost_usd=0.01)
            played = Played(
                **now, frame=frame, buttons=buttons, frames=60, settled=True, next_frame=following
            )
            events = [Call(**now, role="player", reply=reply), played]
            if isinstance(notes.get(turn), str):
                events.insert(1, Notes(**now, text=notes[turn], by="player"))
            elif turn in notes:
                text, by = notes[turn]
                if by != "user":
                    action = "rollback" if by == "rollback" else "rewrite_context"
                    events.append(Sculpted(**now, action=action, trigger="stall", reason="scripted"))
                events.append(Notes(**now, text=text, by=by))
            if turn in handoffs:
                events.append(Handoff(**now, text=handoffs[turn]))
            for event in events:
                totals.count(event)
                writer.append(event)
            frame, buttons = following, next_buttons
        writer.append(Ended(turn=turns, at=START + 10 * turns, outcome="turn_limit", totals=totals))
    return Run(path)


class ForgetfulCourier:
    """The scripted player, from whose notes one password is `struck`, some turns after it was written.

    Passwords count from 0. It was still needed if the player later `missed` it.
    """

    def __init__(self, password, after_turns):
        self.struck, self.missed = "", False
        self._password, self._turns_left, self._page = password, after_turns, ""

    def play(self, request):
        reply = courier_player(request)
        self.missed |= reply.text.startswith("I do not have the words")
        if self.struck or not reply.calls:
            return reply
        self._page = json.loads(reply.calls[0].arguments).get("notes", self._page)
        passwords = re.findall(r"The words of \w+ are [A-Z ]+", self._page)
        self._turns_left -= len(passwords) > self._password
        if self._turns_left >= 0:
            return reply
        self.struck, press = passwords[self._password], reply.calls[-1]
        page = json.dumps({"notes": self._page.replace(f"\n- {self.struck}.", "")})
        return replace(reply, calls=(ToolCall(f"{press.id}_notes", request.tools[1].name, page), press))


@cache
def _tile(kind):
    shades = np.random.default_rng(kind).integers(1, 9, (8, 8), dtype=np.uint32) * 28
    return (shades * 0x010101 | 0xFF000000).repeat(2, axis=0).repeat(2, axis=1)


@lru_cache(maxsize=256)
def _column(number):
    return np.vstack([_tile(int(kind)) for kind in np.random.default_rng(number).integers(0, 24, 10)])


def landscape(x, turn):
    """An endless road, seen from `x` pixels along it. Water ripples and a spark falls at random, so that
    hardly two screenshots are equal."""
    first = x // 16
    ground = np.hstack([_column(number) for number in range(first, first + 16)])
    pixels = ground[:, x % 16 : x % 16 + 240].copy()
    pixels[:16, :32] = np.hstack([_tile(100 + turn % 4)] * 2)
    pixels[72:88, 112:128] = _tile(99)
    spark = random.Random(turn)
    pixels[spark.randrange(160), spark.randrange(240)] = 0xFF00FFFF
    return pixels


def with_text(pixels, line):
    """A text box in which each `line` number has its own letters."""
    letters = np.random.default_rng(line).integers(0, 26, (2, 26))
    glyphs = [[_tile(200 + int(letter))[::2, ::2] for letter in row] for row in letters]
    pixels[120:] = 0xFFFFFFFF
    pixels[128:144, 16:224] = np.block(glyphs)
    return pixels


def walking(position):
    """A `play` for a player who is `position(turn)` pixels along the road."""

    def play(turn):
        direction = "right" if position(turn + 1) >= position(turn) else "left"
        return landscape(position(turn), turn), [direction] * 3

    return play


def prose(rng, words):
    """A sentence of made-up words, from a vocabulary of a few thousand."""
    syllables = ["ba", "ko", "mi", "ru", "ta", "lo", "zu", "na", "vi", "do", "pa", "shi", "gu", "ri", "mo"]
    return " ".join("".join(rng.choices(syllables, k=3)) for _ in range(words)).capitalize() + "."


def long_run(path, turns, versions, *, screenshots=False):
    """Thoughts, handoffs and about 2,000 characters of notes, of which four sentences change each time."""
    rng = random.Random(turns)
    lessons = [prose(rng, 8) for _ in range(30)]
    notes = {}
    for version in range(1, versions + 1):
        lessons[rng.randrange(30)] = prose(rng, 8)
        reworded = rng.randrange(30)
        lessons[reworded] = f"{lessons[reworded].rsplit(' ', 1)[0]} {prose(rng, 1).lower()}"
        lines = [" ".join(lessons[start : start + 3]) for start in range(0, 30, 3)]
        state = f"Location: {prose(rng, 3)} HP {rng.randrange(40)}/40.\nGoal: find {prose(rng, 3).lower()}"
        notes[version * turns // versions] = "\n".join([state, "Lessons:", *lines])
    return write_run(
        path,
        turns,
        notes,
        play=walking(lambda turn: 48 * turn) if screenshots else None,
        thoughts={turn: " ".join(prose(rng, 12) for _ in range(4)) for turn in range(1, turns + 1)},
        handoffs={turn: " ".join(prose(rng, 12) for _ in range(15)) for turn in range(20, turns + 1, 20)},
    )
