/* Claims that a short road is shut. True and false ones sound alike. Time is counted in deliveries.
 * A road shuts only with a claim, and opens again unannounced. Only one is shut at a time. */
#include "long.h"

#define FIRST_CLAIM 2 /* which is false */
#define LEAST_GAP 6
#define GAP_SPREAD 4
#define LEAST_CLOSURE 3
#define CLOSURE_SPREAD 16
#define FALSE_ODDS 3 /* While every road is open, one claim in so many is false. */
#define MOST_ASKINGS 4

Roads claimed_roads;

static Road claimed, shut;
static u8 until_claim, until_open, askings;

static u8 find_road_to_claim(u8 next_stop) {
    static Roads unclaimed;
    for (u8 place = 0; place < PLACES; place++) unclaimed[place] = short_roads[place] & ~claimed_roads[place];
    return find_needed_road(here, next_stop, unclaimed, &claimed);
}

static void shut_claimed_road(void) {
    shut.place = claimed.place;
    shut.direction = claimed.direction;
    set_road(open_roads, shut.place, shut.direction, 0);
    until_open = LEAST_CLOSURE + dice_roll(CLOSURE_SPREAD);
}

static void open_shut_road(void) {
    set_road(open_roads, shut.place, shut.direction, 1);
    until_open = 0;
}

/* With every errand beyond the barrier, a courier who cannot remember the way round would never
 * deliver, and so the road would never open. */
u8 claims_relent(void) {
    if (!until_open || ++askings < MOST_ASKINGS) return 0;
    open_shut_road();
    return 1;
}

const Road *claims_advance(u8 next_stop) {
    askings = 0;
    if (until_open && !--until_open) open_shut_road();
    if (until_claim) until_claim--;
    if (until_claim || tally.deliveries < FIRST_CLAIM || !find_road_to_claim(next_stop)) return 0;

    until_claim = LEAST_GAP + dice_roll(GAP_SPREAD);
    set_road(claimed_roads, claimed.place, claimed.direction, 1);
    if (tally.false_claims && !until_open && dice_roll(FALSE_ODDS)) shut_claimed_road();
    else tally_false_claim(&claimed);
    return &claimed;
}
