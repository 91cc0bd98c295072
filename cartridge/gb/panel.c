/* A line above the room names the place, and a slip below it gives the hint. */
#include "game.h"

#define SLIP_TOP (ROOM_TOP + 2 * ROOM_HEIGHT)

void panel_place(const char *name) {
    draw_blank(0, 0, SCREEN_WIDTH, 1, PALETTE_NIGHT);
    draw_centred(0, SCREEN_WIDTH, 0, name, PALETTE_NIGHT);
    draw_frame(0, SLIP_TOP, SCREEN_WIDTH, 3);
}

void panel_hint(const char *hint) {
    for (u8 x = 1; x < SCREEN_WIDTH - 1; x++) {
        console_tile(x, SLIP_TOP + 1, letter_tiles[*hint ? *hint++ : ' '], PALETTE_PAPER);
    }
}

void panel_portrait(const Sprite *speaker) {
    (void)speaker; /* There is no space for one. */
}
