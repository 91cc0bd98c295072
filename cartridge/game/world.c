/* The map: three mazes in a row, joined by two gates, and who lives where.
 * Rooms are numbered down each column, from the far end of the valley to the sea. */
#include "game.h"

#define TOPIC_MAP 255

u8 exits[ROOMS], resident[ROOMS], home[ROLES], seaward;

static const u8 first_room[] = {0, 3 * MAP_ROWS, 7 * MAP_ROWS, ROOMS};
static u8 side_exit_y[ROOMS], south_exit_x[ROOMS], distance[ROOMS];

u8 region_of(u8 room) {
    return room < first_room[WOOD] ? VALLEY : room < first_room[SHORE] ? WOOD : SHORE;
}

/* The result is ROOMS or more beyond the edge of the map. */
u8 room_towards(u8 room, u8 direction) {
    u8 row = room;
    while (row >= MAP_ROWS) row -= MAP_ROWS;
    if (direction == NORTH) return row == 0 ? NONE : room - 1;
    if (direction == SOUTH) return row == MAP_ROWS - 1 ? NONE : room + 1;
    return direction == seaward ? room + MAP_ROWS : room - MAP_ROWS;
}

u8 exit_offset(u8 room, u8 direction) {
    u8 other = room_towards(room, direction);
    u8 first = other < room ? other : room;
    /* In the wood, not even the place of an exit tells one room from another. */
    u8 plain = region_of(room) == WOOD || region_of(other) == WOOD;
    if (direction == NORTH || direction == SOUTH) return plain ? 4 : south_exit_x[first];
    return plain ? 4 : side_exit_y[first];
}

static void join(u8 room, u8 direction) {
    exits[room] |= 1 << direction;
    exits[room_towards(room, direction)] |= 1 << (direction ^ 2);
}

static u8 any_room(u8 region) {
    u8 first = first_room[region];
    return first + dice_roll(first_room[region + 1] - first);
}

/* Grows a tree over the region, so that there is one way between any two rooms. */
static void dig_maze(u8 region) {
    u8 root = any_room(region);
    u8 missing = first_room[region + 1] - first_room[region] - 1;
    while (missing) {
        u8 room = any_room(region);
        u8 direction = dice_roll(4);
        u8 other = room_towards(room, direction);
        if (room != root && !exits[room]) continue;
        if (other >= ROOMS || region_of(other) != region || exits[other]) continue;
        join(room, direction);
        missing--;
    }
}

static void measure_from(u8 room, u8 steps) {
    distance[room] = steps;
    for (u8 direction = 0; direction < 4; direction++) {
        u8 other = room_towards(room, direction);
        if (exits[room] & 1 << direction && distance[other] == NONE) measure_from(other, steps + 1);
    }
}

static void settle(u8 role, u8 room) {
    home[role] = room;
    resident[room] = role;
}

/* Gives `role` the free room that is farthest from the home of `sender`, give or take a room. */
static void settle_far(u8 role, u8 region, u8 sender) {
    u8 best = 0, best_score = 0;
    for (u8 room = 0; room < ROOMS; room++) distance[room] = NONE;
    measure_from(home[sender], 0);
    for (u8 room = first_room[region]; room < first_room[region + 1]; room++) {
        u8 score = dice_roll(4);
        score += distance[room] << 1;
        if (resident[room] == NONE && score > best_score) {
            best = room;
            best_score = score;
        }
    }
    settle(role, best);
}

static void build_gate(u8 warden, u8 region_beyond) {
    u8 room = first_room[region_beyond] - 1 - dice_roll(MAP_ROWS);
    join(room, seaward);
    settle(warden, room);
}

void world_make(void) {
    dice_start(TOPIC_MAP);
    seaward = dice_roll(2) ? EAST : WEST;
    for (u8 room = 0; room < ROOMS; room++) {
        resident[room] = NONE;
        side_exit_y[room] = 3 + dice_roll(3);
        south_exit_x[room] = 2 + dice_roll(6);
    }
    for (u8 region = VALLEY; region <= SHORE; region++) dig_maze(region);
    build_gate(WOOD_WARDEN, WOOD);
    build_gate(SHORE_WARDEN, SHORE);

    settle(POSTMASTER, dice_roll(2 * MAP_ROWS));
    settle_far(BAKER, VALLEY, POSTMASTER);
    settle_far(ARTIST, VALLEY, BAKER);
    settle_far(LOST_TWIN, VALLEY, ARTIST);
    settle_far(GOSSIP, VALLEY, LOST_TWIN);
    settle_far(HERMIT, WOOD, SHORE_WARDEN);
    settle_far(FIRST_BELL, WOOD, HERMIT);
    for (u8 bell = FIRST_BELL + 1; bell < ROLES; bell++) settle_far(bell, WOOD, bell - 1);
    settle_far(KEEPER, SHORE, SHORE_WARDEN);
    settle_far(FISHER, SHORE, KEEPER);
    settle_far(MENDER, SHORE, FISHER);
}
