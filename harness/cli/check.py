"""`harness check ROM`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from harness.cli.options import Json

_SAVE_NAMES = {
    "none": "none",
    "unknown": "not stated in the ROM; the core will detect it",
    "sram": "SRAM",
    "mbc2": "MBC2 RAM",
    "eeprom": "EEPROM",
    "flash": "flash",
}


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
    from harness.common.files import write_whole
    from harness.common.terminal import say, show, show_json
    from harness.emulator.cores import choose_core
    from harness.emulator.rom import load_rom
    from harness.emulator.rom_check import RomCheck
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
    tried = RomCheck(rom, chosen, battery)
    findings = tried.run()
    if tried.screens:
        sheet.parent.mkdir(parents=True, exist_ok=True)
        write_whole(sheet, tried.sheet())
    ok = all(finding.passed for finding in findings)
    settled = [screen.settled for turn, screen in tried.screens.items() if turn]
    referee = read_out(rom, chosen, battery, file) if file and ok else None
    facts = {
        "ok": ok,
        "rom": rom.info,
        "core": chosen.info,
        "save_type": rom.cartridge.save_type,
        "save_bytes": rom.cartridge.save_bytes,
        "clock": rom.cartridge.has_clock,
        "turns": len(settled),
        "capped_turns": settled.count(False),
        "findings": findings,
        "sheet": str(sheet) if tried.screens else None,
    }
    if json:
        show_json({**facts, "referee": referee})
    else:
        for label, text in _rows(facts).items():
            show(f"{label:<13}{text}")
        if ok:
            show(f"{'Referee':<13}" + f"\n{'':<13}".join(describe(referee)))
    if not ok:
        raise typer.Exit(1)


def _rows(facts: dict[str, Any]) -> dict[str, str]:
    from harness.emulator.interface import CONSOLE_NAMES

    rom, core, size = facts["rom"], facts["core"], facts["save_bytes"]
    header = f"{rom.title} {rom.code}".strip()
    return {
        "ROM": f"{rom.name} ({header})" if header else rom.name,
        "SHA-256": rom.sha256,
        "Console": CONSOLE_NAMES[rom.console],
        "Core": f"{'PyBoy' if core.name == 'pyboy' else 'mGBA'} {core.version}",
        "Save type": _SAVE_NAMES[facts["save_type"]] + (f", {size:,} bytes" if size else ""),
        "Clock": "pinned to emulated time" if facts["clock"] else "none",
        "Settling": f"{facts['capped_turns']} of {facts['turns']} turns ran to the cap",
        **{
            finding.name.capitalize(): f"{'ok' if finding.passed else 'FAILED'}. {finding.detail}"
            for finding in facts["findings"]
        },
        "Sheet": facts["sheet"] or "none",
    }
