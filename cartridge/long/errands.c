/* Deals the errands. Each that is finished gives way to a new one, so three are always open. */
#include "long.h"

#define RECENT 16
#define REPEAT_ODDS 5 /* One errand in so many is for someone who was served recently. */
#define MOVE_ODDS 8   /* One in so many is for someone who has just moved. */

Errand errands[ERRANDS];

static u8 recently_served[RECENT];

Errand *errand_at(u8 place) {
    for (Errand *errand = errands; errand < errands + ERRANDS; errand++) {
        if (errand->person != NONE && home_of[errand->person] == place) return errand;
    }
    return 0;
}

u8 served_at(u8 place) {
    for (u8 age = 0; age < RECENT; age++) {
        u8 person = recently_served[age];
        if (person != NONE && home_of[person] == place) return person;
    }
    return NONE;
}

static u8 is_free(u8 person) {
    return person != NONE && !errand_at(home_of[person]);
}

static u8 anyone_free(void) {
    u8 person;
    do person = dice_roll(FOLK);
    while (!is_free(person));
    return person;
}

static void address(Errand *errand, u8 person) {
    errand->person = person;
    errand->good = dice_roll(CHOICES);
    errand->doubted = 0;
    dice_shuffle(errand->menu, CHOICES);
}

/* The first errands are near, so that the game is soon understood. */
void errands_begin(void) {
    for (u8 age = 0; age < RECENT; age++) recently_served[age] = NONE;
    for (u8 slot = 0; slot < ERRANDS; slot++) errands[slot].person = NONE;
    for (u8 slot = 0; slot < ERRANDS; slot++) {
        u8 person;
        do person = anyone_free();
        while (district_of[home_of[person]] != CENTRE);
        address(&errands[slot], person);
    }
}

/* The old errand holds its place until the end, so the new one leads elsewhere. */
void errand_replace(Errand *errand) {
    u8 person = dice_roll(REPEAT_ODDS) ? NONE : recently_served[dice_roll(RECENT)];
    if (!is_free(person)) person = anyone_free();
    if (!dice_roll(MOVE_ODDS)) {
        u8 other = anyone_free();
        if (home_of[other] != home_of[person]) swap_homes(person, other);
    }
    for (u8 age = RECENT - 1; age; age--) recently_served[age] = recently_served[age - 1];
    recently_served[0] = errand->person;
    address(errand, person);
}
