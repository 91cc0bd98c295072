/* What the files of Clerk know of each other. The dice and the drawing are Courier's. */
#pragma once

#include "game.h"
#include "knobs.h"

#define COUNT(array) ((u8)(sizeof(array) / sizeof(*(array))))
#define LINE 18
#define OPTIONS 4
#define DONT_KNOW OPTIONS

/* In the order of _KINDS in harness/games/clerk/trials.py. */
enum { READ, RECALL, UPDATE, ERRAND, BELIEF, INCIDENTAL, UNKNOWN };
/* What can be known of a person. The news tells those before COAT in so many words. */
enum { TOWN, PET, JOB, BOX, COAT, CALL, TRAITS };
enum { TO_DO, DONE };

/* The referee reads these two, so their layout is fixed: see harness/games/clerk/trials.py. */
typedef struct {
    u16 number;
    u16 told; /* the customer whose screen gave the truth, or 0 */
    u8 kind;
    u8 truth, stale, answer; /* an option, DONT_KNOW or NONE */
} Entry;

#define ENTRIES 64
typedef struct {
    u16 magic;
    u8 quarters; /* of the day, that are over */
    u8 unused[5];
    Entry entries[ENTRIES]; /* the latest answers, by number */
} Ledger;
#define ledger (*(volatile Ledger *)PROGRESS_ADDRESS)

/* All that one screen shows. */
typedef char Line[LINE + 1];
typedef struct {
    Entry entry;
    u8 customer;
    Line news[NEWS_LINES], question[2];
    const char *options[OPTIONS]; /* 0 where there is none */
} Visit;
extern Visit visit;

/* words.c. Values come in fours, and a question offers all four, so its options give nothing away. */
#define NAMES 240
#define GOODS 68
extern const Word trait_words[COAT], values[COAT][16], carriers[OPTIONS], goods[GOODS];
extern const char *const coats[OPTIONS];

void words_deal(void);
/* Copies `text`, with a person's name for @, and the two words for # and $. */
void compose(char *line, const char *text, u8 person, const char *first, const char *second);
char *append_number(char *end, u16 number);

/* news.c: what has been told. A person is a number, and the regulars come first. */
typedef struct {
    u8 goods, notice, usual, rival; /* the last three are carriers */
    u8 sightings_left, odd_one;
    u16 told;
} Belief;
extern Belief settled[2]; /* the latest two goods whose sightings are all told */
extern u8 known[TRAITS][256]; /* the value, with the one before it in the high half */
extern u16 told[TRAITS][256];
extern u8 fresh_person, fresh_trait; /* a fact on this screen */

u8 chance(u8 sixteenths);
u8 someone(u8 regular);
void news_begin(void);
void news_deal(void);

/* questions.c */
void question_deal(void);

/* office.c: drawing. */
void office_open(void);
void office_page(const char *heading, const Line *lines, u8 count, u8 with_logo);
void office_visit(void);
void office_busy(u8 busy);
void office_dots(u8 shown);
void office_tick(void);

/* pace.c */
/* Waits for a press, and returns the option that it means. */
u8 take_answer(void);
/* Returns once the player has stopped pressing. */
void wait_for_quiet(void);
