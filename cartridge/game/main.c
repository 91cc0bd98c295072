/* Walking about, and the order of things. */
#include "game.h"

#define STRIDE 2 /* pixels a frame */
#define GATE (ROLES + 1)

static const u8 direction_keys[4] = {KEY_UP, KEY_RIGHT, KEY_DOWN, KEY_LEFT};
static const u8 courier_facing[4] = {
    PERSON_COURIER_UP, PERSON_COURIER_SIDE, PERSON_COURIER_DOWN, PERSON_COURIER_SIDE};
static const u8 looks[PEOPLE][2] = {
    [POSTMASTER] = {PERSON_MATRON, CLOTHES_BLUE},     [BAKER] = {PERSON_SAILOR, CLOTHES_WHITE},
    [ARTIST] = {PERSON_VILLAGER, CLOTHES_PURPLE},     [WOOD_WARDEN] = {PERSON_SAILOR, CLOTHES_TEAL},
    [HERMIT] = {PERSON_ELDER, CLOTHES_PURPLE},        [SHORE_WARDEN] = {PERSON_VILLAGER, CLOTHES_YELLOW},
    [KEEPER] = {PERSON_ELDER, CLOTHES_BLUE},          [FISHER] = {PERSON_SAILOR, CLOTHES_YELLOW},
    [LOST_TWIN] = {PERSON_VILLAGER, CLOTHES_TEAL},    [GOSSIP] = {PERSON_MATRON, CLOTHES_YELLOW},
    [MENDER] = {PERSON_MATRON, CLOTHES_TEAL},
};

static void put_in_cell(Sprite *sprite, u8 x, u8 y) {
    sprite->x = x << 4;
    sprite->y = ROOM_TOP * 8 + (y << 4);
}

static void place_sprites(void) {
    Sprite *courier = &sprites[SPRITE_COURIER], *other = &sprites[SPRITE_RESIDENT];
    u8 role = resident[progress.room];
    put_in_cell(courier, progress.x, progress.y);
    courier->pose = courier_facing[progress.facing] << 1;
    courier->mirrored = progress.facing == WEST;
    other->y = OFF_SCREEN;
    if (role < PEOPLE) {
        put_in_cell(other, resident_x, RESIDENT_Y);
        other->pose = looks[role][0] << 1 | beat;
        other->clothes = looks[role][1];
    }
    show_sprites();
}

/* The role or the GATE in the next cell that way, or NONE. */
static u8 thing_towards(u8 direction) {
    u8 x = progress.x + step_x[direction], y = progress.y + step_y[direction];
    if (x >= ROOM_WIDTH || y >= ROOM_HEIGHT) return NONE;
    if (x == resident_x && y == RESIDENT_Y) return resident[progress.room];
    return cells[y][x] == CELL_GATE ? GATE : NONE;
}

/* A reaches a neighbour on any side: nobody has to face the right way. */
static u8 direction_of_neighbour(void) {
    for (u8 direction = 0; direction < 4; direction++) {
        if (thing_towards(direction) != NONE) return direction;
    }
    return NONE;
}

static void show_hint(void) {
    char hint[20];
    u8 direction = direction_of_neighbour();
    u8 thing = direction == NONE ? NONE : thing_towards(direction);
    if (thing == NONE) append(hint, "D-pad: walk");
    else if (thing == GATE) append(hint, "A: try the gate");
    else if (thing >= FIRST_BELL) append(hint, "A: ring the bell");
    else append(append(hint, "A: talk to "), name_of(thing));
    panel_hint(hint);
}

void redraw(void) {
    char place[16];
    append_place(place, progress.room);
    draw_room();
    panel_place(place);
    show_hint();
    place_sprites();
}

static void show_courier_portrait(void) {
    static const Sprite courier = {0, 0, PERSON_COURIER_DOWN * 2, CLOTHES_RED, 0};
    panel_portrait(&courier);
}

static void enter_room(void) {
    room_make();
    redraw();
    show_courier_portrait();
    fade_in(region_of(progress.room));
}

static void leave_room(u8 direction) {
    fade_out();
    progress.room = room_towards(progress.room, direction);
    if (step_x[direction]) progress.x = ROOM_WIDTH - 1 - progress.x;
    else progress.y = ROOM_HEIGHT - 1 - progress.y;
    enter_room();
}

static void walk(u8 direction) {
    Sprite *courier = &sprites[SPRITE_COURIER];
    u8 x = progress.x + step_x[direction], y = progress.y + step_y[direction];
    progress.facing = direction;
    place_sprites();
    if (x >= ROOM_WIDTH || y >= ROOM_HEIGHT) {
        leave_room(direction);
    } else if (cells[y][x] < CELL_TREE && thing_towards(direction) == NONE) {
        progress.x = x;
        progress.y = y;
        for (u8 frame = 0; frame < 16 / STRIDE; frame++) {
            courier->x += step_x[direction] * STRIDE;
            courier->y += step_y[direction] * STRIDE;
            if (!(frame & 3)) courier->pose ^= 1;
            show_sprites();
            next_frame();
        }
        show_hint();
    }
}

static void act(void) {
    u8 direction = direction_of_neighbour();
    if (direction == NONE) return;
    u8 thing = thing_towards(direction);
    progress.facing = direction;
    place_sprites();
    if (thing < PEOPLE) panel_portrait(&sprites[SPRITE_RESIDENT]);
    if (thing == GATE) story_try_gate();
    else story_meet(thing);
    room_make(); /* A gate may have opened. */
    redraw();
    show_courier_portrait();
}

int main(void) {
    console_start();
    world_make();
    names_make();
    u8 has_save = progress_load();
    show_title(has_save);
    enter_room();
    if (!has_save) {
        story_begin();
        redraw();
    }
    while (progress.stage != FINISHED) {
        u8 key = wait_for_key(), direction = 0;
        while (direction < 4 && !(key & direction_keys[direction])) direction++;
        if (direction < 4) walk(direction);
        else if (key & KEY_A) act();
        progress_save();
    }
    fade_out();
    show_ending();
    return 0;
}
