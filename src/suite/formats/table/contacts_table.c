#include "contacts_table.h"

#include "suite/util/text.h"

#include <stdlib.h>
#include <string.h>

/* clang-format off */
static const struct key keys[CONTACT_KEYS] = {
    [CONTACT_NX] = {&contact_column_names[CONTACT_NX], .quantity = QUANTITY_RATIO},
    [CONTACT_NY] = {&contact_column_names[CONTACT_NY], .quantity = QUANTITY_RATIO},
    [CONTACT_RA] = {&contact_column_names[CONTACT_RA], .quantity = QUANTITY_LENGTH},
    [CONTACT_RB] = {&contact_column_names[CONTACT_RB], .quantity = QUANTITY_LENGTH},
    [CONTACT_RAX] = {&contact_column_names[CONTACT_RAX], .quantity = QUANTITY_LENGTH},
    [CONTACT_RAY] = {&contact_column_names[CONTACT_RAY], .quantity = QUANTITY_LENGTH},
    [CONTACT_RBX] = {&contact_column_names[CONTACT_RBX], .quantity = QUANTITY_LENGTH},
    [CONTACT_RBY] = {&contact_column_names[CONTACT_RBY], .quantity = QUANTITY_LENGTH},
    [CONTACT_FRICTION] = {&contact_column_names[CONTACT_FRICTION], QUANTITY_RATIO, .other_names = "mu"},
    [CONTACT_RESTITUTION] = {&contact_column_names[CONTACT_RESTITUTION], QUANTITY_RATIO, .other_names = "e"},
    [CONTACT_TANGENTIAL_RESTITUTION] = {&contact_column_names[CONTACT_TANGENTIAL_RESTITUTION], QUANTITY_RATIO, .other_names = "beta"},
    [CONTACT_BIAS] = {&contact_column_names[CONTACT_BIAS], .quantity = QUANTITY_SPEED},
    [CONTACT_JN] = {&contact_column_names[CONTACT_JN], .quantity = QUANTITY_IMPULSE},
    [CONTACT_JT] = {&contact_column_names[CONTACT_JT], .quantity = QUANTITY_IMPULSE},
    [CONTACT_SEPARATION] = {&contact_column_names[CONTACT_SEPARATION], .quantity = QUANTITY_LENGTH},
    [CONTACT_ROLLING_RESISTANCE] = {&contact_column_names[CONTACT_ROLLING_RESISTANCE], .quantity = QUANTITY_LENGTH},
    [CONTACT_SURFACE_SPEED] = {&contact_column_names[CONTACT_SURFACE_SPEED], .quantity = QUANTITY_SPEED},
    [CONTACT_JR] = {&contact_column_names[CONTACT_JR], .quantity = QUANTITY_ANGULAR_IMPULSE},
    [KEY_A] = {KEY_NAME("a"), .quantity = QUANTITY_TEXT},
    [KEY_B] = {KEY_NAME("b"), .quantity = QUANTITY_TEXT},
    [KEY_COLOUR] = {KEY_NAME("colour"), QUANTITY_TEXT, .use = KEY_IS_CARRIED},
    [KEY_REGIME] = {KEY_NAME("regime"), QUANTITY_TEXT, .use = KEY_IS_CARRIED},
    [KEY_STEP_IMPULSE] = {KEY_NAME("step_jn"), QUANTITY_IMPULSE, .use = KEY_IS_CARRIED},
    {KEY_NAME("step_jt"), QUANTITY_IMPULSE, .use = KEY_IS_CARRIED},
    {KEY_NAME("step_jr"), QUANTITY_ANGULAR_IMPULSE, .use = KEY_IS_CARRIED},
};
/* clang-format on */

static const unsigned radii = ROUND_COLUMNS, arms = GENERAL_COLUMNS;

static unsigned keys_present(const struct table *table)
{
    unsigned present = 0;
    for (size_t key = 0; key < CONTACT_KEYS; key++)
        present |= table_has(table, key) ? COLUMN(key) : 0;
    return present;
}

bool check_contacts_header(const struct table *table, struct failure *failure)
{
    const unsigned present = keys_present(table);
    unsigned needed = COLUMN(KEY_A) | COLUMN(KEY_B) | COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) |
                      (present & arms ? arms : radii) | (present & radii ? radii : 0);
    for (size_t key = 0; key < CONTACT_KEYS; key++)
        if (needed & ~present & COLUMN(key))
            return FAIL(failure,
                        "%s: there is no column %s; contacts need a, b, nx, ny, then ra, rb or "
                        "rax, ray, rbx, rby",
                        table->path, key_name(table, key));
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
    for (size_t side = 0; side < 2; side++) {
        const struct reals *arm = &set->contact[side == 0 ? CONTACT_RAX : CONTACT_RBX];
        if (!table_real(table, CONTACT_RA + side, arm[0], row, failure))
            return false;
        const double along = side == 0 ? -reals_at(arm[0], row) : reals_at(arm[0], row);
        for (size_t axis = 0; axis < 2; axis++)
            reals_put(arm[axis], row, along * set_contact_value(set, CONTACT_NX + axis, row));
    }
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
    for (size_t k = 0; k < CONTACT_COLUMNS_2D; k++)
        if (reals_present(set->contact[k]) && !(converted && (arms & COLUMN(k))) &&
            !table_real(table, k, set->contact[k], row, failure))
            return false;
    if (converted && !read_radii_as_arms(table, set, failure))
        return false;
    set->contact_origin.line[set->contacts++] = (uint32_t)table->line;
    return true;
}

struct table contacts_table(const char *path)
{
    return (struct table){.path = path, .keys = keys, .key_count = CONTACT_KEYS};
}

void leave_step_columns(struct table *table)
{
    static struct key of_a_solve[CONTACT_KEYS];
    memcpy(of_a_solve, keys, sizeof keys);
    for (size_t key = 0; key < CONTACT_COLUMNS_2D; key++)
        if (STEP_COLUMNS & COLUMN(key))
            of_a_solve[key] = (struct key){keys[key].name, QUANTITY_TEXT, .use = KEY_IS_CARRIED};
    table->keys = of_a_solve;
}

static bool keep_pairs(struct user_data *data, const struct set *set)
{
    const size_t bytes = set->contacts * sizeof *set->a;
    if (data->column_count == 0 || bytes == 0)
        return true;
    if (!(data->a = malloc(bytes)) || !(data->b = malloc(bytes)))
        return false;
    memcpy(data->a, set->a, bytes);
    memcpy(data->b, set->b, bytes);
    return true;
}

bool read_contacts_table(struct reading *reading, struct table *table, struct failure *failure)
{
    struct set *set = reading->ids.set;
    const unsigned own = (COLUMN(CONTACT_COLUMNS_2D) - 1) & ~(set_is_step(set) ? 0 : STEP_COLUMNS);
    const unsigned present = keys_present(table) & own,
                   kept = present & arms ? present & ~radii : present;
    const size_t row_bytes =
        3 * sizeof(uint32_t) + precision_bytes(set->precision) * (size_t)__builtin_popcount(kept);
    if (!check_contacts_header(table, failure) ||
        !reading_begin_table(reading, table, PART_CONTACTS, row_bytes, failure))
        return false;
    if (set_is_step(set) && !table_has(table, CONTACT_SEPARATION))
        return FAIL(failure,
                    "%s: there is no column separation, but the settings are those of a step",
                    table->path);
    if (!set_reserve_contacts(set, table->most_rows, kept))
        return FAIL(failure, "%s: out of memory for %zu contacts", table->path, table->most_rows);
    reading->has_contacts = true;
    enum row_status status;
    while ((status = reading_next(reading, table, PART_CONTACTS, set->contacts, failure)) ==
           ROW_READ)
        if (!read_row(table, &reading->ids, failure))
            return false;
    return status == ROW_END && (keep_pairs(&set->user_data[PART_CONTACTS], set) ||
                                 FAIL(failure, "%s: out of memory", table->path));
}
