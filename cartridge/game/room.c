/* Lays out a room. Roads join every exit and the resident's doorstep, and nothing but a shut gate
 * is ever put on a road, so no seed can wall anyone in. */
#include "game.h"

#define TOPIC_WOOD 64
#define LAST_X (ROOM_WIDTH - 1)
#define LAST_Y (ROOM_HEIGHT - 1)

u8 cells[ROOM_HEIGHT][ROOM_WIDTH], resident_x;
const i8 step_x[4] = {0, 1, 0, -1}, step_y[4] = {-1, 0, 1, 0};

static const u8 borders[3] = {CELL_TREE, CELL_PINE, CELL_WATER};
static const u8 scatter[3][8] = {
    {CELL_TUFT, CELL_TUFT, CELL_TUFT, CELL_FLOWERS, CELL_FLOWERS, CELL_FLOWERS, CELL_BUSH, CELL_TREE},
    {CELL_TUFT, CELL_TUFT, CELL_TUFT, CELL_FLOWERS, CELL_STUMP, CELL_PINE, CELL_PINE, CELL_PINE},
    {CELL_TUFT, CELL_TUFT, CELL_TUFT, CELL_GRASS, CELL_FLOWERS, CELL_ROCK, CELL_PALM, CELL_PALM},
};

static u8 hub_x, hub_y;

static void lay_ground(u8 region) {
    for (u8 y = 0; y < ROOM_HEIGHT; y++) {
        u8 *row = cells[y];
        for (u8 x = 0; x < ROOM_WIDTH; x++) {
            if (x == 0 || y == 0 || x == LAST_X || y == LAST_Y) {
                row[x] = borders[region];
            } else {
                u8 roll = dice_roll(16);
                row[x] = roll < 8 ? scatter[region][roll] : CELL_GRASS;
            }
        }
        input_poll();
    }
}

/* A road leaves a side of the room at a right angle, and then turns for the hub. */
static void lay_road(u8 x, u8 y) {
    u8 across_first = x == 0 || x == LAST_X;
    for (;;) {
        cells[y][x] = CELL_ROAD;
        if (x != hub_x && (across_first || y == hub_y)) x += x < hub_x ? 1 : -1;
        else if (y != hub_y) y += y < hub_y ? 1 : -1;
        else return;
    }
}

static void lay_exit(u8 room, u8 direction) {
    u8 offset = exit_offset(room, direction);
    u8 x = direction == WEST ? 0 : direction == EAST ? LAST_X : offset;
    u8 y = direction == NORTH ? 0 : direction == SOUTH ? LAST_Y : offset;
    lay_road(x, y);
    if (direction == seaward && gate_is_shut(room)) cells[y][x] = CELL_GATE;
}

/* Two cells by two, of one kind if `step` is 0, or the four parts of a building if it is 1. */
static void lay_block(u8 top, u8 cell, u8 step) {
    for (u8 part = 0; part < 4; part++, cell += step) {
        cells[top + (part >> 1)][resident_x + (part & 1)] = cell;
    }
}

void room_make(void) {
    u8 room = progress.room, region = region_of(room), role = resident[room];
    u8 north_x = exits[room] & 1 << NORTH ? exit_offset(room, NORTH) : NONE;

    /* Rooms of the wood that have the same exits are the same in every pixel. */
    dice_start(region == WOOD ? TOPIC_WOOD + exits[room] : room);
    lay_ground(region);
    hub_x = region == WOOD ? 4 : 3 + dice_roll(4);
    hub_y = region == WOOD ? 4 : 3 + dice_roll(2);
    do resident_x = 2 + dice_roll(5);
    while (resident_x == north_x || resident_x + 1 == north_x);

    for (u8 direction = 0; direction < 4; direction++) {
        if (exits[room] & 1 << direction) lay_exit(room, direction);
    }
    if (role == NONE) {
        if (region == VALLEY) lay_block(1, CELL_WATER, 0);
        return;
    }
    lay_road(resident_x, RESIDENT_Y + 1);
    if (role < PEOPLE) {
        lay_block(1, CELL_GRASS, 0);
        lay_block(0, role == KEEPER ? CELL_TOWER : CELL_HOUSE, 1);
    }
    cells[RESIDENT_Y][resident_x] = role < PEOPLE ? CELL_ROAD : CELL_BELL;
}
