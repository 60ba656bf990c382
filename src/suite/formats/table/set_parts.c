#include "set_parts.h"

#include "bodies_table.h"
#include "box_table.h"
#include "contacts_table.h"
#include "settings_table.h"

const struct set_part set_parts[SET_PARTS] = {{"bodies", bodies_table, read_bodies_table},
                                              {"contacts", contacts_table, read_contacts_table},
                                              {"box", box_table, read_box_table},
                                              {"settings", settings_table, read_settings_table}};

const size_t reading_order[SET_PARTS] = {PART_BODIES, PART_SETTINGS, PART_CONTACTS, PART_BOX};

struct table table_to_read(const struct reading *reading, size_t part, const char *path)
{
    struct table table = set_parts[part].describe(path, reading->ids.set->is_3d);
    if (part == PART_CONTACTS && !set_is_step(reading->ids.set))
        leave_step_columns(&table);
    return table;
}

struct table table_to_check(size_t part, const char *path)
{
    return set_parts[part].describe(path, part == PART_BOX);
}

/* Prose may hold a line that looks like a header. A bad value does not make a table less a set's.
 */
static bool starts_with_values(struct table *table, size_t part)
{
    struct failure unused;
    double value;
    const enum row_status status = table_next(table, &unused);
    for (size_t key = 0; status == ROW_READ && key < table->key_count; key++)
        if (table_has(table, key) && table->keys[key].quantity != QUANTITY_TEXT &&
            table_number(table, key, &value, &unused))
            return true;
    return status == ROW_END ||
           (status == ROW_READ && part == PART_SETTINGS && names_a_setting(table));
}

bool is_set_table(struct table *table, size_t part, struct failure *failure)
{
    const struct read_options quiet = {.warn = NULL};
    const bool has_one_row = part > PART_CONTACTS;
    struct frame_choice choice = {.count = 0};
    bool good = has_one_row || choose_frame(table, part == PART_BODIES, &quiet, &choice, failure);
    if (choice.count > 1)
        return FAIL(failure, "it holds %zu frames, and a set is only one", choice.count);
    good = good && (part != PART_CONTACTS || check_contacts_header(table, &space_2d, failure)) &&
           (part != PART_BOX || (table_has(table, BOX_LX) && table_has(table, BOX_LY))) &&
           starts_with_values(table, part) &&
           (!has_one_row || (table->most_rows > 0 && table_next(table, failure) == ROW_END));
    if (!good)
        return FAIL(failure, "it is not a set's table of %s", set_parts[part].name);
    const char *lost = table->dropped;
    for (size_t k = 0; has_one_row && !*lost && k < table->extra_count; k++)
        lost = table->extras[k].name;
    return !*lost || FAIL(failure, "it holds %.200s, which a set does not keep", lost);
}
