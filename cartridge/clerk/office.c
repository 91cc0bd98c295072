/* Drawing the post office. harness/games/clerk/screen.py reads these rows. */
#include "clerk.h"

enum { HEADING_ROW, BUSY_ROW, NAME_ROW, COUNTER_ROW, FRAME_ROW, NEWS_ROW, QUESTION_ROW = 8, OPTION_ROW = 10 };
#define RULES_ROW 16
#define WALL_TEXT 5
#define CLOCK 18
#define OPTION_TEXT 9
#define LOGO_LETTERS 5

static u8 clock_is_later;

/* Covers what was there, as far as `width`. */
static void draw_over(u8 x, u8 y, u8 width, const char *text, u8 palette) {
    for (; width; width--) console_tile(x++, y, letter_tiles[*text ? *text++ : ' '], palette);
}

static void show_person(u8 pose, u8 clothes, const char *name) {
    Sprite *sprite = &sprites[SPRITE_RESIDENT];
    sprite->pose = pose << 1;
    sprite->clothes = clothes;
    show_sprites();
    draw_over(WALL_TEXT, NAME_ROW, CLOCK - WALL_TEXT, name, PALETTE_SIGN);
}

void office_open(void) {
    sprites[SPRITE_COURIER].y = OFF_SCREEN;
    sprites[SPRITE_RESIDENT].x = 20;
    sprites[SPRITE_RESIDENT].y = BUSY_ROW * 8;
    draw_blank(0, BUSY_ROW, SCREEN_WIDTH, 2, PALETTE_SIGN);
    draw_cell(0, BUSY_ROW, CELL_SHELF);
    draw_cell(CLOCK, BUSY_ROW, CELL_CLOCK);
    for (u8 x = 0; x < SCREEN_WIDTH; x++) console_tile(x, COUNTER_ROW, TILE_COUNTER, PALETTE_WOOD);
}

void office_page(const char *heading, const Line *lines, u8 count, u8 with_logo) {
    u8 y = NEWS_ROW;
    draw_over(0, HEADING_ROW, SCREEN_WIDTH, heading, PALETTE_NIGHT);
    show_person(PERSON_COURIER_DOWN, CLOTHES_RED, "Courier");
    draw_frame(0, FRAME_ROW, SCREEN_WIDTH, SCREEN_HEIGHT - FRAME_ROW);
    if (with_logo) {
        draw_blank(1, y, LINE, 4, PALETTE_NIGHT);
        for (u8 i = 0; i < LOGO_LETTERS * 4; i++) {
            u8 x = SCREEN_WIDTH / 2 - LOGO_LETTERS + (i >> 2 << 1) + (i & 1);
            console_tile(x, y + 1 + (i >> 1 & 1), logo_tiles[i], PALETTE_NIGHT);
        }
        y += 5;
    }
    while (count--) draw_text(1, y++, *lines++, count ? PALETTE_PAPER : PALETTE_KEY);
}

static void draw_form(void) {
    draw_frame(0, FRAME_ROW, SCREEN_WIDTH, RULES_ROW - FRAME_ROW);
    draw_text(2, OPTION_ROW + DONT_KNOW, "B", PALETTE_KEY);
    draw_text(OPTION_TEXT, OPTION_ROW + DONT_KNOW, "Don't know", PALETTE_PAPER);
    draw_over(0, RULES_ROW, SCREEN_WIDTH, "Remember. Press once", PALETTE_FOOT);
    draw_over(0, RULES_ROW + 1, SCREEN_WIDTH, "* = asked about most", PALETTE_FOOT);
}

void office_visit(void) {
    static const char *const keys[OPTIONS] = {"UP", "DOWN", "LEFT", "RIGHT"};
    static const u8 looks[4] = {PERSON_VILLAGER, PERSON_MATRON, PERSON_ELDER, PERSON_MATRON};
    char text[SCREEN_WIDTH + 1];
    if (visit.entry.number == 1) draw_form();
    append_number(append(append_number(append(text, " No. "), visit.entry.number), " of "), CUSTOMERS);
    draw_over(0, HEADING_ROW, SCREEN_WIDTH, text, PALETTE_NIGHT);
    compose(text, "@ says:", visit.customer, 0, 0);
    show_person(looks[visit.customer & 3], known[COAT][visit.customer], text);
    for (u8 i = 0; i < NEWS_LINES; i++) draw_over(1, NEWS_ROW + i, LINE, visit.news[i], PALETTE_PAPER);
    for (u8 i = 0; i < 2; i++) draw_over(1, QUESTION_ROW + i, LINE, visit.question[i], PALETTE_ASK);
    for (u8 i = 0; i < OPTIONS; i++) {
        const char *option = visit.options[i];
        draw_over(2, OPTION_ROW + i, 5, option ? keys[i] : "", PALETTE_KEY);
        draw_over(OPTION_TEXT, OPTION_ROW + i, 6, option ? option : "", PALETTE_PAPER);
    }
}

void office_busy(u8 busy) {
    draw_over(WALL_TEXT, BUSY_ROW, CLOCK - WALL_TEXT, busy ? "Thanks! Wait." : "", PALETTE_SIGN);
}

void office_dots(u8 shown) {
    draw_over(SCREEN_WIDTH - 3, HEADING_ROW, 3, shown ? "..." : "", PALETTE_NIGHT);
}

void office_tick(void) {
    clock_is_later ^= 1;
    draw_cell(CLOCK, BUSY_ROW, clock_is_later ? CELL_CLOCK_LATER : CELL_CLOCK);
}
