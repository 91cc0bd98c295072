/* The first screen and the last: the logo in the night sky, over a village street. */
#include "game.h"

#define LOGO_LETTERS 7
#define STREET_TOP (SCREEN_HEIGHT - 6)

static void draw_line(u8 y, const char *text) {
    draw_centred(0, SCREEN_WIDTH, y, text, PALETTE_NIGHT);
}

static void draw_logo(void) {
    for (u8 i = 0; i < LOGO_LETTERS * 4; i++) {
        u8 x = SCREEN_WIDTH / 2 - LOGO_LETTERS + (i >> 2 << 1) + (i & 1);
        console_tile(x, 2 + (i >> 1 & 1), logo_tiles[i], PALETTE_NIGHT);
    }
}

/* A narrow screen shows the start of it. */
static void draw_street(void) {
    static const u8 street[15][2] = {
        {CELL_TREE, CELL_FLOWERS}, {CELL_HOUSE, CELL_HOUSE_C},   {CELL_HOUSE_B, CELL_HOUSE_D},
        {CELL_TREE, CELL_TUFT},    {CELL_TREE, CELL_FLOWERS},    {CELL_PINE, CELL_GRASS},
        {CELL_PINE, CELL_BUSH},    {CELL_PINE, CELL_TUFT},       {CELL_PINE, CELL_BELL},
        {CELL_PINE, CELL_FLOWERS}, {CELL_TREE, CELL_GRASS},      {CELL_TREE, CELL_FLOWERS},
        {CELL_HOUSE, CELL_HOUSE_C}, {CELL_HOUSE_B, CELL_HOUSE_D}, {CELL_TREE, CELL_TUFT},
    };
    for (u8 x = 0; x < SCREEN_WIDTH / 2; x++) {
        draw_cell(x << 1, STREET_TOP, street[x][0]);
        draw_cell(x << 1, STREET_TOP + 2, street[x][1]);
        draw_cell(x << 1, STREET_TOP + 4, CELL_ROAD_ACROSS);
        input_poll();
    }
}

static void draw_scene(u8 pose) {
    /* The resident's slot is the one that idles. */
    Sprite *courier = &sprites[SPRITE_RESIDENT];
    courier->x = SCREEN_WIDTH * 4 - 8;
    courier->y = (STREET_TOP + 4) * 8 - 3;
    courier->pose = pose;
    courier->clothes = CLOTHES_RED;
    sprites[SPRITE_COURIER].y = OFF_SCREEN;
    panel_portrait(0);
    draw_blank(0, 0, SCREEN_WIDTH, STREET_TOP, PALETTE_NIGHT);
    draw_logo();
    draw_street();
}

void show_title(u8 has_save) {
    draw_scene(PERSON_COURIER_SIDE * 2);
    draw_line(5, "The long way round");
    draw_line(STREET_TOP - 4, "Press START");
    draw_line(STREET_TOP - 3, has_save ? "to continue" : "to begin");
    fade_in(VALLEY);
    while (!(wait_for_key() & (KEY_START | KEY_A))) {}
    fade_out();
}

void show_ending(void) {
    draw_scene(PERSON_COURIER_DOWN * 2);
    draw_line(5, "All is delivered.");
    draw_line(STREET_TOP - 4, "THE END");
    fade_in(VALLEY);
    for (;;) next_frame();
}
