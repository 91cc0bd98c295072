"""Invariant 1: a request holds the rule's words, screenshots, the model's own words, and nothing else."""

import io
import re

import pytest
from PIL import Image

from harness import prompts
from harness.emulator.screenshots import frame_of_png
from harness.memory.editions import SHIPPED
from tests.support.playing import play
from tests.support.server import Server

SETTINGS = {
    *("model", "tools", "tool_choice", "system", "stream", "stream_options", "thinking", "cache_control"),
    *("max_tokens", "max_completion_tokens", "prompt_cache_key"),
}


@pytest.mark.parametrize(
    ("model", "name", "rom"),
    [
        ("kimi-k3", "new", "courier"),
        ("claude-fable-5-2", "old", "courier-gba"),
        ("kimi-k3", "lean", "courier"),
    ],
)
def test_every_part_of_every_request_is_accounted_for(model, name, rom):
    answers = []
    with Server(keep=True) as server:
        script = server.script
        server.script = lambda prompt: answers.append(script(prompt)) or answers[-1]
        run = play(server, model, rule=name, rom=rom, turns=45)
    rule = SHIPPED[name]
    pages = {"", *(turn.notes for turn in run.turns)}
    allowed = {prompts.NEW.prompts.opening, rule.prompts.handoff, "ok", "saved"}
    allowed |= {prompts.NEW.prompts.notes_frame.replace("{notes}", page) for page in pages}
    allowed |= {prompts.NEW.prompts.handoff_frame.replace("{handoff}", answer.text) for answer in answers}
    system = prompts.NEW.prompts.system.format(press_tool="press_button", memory=rule.prompts.memory)
    said = {(answer.text, answer.thinking) for answer in answers}

    newest = []
    for prompt in server.prompts:
        assert prompt.system == system.format(notes_tool="update_notes")
        assert prompt.tools == server.prompts[0].tools
        assert set(prompt.options) <= SETTINGS
        for message in prompt.messages:
            if message.role == "assistant":
                assert (message.text, message.thinking) in said
                continue
            rest = message.text
            for text in sorted(allowed, key=len, reverse=True):
                rest = rest.replace(text, "")
            assert rest.strip() == ""
        newest += prompt.messages[-1].pngs

    assert [frame_of_png(png) for png in newest] == [turn.frame for turn in run.turns]
    picture = Image.open(io.BytesIO(newest[-1]))
    assert picture.size == ((480, 320) if rom == "courier-gba" else (320, 288))
    assert not picture.text


def test_no_prompt_names_a_game():
    words = " ".join(str(text) for name, text in vars(prompts).items() if name.isupper())
    assert "screenshot" in words
    assert not re.search(r"pok[eé]mon|courier|firered|nintendo|parcel|badge", words, re.IGNORECASE)
