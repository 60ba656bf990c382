#include "ids.h"

#include "base/random.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 32 };

static bool is_whole(const char *id, double *value)
{
    char plain[NUMBER_BYTES];
    size_t length = strlen(id);
    if (length >= sizeof plain || id[strspn(id, "0123456789+-.,eE")] != '\0')
        return false;
    memcpy(plain, id, length + 1);
    char *comma = strchr(plain, ',');
    if (comma && strlen(comma) != 4) /* 1,000 is a thousand to some and one to others */
        *comma = '.';
    return parse_real(plain, value) && *value == floor(*value) && fabs(*value) < 0x1p53;
}

bool id_needs_guard(const char *id)
{
    double value;
    id += strspn(id, "'");
    return *id && strchr("=+-@#\t\r", *id) && !is_whole(id, &value);
}

static const char *canonical(const char *id, char buffer[NUMBER_BYTES])
{
    double value;
    size_t digits = strspn(id, "0123456789");
    if (*id == '\'' && id_needs_guard(id))
        return id + 1;
    if ((id[digits] == '\0' && *id != '0') || !is_whole(id, &value))
        return id;
    snprintf(buffer, NUMBER_BYTES, "%.0f", value + 0.0);
    return buffer;
}

/* The entry that holds this id, or the empty one where it would go. */
static uint32_t *entry_for(const struct ids *ids, const char *id)
{
    uint64_t hash = 0;
    for (const char *c = id; *c; c++)
        hash = hash * 131 + (unsigned char)*c;
    for (size_t k = (size_t)scramble(hash);; k++) {
        uint32_t *entry = &ids->rows[k & ids->mask];
        if (*entry == 0 || strcmp(ids->set->id[*entry - 1], id) == 0)
            return entry;
    }
}

bool ids_reserve(struct ids *ids, size_t bodies)
{
    size_t size = 16;
    while (size < 2 * bodies)
        size *= 2;
    ids->mask = size - 1;
    ids->rows = calloc(size, sizeof *ids->rows);
    ids->set->id = calloc(bodies + 1, sizeof *ids->set->id);
    return ids->rows && ids->set->id;
}

void ids_release(struct ids *ids)
{
    free(ids->rows);
}

bool ids_add(struct ids *ids, const char *id)
{
    char buffer[NUMBER_BYTES];
    const size_t row = ids->set->bodies;
    char *copy = ids->set->id[row] = strdup(canonical(id, buffer));
    if (copy)
        *entry_for(ids, copy) = (uint32_t)row + 1;
    return copy != NULL;
}

size_t ids_find(const struct ids *ids, const char *id)
{
    char buffer[NUMBER_BYTES];
    double row;
    if (ids->rows)
        return (size_t)*entry_for(ids, canonical(id, buffer)) - 1;
    return is_whole(id, &row) && row >= 0 && row < (double)ids->set->bodies ? (size_t)row
                                                                            : SIZE_MAX;
}
