/* The battery save: the seed, the progress and a checksum. */
#include "game.h"

#define MAGIC 0xC0DE
#define SEED_SIZE 4
#define PROGRESS_SIZE 9
#define SAVE_SIZE (SEED_SIZE + PROGRESS_SIZE)
#define progress_bytes ((u8 *)PROGRESS_ADDRESS)

/* It starts from 1, so that neither kind of erased memory passes. */
static u8 checksum(void) {
    u8 sum = 1;
    for (u8 i = 0; i < SAVE_SIZE; i++) sum = (u8)(sum << 1 | sum >> 7) + console_read_save(i);
    return sum;
}

static u8 save_is_ours(void) {
    for (u8 i = 0; i < SEED_SIZE; i++) {
        if (console_read_save(i) != seed_byte(i)) return 0;
    }
    if (console_read_save(SEED_SIZE) != (u8)MAGIC || console_read_save(SEED_SIZE + 1) != MAGIC >> 8) return 0;
    return console_read_save(SAVE_SIZE) == checksum();
}

u8 progress_load(void) {
    if (save_is_ours()) {
        for (u8 i = 0; i < PROGRESS_SIZE; i++) progress_bytes[i] = console_read_save(SEED_SIZE + i);
        return 1;
    }
    progress.room = home[POSTMASTER];
    room_make();
    progress.x = resident_x;
    progress.y = RESIDENT_Y + 1;
    progress.facing = SOUTH;
    progress.magic = MAGIC;
    return 0;
}

void progress_save(void) {
    for (u8 i = 0; i < SEED_SIZE; i++) console_write_save(i, seed_byte(i));
    for (u8 i = 0; i < PROGRESS_SIZE; i++) console_write_save(SEED_SIZE + i, progress_bytes[i]);
    console_write_save(SAVE_SIZE, checksum());
}
