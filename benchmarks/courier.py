"""How long Courier takes to win, and how far players without memory get."""

import shutil
from pathlib import Path
from statistics import median

from harness.api import play
from tests.support.courier_game import MILESTONES, stage_after
from tests.support.courier_player import blanked_player, courier_player

ROMS = ("courier", "courier-gba")
SOLVED_SEEDS = 30
BASELINE_SEEDS = 4


def run(scratch: Path) -> None:
    lengths, notes_bytes = [], []
    for seed in range(SOLVED_SEEDS):
        played_on, replayed_on = ROMS if seed % 2 else ROMS[::-1]
        played = play(courier_player, rom=played_on, seed=seed, turns=600, out=scratch / "run")
        turns = played.turns
        if played.status == "won" and stage_after(replayed_on, seed, turns) == MILESTONES:
            lengths.append(len(turns))
            notes_bytes.append(max(len(turn.notes.encode()) for turn in turns))
        else:
            print(f"seed {seed}: not won")
        shutil.rmtree(played.path)
    print(f"won on both consoles: {len(lengths)} of {SOLVED_SEEDS} seeds (target: all)")
    print(f"turns: {min(lengths)} to {max(lengths)}, median {median(lengths):.0f} (target: 300 to 600)")
    print(f"longest notes: {max(notes_bytes):,} bytes (limit: 8,000)")

    for name, player, target in (("random", "random", "at most 2"), ("blanked", blanked_player, "no win")):
        stages = []
        for seed in range(BASELINE_SEEDS):
            played = play(player, rom="courier", seed=seed, turns=2000, out=scratch / "run")
            stages.append(played.totals.milestones)
            shutil.rmtree(played.path)
        print(f"{name}, milestones in 2,000 turns: {stages} of {MILESTONES} (target: {target})")
