/* Claims that a short road is shut. True and false ones sound alike. Time is counted in deliveries.
 * A road shuts only with a claim, and opens again unannounced. Only one is shut at a time. */
#include "long.h"

#define FIRST_CLAIM 2 /* which is false */
#define LEAST_GAP 6
#define GAP_SPREAD 4
#define LEAST_CLOSURE 3
#define CLOSURE_SPREAD 16
#define FALSE_ODDS 3 /* While every road is open, one claim in so many is false. */

Roads claimed_roads;

static Road claimed, shut;
static u8 until_claim, until_open;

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

const Road *claims_advance(u8 next_stop) {
    if (until_open && !--until_open) set_road(open_roads, shut.place, shut.direction, 1);
    if (until_claim) until_claim--;
    if (until_claim || tally.deliveries < FIRST_CLAIM || !find_road_to_claim(next_stop)) return 0;

    until_claim = LEAST_GAP + dice_roll(GAP_SPREAD);
    set_road(claimed_roads, claimed.place, claimed.direction, 1);
    if (tally.false_claims && !until_open && dice_roll(FALSE_ODDS)) shut_claimed_road();
    else tally_false_claim(&claimed);
    return &claimed;
}
