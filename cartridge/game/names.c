/* The names of people, places and goods, and the secret words, all dealt from the seed. */
#include "game.h"

#define TOPIC_NAMES 254
#define COUNT(array) ((u8)(sizeof(array) / sizeof(*(array))))

static const char *const people[] = {
    "Ansa", "Bram", "Cleo", "Dov", "Edda", "Finn", "Gus", "Hana", "Ivo", "Juno", "Kip", "Lotte",
    "Mabel", "Nico", "Orla", "Pavo", "Quin", "Rudy", "Suki", "Tess", "Ugo", "Vera", "Wyn", "Zeke",
};
static const char *const place_starts[] = {
    "Amber", "Birch", "Clay", "Dusk", "Elm", "Fern", "Glass", "Hazel", "Iron", "Jade", "Kite", "Lark",
    "Moss", "Nut", "Oat", "Plum", "Quill", "Reed", "Salt", "Thorn", "Upper", "Vine", "Wind", "Yew",
    "Ash", "Brook", "Cedar", "Daisy", "Flint", "Ivy", "Maple", "Pearl",
};
static const char *const place_ends[3][4] = {
    {"Farm", "Lane", "Field", "Mill"},
    {"Wood", "Wood", "Wood", "Wood"},
    {"Cove", "Bay", "Sands", "Point"},
};
static const char *const goods[] = {"flour", "honey", "sugar", "spice", "yeast", "cocoa"};
static const char *const gear[] = {"net", "sail", "coat", "flag"};

const Word colour_words[CHOICES] = {"RED", "BLUE", "GREEN", "GOLD", "PINK", "WHITE"};
const Word animal_words[CHOICES] = {"FOX", "OWL", "CRAB", "HARE", "TOAD", "MOTH"};
u8 secret_colour[PEOPLE], secret_animal[PEOPLE], subject;

static u8 person_deck[COUNT(people)], place_deck[COUNT(place_starts)], parcel, torn;
static u8 place_start[ROOMS], place_end[ROOMS];

static u8 secret_is_taken(u8 role) {
    for (u8 other = 0; other < role; other++) {
        if (secret_colour[other] == secret_colour[role] && secret_animal[other] == secret_animal[role])
            return 1;
    }
    return 0;
}

void names_make(void) {
    u8 dealt = 1; /* The first card names the whole wood. */
    dice_start(TOPIC_NAMES);
    dice_shuffle(person_deck, COUNT(people));
    dice_shuffle(place_deck, COUNT(place_starts));
    for (u8 room = 0; room < ROOMS; room++) {
        place_start[room] = place_deck[region_of(room) == WOOD ? 0 : dealt++];
        place_end[room] = dice_roll(4);
    }
    parcel = dice_roll(COUNT(goods));
    torn = dice_roll(COUNT(gear));
    for (u8 role = 0; role < PEOPLE; role++) {
        do {
            secret_colour[role] = dice_roll(CHOICES);
            secret_animal[role] = dice_roll(CHOICES);
        } while (secret_is_taken(role));
    }
}

const char *name_of(u8 role) {
    return people[person_deck[role]];
}

char *append(char *end, const char *text) {
    while (*text) *end++ = *text++;
    *end = 0;
    return end;
}

char *append_place(char *end, u8 room) {
    if (room == home[POSTMASTER]) return append(end, "Post Office");
    end = append(end, place_starts[place_start[room]]);
    end = append(end, " ");
    return append(end, place_ends[region_of(room)][place_end[room]]);
}

static u8 role_lettered(char letter) {
    u8 role = 0;
    if (letter == 'X') return subject;
    while (ROLE_LETTERS[role] != letter) role++;
    return role;
}

static char *append_secret(char *end, u8 role) {
    end = append(end, colour_words[secret_colour[role]]);
    end = append(end, " ");
    return append(end, animal_words[secret_animal[role]]);
}

const char *fill_page(char *page, const char *text) {
    for (; *text && *text != '|'; text++) {
        if (*text == '@') page = append(page, name_of(role_lettered(*++text)));
        else if (*text == '#') page = append_place(page, home[role_lettered(*++text)]);
        else if (*text == '$') page = append_secret(page, role_lettered(*++text));
        else if (*text == '%') page = append(page, people[person_deck[PEOPLE]]);
        else if (*text == '*') page = append(page, goods[parcel]);
        else if (*text == '&') page = append(page, gear[torn]);
        else *page++ = *text;
    }
    *page = 0;
    return text;
}
