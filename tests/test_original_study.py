"""Every command of docs/original-study.md, against the strict server and on Courier for the Advance."""

import shlex
import shutil
from pathlib import Path

import pytest

from harness.emulator.bundled import bundled_roms
from harness.record.locate import find_runs
from tests.support.command import harness
from tests.support.manual import ROOT, blocks
from tests.support.server import Answer, Server, notes, play, press

PAGE = "original-study.md"
STUDY = "studies/original.toml"
ERRAND = "Goal: get the parcel from the mart."
OLD_PAGES = {1: ERRAND, 10: "Parcel delivered.\nGoal: go north to the forest.", 30: ERRAND}
NEW_PAGES = {5: "CONFIRMED: doors only open after pressing Select twice."}


@pytest.fixture(autouse=True)
def checkout():
    shutil.copytree(ROOT / "studies", "studies")
    Path("roms").mkdir()


def put_rom(header=b""):
    rom = bytearray(bundled_roms()["courier-gba"].read_bytes())
    rom[0xA0 : 0xA0 + len(header)] = header
    Path("roms/firered.gba").write_bytes(rom)
    Path("roms/firered.sav").write_bytes(b"\xff" * 32768)


def failing_as_in_the_study(prompt):
    """It counts its turns in its handoffs."""
    opening = prompt.messages[0].text
    before = int(opening.partition("Turns: ")[2].split()[0]) if "Turns: " in opening else 0
    if prompt.is_handoff:
        return Answer(f"Turns: {before + 20}")
    turn = before + sum(bool(message.pngs) for message in prompt.messages)
    page = (OLD_PAGES if "your current objective" in prompt.system else NEW_PAGES).get(turn)
    walk = play(prompt).calls[-1:] or [press("a")]
    return Answer("Walking on.", [notes(page), *walk] if page else walk)


@pytest.mark.slow
def test_the_page_plays_the_study_and_finds_both_failures():
    put_rom()
    study = Path(STUDY)
    study.write_text(
        study.read_text().replace("turns = 2000", "turns = 110").replace("seeds = 6", "seeds = 2")
    )
    shown = {}
    with Server(failing_as_in_the_study) as server:
        for line in "".join(blocks(PAGE, "sh")).splitlines():
            program, *words = shlex.split(line)
            assert program == "harness"
            address = ["--base-url", server.base_url("kimi-k3")] if words[0] == "sweep" else []
            shown[" ".join(words[:3])] = harness(*words, *address, env=server.env).stdout
    assert "memory is valid" in shown["check roms/firered.gba --save"]
    assert "4 of 4 runs finished" in shown[f"sweep {STUDY}"]
    assert "Conclusion" in shown["compare original --plots"]
    assert shown["notes stats original"].count("kimi-k3-") >= 4
    under_old = shown["notes audit original/kimi-k3-old-seed1"].lower()
    assert "dropped" in under_old and "resurrected" in under_old
    assert "born" in shown["notes trace original/kimi-k3-old-seed1"]
    assert "entrenched" in shown["notes audit original/kimi-k3-new-seed1"].lower()
    assert {run.header.rom.name for run in find_runs(["original"])} == {"firered.gba"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "said"), [(b"BPRE", "memory is not yet valid"), (b"BPRJ", "No milestone file")]
)
def test_a_translation_with_other_addresses_is_told_of(code, said):
    put_rom(b"POKEMON FIRE" + code)
    assert said in harness("check", "roms/firered.gba").stdout


def test_a_study_that_names_a_rom_plays_no_other():
    assert "no ROM at roms/firered.gba" in harness("sweep", STUDY, "--model", "random", expect=2).stderr
    assert "--rom" in harness("sweep", STUDY, "--model", "random", "--rom", "", expect=2).stderr
    for nothing in ('""', "[]"):
        Path("empty.toml").write_text(f'model = "random"\nrom = {nothing}')
        assert "rom" in harness("sweep", "empty.toml", expect=2).stderr
    assert not Path("logs").exists()
