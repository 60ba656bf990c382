#include "contacts_table.h"

#include "suite/util/text.h"

#include <string.h>

enum { KEY_A = CONTACT_COLUMNS, KEY_B, KEY_COLOUR, KEY_REGIME, KEYS };

/* The last two are in solved sets, for people to read. */
static const char *const names[KEYS] = {"nx",
                                        "ny",
                                        "ra",
                                        "rb",
                                        "rax",
                                        "ray",
                                        "rbx",
                                        "rby",
                                        "friction mu",
                                        "restitution e",
                                        "tangential_restitution beta",
                                        "bias",
                                        "jn",
                                        "jt",
                                        "a",
                                        "b",
                                        "colour",
                                        "regime"};

static const unsigned radii = COLUMN(CONTACT_RA) | COLUMN(CONTACT_RB);
static const unsigned arms =
    COLUMN(CONTACT_RAX) | COLUMN(CONTACT_RAY) | COLUMN(CONTACT_RBX) | COLUMN(CONTACT_RBY);

static bool check_header(const struct table *table, unsigned present, struct failure *failure)
{
    unsigned needed = COLUMN(KEY_A) | COLUMN(KEY_B) | COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) |
                      (present & arms ? arms : radii) | (present & radii ? radii : 0);
    for (size_t key = 0; key < KEYS; key++)
        if (needed & ~present & COLUMN(key))
            return FAIL(failure,
                        "%s: there is no column %.*s; contacts need a, b, nx, ny, then ra, rb or "
                        "rax, ray, rbx, rby",
                        table->path, TABLE_NAME(table, key));
    return true;
}

static bool read_body_id(const struct table *table, const struct ids *ids, size_t key,
                         uint32_t *body, struct failure *failure)
{
    size_t row = ids_find(ids, table_text(table, key));
    *body = (uint32_t)row;
    if (row != SIZE_MAX)
        return true;
    char advice[100] = "no body has that id";
    if (!ids->rows)
        append(advice, sizeof advice, "; the %zu bodies are numbered from 0", ids->set->bodies);
    return table_refuse(table, key, advice, failure);
}

/* A round row in a table with arms: they run along the normal. */
static bool read_radii_as_arms(struct table *table, struct set *set, struct failure *failure)
{
    const size_t row = set->contacts;
    float ra, rb, nx = set->contact[CONTACT_NX][row], ny = set->contact[CONTACT_NY][row];
    if (!table_float(table, CONTACT_RA, &ra, failure) ||
        !table_float(table, CONTACT_RB, &rb, failure))
        return false;
    set->contact[CONTACT_RAX][row] = -ra * nx;
    set->contact[CONTACT_RAY][row] = -ra * ny;
    set->contact[CONTACT_RBX][row] = rb * nx;
    set->contact[CONTACT_RBY][row] = rb * ny;
    return true;
}

static bool read_row(struct table *table, const struct ids *ids, struct failure *failure)
{
    struct set *set = ids->set;
    const size_t row = set->contacts;
    bool gives_arms = false;
    for (size_t k = CONTACT_RAX; k <= CONTACT_RBY; k++)
        gives_arms |= !table_is_empty(table, k);
    const bool converted = set_is_general(set) && table_has(table, CONTACT_RA) && !gives_arms;
    if (!read_body_id(table, ids, KEY_A, &set->a[row], failure) ||
        !read_body_id(table, ids, KEY_B, &set->b[row], failure))
        return false;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        if (set->contact[k] && !(converted && (arms & COLUMN(k))) &&
            !table_float(table, k, &set->contact[k][row], failure))
            return false;
    if (converted && !read_radii_as_arms(table, set, failure))
        return false;
    set->contact_origin.line[set->contacts++] = (uint32_t)table->line;
    return true;
}

struct table contacts_table(const char *path)
{
    return (struct table){.path = path, .names = names, .keys = KEYS};
}

bool read_contacts_table(struct reading *reading, struct table *table, struct failure *failure)
{
    struct set *set = reading->ids.set;
    unsigned present = 0;
    for (size_t key = 0; key < KEYS; key++)
        present |= table_has(table, key) ? COLUMN(key) : 0;
    const unsigned kept = present & arms ? present & ~radii : present;
    if (!check_header(table, present, failure) ||
        !reading_begin_table(reading, table, sizeof(float) * (1 + (size_t)__builtin_popcount(kept)),
                             &set->contact_origin, failure))
        return false;
    if (!set_reserve_contacts(set, table->most_rows, kept))
        return FAIL(failure, "%s: out of memory for %zu contacts", table->path, table->most_rows);
    reading->has_contacts = true;
    enum row_status status;
    while ((status = reading_next(table, set->contacts, failure)) == ROW_READ)
        if (!read_row(table, &reading->ids, failure))
            return false;
    return status == ROW_END;
}
