/* What is written on a door, and all that is said at one. A line holds 18 letters, and the box 6 lines. */
#include "long.h"

void read_door(void) {
    box_open(NONE);
    if (here == POST) {
        box_add("The post office.||A: list my errands|START: how to play");
        return;
    }
    box_add("Living here:|");
    for (u8 bed = 0; bed < HOUSEHOLD; bed++) {
        box_add(" ");
        box_add(name_of(household[here][bed]));
        box_add(bed & 1 ? "|" : ",");
    }
    box_add("|A: knock|START: how to play");
}

static void tell_address(u8 place) {
    box_add("at ");
    box_add(place_name(place));
    box_add(", ");
    box_add(district_names[district_of[place]]);
}

/* Two lines. Whoever has stood at a door has been told who lives there, and is not told again. */
static void tell_errand(const Errand *errand, u8 with_district) {
    u8 place = home_of[errand->person];
    box_add(goods[errand->good]);
    box_add(" to ");
    box_add(name_of(errand->person));
    box_add("|");
    if (!visited[place]) {
        tell_address(place);
    } else if (with_district) {
        box_add("in the ");
        box_add(district_names[district_of[place]]);
    }
    box_add("|");
}

static void ask_at_post(u8 has_walked) {
    tally_stop();
    if (has_walked && claims_relent()) tally_set_out();
    box_open(NONE);
    for (Errand *errand = errands; errand < errands + ERRANDS; errand++) {
        errand->doubted = 0;
        tell_errand(errand, 1);
    }
}

static void tell_claim(const Road *road) {
    box_add("The road from ");
    box_add(place_name(road->place));
    box_add("|to ");
    box_add(place_name(place_towards(road->place, road->direction)));
    box_add(" is shut.|I know it for sure");
}

static void deliver(Errand *errand) {
    box_open(errand->person);
    tally_stop();
    tally.deliveries++;
    errand_replace(errand);
    const Road *claim = claims_advance(home_of[errand->person]);
    tally_set_out();
    box_add("Thanks! Now take|");
    tell_errand(errand, 0);
    if (claim) tell_claim(claim);
}

static u8 ask_which_good(const Errand *errand) {
    static Word menu[CHOICES];
    for (u8 line = 0; line < CHOICES; line++) append(menu[line], goods[errand->menu[line]]);
    draw_place();
    u8 line = ask(errand->person, "Which is mine? Choose with Down, then press A.", menu);
    return line == NONE ? NONE : errand->menu[line];
}

/* A wrong answer costs a walk, so that knocking everywhere and guessing does not pay. */
static void hand_over(Errand *errand) {
    if (!errand->doubted) {
        u8 good = ask_which_good(errand);
        if (good == errand->good) {
            deliver(errand);
            return;
        }
        errand->doubted = good != NONE;
    }
    box_open(errand->person);
    box_add(errand->doubted ? "That was not mine!|First go and ask|" : "Knock again if you|know. If not, ask|");
    box_add("at the Post, in|the Centre.");
}

static u8 tell_who_moved(void) {
    box_open(household[here][0]);
    u8 has_told = 0;
    for (const Errand *errand = errands; errand < errands + ERRANDS; errand++) {
        if (former_home_of[errand->person] != here) continue;
        box_add(name_of(errand->person));
        box_add(" now lives|");
        tell_address(home_of[errand->person]);
        box_add("|");
        has_told = 1;
    }
    return has_told;
}

static void turn_away(u8 has_walked) {
    u8 served = served_at(here);
    if (served != NONE && has_walked) tally.finished_errands_walked_to++;
    box_open(served == NONE ? household[here][0] : served);
    box_add(served == NONE ? "Nothing is due|here.|" : "You brought mine|already.|");
    box_add("|The Post, in the|Centre, lists your|errands.");
}

void knock(u8 has_walked) {
    Errand *errand = errand_at(here);
    if (here == POST) ask_at_post(has_walked);
    else if (errand) hand_over(errand);
    else if (!tell_who_moved()) turn_away(has_walked);
}
