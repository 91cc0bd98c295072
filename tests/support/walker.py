"""An Advance cartridge that walks and talks with the timings of the games that users bring.

As in pret's pokefirered and pokered, directions are read while held, A counts only as it goes down, and
neither is heard during a step or a message. The top left corner shows counts, as its colour.
"""

import io
import struct
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from tests.support.roms import compiled

_SETTINGS_AT = 0x100
_PROGRAM = """
#define AT(type, address) (*(volatile type *)(address))
#define SETTING(place) AT(short, 0x08000100 + 2 * (place))
#define GROUND(column, row) AT(short, 0x0600F000 + 2 * (32 * (row) + (column)))
#define FRONT(column, row) AT(short, 0x0600F800 + 2 * (32 * (row) + (column)))
#define COLOUR(place) AT(short, 0x05000000 + 2 * (place))
enum { TURN, STEP, UNSEEN, LETTER, AMBUSH, FLOWERS, FALL, WAITS };
enum { PAPER = 9, CORNER, FLOWER };
enum { A = 1, RIGHT = 0x10, UP = 0x40, DIRECTIONS = 0xF0 };
typedef struct { int held, pressed, clock, fall, row, lines; } World;

__attribute__((naked, section(".text.start"))) void _start(void) {
    __asm__("b play; .space 0x1FC");
}
static void pass(World *world, int frames) {
    while (frames--) {
        AT(short, 0x04000202) = 1;
        __asm__ volatile("swi 0x20000" ::: "r0", "r1", "r2", "r3", "memory");
        int keys = ~AT(short, 0x04000130) & 0x3FF;
        world->pressed = keys & ~world->held;
        world->held = keys;
        if (SETTING(FLOWERS)) COLOUR(FLOWER) = 0x1234 + 3 * (++world->clock >> 4 & 7);
        if (SETTING(FALL) && ++world->fall == SETTING(FALL)) {
            world->fall = FRONT(20, world->row) = 0;
            world->row = (world->row + 1) & 15;
            FRONT(20, world->row) = PAPER;
        }
    }
}
static void write_line(World *world) {
    for (int column = 0; column < 30; column++) FRONT(column, 17) = FRONT(column, 18) = PAPER;
    world->lines++;
    for (int column = 1; column < 15; column++) {
        pass(world, SETTING(LETTER));
        FRONT(column, 17) = 1 + ((column + world->lines) & 7);
    }
}
static void talk(World *world) {
    for (int wait = WAITS; SETTING(wait); wait++) {
        write_line(world);
        pass(world, SETTING(wait));
    }
    if (SETTING(WAITS)) write_line(world);
    COLOUR(CORNER) += 1 << 5;
}
void play(void) {
    World world;
    world.held = world.clock = world.fall = world.row = world.lines = 0;
    int facing = UP, moving = 0, x = 0;
    unsigned lot = 1;
    for (int tile = 1; tile <= FLOWER; tile++) {
        COLOUR(tile) = tile == CORNER ? 0 : 0x0A53 * tile;
        for (int row = 0; row < 8; row++) AT(unsigned, 0x06000000 + 32 * tile + 4 * row) = 0x11111111u * tile;
    }
    for (int cell = 0; cell < 1024; cell++) GROUND(cell, 0) = 1 + ((lot = lot * 69069 + 1) >> 29);
    FRONT(0, 0) = CORNER;
    FRONT(5, 5) = FRONT(6, 5) = FRONT(9, 8) = FLOWER;
    AT(short, 0x04000008) = 31 << 8;
    AT(short, 0x0400000A) = 30 << 8;
    AT(short, 0x04000000) = 0x300;
    AT(short, 0x04000004) = 8;
    AT(short, 0x04000200) = 1;
    pass(&world, 1);
    for (;;) {
        int direction = world.held & DIRECTIONS;
        if (world.pressed & A) {
            talk(&world);
            pass(&world, 1);
        } else if (!direction) {
            moving = 0;
            pass(&world, 1);
        } else if (direction != facing && !moving) {
            facing = direction;
            pass(&world, SETTING(TURN));
        } else {
            facing = direction;
            moving = 1;
            for (int frame = 0; frame < SETTING(STEP); frame++) {
                x += direction & (RIGHT | UP) ? 1 : -1;
                if (!SETTING(UNSEEN)) AT(short, 0x04000014) = x;
                pass(&world, 1);
            }
            AT(short, 0x04000014) = x;
            COLOUR(CORNER)++;
            if (SETTING(AMBUSH)) talk(&world);
        }
    }
}
"""
# A turn is a fast walk in place, and a step moves one pixel a frame (src/event_object_movement.c).
FIRERED = {"turn": 8, "step": 16}
# Eight passes of two frames (home/overworld.asm), and one frame of lag.
RED = {"turn": 2, "step": 17}


class Counts(NamedTuple):
    steps: int
    talks: int


def walker_file(*, turn=0, step=16, unseen=False, letter=2, ambush=False, flowers=False, fall=0, waits=()):
    """Write the ROM, and return its name. Times are in frames.

    An `unseen` step is drawn only at its end. A, or with `ambush` a step, writes a line for each of `waits`
    and holds it for that long. Every `fall` frames, a block drops by one row.
    """
    rom = bytearray(compiled(_PROGRAM))
    rom[0xA0:0xB3] = b"WALKER".ljust(12, b"\0") + b"WLKX01\x96"
    settings = (turn, step, unseen, letter, ambush, flowers, fall, *waits, 0)
    struct.pack_into(f"<{len(settings)}h", rom, _SETTINGS_AT, *settings)
    Path("walker.gba").write_bytes(rom)
    return "walker.gba"


def counts(png):
    """The steps taken and the talks that have ended."""
    red, green, _ = Image.open(io.BytesIO(png)).convert("RGB").getpixel((0, 0))
    return Counts(red >> 3, green >> 3)
