/* The roads. A district hangs together by its own roads, and a short road leads to each district
 * beside it. So with any one short road shut, every place can still be reached. */
#include "long.h"

#define LOOP_ODDS 3 /* One in so many of the roads that a district could do without is built. */

Roads roads, short_roads, open_roads;
u8 district_of[PLACES];

static const u8 direction_bits[4] = {1, 2, 4, 8};
static u8 column_of[PLACES], group_of[PLACES];

u8 place_towards(u8 place, u8 direction) {
    static const i8 strides[4] = {-TOWN_COLUMNS, 1, TOWN_COLUMNS, -1};
    return place + strides[direction];
}

u8 has_road(const Roads set, u8 place, u8 direction) {
    return set[place] & direction_bits[direction];
}

static void set_end(u8 *end, u8 direction, u8 is_in) {
    if (is_in) *end |= direction_bits[direction];
    else *end &= ~direction_bits[direction];
}

void set_road(Roads set, u8 place, u8 direction, u8 is_in) {
    set_end(set + place, direction, is_in);
    set_end(set + place_towards(place, direction), direction ^ 2, is_in);
}

static void draw_districts(void) {
    static const u8 by_row[TOWN_ROWS] = {0, 0, 3, 3, 3, 6, 6};
    static const u8 by_column[TOWN_COLUMNS] = {0, 0, 0, 1, 1, 1, 2, 2, 2};
    u8 place = 0;
    for (u8 row = 0; row < TOWN_ROWS; row++) {
        for (u8 column = 0; column < TOWN_COLUMNS; column++, place++) {
            district_of[place] = by_row[row] + by_column[column];
            column_of[place] = column;
            group_of[place] = place;
        }
    }
}

/* Says whether no way joined the two before. */
static u8 join_groups(u8 one, u8 other) {
    u8 kept = group_of[one], lost = group_of[other];
    for (u8 place = 0; place < PLACES; place++) {
        if (group_of[place] == lost) group_of[place] = kept;
    }
    return kept != lost;
}

static void consider_road(u8 place, u8 direction) {
    static u8 is_linked[DISTRICTS][4];
    u8 next = place_towards(place, direction), district = district_of[place];
    if (direction == EAST ? column_of[place] == TOWN_COLUMNS - 1 : next >= PLACES) return;
    if (district_of[next] != district) {
        if (is_linked[district][direction]) return;
        is_linked[district][direction] = 1;
        set_road(short_roads, place, direction, 1);
    } else if (!join_groups(place, next) && dice_roll(LOOP_ODDS)) {
        return;
    }
    set_road(roads, place, direction, 1);
    set_road(open_roads, place, direction, 1);
}

void town_make(void) {
    static u8 deck[PLACES * 2];
    draw_districts();
    dice_shuffle(deck, sizeof deck);
    for (u8 card = 0; card < sizeof deck; card++) {
        consider_road(deck[card] >> 1, deck[card] & 1 ? EAST : SOUTH);
    }
}
