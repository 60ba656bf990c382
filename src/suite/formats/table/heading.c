#include "heading.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NAME_BYTES = 32 };

const struct key noted_keys[NOTED_KEYS] = {
    {KEY_NAME("frame"),
     .other_names = "frames frame_id frame_index frame_number frame_no timestep snapshot"},
    {KEY_NAME("time"), QUANTITY_TIME, .other_names = "t step iteration timestamp slice"},
    {KEY_NAME("particle"), .other_names = "particle_id track track_id trajectory"},
    {KEY_NAME("mol"), .other_names = "mol_id molecule molecule_id molecule_identifier"},
    {KEY_NAME("clump"), .other_names = "clump_id id_multisphere"}};

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c > 127;
}

/* By their letters and digits alone. */
static bool same_name(const char *one, const char *one_end, const char *other,
                      const char *other_end)
{
    for (;; one++, other++) {
        while (one < one_end && !is_letter(*one))
            one++;
        while (other < other_end && !is_letter(*other))
            other++;
        if (one == one_end || other == other_end)
            return one == one_end && other == other_end;
        if (tolower((unsigned char)*one) != tolower((unsigned char)*other))
            return false;
    }
}

static int key_named(const char *text, const char *end, const struct key *keys, size_t key_count)
{
    for (size_t key = 0; key < key_count; key++) {
        if (!keys[key].name)
            continue;
        const char *name = *keys[key].name;
        bool same = same_name(text, end, name, name + strlen(name));
        for (name = keys[key].other_names; !same && name && *name; name += *name == ' ') {
            same = same_name(text, end, name, name + strcspn(name, " "));
            name += strcspn(name, " ");
        }
        if (same)
            return (int)key;
    }
    return -1;
}

static bool is_word_end(const char *at)
{
    const unsigned char before = (unsigned char)at[-1], after = (unsigned char)*at;
    return isalnum(before) && (!isalnum(after) || (islower(before) && isupper(after)));
}

struct heading heading_parse(const char *text, const struct key *keys, size_t key_count)
{
    const char *bracket = text + strcspn(text, "([");
    const int plain = key_named(text, bracket, keys, key_count);
    const size_t length = (size_t)(bracket - text);
    for (size_t k = 1; plain < 0 && !*bracket && k < length && k < MOST_NAME_BYTES; k++) {
        const int key = is_word_end(text + k) ? key_named(text, text + k, keys, key_count) : -1;
        const char *unit = text + k + strspn(text + k, " /_");
        if (key >= 0 && is_unit_of(unit, keys[key].quantity))
            return (struct heading){key, true, unit};
    }
    return (struct heading){plain, false, bracket};
}
