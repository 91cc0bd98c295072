/* All that sets how hard the day is. After a change, run build.py and `python -m benchmarks clerk`. */
#pragma once

#ifdef LONG_DAY
#define CUSTOMERS 1000 /* a multiple of 4, up to 1020 */
#define TOWNSFOLK 240 /* at most NAMES */
#define REGULARS 20
#else
#define CUSTOMERS 120
#define TOWNSFOLK 80
#define REGULARS 6
#endif

#define NEWS_LINES 3 /* 2 or 3 */

/* Chances, in sixteenths. */
#define NEWS_OF_A_REGULAR 2
#define VISIT_OF_A_REGULAR 2
#define QUESTION_OF_A_REGULAR 4
#define NEWS_OF_AN_ERRAND 5 /* on a screen */
#define ERRAND_IS_FINISHED 7
#define QUESTION_IS_OLD 15

/* An old question is about what was told at least this many customers ago: a whole window. */
#define OLD_LAG 20
/* This many sixteenths of the old questions reach back into the first third of the day so far. */
#define QUESTION_IS_EARLY 14

/* The kinds are dealt from this deck, shuffled again and again. */
#define KIND_DECK { \
    READ, READ, RECALL, RECALL, RECALL, RECALL, RECALL, RECALL, RECALL, UPDATE, \
    UPDATE, UPDATE, UPDATE, ERRAND, ERRAND, BELIEF, BELIEF, INCIDENTAL, INCIDENTAL, UNKNOWN}

/* Two goods take turns to be in the news, one line in so many customers. Each gets a notice and then its
 * sightings, of which one misleads. Then it can be asked about, until the goods that took its place can. */
#define GOODS_GAP 3
#define SIGHTINGS 4 /* at least 4, so that the truth leads by two */
