#include "read_tables.h"

#include "dimensions.h"

#include <math.h>

static bool has_its_columns(struct table *table)
{
    const struct set_part *part = set_parts[table->part];
    return !part->has_its_columns || part->has_its_columns(table);
}

static void read_only_row(struct table *table)
{
    const bool has_row = table_begin_rows(table, 0) && table_next(table);
    if (has_row)
        set_parts[table->part]->read(table);
    if (!has_row || table_next(table))
        FAIL_TABLE(table, "it must have exactly one row");
}

void read_tables(struct reading *reading, table_opener *open, const void *source)
{
    static const size_t telling[] = {PART_SETTINGS, PART_BODIES, PART_CONTACTS};
    /* The bodies choose the units, and the settings say which columns the contacts have. */
    static const size_t order[] = {PART_BODIES, PART_SETTINGS, PART_CONTACTS, PART_BOX};
    reading->is_searching = true;
    for (size_t k = 0; k < COUNT_OF(telling) && (k == 0 || !reading->knows_dimensions); k++) {
        struct table table = table_of(reading, telling[k]);
        if (open(&table, source) && is_good(reading))
            search_table(&table);
        table_close(&table);
        *reading->fault.text = '\0';
    }
    reading->is_searching = false;
    for (size_t k = 0; k < SET_PARTS && is_good(reading); k++) {
        struct table table = table_of(reading, order[k]);
        if (open(&table, source) && table_start(&table) && has_its_columns(&table))
            (table.part > PART_CONTACTS ? read_only_row : set_parts[table.part]->read)(&table);
        table_close(&table);
    }
}

/* Prose may hold a line that looks like a header. But a bad value leaves a table a set's. */
static bool starts_with_values(struct table *table)
{
    if (!table_next(table))
        return is_good(table->reading) && table->part <= PART_CONTACTS;
    bool found = table->part == PART_SETTINGS && names_a_setting(table);
    for (size_t key = 0; key < table->key_count; key++)
        found |= table_has_numbers(table, key) && !isnan(table_number(table, key, NAN));
    *table->reading->fault.text = '\0';
    return found;
}

bool is_set_table(size_t part, bool alone, table_opener *open, const void *source,
                  struct failure *why)
{
    /* A box of 3D has every column that one of 2D has. With the other tables it is the reverse. */
    struct set set = {.space = part == PART_BOX ? SPACE_3D : SPACE_2D};
    struct reading reading = {.set = &set, .options = &(struct read_options){.radius = NAN}};
    struct table table = table_of(&reading, part);
    const bool has_one_row = part > PART_CONTACTS, opened = open(&table, source);
    if (opened && table_start(&table) && !has_one_row)
        choose_frame(&table);
    bool good = opened && is_good(&reading) && has_its_columns(&table) &&
                (!alone || (table_has(&table, KEY_X) && table_has(&table, KEY_Y))) &&
                starts_with_values(&table) &&
                (!has_one_row || (!table_next(&table) && is_good(&reading)));
    if (reading.frames > 1)
        good = FAIL(why, "it holds %zu frames, and a set is only one", reading.frames);
    else if (!good)
        failure_write(why, "it is not a set's table of %s", set_parts[part]->name);
    for (size_t k = 0; good && k < table.field_count; k++)
        if (table.fields[k].is_unknown && (has_one_row || !table.fields[k].is_carried))
            good = FAIL(why, "it holds %.200s, which a set does not keep", table.fields[k].heading);
    table_close(&table);
    return good;
}
