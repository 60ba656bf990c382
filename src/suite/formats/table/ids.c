#include "ids.h"

#include "suite/util/free_memory.h"
#include "suite/util/random.h"

const char *id_of_whole(int64_t number, char buffer[WHOLE_BYTES])
{
    char *first = buffer + WHOLE_BYTES - 1;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *first = '\0';
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    return first;
}

/* The table's keys are the elements of the set's array of ids, so each one's place is its row. */
static guint hash_id(const void *key)
{
    const char *id = *(char *const *)key;
    double value;
    return parse_id(id, &value) ? (guint)(int64_t)value : g_str_hash(id);
}

static gboolean is_same_id(const void *one, const void *other)
{
    const char *a = *(char *const *)one, *b = *(char *const *)other;
    double first, second;
    return strcmp(a, b) == 0 || (parse_id(a, &first) && parse_id(b, &second) && first == second);
}

bool parse_integer(const char *text, uint64_t *number)
{
    double value;
    if (parse_id(text, &value)) {
        *number = (uint64_t)(int64_t)value;
        return true;
    }
    const bool is_whole = parse_whole(text + (*text == '-'), number);
    *number = *text == '-' ? -*number : *number;
    return is_whole;
}

uint64_t number_of_id(const char *id)
{
    uint64_t number;
    if (parse_integer(id, &number))
        return number;
    for (number = 0; *id; id++)
        number = scramble(number + (unsigned char)*id);
    return number;
}

static bool store_id(GHashTable *ids, char **element, const char *id)
{
    return (*element = strdup(id)) && g_hash_table_add(ids, element);
}

bool ids_add(GHashTable **ids, struct set *set, size_t most_rows, const char *id)
{
    char buffer[WHOLE_BYTES];
    if (*ids)
        return store_id(*ids, &set->id[set->bodies], id);
    if (strcmp(id, id_of_whole((int64_t)set->bodies, buffer)) == 0)
        return true;
    /* GLib ends the process if a table cannot grow, so ask first. */
    if (!free_memory_allows(HASHED_BYTES * (double)most_rows, "", &(struct failure){""}) ||
        !(set->id = calloc(most_rows + 1, sizeof *set->id)))
        return false;
    *ids = g_hash_table_new(hash_id, is_same_id);
    bool good = true;
    for (size_t row = 0; good && row < set->bodies; row++)
        good = store_id(*ids, &set->id[row], id_of_whole((int64_t)row, buffer));
    return good && ids_add(ids, set, most_rows, id);
}

size_t row_of_id(const char *id, size_t bodies)
{
    double row;
    return parse_id(id, &row) && row >= 0 && row < (double)bodies ? (size_t)row : SIZE_MAX;
}

size_t ids_find(GHashTable *ids, const struct set *set, const char *id)
{
    if (!ids)
        return row_of_id(id, set->bodies);
    char **element = g_hash_table_lookup(ids, &id);
    return element ? (size_t)(element - set->id) : SIZE_MAX;
}
