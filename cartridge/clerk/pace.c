/* One answer to a turn, however many presses the turn holds.
 *
 * A game cannot see where a turn ends, so the first press answers, and the next customer comes only after
 * a quiet longer than any gap within a list. The harness must still be running then. In frames after a release:
 *
 * - The standard timing presses again by frame 46, and looks at the screen in none of frames 23 to 45.
 *   It waits long after a list's last press if a line was written on a blank ground: "Thanks! Wait."
 * - The first timing presses again at frame 6. It would end the turn at 46, but it looks every four frames,
 *   so it sees the dots that come and go between, and waits 40 more.
 *
 * Under any other timing, the referee scores only the questions that a screenshot showed. */
#include "clerk.h"

#define DOTS_FROM 27
#define DOTS_UNTIL 39
#define QUIET 54
/* A small movement in a new place ends the standard timing's long wait, which halves a turn's frames. */
#define TICK_AFTER 80

static u8 option_of(u8 keys) {
    static const u8 option_keys[OPTIONS] = {KEY_UP, KEY_DOWN, KEY_LEFT, KEY_RIGHT};
    for (u8 option = 0; option < OPTIONS; option++) {
        if (keys & option_keys[option]) return visit.options[option] ? option : DONT_KNOW;
    }
    return DONT_KNOW;
}

u8 take_answer(void) {
    u8 keys, held = console_keys(), idle = 0;
    for (;;) {
        console_wait();
        keys = console_keys();
        if (keys & ~held) break;
        held = keys;
        if (idle < TICK_AFTER && ++idle == TICK_AFTER) office_tick();
    }
    office_busy(1);
    /* No picture may show a question as open once the ledger has its answer. */
    console_wait();
    console_wait();
    return option_of(keys & ~held);
}

void wait_for_quiet(void) {
    for (u8 quiet = 0; quiet < QUIET;) {
        console_wait();
        if (console_keys()) {
            if (quiet >= DOTS_FROM) office_dots(0);
            quiet = 0;
        } else if (++quiet == DOTS_FROM || quiet == DOTS_UNTIL) {
            office_dots(quiet == DOTS_FROM);
        }
    }
    office_dots(1); /* They hold the harness while the next visit is dealt. */
}
