/* The text box and the menu. A always turns the page, even one that is still being printed, so a
 * list of presses does the same as those presses made one at a time. */
#include "game.h"

#define BOX_HEIGHT (SCREEN_HEIGHT - BOX_TOP)
#define LINE_END (SCREEN_WIDTH - 1)
#define MENU_WIDTH 10
#define MENU_LEFT (SCREEN_WIDTH - MENU_WIDTH)
#define MENU_HEIGHT (CHOICES + 3)
#define MENU_TOP (BOX_TOP - MENU_HEIGHT)

static char page[64];

/* Sprites would show through a frame. Whoever closes it puts them back. */
static void hide_sprites_under(u8 left, u8 top) {
    for (u8 slot = 0; slot < SPRITES; slot++) {
        Sprite *sprite = &sprites[slot];
        if ((sprite->x >> 3) + 2 > left && (sprite->y >> 3) + 2 > top) sprite->y = OFF_SCREEN;
    }
    show_sprites();
}

static void draw_box(u8 speaker) {
    hide_sprites_under(0, BOX_TOP);
    draw_frame(0, BOX_TOP, SCREEN_WIDTH, BOX_HEIGHT);
    if (speaker == NONE) return;
    char label[8];
    append(append(append(label, " "), name_of(speaker)), " ");
    draw_text(1, BOX_TOP, label, PALETTE_NIGHT);
}

static u8 word_length(const char *word) {
    u8 length = 0;
    while (word[length] && word[length] != ' ') length++;
    return length;
}

/* A letter a frame, or all at once if a press is waiting. */
static void print_page(void) {
    u8 x = 1, y = BOX_TOP + 2;
    for (const char *letter = page; *letter; letter++) {
        if (*letter == ' ' && x + 1 + word_length(letter + 1) > LINE_END) {
            x = 1;
            y += 2;
            continue;
        }
        console_tile(x++, y, letter_tiles[(u8)*letter], PALETTE_PAPER);
        if (input_waiting()) input_poll();
        else next_frame();
    }
}

static void wait_for_page_turn(void) {
    u8 shown = NONE;
    draw_text(SCREEN_WIDTH - 5, SCREEN_HEIGHT - 1, " @  ", PALETTE_PAPER);
    while (!(input_take() & (KEY_A | KEY_B))) {
        if (shown != beat) draw_text(SCREEN_WIDTH - 3, SCREEN_HEIGHT - 1, beat ? " " : "~", PALETTE_PAPER);
        shown = beat;
        next_frame();
    }
}

void say(u8 speaker, const char *text) {
    do {
        text = fill_page(page, text);
        draw_box(speaker);
        print_page();
        wait_for_page_turn();
    } while (*text++);
}

/* The cursor starts on "No idea", so that pressing A again and again gives no wrong answer.
 * It does not blink, so that every screenshot shows it. */
u8 ask(u8 speaker, const char *text, const Word *words) {
    u8 line = 0;
    fill_page(page, text);
    draw_box(speaker);
    print_page();
    hide_sprites_under(MENU_LEFT, MENU_TOP);
    panel_portrait(0);
    draw_frame(MENU_LEFT, MENU_TOP, MENU_WIDTH, MENU_HEIGHT);
    draw_text(MENU_LEFT + 2, MENU_TOP + 1, "No idea", PALETTE_PAPER);
    for (u8 i = 0; i < CHOICES; i++) draw_text(MENU_LEFT + 2, MENU_TOP + 2 + i, words[i], PALETTE_PAPER);
    for (;;) {
        draw_text(MENU_LEFT + 1, MENU_TOP + 1 + line, ">", PALETTE_PAPER);
        u8 key = wait_for_key();
        if (key & KEY_B) return NONE;
        if (key & KEY_A) return line ? line - 1 : NONE;
        draw_text(MENU_LEFT + 1, MENU_TOP + 1 + line, " ", PALETTE_PAPER);
        if (key & KEY_UP) line = line ? line - 1 : CHOICES;
        else if (key & KEY_DOWN) line = line < CHOICES ? line + 1 : 0;
    }
}
