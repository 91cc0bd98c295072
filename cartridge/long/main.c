/* Walking about, and the order of things. */
#include "long.h"

#define TOPIC_TOWN 252

u8 here, visited[PLACES];

static u8 has_walked; /* since the last knock */

static void show(void) {
    draw_place();
    box_draw();
}

/* Only B goes on, so that the rest of a planned walk is not made from the wrong place. */
static void stop_at_barrier(u8 direction) {
    box_open(NONE);
    box_add("A barrier! You|cannot get through|to ");
    box_add(place_name(place_towards(here, direction)));
    box_add(" today.||Press B to go on.");
    show();
    while (!(wait_for_key() & KEY_B)) {}
}

static void walk(u8 direction) {
    u8 from = here;
    if (has_road(open_roads, from, direction)) {
        here = place_towards(from, direction);
        visited[here] = has_walked = 1;
        set_road(claimed_roads, from, direction, 0);
        tally_step(from);
    } else if (has_road(roads, from, direction)) {
        stop_at_barrier(direction);
    }
}

static void act_on(u8 key) {
    static const u8 direction_keys[4] = {KEY_UP, KEY_RIGHT, KEY_DOWN, KEY_LEFT};
    if (key & KEY_A) {
        knock(has_walked);
        has_walked = 0;
        return;
    }
    if (key & KEY_START) show_help();
    for (u8 direction = 0; direction < 4; direction++) {
        if (key == direction_keys[direction]) walk(direction);
    }
    read_door();
}

int main(void) {
    console_start();
    dice_start(TOPIC_TOWN);
    town_make();
    words_deal();
    folk_settle();
    errands_begin();
    here = POST;
    tally_begin();

    show_title(0);
    draw_blank(0, 0, SCREEN_WIDTH, SCREEN_HEIGHT, PALETTE_PAPER);
    fade_in(VALLEY);
    show_help();
    knock(0);
    for (;;) {
        if (!input_waiting()) show();
        act_on(wait_for_key());
    }
}
