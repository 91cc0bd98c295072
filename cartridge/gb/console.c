/* The Game Boy and the Game Boy Color. The first ignores what is written for the second. */
#include "console.h"

__sfr __at(0x00) JOYPAD;
__sfr __at(0x0F) INTERRUPT_FLAGS;
__sfr __at(0x40) LCD_CONTROL;
__sfr __at(0x41) LCD_STATUS;
__sfr __at(0x42) SCROLL_Y;
__sfr __at(0x43) SCROLL_X;
__sfr __at(0x47) BACKGROUND_SHADES;
__sfr __at(0x48) SPRITE_SHADES;
__sfr __at(0x4F) VRAM_BANK;
__sfr __at(0x68) BACKGROUND_COLOUR_INDEX;
__sfr __at(0x69) BACKGROUND_COLOUR;
__sfr __at(0x6A) SPRITE_COLOUR_INDEX;
__sfr __at(0x6B) SPRITE_COLOUR;
__sfr __at(0xFF) INTERRUPT_ENABLE;

#define SAVE_ENABLE (*(volatile u8 *)0x0000)
#define SPRITE_TILES ((u8 *)0x8000)
#define TILES_FROM_128 ((u8 *)0x8800)
#define TILES_FROM_0 ((u8 *)0x9000)
#define TILE_MAP ((volatile u8 *)0x9800)
#define SAVE ((volatile u8 *)0xA000)
#define OBJECTS ((volatile u8 *)0xFE00)

#define LCD_ON_WITH_TALL_SPRITES 0x87
#define AUTO_INCREMENT 0x80
#define MIRRORED 0x20

/* Video memory is shut while a line is drawn. After this it stays open for at least 20 cycles. */
#define WAIT_FOR_VRAM() while (LCD_STATUS & 2)

/* Two objects to a sprite, kept here until the vertical blank. */
static u8 objects[SPRITES * 8], objects_changed;

void console_start(void) {
    static const u16 black[REGION_COLOURS + SPRITE_COLOURS] = {0};
    INTERRUPT_ENABLE = 1;
    if (LCD_CONTROL & 0x80) console_wait();
    LCD_CONTROL = SCROLL_X = SCROLL_Y = 0;
    for (u16 i = 0; i < sizeof sprite_tiles; i++) SPRITE_TILES[i] = sprite_tiles[i];
    for (u16 i = 0; i < sizeof background_tiles; i++) {
        if (i < 0x800) TILES_FROM_0[i] = background_tiles[i];
        else TILES_FROM_128[i - 0x800] = background_tiles[i];
    }
    for (u8 i = 0; i < 160; i++) OBJECTS[i] = 0;
    console_colours(black, DARK);
    SAVE_ENABLE = 0x0A;
    LCD_CONTROL = LCD_ON_WITH_TALL_SPRITES;
}

void console_wait(void) {
    INTERRUPT_FLAGS = 0;
    __asm__("halt\n nop");
    if (!objects_changed) return;
    for (u8 i = 0; i < sizeof objects; i++) OBJECTS[i] = objects[i];
    objects_changed = 0;
}

/* The lines are read twice, to let them settle. */
u8 console_keys(void) {
    u8 pad, buttons;
    JOYPAD = 0x20;
    pad = JOYPAD;
    pad = JOYPAD;
    JOYPAD = 0x10;
    buttons = JOYPAD;
    buttons = JOYPAD;
    return ~(pad << 4 | (buttons & 0x0F));
}

/* The palette goes first: without colour there is one bank, and the tile then overwrites it. */
void console_tile(u8 x, u8 y, u8 tile, u8 palette) {
    volatile u8 *entry = TILE_MAP + ((u16)y << 5) + x;
    VRAM_BANK = 1;
    WAIT_FOR_VRAM();
    *entry = palette;
    VRAM_BANK = 0;
    WAIT_FOR_VRAM();
    *entry = tile;
}

void console_sprite(u8 slot, const Sprite *sprite) {
    u8 *object = objects + (slot << 3);
    for (u8 half = 0; half < 2; half++) {
        *object++ = sprite->y + 16;
        *object++ = sprite->x + 8 + (half << 3);
        *object++ = sprite->pose << 2 | (half ^ sprite->mirrored) << 1;
        *object++ = sprite->clothes | (sprite->mirrored ? MIRRORED : 0);
    }
    objects_changed = 1;
}

void console_colours(const u16 *colours, u8 light) {
    static const u8 background_shades[] = {0xFF, 0xFE, 0xF9, 0xE9, 0xE4};
    static const u8 sprite_shades[] = {0xFF, 0xF8, 0xF4, 0xE4, 0xE0};
    const u8 *bytes = (const u8 *)colours;
    BACKGROUND_SHADES = background_shades[light];
    SPRITE_SHADES = sprite_shades[light];
    BACKGROUND_COLOUR_INDEX = SPRITE_COLOUR_INDEX = AUTO_INCREMENT;
    for (u8 i = 0; i < REGION_COLOURS * 2; i++) {
        u8 byte = *bytes++;
        WAIT_FOR_VRAM();
        BACKGROUND_COLOUR = byte;
    }
    for (u8 i = 0; i < SPRITE_COLOURS * 2; i++) {
        u8 byte = *bytes++;
        WAIT_FOR_VRAM();
        SPRITE_COLOUR = byte;
    }
}

u8 console_read_save(u8 offset) {
    return SAVE[offset];
}

void console_write_save(u8 offset, u8 value) {
    SAVE[offset] = value;
}
