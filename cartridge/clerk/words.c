/* The words of the day, and putting them into lines. A name has four letters at most. */
#include "clerk.h"

static const Word names[NAMES] = {
    "Abe", "Ada", "Aldo", "Alf", "Ali", "Alma", "Amos", "Amy", "Andy", "Ansa", "Anya", "Ari", "Arlo", "Asa",
    "Ava", "Axel", "Bart", "Bea", "Bela", "Ben", "Bert", "Beth", "Bob", "Boyd", "Bram", "Bree", "Bryn",
    "Cal", "Cara", "Carl", "Cato", "Chad", "Chen", "Cleo", "Cody", "Cora", "Dale", "Dan", "Dara", "Dave",
    "Dawn", "Dean", "Dev", "Dina", "Dirk", "Dora", "Dov", "Drew", "Earl", "Edda", "Eli", "Ella", "Elsa",
    "Emil", "Emma", "Enid", "Enzo", "Eric", "Erin", "Esme", "Eve", "Ezra", "Faye", "Finn", "Flo", "Fran",
    "Fred", "Gabe", "Gail", "Gary", "Gene", "Gil", "Gina", "Glen", "Greg", "Gus", "Guy", "Gwen", "Hal",
    "Hana", "Hank", "Hans", "Hugh", "Hugo", "Ian", "Ida", "Igor", "Ike", "Ines", "Inga", "Iris", "Isla",
    "Ivan", "Ivo", "Jack", "Jake", "Jan", "Jed", "Jess", "Jill", "Jim", "Joan", "Joel", "Jon", "Josh",
    "Joy", "Jude", "Juno", "Kai", "Kara", "Karl", "Kate", "Ken", "Kim", "Kip", "Kira", "Kit", "Kofi",
    "Kurt", "Kyle", "Lana", "Lars", "Leah", "Lee", "Lena", "Leo", "Levi", "Liam", "Lily", "Lisa", "Liv",
    "Lois", "Lola", "Lou", "Lucy", "Luis", "Luke", "Lyn", "Mae", "Marc", "Mary", "Matt", "Max", "Maya",
    "Meg", "Mia", "Mick", "Milo", "Mina", "Mona", "Nat", "Ned", "Neil", "Nell", "Nia", "Nico", "Nils",
    "Nina", "Noah", "Noel", "Nora", "Odo", "Olaf", "Olga", "Omar", "Oona", "Opal", "Orla", "Otis", "Otto",
    "Owen", "Pam", "Pat", "Paul", "Pavo", "Peg", "Pete", "Phil", "Pia", "Pip", "Quin", "Rafe", "Raj",
    "Ravi", "Ray", "Remy", "Rex", "Rhys", "Rick", "Rita", "Rob", "Ron", "Rosa", "Ross", "Roy", "Ruby",
    "Rudy", "Ruth", "Ryan", "Sam", "Sara", "Saul", "Sean", "Seth", "Sid", "Sue", "Suki", "Sven", "Tara",
    "Ted", "Tess", "Theo", "Tim", "Tina", "Toby", "Todd", "Tom", "Troy", "Ugo", "Uma", "Una", "Uri", "Val",
    "Vera", "Vic", "Vito", "Walt", "Wes", "Wyn", "Xena", "Yara", "Yuki", "Yuri", "Yves", "Zach", "Zane",
    "Zara", "Zeke", "Zia", "Zoe"
};
const Word trait_words[COAT] = {"town", "pet", "job", "box"};
const Word values[COAT][16] = {
    {"Ash", "Cove", "Fern", "Moor", "Bay", "Dune", "Holt", "Port", "Elm", "Gate", "Mill", "Vale", "Ford",
     "Lake", "Peak", "Wick"},
    {"cat", "dog", "hen", "owl", "crab", "fox", "moth", "toad", "bat", "duck", "goat", "pig", "bee", "eel",
     "mule", "swan"},
    {"baker", "cook", "judge", "smith", "actor", "guard", "nurse", "pilot", "diver", "miner", "poet",
     "tutor", "coach", "mayor", "scout", "vet"},
    {"14", "37", "62", "85", "23", "48", "71", "96", "19", "35", "57", "80", "26", "43", "68", "91"},
};
const char *const coats[OPTIONS] = {"red", "blue", "green", "yellow"};
const Word carriers[OPTIONS] = {"air", "sea", "van", "bus"};
const Word goods[GOODS] = {
    "Ale", "Beef", "Beer", "Bran", "Cake", "Clay", "Coal", "Cod", "Cork", "Corn", "Dye", "Felt", "Fish",
    "Flax", "Foam", "Foil", "Fuel", "Fur", "Gas", "Glue", "Gold", "Gum", "Ham", "Hay", "Hemp", "Ice", "Ink",
    "Iron", "Jam", "Jute", "Kale", "Kelp", "Lace", "Lamb", "Lard", "Lime", "Malt", "Meat", "Milk", "Mint",
    "Oak", "Oil", "Peat", "Pine", "Pork", "Rice", "Rope", "Rum", "Rye", "Salt", "Sand", "Silk", "Soap",
    "Soda", "Soup", "Tape", "Tar", "Tea", "Teak", "Tin", "Tofu", "Tuna", "Wax", "Wine", "Wire", "Wood",
    "Wool", "Yarn"
};

static u8 name_deck[NAMES];

void words_deal(void) {
    dice_shuffle(name_deck, NAMES);
}

char *append(char *end, const char *text) {
    while (*text) *end++ = *text++;
    *end = 0;
    return end;
}

void compose(char *line, const char *text, u8 person, const char *first, const char *second) {
    for (; *text; text++) {
        if (*text == '@') {
            if (person < REGULARS) *line++ = '*';
            line = append(line, names[name_deck[person]]);
        } else if (*text == '#') line = append(line, first);
        else if (*text == '$') line = append(line, second);
        else *line++ = *text;
    }
    *line = 0;
}

char *append_number(char *end, u16 number) {
    static const u16 powers[] = {1000, 100, 10, 1};
    const char *start = end;
    for (u8 place = 0; place < COUNT(powers); place++) {
        char digit = '0';
        for (; number >= powers[place]; number -= powers[place]) digit++;
        if (digit != '0' || end != start) *end++ = digit;
    }
    *end = 0;
    return end;
}
