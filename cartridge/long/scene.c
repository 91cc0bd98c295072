/* The picture of a place, which is a crossroads with a sign on each road, and the pages of help. */
#include "long.h"

#define SCENE_WIDTH 9 /* cells */
#define SCENE_HEIGHT 5
#define HUB_X 4
#define HUB_Y 2

static const char *const help[] = {
    "HOW TO PLAY", "",
    "Deliver all you", "can. There is no", "end. Three errands", "are always open.", "",
    "Each D-pad press", "takes you to the", "next place.", "",
    "Where the person", "lives, press A and", "pick their parcel.", "They give you your", "next errand.",

    "Remember the roads", "and ALL the names", "on doors! Errands", "give an address", "only if you have", "never been to that", "place.", "",
    "Forgot? The Post,", "in the Centre,", "lists each errand", "and its district.", "",
    "If someone moved,", "knock at their old", "door to ask where.",
};
#define HELP_LINES ((u8)(sizeof help / sizeof *help))
#define PAGE_LINES (SCREEN_HEIGHT - 2)

static u8 cell_at(u8 x, u8 y) {
    static const u8 trees[DISTRICTS] = {
        CELL_PINE, CELL_PINE, CELL_PINE, CELL_TREE, CELL_BUSH, CELL_TREE, CELL_PALM, CELL_PALM, CELL_PALM};
    static const u8 ground[4] = {CELL_GRASS, CELL_TUFT, CELL_GRASS, CELL_FLOWERS};
    u8 tree = trees[district_of[here]], house_x = x - (here & 1 ? 0 : SCENE_WIDTH - 2);
    if (x == HUB_X && y == HUB_Y) return CELL_ROAD_OPEN;
    if (x == HUB_X) return has_road(roads, here, y < HUB_Y ? NORTH : SOUTH) ? CELL_ROAD_DOWN : tree;
    if (y == HUB_Y) return has_road(roads, here, x < HUB_X ? WEST : EAST) ? CELL_ROAD_ACROSS : tree;
    if (y > HUB_Y && house_x < 2) return (here == POST ? CELL_TOWER : CELL_HOUSE) + (y & 1 ? 0 : 2) + house_x;
    return ground[(here + x + y + (x >> 2)) & 3];
}

static void draw_landscape(void) {
    for (u8 y = 0; y < SCENE_HEIGHT; y++) {
        for (u8 x = 0; x < SCENE_WIDTH; x++) draw_cell(1 + (x << 1), y << 1, cell_at(x, y));
        input_poll();
    }
    draw_blank(0, 0, 1, BOX_TOP, PALETTE_NIGHT);
    draw_blank(SCREEN_WIDTH - 1, 0, 1, BOX_TOP, PALETTE_NIGHT);
}

static void draw_heading(void) {
    char heading[SCREEN_WIDTH];
    append(append(append(heading, place_name(here)), ", "), district_names[district_of[here]]);
    draw_blank(0, 0, SCREEN_WIDTH, 1, PALETTE_NIGHT);
    draw_centred(0, SCREEN_WIDTH, 0, heading, PALETTE_NIGHT);
}

/* A sign looks the same whether its road is open or shut. */
static void draw_signs(void) {
    static const struct {
        const char *button;
        u8 x, y, name_x, name_y;
    } signs[4] = {
        {"Up: ", 6, 2, 10, 2}, {"Right:", 12, 4, 12, 5}, {"Down: ", 5, 8, 11, 8}, {"Left: ", 2, 4, 2, 5},
    };
    for (u8 direction = 0; direction < 4; direction++) {
        if (!has_road(roads, here, direction)) continue;
        u8 x = signs[direction].name_x, y = signs[direction].name_y;
        if (direction & 1) draw_blank(x, y, 6, 1, PALETTE_PAPER);
        draw_text(signs[direction].x, signs[direction].y, signs[direction].button, PALETTE_PAPER);
        draw_text(x, y, place_name(place_towards(here, direction)), PALETTE_PAPER);
    }
}

static void put_courier(u8 y) {
    Sprite *courier = &sprites[SPRITE_COURIER];
    courier->x = 8 + HUB_X * 16;
    courier->y = y;
    courier->pose = PERSON_COURIER_DOWN * 2;
    sprites[SPRITE_RESIDENT].y = OFF_SCREEN;
    show_sprites();
}

void draw_place(void) {
    draw_landscape();
    draw_heading();
    draw_signs();
    put_courier(HUB_Y * 16);
}

void show_help(void) {
    put_courier(OFF_SCREEN);
    for (u8 first = 0; first < HELP_LINES; first += PAGE_LINES) {
        draw_frame(0, 0, SCREEN_WIDTH, SCREEN_HEIGHT);
        for (u8 line = 0; line < PAGE_LINES; line++) draw_text(1, 1 + line, help[first + line], PALETTE_PAPER);
        draw_text(SCREEN_WIDTH - 10, SCREEN_HEIGHT - 1, " Press A ", PALETTE_NIGHT);
        while (!(wait_for_key() & (KEY_A | KEY_B | KEY_START))) {}
    }
}
