#include "set_parts.h"

#include "force_columns.h"
#include "suite/util/free_memory.h"

#include <math.h>

const struct set_part *const set_parts[SET_PARTS] = {&bodies_part, &contacts_part, &box_part,
                                                     &settings_part};

struct table table_of(struct reading *reading, size_t part)
{
    const struct set *set = reading->set;
    struct table table = {reading, part, .key_count = set_parts[part]->key_count};
    memcpy(table.keys, set_parts[part]->keys[set->space], table.key_count * sizeof *table.keys);
    /* Unless the set is a step, columns with the names of a step's are the user's own. */
    EACH_COLUMN (k, part == PART_CONTACTS && !procedure_of(set)->moves ? STEP_COLUMNS : 0)
        table.keys[k] = (struct key){table.keys[k].name, QUANTITY_TEXT, .use = KEY_IS_CARRIED};
    EACH_COLUMN (k, part == PART_BODIES && (!reading->is_step || reading->predates_limits)
                        ? LIMIT_COLUMNS
                        : 0)
        table.keys[k] = (struct key){.name = NULL};
    if (part == PART_CONTACTS &&
        (reading->options->takes_colours || set->capture.settings.ordering == &ordering_given))
        table.keys[KEY_COLOUR].use = KEY_IS_STORED;
    return table;
}

static void note_unknown_columns(const struct table *table)
{
    struct reading *reading = table->reading;
    char names[200] = "";
    for (size_t k = 0; k < table->field_count; k++)
        if (table->fields[k].is_unknown)
            append(names, sizeof names, "%s%.40s", *names ? ", " : "", table->fields[k].heading);
    if (*names)
        append(reading->ignored, sizeof reading->ignored, "%s%s: %s", *reading->ignored ? "; " : "",
               table->path, names);
}

static bool is_kept(const struct table *table, const struct field *field)
{
    return field->is_carried && table->reading->options->keeps_user_data;
}

/* The next step writes its own in their place. */
static bool is_result_of_step(const struct table *table, const struct field *field)
{
    return table->reading->is_step &&
           field->key >=
               (table->part == PART_BODIES ? (int)KEY_STEP_MOVE : (int)KEY_STEP_IMPULSE) &&
           strcmp(field->heading, key_name(table, (size_t)field->key)) == 0;
}

static void keep_no_cells(struct table *table)
{
    for (struct field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (is_result_of_step(table, field))
            field->is_carried = false;
        if (is_kept(table, field))
            refuse_slices(table->reading, table->path, "it has columns of your own to be written");
    }
}

static const char *unguarded(const struct table *table, const char *text)
{
    return table->format->has_guards ? without_guard(text, false) : text;
}

static void make_room_for_cells(struct table *table, size_t row_bytes)
{
    struct set *set = table->reading->set;
    struct origin *origin = table->part == PART_BODIES ? &set->body_origin : &set->contact_origin;
    const struct field *const end = table->fields + table->field_count;
    for (const struct field *field = table->fields; field < end; field++)
        row_bytes += is_kept(table, field) ? sizeof(size_t) + 1 : 0;
    bool good = free_memory_allows((double)row_bytes * (double)table->most_rows, table->path,
                                   &table->reading->fault) &&
                (origin->path = strdup(table->path));
    for (const struct field *field = table->fields; good && field < end; field++)
        good = !is_kept(table, field) ||
               user_data_add_column(&set->user_data[table->part], unguarded(table, field->heading),
                                    field->unit, field->type, table->most_rows);
    if (!good)
        FAIL_TABLE(table, "out of memory");
}

bool table_begin_rows(struct table *table, size_t row_bytes)
{
    struct reading *reading = table->reading;
    const bool has_many_rows = table->part <= PART_CONTACTS;
    if (table->most_rows > CAROM_MAX_ROWS)
        return FAIL_TABLE(table, "it has %zu rows; the limit is %zu", table->most_rows,
                          CAROM_MAX_ROWS);
    if (has_many_rows && is_good(reading))
        choose_frame(table);
    if (has_many_rows && is_good(reading)) {
        force_columns_drop(table);
        if (reading->options->slice)
            keep_no_cells(table);
        make_room_for_cells(table, row_bytes);
    }
    convert_units(table, reading->set->units);
    for (size_t key = 0; key < table->key_count; key++)
        reading->set->has_units_in_headings |= !unit_is_blank(table->unit[key]);
    if (is_good(reading))
        note_unknown_columns(table);
    return is_good(reading);
}

/* A number that will be checked again must have the decimal point of the table around it. */
static void keep_cells(struct table *table, struct user_data *data)
{
    for (size_t k = 0, column = 0; column < data->column_count; k++) {
        const struct field *field = &table->fields[k];
        char buffer[DECIMAL_BYTES];
        if (!field->is_carried)
            continue;
        const char *text = field->key >= 0 && table->keys[field->key].use == KEY_IS_CHECKED
                               ? shortest_decimal(table_number(table, (size_t)field->key, 0),
                                                  field->type == CELLS_FLOAT, buffer)
                               : unguarded(table, table->format->text(table, (int)k));
        if (!user_column_add_cell(&data->columns[column++], data->rows, text))
            FAIL_ROW(table, "out of memory");
    }
    data->rows++;
}

bool table_next_row(struct table *table, size_t rows)
{
    if (!table_next_in_frame(table))
        return false;
    if (rows == table->most_rows)
        return FAIL_ROW(table, "the file grew while it was read");
    for (size_t key = 0; rows == 0 && key < table->key_count; key++)
        if (table_has(table, key) && table->keys[key].instead)
            table_refuse(table, key,
                         "that is a column of 2D, but the set is 3D, for %s; in its place give %s",
                         table->reading->why_3d, table->keys[key].instead);
    keep_cells(table, &table->reading->set->user_data[table->part]);
    return is_good(table->reading);
}

double member_of(const struct set *set, const struct key *key)
{
    const void *member = (const char *)set + key->offset;
    return key->limits->type == OF_DOUBLES ? *(const double *)member
           : key->limits->type == OF_INTS  ? *(const int *)member
                                           : *(const bool *)member;
}

void member_put(struct set *set, const struct key *key, double value)
{
    void *member = (char *)set + key->offset;
    if (key->limits->type == OF_DOUBLES)
        *(double *)member = value;
    else if (key->limits->type == OF_INTS)
        *(int *)member = (int)value;
    else
        *(bool *)member = value != 0;
}

void read_members(struct table *table, size_t key_count)
{
    for (size_t key = 0; key < key_count; key++) {
        const struct limits *limits = table->keys[key].limits;
        if (!table_has(table, key))
            continue;
        const double value = table_number(table, key, 0);
        if (value >= limits->least && value <= limits->most &&
            (limits->type == OF_DOUBLES || value == floor(value)))
            member_put(table->reading->set, &table->keys[key], value);
        else
            table_refuse(table, key, "it must be %s", limits->advice);
    }
}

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
    const bool is_3d = reading->set->space == SPACE_3D, any_3d = in_any_slice(reading, is_3d);
    if (in_any_slice(reading, is_3d != any_3d))
        refuse_slices(reading, NULL, "only some of its rows show that it is 3D");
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
