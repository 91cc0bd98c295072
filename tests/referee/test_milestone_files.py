"""The file format, and the shipped files on memory that is laid out as each game lays it out."""

import random
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from harness.emulator.headers import GB_CHECKSUM, gb_checksum
from harness.emulator.rom import load_rom, rom_from_bytes
from harness.errors import InputError
from harness.referee.files import EMPTY_START, choose_file, load_file, shipped
from harness.referee.judge import MemoryReading, Referee

GAME_BOY = {0xC000: 0x2000}
COLOR = {0x1D000: 0x1000}
ADVANCE = {0x0200_0000: 0x4_0000, 0x0300_0000: 0x8000}


class Memory:
    def __init__(self, regions, fill=bytes):
        self.regions = {start: bytearray(fill(size)) for start, size in regions.items()}

    def view(self, address, length):
        for start, data in self.regions.items():
            if start <= address <= start + len(data) - length:
                return memoryview(data)[address - start : address - start + length]
        return b""

    def __call__(self, spans):
        return [bytes(self.view(*span)) for span in spans]

    def put(self, address, value, size=1):
        self.view(address, size)[:] = value.to_bytes(size, "little")

    def set_bit(self, address, bit):
        self.view(address, 1)[0] |= 1 << bit


def holding(name, memory):
    file = shipped()[name]
    reading = Referee(file, file.consoles[0]).read(memory)
    return set(reading.holding) if reading.valid else None


def firered(block=0x0202552C):
    memory = Memory(ADVANCE)
    memory.put(0x03005008, block, 4)
    memory.put(0x030030F0, 0x08056535, 4)
    memory.put(0x030030FC, 0x08056A15, 4)
    return memory


def red():
    memory = Memory(GAME_BOY)
    memory.put(0xD732, 1)
    memory.put(0xD164, 0xFF)
    return memory


def crystal():
    memory = Memory(COLOR)
    memory.put(0x1D432, 2)
    return memory


def story(towns, parcel, badge_byte, badges, *others):
    """Each milestone's byte and bit, as the symbol tables give them."""
    return [
        *((f"Reached {town}", *place) for town, place in towns.items()),
        *zip(parcel, *zip(*parcel.values(), strict=True), strict=True),
        *((f"{badge} Badge", badge_byte, bit) for bit, badge in enumerate(badges.split())),
        *zip(("Chose a starter", "Entered the Hall of Fame"), *zip(*others, strict=True), strict=True),
    ]


KANTO_BADGES = "Boulder Cascade Thunder Rainbow Soul Marsh Volcano Earth"
KANTO = {"Viridian City": 1, "Pewter City": 2, "Cerulean City": 3, "Vermilion City": 5}
FIRERED = story(
    {town: (0xFF2, bit) for town, bit in KANTO.items()},
    {"Took the parcel": (0x10AE, 1), "Delivered the parcel": (0xFE5, 1)},
    *(0xFE4, KANTO_BADGES, (0xFE5, 0), (0xFE5, 4)),
)
RED = story(
    {town: (0xD70B, bit) for town, bit in KANTO.items()},
    {"Took the parcel": (0xD74E, 1), "Delivered the parcel": (0xD74B, 5)},
    *(0xD356, KANTO_BADGES, (0xD74B, 2), (0xD5A2, 0)),
)
CRYSTAL = story(
    {
        "Cherrygrove City": (0x1DCA6, 7),
        "Violet City": (0x1DCA7, 0),
        "Azalea Town": (0x1DCA7, 2),
        "Goldenrod City": (0x1DCA7, 4),
    },
    {"Took the egg": (0x1DA75, 6), "Delivered the egg": (0x1DA75, 7)},
    *(0x1D857, "Zephyr Hive Plain Fog Mineral Storm Glacier Rising", (0x1DA75, 2), (0x1DA7A, 4)),
)


@pytest.mark.parametrize(
    ("name", "new_game", "base", "flags"),
    [
        ("firered-leafgreen", firered, 0x0202552C, FIRERED),
        ("firered-leafgreen", lambda: firered(0x020255A8), 0x020255A8, FIRERED),
        ("red-blue", red, 0, RED),
        ("crystal", crystal, 0, CRYSTAL),
    ],
)
def test_each_flag_gives_its_milestone_and_no_other(name, new_game, base, flags):
    assert holding(name, new_game()) == set()
    assert {milestone for milestone, _, _ in flags} == set(shipped()[name].names)
    assert [goal.name for goal in shipped()[name].goals if goal.final] == ["Entered the Hall of Fame"]
    for milestone, address, bit in flags:
        memory = new_game()
        memory.set_bit(base + address, bit)
        assert holding(name, memory) == {milestone}


@pytest.mark.parametrize(
    ("name", "regions"), [("firered-leafgreen", ADVANCE), ("red-blue", GAME_BOY), ("crystal", COLOR)]
)
def test_garbage_at_boot_is_not_believed(name, regions):
    fills = [bytes, lambda size: b"\xff" * size, *[random.Random(0).randbytes] * 100]
    assert all(holding(name, Memory(regions, fill)) is None for fill in fills)


def test_a_save_block_on_the_move_is_not_believed():
    memory = firered()
    memory.put(0x0202552C + 0x1000, 0xFFFF_FFFF_FFFF_FFFF, 8)
    assert holding("firered-leafgreen", memory) == set()
    # The pointer has moved and the data has not, so these variables now lie where the badges should.
    memory.put(0x030030FC, 0, 4)
    memory.put(0x03005008, 0x0202552C + 0x1C, 4)
    assert holding("firered-leafgreen", memory) is None
    memory.put(0x030030FC, 0x08056A15, 4)
    assert "Earth Badge" in holding("firered-leafgreen", memory)


@pytest.mark.parametrize(
    ("name", "new_game", "change"),
    [
        ("firered-leafgreen", firered, (0x030030F0, 0, 4)),
        ("firered-leafgreen", firered, (0x0203ADFA, 2)),
        ("firered-leafgreen", firered, (0x03005008, 0, 4)),
        ("red-blue", red, (0xD164, 0)),
        ("crystal", crystal, (0x1D432, 0)),
    ],
)
def test_title_screens_recaps_and_half_loaded_saves_are_not_believed(name, new_game, change):
    memory = new_game()
    memory.put(*change)
    assert holding(name, memory) is None


def game_boy_header(title, **fields):
    data = bytearray(0x8000)
    data[0x134 : 0x134 + len(title)] = title
    data[0x147], data[0x14A] = fields.get("controller", 0x13), fields.get("abroad", 1)
    data[GB_CHECKSUM] = gb_checksum(data)
    return rom_from_bytes(bytes(data), "game.gb")


def advance_header(title_and_code):
    data = bytearray(0x400)
    data[:4], data[0xA0:0xB0], data[0xB2] = b"\x2e\0\0\xea", title_and_code, 0x96
    return rom_from_bytes(bytes(data), "game.gba")


@pytest.mark.parametrize(
    ("rom", "name"),
    [
        (load_rom("courier"), "courier-gb"),
        (load_rom("courier-gba"), "courier-gba"),
        (advance_header(b"POKEMON FIREBPRE"), "firered-leafgreen"),
        (advance_header(b"POKEMON LEAFBPGE"), "firered-leafgreen"),
        (advance_header(b"POKEMON FIREBPRD"), None),
        (advance_header(b"POKEMON FIREBPRJ"), None),
        (game_boy_header(b"POKEMON RED"), "red-blue"),
        (game_boy_header(b"POKEMON BLUE"), "red-blue"),
        (game_boy_header(b"POKEMON RED", controller=0x1B), None),
        (game_boy_header(b"POKEMON RED", abroad=0), None),
        (game_boy_header(b"PM_CRYSTAL\0BYTE\xc0"), "crystal"),
        (game_boy_header(b"PM_CRYSTAL\0BYTU\xc0"), "crystal"),
        (game_boy_header(b"PM_CRYSTAL\0BXTJ\xc0"), None),
        (game_boy_header(b"ANOTHER GAME"), None),
    ],
)
def test_the_header_chooses_the_file_and_other_languages_get_none(rom, name):
    assert choose_file(None, rom) == shipped().get(name)
    if name:
        assert choose_file(Path(name), rom) == shipped()[name]


def write(*conditions, **top):
    goals = [{"name": f"goal {number}", "when": [each]} for number, each in enumerate(conditions, 1)]
    Path("mine.toml").write_text(tomli_w.dumps({"milestone": goals, **top}), encoding="utf-8")
    return Path("mine.toml")


def test_every_kind_of_condition():
    memory = Memory(GAME_BOY)
    memory.put(0xC000, 0xC100, 2)
    memory.put(0xC104, 0x0201, 2)
    cases = [
        ({"pointer": 0xC000, "offset": 4, "size": 2, "equals": 0x0201}, True),
        ({"address": 0xC104, "size": 2, "big_endian": True, "equals": [7, 0x0102]}, True),
        ({"address": 0xC104, "bit": 9}, True),
        ({"address": 0xC104, "bit": 8}, False),
        ({"address": 0xC104, "bit": 8, "equals": 0}, True),
        ({"address": 0xC105, "at_least": 2, "at_most": 2}, True),
        ({"address": 0xC105, "at_least": 3}, False),
        ({"address": 0xC105, "at_most": 1}, False),
        ({"pointer": 0xC002, "equals": 0}, False),  # A null pointer leads nowhere, not to a zero.
    ]
    file = load_file(write(*(condition for condition, _ in cases)))
    found = Referee(file, "gb").read(memory).holding
    assert [name in found for name in file.names] == [expected for _, expected in cases]


GOOD = {"address": 0xC000, "equals": 1}


@pytest.mark.parametrize(
    ("condition", "top", "cause"),
    [
        ({"adress": 0xC000, "equals": 1}, {}, "Did you mean 'address'"),
        ({"address": 0xC000}, {}, "Give a test"),
        ({"equals": 1}, {}, "either `address` or `pointer`"),
        ({"address": 0xC000, "equals": 256}, {}, "can never hold"),
        ({"address": 0xC000, "at_least": 5, "at_most": 4}, {}, "can never hold"),
        ({"address": "0xC000", "equals": 1}, {}, r"milestone\[0\].when\[0\].address"),
        ({"address": 0x0200_0000, "equals": 1}, {}, "0x2000000 is not in the Game Boy"),
        ({"address": 0xDFFF, "size": 2, "equals": 1}, {}, "work RAM"),
        (GOOD, {"consoles": ["gba"]}, "is for gba"),
        (GOOD, {"milestone": []}, "length >= 1"),
        (GOOD, {"milestone": [{"name": "twin", "when": [GOOD]}] * 2}, "'twin' is taken"),
        (GOOD, {"milestone": [{"name": str(n), "when": [GOOD]} for n in range(1001)]}, "length <= 1000"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(condition, top, cause):
    with pytest.raises(InputError, match=cause):
        choose_file(write(condition, **top), load_rom("courier"))


def test_a_file_from_a_windows_editor_reads_the_same():
    clean = load_file(path := write(GOOD, name="宝可梦"))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_file(path) == clean


def test_a_missing_file_suggests_a_shipped_one():
    with pytest.raises(InputError, match="Did you mean 'crystal'"):
        load_file(Path("cristal"))


def judge_or_refuse(path):
    try:
        file = choose_file(path, load_rom("courier"))
    except InputError as error:
        assert "mine.toml" in str(error) and "\n" not in str(error)
    else:
        assert Referee(file, "gb").read(Memory(GAME_BOY, random.Random(0).randbytes)).holding <= {*file.names}


numbers = st.integers(0, 4) | st.integers(0xBFF0, 0xE010) | st.integers(-(2**70), 2**70)
values = numbers | st.booleans() | st.floats() | st.text(max_size=3) | st.dates() | st.lists(numbers)
keys = st.sampled_from(["pointer", "offset", "size", "big_endian", "bit", "equals", "at_least", "at_most"])


@given(st.sampled_from([GOOD, {"pointer": 0xC000, "bit": 3}, {}]), st.dictionaries(keys, values, max_size=2))
def test_any_condition_is_judged_or_refused(base, changes):
    judge_or_refuse(write(base | changes))


def test_any_damage_to_a_file_is_judged_or_refused():
    chance = random.Random(9)
    whole = write(GOOD, {"pointer": 0xC000, "bit": 70}, valid=[GOOD], consoles=["gb", "gbc"]).read_bytes()
    for _ in range(600):
        data, at = bytearray(whole), chance.randrange(len(whole))
        piece = chance.choice([b"", b"9" * 5000, b"[" * 5000, b"-", b"\n", whole[-at:], chance.randbytes(2)])
        data[at : at + chance.randrange(12)] = piece
        Path("mine.toml").write_bytes(data)
        judge_or_refuse(Path("mine.toml"))


def judged(referee, *readings):
    events = []
    for turn, reading in enumerate(readings):
        for _ in range(2):  # As after a checkpoint or a resume.
            events += referee.judge(reading, turn, {event.name for event in events})
    return events


def test_a_save_that_loads_some_turns_in_wins_nothing():
    file = shipped()["crystal"]
    first, last = file.names[0], file.names[-1]
    referee = Referee(file, "gbc", has_save=True)
    loaded, later = (
        MemoryReading(True, frozenset([first, last])),
        MemoryReading(True, frozenset(file.names[:2])),
    )
    events = judged(referee, MemoryReading(False), MemoryReading(False), loaded, MemoryReading(False), later)
    assert not any(event.final for event in events)
    score = referee.score(events)
    assert [each.name for each in score if each.held_at_start] == [first, last]
    assert [(each.name, each.turn) for each in score if each.turn] == [(file.names[1], 4)]
    # A crash after the first of the events leaves no win for the resumed run.
    assert not any(event.final for event in referee.judge(loaded, 2, {events[0].name}))


def test_after_a_save_that_holds_nothing_the_first_milestone_counts():
    file = shipped()["crystal"]
    referee = Referee(file, "gbc", has_save=True)
    events = judged(
        referee, MemoryReading(False), MemoryReading(True), MemoryReading(True, frozenset(file.names[-1:]))
    )
    assert [(event.name, event.final) for event in events] == [(EMPTY_START, False), (file.names[-1], True)]
    assert referee.score(events)[-1].turn == 2
