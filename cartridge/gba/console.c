/* The Game Boy Advance, with one tiled background. */
#include "console.h"

typedef unsigned int u32;

#define REGISTER(offset) (*(volatile u16 *)(0x04000000 + (offset)))
#define DISPLAY_CONTROL REGISTER(0x000)
#define DISPLAY_STATUS REGISTER(0x004)
#define BACKGROUND_CONTROL REGISTER(0x008)
#define KEYS REGISTER(0x130)
#define INTERRUPT_ENABLE REGISTER(0x200)
#define INTERRUPT_FLAGS REGISTER(0x202)

#define BACKGROUND_PALETTES ((volatile u16 *)0x05000000)
#define SPRITE_PALETTES ((volatile u16 *)0x05000200)
#define BACKGROUND_TILES ((volatile u32 *)0x06000000)
#define TILE_MAP ((volatile u16 *)0x0600F800)
#define SPRITE_TILES ((volatile u32 *)0x06010000)
#define OBJECTS ((volatile u16 *)0x07000000)
#define SAVE ((volatile u8 *)0x0E000000)

#define FORCED_BLANK 0x0080
#define BACKGROUND_AND_SPRITES 0x1140
#define MAP_IN_LAST_BLOCK 0x1F00
#define VBLANK_INTERRUPT 0x0008
#define HIDDEN 0x0200
#define TWICE_THE_SIZE 0x0300
#define SIZE_16 0x4000
#define MIRRORED 0x1000

/* Flash carts and some emulators choose the kind of save by this word. */
__attribute__((used, aligned(4))) static const char save_kind[] = "SRAM_V113";

static u16 objects[SPRITES + 1][3];

/* From the Game Boy's two planes to four bits a pixel. */
static void load_tile(volatile u32 *to, const u8 *planes, u32 first_colour) {
    for (u32 y = 0; y < 8; y++, planes += 2) {
        u32 row = 0;
        for (u32 bit = 0; bit < 8; bit++) {
            row = row << 4 | (first_colour + (planes[0] >> bit & 1) + (planes[1] >> bit & 1) * 2);
        }
        to[y] = row;
    }
}

void console_start(void) {
    DISPLAY_CONTROL = FORCED_BLANK;
    /* Colour 0 would be transparent, so the background uses 1 to 4. */
    for (u32 i = 0; i < sizeof background_tiles / 16; i++) {
        load_tile(BACKGROUND_TILES + i * 8, background_tiles + i * 16, 1);
    }
    /* A sprite's tiles come by columns, and are needed by rows. */
    for (u32 i = 0; i < sizeof sprite_tiles / 16; i++) {
        u32 by_rows = (i & ~3u) | (i & 1) << 1 | (i >> 1 & 1);
        load_tile(SPRITE_TILES + by_rows * 8, sprite_tiles + i * 16, 0);
    }
    for (u32 i = 0; i < 128; i++) OBJECTS[i * 4] = HIDDEN;
    /* The first matrix, for the portrait: half a pixel of the picture to a pixel of the screen. */
    OBJECTS[3] = OBJECTS[15] = 0x80;
    OBJECTS[7] = OBJECTS[11] = 0;
    BACKGROUND_CONTROL = MAP_IN_LAST_BLOCK;
    DISPLAY_STATUS = VBLANK_INTERRUPT;
    INTERRUPT_ENABLE = 1;
    DISPLAY_CONTROL = BACKGROUND_AND_SPRITES;
}

/* The master switch of interrupts stays off: they only end the BIOS's halt. */
void console_wait(void) {
    INTERRUPT_FLAGS = 1;
    __asm__ volatile("swi 2" ::: "r0", "r1", "r2", "r3", "memory");
    for (u32 slot = 0; slot <= SPRITES; slot++) {
        for (u32 i = 0; i < 3; i++) OBJECTS[slot * 4 + i] = objects[slot][i];
    }
}

u8 console_keys(void) {
    return ~KEYS;
}

void console_tile(u8 x, u8 y, u8 tile, u8 palette) {
    TILE_MAP[y * 32 + x] = palette << 12 | tile;
}

/* The slot after the game's own is the portrait, at twice the size. */
void console_sprite(u8 slot, const Sprite *sprite) {
    objects[slot][0] = sprite->y | (slot == SPRITES ? TWICE_THE_SIZE : 0);
    objects[slot][1] = sprite->x | SIZE_16 | (sprite->mirrored ? MIRRORED : 0);
    objects[slot][2] = sprite->clothes << 12 | sprite->pose * 4;
}

void console_colours(const u16 *colours, u8 light) {
    (void)light;
    for (u32 i = 0; i < REGION_COLOURS; i++) BACKGROUND_PALETTES[i / 4 * 16 + i % 4 + 1] = *colours++;
    for (u32 i = 0; i < SPRITE_COLOURS; i++) SPRITE_PALETTES[i / 4 * 16 + i % 4] = *colours++;
}

u8 console_read_save(u8 offset) {
    return SAVE[offset];
}

void console_write_save(u8 offset, u8 value) {
    SAVE[offset] = value;
}
