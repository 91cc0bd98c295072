/* What the files of the long game know of each other. The rest is Courier's: see game.h. */
#pragma once

#include "game.h"

/* town.c: places on a grid, in three rows of three districts. */
#define TOWN_COLUMNS 9
#define TOWN_ROWS 7
#define PLACES (TOWN_COLUMNS * TOWN_ROWS)
#define POST (PLACES / 2)
#define DISTRICTS 9
#define CENTRE (DISTRICTS / 2)

/* A set of roads: for each place, a bit for each direction. */
typedef u8 Roads[PLACES];
typedef struct {
    u8 place, direction;
} Road;

/* A short road is the only one between two districts. */
extern Roads roads, short_roads, open_roads;
extern u8 district_of[PLACES];

void town_make(void);
u8 place_towards(u8 place, u8 direction);
u8 has_road(const Roads set, u8 place, u8 direction);
void set_road(Roads set, u8 place, u8 direction, u8 is_in);

/* ways.c: shortest ways, by open roads. */
void measure_from(u8 start, u8 *steps);
/* Looks for a road of `among` without which the way would be longer, and says whether there is one. */
u8 find_needed_road(u8 start, u8 end, const Roads among, Road *found);

/* words.c: what things are called. game.h declares name_of, append and fill_page. */
#define PLACE_LETTERS 4
extern const Word goods[CHOICES];
extern const char *const district_names[DISTRICTS];

void words_deal(void);
const char *place_name(u8 place);

/* folk.c: who lives where. Nobody lives at the Post. */
#define HOUSEHOLD 4
#define FOLK ((PLACES - 1) * HOUSEHOLD)
extern u8 home_of[FOLK], former_home_of[FOLK];
extern u8 household[PLACES][HOUSEHOLD];

void folk_settle(void);
void swap_homes(u8 one, u8 other);

/* errands.c */
#define ERRANDS 3
typedef struct {
    u8 person;
    u8 good;
    u8 menu[CHOICES]; /* the order in which the person lists the goods */
    u8 doubted;       /* 1 after a wrong answer, until the Post has been asked */
} Errand;
extern Errand errands[ERRANDS];

void errands_begin(void);
/* The open errand that ends at this place, or 0. There is never more than one. */
Errand *errand_at(u8 place);
/* Someone at this place whose errand is among the latest to be finished, or NONE. */
u8 served_at(u8 place);
/* Finishes the errand, and deals the next in its stead. */
void errand_replace(Errand *errand);

/* claims.c: what people say of the roads. */
/* The roads that were said to be shut, and have not been walked since. */
extern Roads claimed_roads;

/* Called at each delivery. Returns a road on the way to `next_stop` that is now said to be shut, or 0. */
const Road *claims_advance(u8 next_stop);
/* Called at each walk to ask at the Post. Says whether a road has opened. */
u8 claims_relent(void);

/* tally.c: the referee reads this, so its layout is fixed. A name is its letters. */
typedef char RoadName[2][PLACE_LETTERS];
typedef struct {
    u16 magic;
    u16 deliveries;
    unsigned long wasted_steps;
    u16 finished_errands_walked_to, needless_detours, false_claims;
    RoadName false_claim, detour;
} Tally;
#define tally (*(Tally *)PROGRESS_ADDRESS)

void tally_begin(void);
/* Steps are wasted against the shortest way from here. */
void tally_set_out(void);
void tally_step(u8 from);
/* The courier has arrived somewhere on purpose: at a delivery, or to ask at the Post. */
void tally_stop(void);
void tally_false_claim(const Road *road);

/* box.c: the text under the picture, which stays until the next press. */
/* `speaker` is a person, or NONE. */
void box_open(u8 speaker);
/* Adds to the text. A line ends at |. */
void box_add(const char *text);
void box_draw(void);

/* scene.c */
void draw_place(void);
void show_help(void);

/* doors.c: each of these fills the box. */
void read_door(void);
void knock(u8 has_walked);

/* main.c */
extern u8 here;
extern u8 visited[PLACES];
