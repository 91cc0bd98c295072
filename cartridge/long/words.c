/* The names of people, places and goods. Which name goes where is dealt from the seed. */
#include "long.h"

static const Word folk_names[FOLK] = {
    "Abe", "Ada", "Adam", "Agnes", "Aiko", "Alba", "Aldo", "Alex", "Alice", "Amir", "Amy", "Andre", "Ansa",
    "Anton", "Arlo", "Asha", "Astra", "Axel", "Barry", "Basil", "Bea", "Ben", "Berta", "Bess", "Betty",
    "Bjorn", "Blake", "Bob", "Boris", "Bram", "Bruno", "Burt", "Caleb", "Cara", "Carl", "Cathy", "Cecil",
    "Chad", "Chen", "Chloe", "Cindy", "Cleo", "Clive", "Cody", "Colin", "Cyrus", "Daisy", "Dan", "Dara",
    "David", "Dean", "Debby", "Diego", "Dina", "Dirk", "Dolly", "Doris", "Dov", "Drew", "Duke", "Dylan",
    "Earl", "Edda", "Edith", "Effie", "Egon", "Elias", "Elsa", "Emil", "Emma", "Enzo", "Eric", "Esme",
    "Ethan", "Eva", "Ezra", "Fabio", "Faye", "Felix", "Finn", "Fiona", "Flora", "Frank", "Fred", "Fritz",
    "Gabe", "Gary", "Gemma", "Gil", "Gina", "Glory", "Goran", "Grace", "Greg", "Gus", "Gwen", "Hana", "Hank",
    "Harry", "Hazel", "Heidi", "Henry", "Hilda", "Homer", "Hope", "Hugo", "Ian", "Ida", "Igor", "Ines",
    "Ingo", "Iris", "Isaac", "Ivo", "Jack", "Jade", "James", "Jeff", "Jenny", "Jim", "Joan", "Joel", "Jorge",
    "Joy", "Judy", "Juno", "Kai", "Karen", "Kate", "Keith", "Ken", "Kip", "Kira", "Klaus", "Kofi", "Kurt",
    "Kyle", "Lars", "Laura", "Leo", "Lewis", "Liam", "Lily", "Linda", "Lotte", "Louis", "Lucy", "Luke",
    "Lydia", "Mabel", "Maya", "Meg", "Mia", "Molly", "Mona", "Monty", "Murat", "Myra", "Nadia", "Nancy",
    "Ned", "Nell", "Nico", "Nina", "Noah", "Nora", "Odin", "Olaf", "Olive", "Omar", "Opal", "Orla", "Oscar",
    "Otto", "Owen", "Pablo", "Pam", "Paul", "Pavo", "Pearl", "Penny", "Pete", "Phil", "Pia", "Polly", "Priya",
    "Quin", "Rafa", "Ralph", "Ravi", "Ray", "Remy", "Rex", "Rita", "Rob", "Rosa", "Roy", "Rudy", "Ruth",
    "Ryan", "Sally", "Sam", "Sara", "Scott", "Sean", "Seth", "Sid", "Simon", "Sofia", "Stan", "Suki", "Sven",
    "Sybil", "Tariq", "Ted", "Tess", "Theo", "Tim", "Tina", "Toby", "Tony", "Trudy", "Tyler", "Ugo", "Uma",
    "Uri", "Vera", "Vic", "Vince", "Viola", "Vlad", "Wade", "Wanda", "Wendy", "Wes", "Wilma", "Wyn", "Xena",
    "Yara", "Yoko", "Yuri", "Yusuf", "Yves", "Zack", "Zara", "Zeke", "Zoe", "Zora",
};
static const char place_names[PLACES - 1][PLACE_LETTERS + 1] = {
    "Arch", "Bank", "Barn", "Bath", "Beck", "Cafe", "Camp", "Cave", "Club", "Cove", "Crag", "Dell", "Dock",
    "Dune", "Farm", "Fern", "Ford", "Fort", "Gate", "Glen", "Hall", "Hive", "Huts", "Isle", "Jail", "Keep",
    "Kiln", "Lake", "Lawn", "Lock", "Loft", "Mart", "Maze", "Mews", "Mill", "Mine", "Moat", "Moor", "Nest",
    "Nook", "Oaks", "Oven", "Park", "Peak", "Pier", "Pond", "Pump", "Quay", "Reef", "Rink", "Rock", "Ruin",
    "Shed", "Silo", "Spur", "Tarn", "Tomb", "Vale", "Weir", "Well", "Wood", "Yard",
};
const char *const district_names[DISTRICTS] = {
    "Northwest", "North", "Northeast", "West", "Centre", "East", "Southwest", "South", "Southeast",
};
const Word goods[CHOICES] = {"FLOUR", "HONEY", "SUGAR", "SPICE", "YEAST", "COCOA"};

static u8 place_deck[PLACES - 1];

void words_deal(void) {
    dice_shuffle(place_deck, sizeof place_deck);
}

const char *name_of(u8 person) {
    return folk_names[person];
}

const char *place_name(u8 place) {
    if (place == POST) return "Post";
    return place_names[place_deck[place < POST ? place : place - 1]];
}

char *append(char *end, const char *text) {
    while (*text) *end++ = *text++;
    *end = 0;
    return end;
}

/* What Courier's menu asks here has no blanks to fill in. */
const char *fill_page(char *page, const char *text) {
    return text + (append(page, text) - page);
}
