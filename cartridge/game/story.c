/* The errands, and all that people say.
 *
 * In a text, | turns the page, % is the name on the letter, * is what the parcel holds and & is
 * what the fisher has torn. Before the letter of a role, @ is that person's name, # their place and
 * $ their secret words.
 *
 * A page must fit three lines of 18 letters, and two of 28. */
#include "game.h"

typedef struct {
    u8 visit;           /* who must be seen to reach this stage */
    u8 words_of;        /* whose secret words they ask for, or NONE */
    const char *thanks; /* said once */
    const char *orders; /* said again on every visit, until they have been carried out */
} Errand;

static const Errand errands[FINISHED + 1] = {
    [TOOK_PARCEL] = {POSTMASTER, NONE,
        "Our new courier! I am @P, and I run the post.|Folk here trust those who know the right words.",
        "Take this * to @B at #B."},
    [DELIVERED_PARCEL] = {BAKER, NONE,
        "My *! Now my bakery lacks only a sign.",
        "Order my sign from @A at #A."},
    [TOOK_LETTER] = {ARTIST, BAKER,
        "I will paint it. Now, will you do me a favour?",
        "This letter is for my long-lost twin, %.|% keeps the lighthouse, beyond the wood.|"
        "For the gate, go to @W at #W."},
    [OPENED_WOOD] = {WOOD_WARDEN, POSTMASTER,
        "A true courier! I will open the gate.|Take care. In the wood, all paths look alike.",
        "Find the hermit, @H in #H."},
    [MET_HERMIT] = {HERMIT, NONE,
        "To the shore? First help me to wake the wood.",
        "Ring all three bells in the wood, then come back."},
    [TOLD_HERMIT] = {HERMIT, NONE,
        "I heard all three. The wood is awake. Thank you.",
        "For the far gate, go to @S in #S."},
    [OPENED_SHORE] = {SHORE_WARDEN, HERMIT,
        "The hermit trusts you. I will open the gate.",
        "Go on to the lighthouse at #K."},
    [MET_KEEPER] = {KEEPER, NONE,
        "A letter? Not now! The lamp is dry, and ships are due.",
        "Fetch lamp oil from @F at #F."},
    [MET_FISHER] = {FISHER, NONE,
        "Oil? Gladly, but one good turn for another.",
        "Take my torn & to @M at #M."},
    [GOT_MENDING] = {MENDER, NONE,
        "A stitch here, a stitch there. Good as new!",
        "Bring the & back to @F at #F."},
    [TOOK_OIL] = {FISHER, NONE,
        "My &! Here is the oil, my very last can.",
        "Carry the oil to @K at #K."},
    [LEARNED_TRUTH] = {KEEPER, ARTIST,
        "The lamp is lit! And you do come from @A.",
        "But % left the lighthouse long ago.|% lives in the valley now, under another name.|"
        "That name is @L. Deliver the letter!"},
    [DELIVERED_LETTER] = {LOST_TWIN, KEEPER,
        "Yes, I am %. I never dared to knock.|The letter says: Come home. Oh, I will!",
        "Run with my reply to @A at #A."},
    [DELIVERED_REPLY] = {ARTIST, NONE,
        "@L is %? So near, all these years!|I will lay the table for two.",
        "Now report to @P at #P."},
    [FINISHED] = {POSTMASTER, NONE,
        "Two twins together again, and all by post!|You are a true courier. Well done!",
        0},
};

/* Words are told on reaching one stage, and on every visit until they have been used. */
static const struct {
    u8 told, used;
    const char *telling;
} secrets[PEOPLE] = {
    [POSTMASTER] = {TOOK_PARCEL, OPENED_WOOD, "@W will ask for my words: $P."},
    [BAKER] = {DELIVERED_PARCEL, TOOK_LETTER, "@A will ask for my words: $B."},
    [ARTIST] = {TOOK_LETTER, LEARNED_TRUTH, "The keeper will ask for my words: $A."},
    [HERMIT] = {TOLD_HERMIT, OPENED_SHORE, "@S will ask for my words: $H."},
    [KEEPER] = {LEARNED_TRUTH, DELIVERED_LETTER, "@L will ask for my words: $K."},
};

/* It is the same before an errand and after it, so it tells nobody what has been done. */
static const char *const small_talk[PEOPLE] = {
    [BAKER] = "Bread waits for nobody. Good day!",
    [ARTIST] = "Mind the wet paint.",
    [WOOD_WARDEN] = "I mind the gate to #H.",
    [HERMIT] = "Hush. I am listening to the trees.",
    [SHORE_WARDEN] = "I mind the gate to the shore.",
    [KEEPER] = "A lamp needs watching. Good day!",
    [FISHER] = "Nothing is biting today.",
    [LOST_TWIN] = "I grow beans. I used to have a view of the sea.",
    [GOSSIP] = "They all say that % keeps the lighthouse.",
    [MENDER] = "I mend things, and the sea tears them again.",
};

static u8 ringing_bells(void) {
    return progress.stage >= MET_HERMIT && progress.stage < RANG_THREE_BELLS;
}

/* The errand whose orders stand. Ringing a bell gives no new ones. */
static const Errand *current_errand(void) {
    u8 stage = progress.stage;
    return &errands[stage > MET_HERMIT && stage <= RANG_THREE_BELLS ? MET_HERMIT : stage];
}

/* A bell looks and sounds the same whether or not it has been rung before. */
static void ring(u8 bell) {
    u8 bit = 1 << (bell - FIRST_BELL);
    if (progress.stage < MET_HERMIT) {
        say(NONE, "The rope is tied. Only the hermit may free it.");
        return;
    }
    if (!(progress.bells & bit)) progress.stage++;
    progress.bells |= bit;
    say(NONE, "You ring the bell. DONG!");
}

static u8 answers_rightly(u8 asker, u8 teller) {
    u8 animal = NONE;
    u8 colour = ask(asker, "What are the words of @X? First, the colour.", colour_words);
    if (colour != NONE) animal = ask(asker, "What are the words of @X? Now the animal.", animal_words);
    redraw();
    panel_portrait(&sprites[SPRITE_RESIDENT]);
    if (animal == NONE) return 0;
    progress.doubted = colour != secret_colour[teller] || animal != secret_animal[teller];
    return !progress.doubted;
}

/* One wrong answer, and no other is heard until the courier has been back to the teller. */
static u8 passes_test(u8 asker, u8 teller) {
    subject = teller;
    if (!progress.doubted && answers_rightly(asker, teller)) return 1;
    if (progress.doubted) say(asker, "Wrong words! I will hear no more guesses.");
    say(asker, "Get the words from @X at #X.");
    return 0;
}

/* The postmaster knows who gave the last orders, but not what they were. */
static void point_back(void) {
    subject = current_errand()->visit;
    say(POSTMASTER, "Lost? Your orders came from @X at #X.");
}

void story_meet(u8 role) {
    if (role >= FIRST_BELL) {
        ring(role);
        return;
    }
    const Errand *next = &errands[progress.stage + 1];
    if (!ringing_bells() && next->visit == role) {
        if (next->words_of != NONE && !passes_test(role, next->words_of)) return;
        say(role, next->thanks);
        if (++progress.stage == FINISHED) return;
    }

    u8 has_orders = current_errand()->visit == role;
    u8 has_words = progress.stage >= secrets[role].told && progress.stage < secrets[role].used;
    if (has_orders) say(role, current_errand()->orders);
    else if (role == POSTMASTER) point_back();
    else if (!has_words) say(role, small_talk[role]);
    if (has_words) {
        if (next->words_of == role) progress.doubted = 0;
        say(role, secrets[role].telling);
    }
}

void story_begin(void) {
    say(NONE, "You are the new courier, in the red cap.|One press of the D-pad is one step.|"
              "Follow a road off the screen to reach a new place.|"
              "Stand next to someone and press A to talk.");
}

u8 gate_is_shut(u8 room) {
    if (room == home[WOOD_WARDEN]) return progress.stage < OPENED_WOOD;
    return room == home[SHORE_WARDEN] && progress.stage < OPENED_SHORE;
}

void story_try_gate(void) {
    say(NONE, "Locked. Talk to the warden, by the house.");
}
