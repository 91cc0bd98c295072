/* Who comes in, and what they tell. Nothing here looks at an answer. */
#include "clerk.h"

#define ERRAND_TRIES 8
#define OPEN_ERRANDS 32

#if (CUSTOMERS + GOODS_GAP - 1) / GOODS_GAP > GOODS * (1 + SIGHTINGS)
#error "The day needs more goods than words.c has."
#endif

Belief settled[2];
u8 known[TRAITS][256];
u16 told[TRAITS][256];
u8 fresh_person, fresh_trait;

static Belief unsettled[2];
static u8 goods_deck[GOODS], goods_dealt, goods_turn, until_goods, notice_is_true;
static u8 open_errands[OPEN_ERRANDS], open_count;

u8 chance(u8 sixteenths) {
    return dice_roll(16) < sixteenths;
}

u8 someone(u8 regular) {
    if (regular) return dice_roll(REGULARS);
    return (u8)REGULARS + dice_roll((u8)(TOWNSFOLK - REGULARS));
}

/* Another of the same four. */
static u8 other_than(u8 value) {
    return value ^ (1 + dice_roll(OPTIONS - 1));
}

static void tell(u8 trait, u8 person, u8 value, u8 before) {
    known[trait][person] = before << 4 | value;
    told[trait][person] = visit.entry.number;
}

static void tell_fact(char *line) {
    u8 person, trait, value, before;
    do {
        person = someone(chance(NEWS_OF_A_REGULAR));
        trait = dice_roll(COAT);
    } while (told[trait][person] == visit.entry.number);
    if (told[trait][person]) {
        before = known[trait][person] & 15;
        value = other_than(before);
    } else {
        before = value = dice_roll(16);
    }
    tell(trait, person, value, before);
    compose(line, "@'s #: $", person, trait_words[trait], values[trait][value]);
    fresh_person = person;
    fresh_trait = trait;
}

/* A person is called once in a day at most. Says whether there was an errand to tell of. */
static u8 tell_errand(char *line) {
    if (open_count == OPEN_ERRANDS || (open_count > 1 && chance(ERRAND_IS_FINISHED))) {
        u8 place = dice_roll(open_count), person = open_errands[place];
        open_errands[place] = open_errands[--open_count];
        tell(CALL, person, DONE, TO_DO);
        compose(line, "Done: call @", person, 0, 0);
        return 1;
    }
    for (u8 tries = 0; tries < ERRAND_TRIES; tries++) {
        u8 person = dice_roll(TOWNSFOLK);
        if (told[CALL][person]) continue;
        open_errands[open_count++] = person;
        tell(CALL, person, TO_DO, TO_DO);
        compose(line, "To do: call @", person, 0, 0);
        return 1;
    }
    return 0;
}

/* Of each two notices, one is true. */
static void tell_notice(char *line, Belief *belief) {
    notice_is_true = goods_dealt & 1 ? !notice_is_true : dice_roll(2);
    belief->goods = goods_deck[goods_dealt++];
    belief->usual = dice_roll(OPTIONS);
    belief->rival = other_than(belief->usual);
    belief->notice = notice_is_true ? belief->usual : belief->rival;
    belief->odd_one = dice_roll(SIGHTINGS);
    belief->sightings_left = SIGHTINGS;
    compose(line, "NOTICE # by $", 0, goods[belief->goods], carriers[belief->notice]);
}

/* One sighting is of the rival carrier, so no single one can be trusted. */
static void tell_sighting(char *line, Belief *belief) {
    u8 is_usual = --belief->sightings_left != belief->odd_one;
    if (is_usual) belief->told = visit.entry.number;
    compose(line, "SEEN # by $", 0, goods[belief->goods], carriers[is_usual ? belief->usual : belief->rival]);
}

static u8 tell_of_goods(char *line) {
    if (until_goods--) return 0;
    until_goods = GOODS_GAP - 1;
    Belief *belief = &unsettled[goods_turn];
    if (belief->sightings_left) tell_sighting(line, belief);
    else tell_notice(line, belief);
    if (!belief->sightings_left) {
        /* Assigning the whole would need the C library. */
        for (u8 i = 0; i < sizeof(Belief); i++) ((u8 *)&settled[goods_turn])[i] = ((u8 *)belief)[i];
    }
    goods_turn ^= 1;
    return 1;
}

void news_begin(void) {
    dice_shuffle(goods_deck, GOODS);
    for (u8 person = 0; person < TOWNSFOLK; person++) known[COAT][person] = dice_roll(OPTIONS);
}

/* The first line is always a plain fact, which a `read` question can ask for. */
void news_deal(void) {
    u8 facts = NEWS_LINES;
    visit.customer = someone(chance(VISIT_OF_A_REGULAR));
    told[COAT][visit.customer] = visit.entry.number;
    if (tell_of_goods(visit.news[facts - 1])) facts--;
    if (facts > 1 && chance(NEWS_OF_AN_ERRAND) && tell_errand(visit.news[facts - 1])) facts--;
    while (facts) tell_fact(visit.news[--facts]);
}
