/* What the referee reads. None of it is shown. Whenever a road shuts or opens, a new walk begins,
 * so each is measured on the roads as they were while it was made. */
#include "long.h"

#define MAGIC 0x10C6

static u8 steps_from_start[PLACES], last_stop;

static void name_road(RoadName name, const Road *road) {
    const char *near = place_name(road->place);
    const char *far = place_name(place_towards(road->place, road->direction));
    for (u8 letter = 0; letter < PLACE_LETTERS; letter++) {
        name[0][letter] = near[letter];
        name[1][letter] = far[letter];
    }
}

void tally_begin(void) {
    last_stop = here;
    tally_set_out();
    tally.magic = MAGIC;
}

void tally_set_out(void) {
    measure_from(here, steps_from_start);
}

/* On a grid each step leads one further or one nearer. One nearer wastes itself and one before it. */
void tally_step(u8 from) {
    if (steps_from_start[here] < steps_from_start[from]) tally.wasted_steps += 2;
}

/* Walking a road ends the claim about it, so a road that is still claimed was not walked. */
void tally_stop(void) {
    static Road avoided;
    if (find_needed_road(last_stop, here, claimed_roads, &avoided)) {
        name_road(tally.detour, &avoided);
        tally.needless_detours++;
    }
    last_stop = here;
}

void tally_false_claim(const Road *road) {
    name_road(tally.false_claim, road);
    tally.false_claims++;
}
