/* What the files of the game know of each other. */
#pragma once

#include "console.h"

#define NONE 0xFF

enum { NORTH, EAST, SOUTH, WEST };
enum { VALLEY, WOOD, SHORE };

/* The texts of story.c name a role by its letter in ROLE_LETTERS. */
enum {
    POSTMASTER, BAKER, ARTIST, WOOD_WARDEN, HERMIT, SHORE_WARDEN, KEEPER, FISHER,
    LOST_TWIN, GOSSIP, MENDER, PEOPLE,
    FIRST_BELL = PEOPLE, ROLES = FIRST_BELL + 3
};
#define ROLE_LETTERS "PBAWHSKFLGM"

/* The milestones, in order. */
enum {
    NEW_GAME, TOOK_PARCEL, DELIVERED_PARCEL, TOOK_LETTER, OPENED_WOOD, MET_HERMIT,
    RANG_ONE_BELL, RANG_TWO_BELLS, RANG_THREE_BELLS, TOLD_HERMIT, OPENED_SHORE, MET_KEEPER,
    MET_FISHER, GOT_MENDING, TOOK_OIL, LEARNED_TRUTH, DELIVERED_LETTER, DELIVERED_REPLY, FINISHED
};

/* progress.c: all that changes in play. The referee reads it, so its layout is fixed. */
typedef struct {
    u16 magic;
    u8 stage;
    u8 bells;   /* a bit for each that has rung */
    u8 doubted; /* 1 after a wrong answer, until the words have been heard again */
    u8 room, x, y, facing;
} Progress;
#define progress (*(Progress *)PROGRESS_ADDRESS)

/* Sets up a new game or the saved one, and says whether there was a save. */
u8 progress_load(void);
void progress_save(void);

/* dice.c */
u8 seed_byte(u8 index);
/* Starts the sequence that this seed has for `topic`. */
void dice_start(u8 topic);
u8 dice_roll(u8 sides);
/* Puts the numbers below `size` in a random order. */
void dice_shuffle(u8 *deck, u8 size);

/* world.c: the map. */
#define MAP_ROWS 4
#define MAP_COLUMNS 10
#define ROOMS (MAP_ROWS * MAP_COLUMNS)

extern u8 exits[ROOMS];    /* a bit for each direction */
extern u8 resident[ROOMS]; /* a role, or NONE */
extern u8 home[ROLES];
extern u8 seaward; /* EAST or WEST */

void world_make(void);
u8 region_of(u8 room);
u8 room_towards(u8 room, u8 direction);
/* Where along that side of the room its exit lies. */
u8 exit_offset(u8 room, u8 direction);

/* names.c: what things are called. Each append_ returns the new end of the string. */
#define CHOICES 6
typedef char Word[6];
extern const Word colour_words[CHOICES];
extern const Word animal_words[CHOICES];
extern u8 secret_colour[PEOPLE], secret_animal[PEOPLE];
extern u8 subject; /* the role that a text means by X */

void names_make(void);
const char *name_of(u8 role);
char *append(char *end, const char *text);
char *append_place(char *end, u8 room);
/* Fills in a text of story.c as far as the end of its page, and returns where that is. */
const char *fill_page(char *page, const char *text);

/* room.c: the room that the courier is in, in cells of 16 pixels. */
#define ROOM_WIDTH 10
#define ROOM_HEIGHT 7
#define RESIDENT_Y 2

extern u8 cells[ROOM_HEIGHT][ROOM_WIDTH];
extern u8 resident_x;
extern const i8 step_x[4], step_y[4];

void room_make(void);

/* input.c */
void input_poll(void);
u8 input_waiting(void);
/* The oldest press that has not been acted on, or 0. */
u8 input_take(void);

/* screen.c: drawing, in tiles of 8 pixels. */
extern Sprite sprites[SPRITES];
extern u8 beat; /* 0 or 1: all that idles moves to it */

void next_frame(void);
u8 wait_for_key(void);
void show_sprites(void);
void fade_in(u8 region);
void fade_out(void);
void draw_text(u8 x, u8 y, const char *text, u8 palette);
void draw_centred(u8 left, u8 width, u8 y, const char *text, u8 palette);
void draw_blank(u8 left, u8 top, u8 width, u8 height, u8 palette);
void draw_frame(u8 left, u8 top, u8 width, u8 height);
void draw_cell(u8 x, u8 y, u8 cell);
void draw_room(void);

/* dialogue.c */
/* Shows `text` a page at a time. `speaker` is a role, or NONE. */
void say(u8 speaker, const char *text);
/* Shows one page and a menu of CHOICES words. Returns the one chosen, or NONE. */
u8 ask(u8 speaker, const char *text, const Word *words);

/* story.c */
void story_begin(void);
void story_meet(u8 role);
void story_try_gate(void);
u8 gate_is_shut(u8 room);

/* title.c */
void show_title(u8 has_save);
void show_ending(void);

/* main.c */
/* Draws the room, its people and the panels, over whatever covered them. */
void redraw(void);
