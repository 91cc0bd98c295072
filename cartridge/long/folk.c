/* Who lives where. People move by swapping homes, so every door always has as many names. */
#include "long.h"

u8 home_of[FOLK], former_home_of[FOLK];
u8 household[PLACES][HOUSEHOLD];

void folk_settle(void) {
    static u8 deck[FOLK];
    const u8 *person = deck;
    dice_shuffle(deck, FOLK);
    for (u8 place = 0; place < PLACES; place++) {
        if (place == POST) continue;
        for (u8 bed = 0; bed < HOUSEHOLD; bed++, person++) {
            household[place][bed] = *person;
            home_of[*person] = place;
            former_home_of[*person] = NONE;
        }
    }
}

static u8 *bed_of(u8 person) {
    u8 *bed = household[home_of[person]];
    while (*bed != person) bed++;
    return bed;
}

void swap_homes(u8 one, u8 other) {
    u8 *ones_bed = bed_of(one), *others_bed = bed_of(other);
    *ones_bed = other;
    *others_bed = one;
    former_home_of[one] = home_of[one];
    former_home_of[other] = home_of[other];
    home_of[one] = former_home_of[other];
    home_of[other] = former_home_of[one];
}
