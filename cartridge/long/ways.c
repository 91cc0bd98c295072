/* Shortest ways, by the roads that are open. */
#include "long.h"

static u8 frontier[PLACES], reached, *measured;

static void reach(u8 place, u8 steps) {
    if (measured[place] != NONE) return;
    measured[place] = steps;
    frontier[reached++] = place;
}

void measure_from(u8 start, u8 *steps) {
    measured = steps;
    reached = 0;
    for (u8 place = 0; place < PLACES; place++) steps[place] = NONE;
    reach(start, 0);
    for (u8 done = 0; done < reached; done++) {
        u8 place = frontier[done], ways = open_roads[place], further = steps[place] + 1;
        if (ways & 1 << NORTH) reach(place - TOWN_COLUMNS, further);
        if (ways & 1 << EAST) reach(place + 1, further);
        if (ways & 1 << SOUTH) reach(place + TOWN_COLUMNS, further);
        if (ways & 1 << WEST) reach(place - 1, further);
    }
    input_poll();
}

static u8 steps_without(u8 start, u8 end, u8 place, u8 direction) {
    static u8 steps[PLACES];
    set_road(open_roads, place, direction, 0);
    measure_from(start, steps);
    set_road(open_roads, place, direction, 1);
    return steps[end];
}

static u8 direction_downhill(u8 place, const u8 *steps) {
    u8 direction = 0;
    while (!has_road(open_roads, place, direction) || steps[place_towards(place, direction)] > steps[place]) {
        direction++;
    }
    return direction;
}

/* Such a road lies on every shortest way, so it is enough to follow one. */
u8 find_needed_road(u8 start, u8 end, const Roads among, Road *found) {
    static u8 steps_left[PLACES];
    measure_from(end, steps_left);
    for (u8 place = start; place != end;) {
        u8 direction = direction_downhill(place, steps_left);
        if (has_road(among, place, direction) &&
            steps_without(start, end, place, direction) > steps_left[start]) {
            found->place = place;
            found->direction = direction;
            return 1;
        }
        place = place_towards(place, direction);
    }
    return 0;
}
