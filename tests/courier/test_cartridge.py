import re
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec

import pytest

from cartridge import art
from harness.emulator.bundled import GAMES
from harness.emulator.rom import load_rom

SOURCE = art.ART.parent
SDCC_VERSION = "4.2.0"


def test_the_bundled_roms_are_what_the_source_builds(tmp_path):
    if not shutil.which("sdcc") or not find_spec("ziglang"):
        pytest.skip("building Courier needs sdcc and ziglang")
    if f" {SDCC_VERSION} " not in subprocess.check_output(["sdcc", "--version"], text=True):
        pytest.skip(f"the bundled ROM was built with sdcc {SDCC_VERSION}")
    copy = shutil.copytree(SOURCE, tmp_path / "another folder")
    subprocess.run([sys.executable, copy / "build.py", "--out", tmp_path], check=True)
    built = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*.gb*")]
    assert len(built) == 5
    for path in built:
        assert (tmp_path / path).read_bytes() == (GAMES / path).read_bytes(), "run python cartridge/build.py"


@pytest.mark.parametrize(
    ("name", "title"), [("courier", "COURIER"), ("courier-gba", "COURIER"), ("courier-long", "COURIER LONG")]
)
def test_a_rom_has_its_title_and_one_empty_place_for_the_seed(name, title):
    rom = load_rom(name)
    assert rom.info.title == title
    assert re.findall(rb"COURIER-SEED(....)", rom.data, re.DOTALL) == [bytes(4)]


def longest(array):
    names = (SOURCE / "game" / "names.c").read_text(encoding="utf-8")
    entries = re.search(rf"{array}\[.*?= {{(.*?)}};", names, re.DOTALL)[1]
    return max(re.findall(r'"(\w+)"', entries), key=len)


@pytest.mark.parametrize(("width", "lines"), [(18, 3), (28, 2)])
def test_every_page_fits_the_box_and_the_font_with_the_longest_names(width, lines):
    fillings = {
        "@.|%": longest("people"),
        "#.": f"{longest('place_starts')} {longest('place_ends')}",
        r"\$.": f"{longest('colour_words')} {longest('animal_words')}",
        r"\*": longest("goods"),
        "&": longest("gear"),
    }
    story = (SOURCE / "game" / "story.c").read_text(encoding="utf-8")
    pages = "|".join(re.findall(r'"(.+?)"', story))
    for mark, filling in fillings.items():
        pages = re.sub(mark, filling, pages)
    assert set(pages) - {"|"} <= set(art.pictures("font"))
    too_long = [p for p in pages.split("|") if len(textwrap.wrap(p, width, break_on_hyphens=False)) > lines]
    assert too_long == []
