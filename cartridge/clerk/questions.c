/* The question of each visit. Which one is asked never depends on its answer's value. */
#include "clerk.h"

#define TRIES 24

static const u8 kinds[] = KIND_DECK;
static u8 kind_deck[COUNT(kinds)], kinds_left;

/* The fact that is to be asked about, and the least lag that will do. */
static u8 person, trait;
static u16 least_lag;

static u8 was_asked_about[256];

/* Old questions spread over many people, so that a line lost anywhere in a player's notes shows. */
static u8 pick_person(u8 regular) {
    person = someone(regular);
    return regular || least_lag == 1 || !was_asked_about[person];
}

static u8 is_old_enough(u16 when) {
    return when && visit.entry.number - when >= least_lag;
}

/* Shuffles `count` words onto the buttons. `truth` and `stale` are places among the words, or neither. */
static void offer(const char *const *words, u8 count, u8 truth, u8 stale) {
    u8 order[OPTIONS];
    dice_shuffle(order, count);
    visit.entry.truth = DONT_KNOW;
    visit.entry.stale = NONE;
    for (u8 option = 0; option < OPTIONS; option++) {
        visit.options[option] = 0;
        if (option >= count) continue;
        visit.options[option] = words[order[option]];
        if (order[option] == truth) visit.entry.truth = option;
        else if (order[option] == stale) visit.entry.stale = option;
    }
}

static void offer_four(const Word *four, u8 truth, u8 stale) {
    const char *words[OPTIONS];
    for (u8 word = 0; word < OPTIONS; word++) words[word] = four[word];
    offer(words, OPTIONS, truth, stale);
}

static void pose(const char *first, const char *second, const char *word, u16 when) {
    compose(visit.question[0], first, person, word, 0);
    compose(visit.question[1], second, person, word, 0);
    visit.entry.told = when;
}

static void ask_fact(void) {
    u16 when = told[trait][person];
    u8 value = when ? known[trait][person] : dice_roll(16);
    pose("What is @'s", "# now?", trait_words[trait], when);
    offer_four(&values[trait][value & 12], when ? value & 3 : NONE, when ? value >> 4 & 3 : NONE);
}

static u8 try_fact(u8 kind, u8 regular) {
    if (!pick_person(regular)) return 0;
    trait = dice_roll(COAT);
    u8 value = known[trait][person], has_changed = value >> 4 != (value & 15);
    if (kind == UNKNOWN) {
        if (told[trait][person]) return 0;
    } else if (!is_old_enough(told[trait][person]) || has_changed != (kind == UPDATE)) {
        return 0;
    }
    ask_fact();
    return 1;
}

static u8 try_coat(u8 regular) {
    if (!pick_person(regular) || !is_old_enough(told[COAT][person])) return 0;
    pose("What colour was", "@'s coat?", 0, told[COAT][person]);
    offer(coats, OPTIONS, known[COAT][person], NONE);
    return 1;
}

/* It asks only when an open and a finished errand would both do, so that the two are even. */
static u8 try_errand(void) {
    static const char *const words[] = {"To do", "Done"};
    u8 found[2] = {NONE, NONE}, next = dice_roll(TOWNSFOLK);
    for (u8 left = TOWNSFOLK; left && (found[TO_DO] == NONE || found[DONE] == NONE); left--) {
        u16 when = told[CALL][next];
        if (when && is_old_enough(when)) found[known[CALL][next] & 15] = next;
        if (++next == TOWNSFOLK) next = 0;
    }
    if (found[TO_DO] == NONE || found[DONE] == NONE) return 0;
    u8 state = dice_roll(2);
    person = found[state];
    pose("The call to @:", "to do, or done?", 0, told[CALL][person]);
    offer(words, 2, state, TO_DO);
    return 1;
}

/* The two goods take turns, so the questions spread evenly over true notices and false ones. */
static u8 try_belief(void) {
    static u8 turn;
    const Belief *belief = &settled[turn];
    if (!is_old_enough(belief->told)) return 0;
    turn ^= 1;
    pose("How was # SEEN", "to go most often?", goods[belief->goods], belief->told);
    offer_four(carriers, belief->usual, belief->notice);
    return 1;
}

static u8 try_kind(u8 kind, u8 regular, u16 lag) {
    visit.entry.kind = kind;
    least_lag = lag;
    if (visit.entry.number <= lag) return 0;
    if (kind == ERRAND) return try_errand();
    if (kind == BELIEF) return try_belief();
    for (u8 tries = 0; tries < TRIES; tries++) {
        if (kind == INCIDENTAL ? try_coat(regular) : try_fact(kind, regular)) {
            was_asked_about[person] |= lag > 1;
            return 1;
        }
    }
    return 0;
}

/* Where the day cannot yet give what was dealt, it gives something newer, then a recall, then a read. */
void question_deal(void) {
    if (!kinds_left) dice_shuffle(kind_deck, kinds_left = COUNT(kinds));
    u8 kind = kinds[kind_deck[--kinds_left]];
    if (kind != READ) {
        u8 regular = chance(QUESTION_OF_A_REGULAR), lag = chance(QUESTION_IS_OLD) ? OLD_LAG : 1;
        u16 far = visit.entry.number - (visit.entry.number >> 2) - (visit.entry.number >> 4); /* no division here */
        if (lag > 1 && far > lag && chance(QUESTION_IS_EARLY) && try_kind(kind, regular, far)) return;
        if (try_kind(kind, regular, lag) || try_kind(kind, regular, 1) || try_kind(kind, !regular, 1)) return;
        if (try_kind(RECALL, regular, lag) || try_kind(RECALL, 1, 1) || try_kind(RECALL, 0, 1)) return;
    }
    visit.entry.kind = READ;
    person = fresh_person;
    trait = fresh_trait;
    ask_fact();
}
