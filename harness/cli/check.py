"""`harness check ROM`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.options import Json, new_app

if TYPE_CHECKING:
    from harness.emulator.rom_check import RomCheck

app = new_app()

_SAVE_NAMES = {"sram": "SRAM", "mbc2": "MBC2 RAM", "eeprom": "EEPROM", "flash": "flash"}


@app.command()
def check(
    name: Annotated[str, typer.Argument(metavar="ROM", help="A ROM, a zip, or a bundled game's name.")],
    core: Annotated[
        str | None, typer.Option("--core", metavar="CORE", help="pyboy, mgba or the path of an mGBA core.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="A battery save to start from.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A .png file or a folder for the sheet. Default: logs/."),
    ] = None,
    milestones: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The referee's file. Default: by the ROM's header.")
    ] = None,
    json: Json = False,
) -> None:
    """Play a little with no key, write a sheet of screenshots, and test saves, replay and presses."""
    from msgspec.structs import asdict

    from harness.common.terminal import say, show, show_json
    from harness.emulator.cores import choose_core
    from harness.emulator.rom import load_rom
    from harness.emulator.rom_check import check_rom
    from harness.emulator.saves import load_save
    from harness.record.locate import LOGS
    from harness.referee.files import choose_file
    from harness.referee.readout import describe, read_out

    rom = load_rom(name)
    chosen = choose_core(rom, core)
    battery = load_save(save, rom) if save else None
    file = choose_file(milestones, rom)
    sheet = out if out and out.suffix.lower() == ".png" else (out or LOGS) / f"check-{rom.info.name}.png"
    say(f"Trying {rom.info.name}...")
    result = check_rom(rom, chosen, battery, sheet)
    referee = read_out(rom, chosen, battery, file) if file and result.ok else None
    if json:
        show_json({**asdict(result), "referee": referee})
    else:
        show("\n".join(f"{label:<13}{text}" for label, text in _rows(result)))
        if result.ok:
            show(f"{'Referee':<13}" + f"\n{'':<13}".join(describe(referee)))
    if not result.ok:
        raise typer.Exit(1)


def _rows(result: "RomCheck") -> list[tuple[str, str]]:
    from harness.emulator.interface import CONSOLE_NAMES

    rom, core = result.rom, result.core
    if result.save_type in _SAVE_NAMES:
        save = f"{_SAVE_NAMES[result.save_type]}, {result.save_bytes:,} bytes"
    else:
        save = "none" if result.save_type == "none" else "not stated in the ROM; the core will detect it"
    header = " ".join(filter(None, (rom.title, rom.code)))
    return [
        ("ROM", f"{rom.name} ({header})" if header else rom.name),
        ("SHA-256", rom.sha256),
        ("Console", CONSOLE_NAMES[rom.console]),
        ("Core", f"{'PyBoy' if core.name == 'pyboy' else 'mGBA'} {core.version}"),
        ("Save type", save),
        ("Clock", "pinned to emulated time" if result.clock else "none"),
        ("Settling", f"{result.capped_turns} of {result.turns} turns ran to the cap"),
        *(
            (finding.name.capitalize(), f"{'ok' if finding.passed else 'FAILED'}. {finding.detail}")
            for finding in result.findings
        ),
        ("Sheet", result.sheet or "none"),
    ]
