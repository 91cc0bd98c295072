/* Presses wait in a queue, so that one made during a fade or a step still counts, exactly once.
 * Anything that takes longer than a frame or two calls input_poll as it goes. */
#include "game.h"

#define QUEUE_SIZE 64

static u8 queue[QUEUE_SIZE], added, taken, held;

u8 input_waiting(void) {
    return added - taken;
}

void input_poll(void) {
    u8 keys = console_keys();
    u8 pressed = keys & ~held;
    held = keys;
    if (pressed && input_waiting() < QUEUE_SIZE) queue[added++ & (QUEUE_SIZE - 1)] = pressed;
}

u8 input_take(void) {
    return input_waiting() ? queue[taken++ & (QUEUE_SIZE - 1)] : 0;
}
