/* Frames, fades and drawing. */
#include "game.h"

#define BEAT_FRAMES 16
#define FADE_FRAMES 2

Sprite sprites[SPRITES];
u8 beat;

static u8 frames, lit_region;

void show_sprites(void) {
    for (u8 slot = 0; slot < SPRITES; slot++) console_sprite(slot, &sprites[slot]);
}

void next_frame(void) {
    console_wait();
    input_poll();
    if (++frames < BEAT_FRAMES) return;
    frames = 0;
    beat ^= 1;
    sprites[SPRITE_RESIDENT].pose = (sprites[SPRITE_RESIDENT].pose & ~1) | beat;
    show_sprites();
}

u8 wait_for_key(void) {
    while (!input_waiting()) next_frame();
    return input_take();
}

static u16 dimmed(u16 colour, u8 light) {
    u16 result = light == BRIGHT ? colour : 0;
    if (light & 2) result += colour >> 1 & 0x3DEF;
    if (light & 1) result += colour >> 2 & 0x1CE7;
    return result;
}

static void set_light(u8 light) {
    static u16 colours[REGION_COLOURS + SPRITE_COLOURS];
    const u16 *region = region_colours + lit_region * REGION_COLOURS;
    /* A fade is cut short for a waiting press, or a long list of them would outlast its turn. */
    if (input_waiting() && light != DARK && light != BRIGHT) return;
    for (u8 i = 0; i < REGION_COLOURS; i++) colours[i] = dimmed(region[i], light);
    for (u8 i = 0; i < SPRITE_COLOURS; i++) colours[REGION_COLOURS + i] = dimmed(clothes_colours[i], light);
    for (u8 frame = 0; frame < FADE_FRAMES; frame++) next_frame();
    console_colours(colours, light);
}

void fade_in(u8 region) {
    lit_region = region;
    show_sprites();
    for (u8 light = DARK + 1; light <= BRIGHT; light++) set_light(light);
}

void fade_out(void) {
    for (u8 light = BRIGHT; light > DARK; light--) set_light(light - 1);
}

void draw_text(u8 x, u8 y, const char *text, u8 palette) {
    while (*text) console_tile(x++, y, letter_tiles[(u8)*text++], palette);
    input_poll();
}

void draw_centred(u8 left, u8 width, u8 y, const char *text, u8 palette) {
    for (const char *letter = text; *letter; letter++) width--;
    draw_text(left + (width >> 1), y, text, palette);
}

void draw_blank(u8 left, u8 top, u8 width, u8 height, u8 palette) {
    u8 blank = letter_tiles[' '];
    for (; height; height--, top++) {
        for (u8 x = 0; x < width; x++) console_tile(left + x, top, blank, palette);
        input_poll();
    }
}

static void draw_frame_row(u8 x, u8 y, u8 width, u8 first, u8 middle, u8 last) {
    console_tile(x++, y, first, PALETTE_PAPER);
    for (; width > 2; width--) console_tile(x++, y, middle, PALETTE_PAPER);
    console_tile(x, y, last, PALETTE_PAPER);
    input_poll();
}

void draw_frame(u8 left, u8 top, u8 width, u8 height) {
    draw_frame_row(left, top++, width, TILE_TOP_LEFT, TILE_TOP, TILE_TOP_RIGHT);
    for (; height > 2; height--) draw_frame_row(left, top++, width, TILE_LEFT, letter_tiles[' '], TILE_RIGHT);
    draw_frame_row(left, top, width, TILE_BOTTOM_LEFT, TILE_BOTTOM, TILE_BOTTOM_RIGHT);
}

void draw_cell(u8 x, u8 y, u8 cell) {
    const u8 *tiles = cell_tiles + cell * 4;
    u8 palette = cell_palettes[cell];
    console_tile(x, y, *tiles++, palette);
    console_tile(x + 1, y, *tiles++, palette);
    console_tile(x, y + 1, *tiles++, palette);
    console_tile(x + 1, y + 1, *tiles, palette);
}

#ifndef NO_ROOMS
/* Each quarter of a road or of water takes its edges from the two cells that it touches.
 * Both run on beyond the edge of the room. */
static void draw_joined_cell(u8 x, u8 y) {
    const u8 *here = &cells[y][x];
    u8 cell = *here, palette = cell_palettes[cell];
    const u8 *tiles = cell_tiles + cell * 4;
    u8 left = x == 0 || here[-1] == cell ? 4 : 0;
    u8 right = x == ROOM_WIDTH - 1 || here[1] == cell ? 4 : 0;
    u8 up = y == 0 || here[-ROOM_WIDTH] == cell ? 8 : 0;
    u8 down = y == ROOM_HEIGHT - 1 || here[ROOM_WIDTH] == cell ? 8 : 0;
    x <<= 1;
    y = ROOM_TOP + (y << 1);
    console_tile(x, y, tiles[left + up], palette);
    console_tile(x + 1, y, tiles[right + up + 1], palette);
    console_tile(x, y + 1, tiles[left + down + 2], palette);
    console_tile(x + 1, y + 1, tiles[right + down + 3], palette);
}

void draw_room(void) {
    for (u8 y = 0; y < ROOM_HEIGHT; y++) {
        for (u8 x = 0; x < ROOM_WIDTH; x++) {
            u8 cell = cells[y][x];
            if (cell == CELL_ROAD || cell == CELL_WATER) draw_joined_cell(x, y);
            else draw_cell(x << 1, ROOM_TOP + (y << 1), cell);
        }
        input_poll();
    }
}
#endif
