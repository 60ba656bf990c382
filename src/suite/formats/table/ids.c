#include "ids.h"

#include "suite/util/random.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 32 };

static bool is_whole(const char *id, double *value)
{
    char plain[NUMBER_BYTES];
    size_t length = 0;
    for (*value = 0; length < 15 && id[length] >= '0' && id[length] <= '9'; length++)
        *value = *value * 10 + (id[length] - '0');
    if (id[length] == '\0')
        return length > 0;
    length = strlen(id);
    if (length >= sizeof plain || id[strspn(id, "0123456789+-.,eE")] != '\0')
        return false;
    memcpy(plain, id, length + 1);
    char *comma = strchr(plain, ',');
    if (comma && strlen(comma) != 4) /* 1,000 is a thousand to some and one to others */
        *comma = '.';
    return parse_real(plain, value) && *value == floor(*value) && fabs(*value) < 0x1p53;
}

/* Quotes before it do not count, so that a ' of the text's own is told from a guard. */
static bool starts_like_formula(const char *text, bool is_id)
{
    double value;
    text += strspn(text, "'");
    return *text && strchr(is_id ? "=+-@\t\r#" : "=+-@\t\r", *text) && !is_whole(text, &value);
}

bool needs_guard(const char *text, bool is_id)
{
    double value;
    /* A sign before digits and marks alone, or before nothing, works nothing out. */
    return starts_like_formula(text, is_id) && !parse_real(text, &value) &&
           !(strchr("+-", *text) && text[1 + strspn(text + 1, "0123456789.,")] == '\0');
}

bool id_needs_guard(const char *id)
{
    return needs_guard(id, true);
}

const char *without_guard(const char *text, bool is_id)
{
    return text + (*text == '\'' && starts_like_formula(text, is_id));
}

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

static const char *canonical(const char *id, char buffer[WHOLE_BYTES])
{
    double value;
    if ((id[strspn(id, "0123456789")] == '\0' && *id != '0') || !is_whole(id, &value))
        return id;
    return id_of_whole((int64_t)value, buffer);
}

/* The entry that holds this id, or the empty one where it would go. */
static uint32_t *entry_for(const struct ids *ids, const char *id)
{
    char buffer[WHOLE_BYTES], other[WHOLE_BYTES];
    uint64_t hash = 0;
    id = canonical(id, buffer);
    for (const char *c = id; *c; c++)
        hash = hash * 131 + (unsigned char)*c;
    for (size_t k = (size_t)scramble(hash);; k++) {
        uint32_t *entry = &ids->rows[k & ids->mask];
        if (*entry == 0 || strcmp(canonical(ids->set->id[*entry - 1], other), id) == 0)
            return entry;
    }
}

void ids_release(struct ids *ids)
{
    free(ids->rows);
}

static bool store_id(struct ids *ids, size_t row, const char *id)
{
    char *copy = ids->set->id[row] = strdup(id);
    if (copy)
        *entry_for(ids, copy) = (uint32_t)row + 1;
    return copy != NULL;
}

/* At the first id that is not its row. */
static bool start_storing_ids(struct ids *ids)
{
    char buffer[WHOLE_BYTES];
    size_t size = 16;
    while (size < 2 * ids->room)
        size *= 2;
    ids->mask = size - 1;
    ids->rows = calloc(size, sizeof *ids->rows);
    ids->set->id = calloc(ids->room + 1, sizeof *ids->set->id);
    bool good = ids->rows && ids->set->id;
    for (size_t row = 0; good && row < ids->set->bodies; row++)
        good = store_id(ids, row, id_of_whole((int64_t)row, buffer));
    return good;
}

bool ids_add(struct ids *ids, const char *id)
{
    char buffer[WHOLE_BYTES];
    const size_t row = ids->set->bodies;
    if (!ids->rows && strcmp(id, id_of_whole((int64_t)row, buffer)) == 0)
        return true;
    return (ids->rows || start_storing_ids(ids)) &&
           store_id(ids, row, ids->literal ? id : without_guard(id, true));
}

size_t ids_find(const struct ids *ids, const char *id)
{
    double row;
    if (ids->rows)
        return (size_t)*entry_for(ids, ids->literal ? id : without_guard(id, true)) - 1;
    return is_whole(id, &row) && row >= 0 && row < (double)ids->set->bodies ? (size_t)row
                                                                            : SIZE_MAX;
}
