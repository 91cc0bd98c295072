/* The text under the picture. It waits for no press, so reading it or not changes nothing. */
#include "long.h"

#define BOX_LINES (SCREEN_HEIGHT - BOX_TOP - 2)

static char text[BOX_LINES * SCREEN_WIDTH], *text_end;
static u8 box_speaker;

void box_open(u8 speaker) {
    box_speaker = speaker;
    text_end = append(text, "");
}

void box_add(const char *more) {
    text_end = append(text_end, more);
}

void box_draw(void) {
    u8 x = 1, y = BOX_TOP + 1;
    draw_frame(0, BOX_TOP, SCREEN_WIDTH, BOX_LINES + 2);
    if (box_speaker != NONE) {
        char label[sizeof(Word) + 2];
        append(append(append(label, " "), name_of(box_speaker)), " ");
        draw_text(1, BOX_TOP, label, PALETTE_NIGHT);
    }
    for (const char *letter = text; *letter; letter++) {
        if (*letter != '|') {
            console_tile(x++, y, letter_tiles[(u8)*letter], PALETTE_PAPER);
            continue;
        }
        x = 1;
        y++;
        input_poll();
    }
}
