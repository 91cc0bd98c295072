/* Beside the room are a stamp with the speaker's portrait, and the name of the place. Menus open
 * there too, and the text box has its own space below, so nothing ever covers the room. */
#include "game.h"

#define SIDE_LEFT (2 * ROOM_WIDTH)
#define SIDE_WIDTH (SCREEN_WIDTH - SIDE_LEFT)
#define STAMP_LEFT (SIDE_LEFT + 2)
#define STAMP_TOP 6
#define STAMP_SIZE 6

void panel_place(const char *name) {
    char first_word[SIDE_WIDTH], *end = first_word;
    while (*name != ' ') *end++ = *name++;
    *end = 0;
    draw_blank(SIDE_LEFT, 0, SIDE_WIDTH, BOX_TOP, PALETTE_NIGHT);
    draw_centred(SIDE_LEFT, SIDE_WIDTH, 2, first_word, PALETTE_NIGHT);
    draw_centred(SIDE_LEFT, SIDE_WIDTH, 3, name + 1, PALETTE_NIGHT);
    draw_frame(STAMP_LEFT, STAMP_TOP, STAMP_SIZE, STAMP_SIZE);
    draw_frame(0, BOX_TOP, SCREEN_WIDTH, SCREEN_HEIGHT - BOX_TOP);
}

void panel_hint(const char *hint) {
    draw_blank(1, BOX_TOP + 2, SCREEN_WIDTH - 2, 1, PALETTE_PAPER);
    draw_text(1, BOX_TOP + 2, hint, PALETTE_PAPER);
}

void panel_portrait(const Sprite *speaker) {
    static Sprite portrait;
    portrait.x = (STAMP_LEFT + 1) * 8;
    portrait.y = speaker ? (STAMP_TOP + 1) * 8 : OFF_SCREEN;
    if (speaker) {
        portrait.pose = speaker->pose & ~1;
        portrait.clothes = speaker->clothes;
    }
    console_sprite(SPRITES, &portrait);
}
