/* What the game needs of a console. gb/ and gba/ each supply it.
 *
 * No C library is linked, so nothing here may divide, multiply two variables or copy a struct.
 * A global starts at zero, and only a const may have an initialiser. */
#pragma once

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;

#include "art.h"
#include "layout.h"

enum { KEY_A = 1, KEY_B = 2, KEY_START = 8, KEY_RIGHT = 16, KEY_LEFT = 32, KEY_UP = 64, KEY_DOWN = 128 };
enum { DARK = 0, BRIGHT = 4 };
enum { SPRITE_COURIER, SPRITE_RESIDENT, SPRITES };

#define REGION_COLOURS 32
#define SPRITE_COLOURS (CLOTHES_COUNT * 4)
#define OFF_SCREEN 160

typedef struct {
    u8 x, y; /* pixels */
    u8 pose; /* twice a PERSON_, plus one to bow */
    u8 clothes;
    u8 mirrored;
} Sprite;

/* Loads the tiles, and leaves the screen on and dark. */
void console_start(void);
/* Sleeps until the next vertical blank. */
void console_wait(void);
u8 console_keys(void);
void console_tile(u8 x, u8 y, u8 tile, u8 palette);
void console_sprite(u8 slot, const Sprite *sprite);
/* The background's colours, then the sprites'. `light` is for a screen without colour. */
void console_colours(const u16 *colours, u8 light);
u8 console_read_save(u8 offset);
void console_write_save(u8 offset, u8 value);

/* All that surrounds the room: the name of the place, and what A would do there. */
void panel_place(const char *name);
void panel_hint(const char *hint);
/* Shows who is speaking, if the screen has the space. With 0, shows nobody. */
void panel_portrait(const Sprite *speaker);
