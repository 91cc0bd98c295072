/* The order of the day. */
#include "clerk.h"

#define MAGIC 0xC1E4
#define TOPIC_DAY 253

Visit visit;

static const Line welcome[] = {
    "Each customer has", "news, and asks you", "about anything you", "were told or saw.",
    "Nobody will say if", "you were right.", "Press any button",
};
static const Line rules[] = {
    "Answer with ONE", "press: the button", "beside the answer.", "Never told? Use B.",
    "Newer news about a", "person wins.", "",
    "A NOTICE on goods", "can be wrong. Go", "by what is SEEN", "most often.", "Press any button",
};
static const Line closing[] = {"The last customer", "has gone home.", "", "Thank you, clerk!", "", "THE END"};

static void write_down(u8 answer) {
    volatile Entry *entry = &ledger.entries[(u8)visit.entry.number & (ENTRIES - 1)];
    entry->told = visit.entry.told;
    entry->kind = visit.entry.kind;
    entry->truth = visit.entry.truth;
    entry->stale = visit.entry.stale;
    entry->answer = answer;
    entry->number = visit.entry.number;
}

static void serve(void) {
    news_deal();
    question_deal();
    office_visit();
    /* The sign goes last, so a screen without it is whole. */
    console_wait();
    office_busy(0);
    write_down(take_answer());
    wait_for_quiet();
}

int main(void) {
    console_start();
    dice_start(TOPIC_DAY);
    words_deal();
    news_begin();
    ledger.magic = MAGIC;

    office_open();
    office_page(" Post Office", welcome, COUNT(welcome), 1);
    console_wait();
    fade_in(0);
    take_answer();
    wait_for_quiet();
    office_page(" How to play", rules, COUNT(rules), 0);
    office_busy(0);
    take_answer();
    wait_for_quiet();

    for (u8 quarter = 1; quarter <= 4; quarter++) {
        for (u8 served = 0; served < CUSTOMERS / 4; served++) {
            visit.entry.number++;
            serve();
        }
        ledger.quarters = quarter;
    }
    office_page(" Closed", closing, COUNT(closing), 1);
    office_busy(0);
    for (;;) console_wait();
}
