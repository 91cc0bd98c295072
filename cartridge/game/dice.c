/* The seed, and the numbers that follow from it. They are the same on every console. */
#include "game.h"

/* The harness finds this label in the ROM, and writes the seed after it. */
static const char seed_slot[16] = "COURIER-SEED";

static u8 a, b, c;
static u16 count;

u8 seed_byte(u8 index) {
    return ((const volatile char *)seed_slot)[12 + index];
}

/* A small chaotic generator, which the counter keeps out of short cycles. */
static u8 next(void) {
    u8 result = a + b + (u8)count + (u8)(count >> 8);
    count++;
    a = b ^ (b >> 2);
    b = c + (c << 1);
    c = (u8)(c << 3 | c >> 5) + result;
    return result;
}

void dice_start(u8 topic) {
    a = seed_byte(0);
    b = seed_byte(1);
    c = seed_byte(2);
    count = (u16)seed_byte(3) << 8 | topic;
    for (u8 round = 0; round < 12; round++) next();
}

u8 dice_roll(u8 sides) {
    u8 mask = 0, roll;
    while (mask < (u8)(sides - 1)) mask = mask << 1 | 1;
    do roll = next() & mask;
    while (roll >= sides);
    return roll;
}

void dice_shuffle(u8 *deck, u8 size) {
    for (u8 card = 0; card < size; card++) {
        u8 place = dice_roll(card + 1);
        deck[card] = deck[place];
        deck[place] = card;
    }
}
