#include "table.h"

#include <math.h>
#include <string.h>

void table_begin(struct table *table, const struct table_format *format, void *state, char *path)
{
    table->format = format;
    table->state = state;
    table->path = path;
    table->frame_field = -1;
    table->plane = NAN;
    for (size_t key = 0; key < MOST_KEYS; key++)
        table->field_of[key] = -1;
}

void table_close(struct table *table)
{
    if (table->format && table->format->close)
        table->format->close(table);
    for (size_t k = 0; k < table->field_count; k++)
        g_free(table->fields[k].heading);
    g_free(table->fields);
    g_free(table->path);
    *table = (struct table){.format = NULL};
}

column_mask table_mask(const struct table *table, size_t first, column_mask keys)
{
    column_mask present = 0;
    EACH_COLUMN (k, keys)
        present |= table_has(table, first + k) ? COLUMN(k) : 0;
    return present;
}

int table_alternative(const struct table *table, size_t key)
{
    const int group = table->keys[key].group;
    for (size_t other = 0; group && other < table->key_count; other++)
        if (other != key && table->keys[other].group == group && table_has(table, other))
            return (int)other;
    return -1;
}

int table_find_carried(const struct table *table, const struct key *key)
{
    for (size_t k = 0; k < table->field_count; k++) {
        const struct field *field = &table->fields[k];
        const struct heading heading = heading_parse(field->heading, key, 1);
        const char *unit = *heading.unit ? heading.unit : field->unit;
        /* T (K) is a temperature. */
        if (field->is_carried && heading.key == 0 &&
            (key->quantity != QUANTITY_TIME || unit_is_blank(unit) ||
             is_unit_of(unit, QUANTITY_TIME)))
            return (int)k;
    }
    return -1;
}

struct field *table_add_field(struct table *table, const char *heading, int key)
{
    table->fields = g_renew(struct field, table->fields, table->field_count + 1);
    table->fields[table->field_count] = (struct field){
        g_strdup(heading), .key = key, .is_carried = key < 0, .is_unknown = key < 0 && *heading};
    if (key >= 0)
        table->field_of[key] = (int)table->field_count;
    return &table->fields[table->field_count++];
}

/* Without the brackets, if one pair holds all of it. */
static void copy_unit(char unit[UNIT_BYTES], const char *text)
{
    const size_t length = strlen(text);
    const bool bare =
        length < 2 || !strchr("([", *text) || strpbrk(text, ")]") != text + length - 1;
    *unit = '\0';
    append(unit, UNIT_BYTES, "%.*s", (int)(bare ? length : length - 2), text + !bare);
}

void table_set_unit(struct table *table, size_t field, const char *unit)
{
    if (unit_is_blank(unit) || field >= table->field_count)
        return;
    const int key = table->fields[field].key;
    copy_unit(table->fields[field].unit, unit);
    if (key >= 0 && unit_is_blank(table->unit[key]))
        copy_unit(table->unit[key], unit);
}

static void give_key(struct table *table, size_t index, struct heading heading)
{
    struct field *field = &table->fields[index];
    const size_t key = (size_t)heading.key;
    if (table_has(table, key) && table->format->is_text)
        FAIL_ROW(table, "columns %d and %zu both give %s; remove one", table->field_of[key] + 1,
                 index + 1, key_name(table, key));
    if (table_has(table, key))
        FAIL_TABLE(table, "two columns give %s; remove one", key_name(table, key));
    table->field_of[key] = (int)index;
    copy_unit(table->unit[key], heading.unit);
    field->key = heading.key;
    field->is_unknown = false;
    field->is_carried = table->keys[key].use != KEY_IS_STORED;
}

/* Plain names go first, so that beside x, a column x_px is the user's own. */
void table_map_headings(struct table *table, const char *const *headings, size_t count)
{
    const size_t first = table->field_count;
    bool is_taken[MOST_KEYS];
    for (size_t k = 0; k < count; k++) {
        const struct heading heading = table_heading(table, headings[k]);
        table_add_field(table, headings[k], -1);
        if (heading.key >= 0 && !heading.has_suffix)
            give_key(table, first + k, heading);
    }
    for (size_t key = 0; key < table->key_count; key++)
        is_taken[key] = table_has(table, key) || table_alternative(table, key) >= 0;
    for (size_t k = 0; k < count; k++) {
        const struct heading heading = table_heading(table, headings[k]);
        if (heading.has_suffix && !is_taken[heading.key])
            give_key(table, first + k, heading);
    }
}

void table_name_columns(struct table *table, const char *columns)
{
    g_auto(GStrv) names = g_strsplit(*columns ? columns : " ", ",", -1);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    table_map_headings(table, (const char *const *)names, g_strv_length(names));
    for (size_t k = 0; k < table->field_count; k++) {
        struct field *field = &table->fields[k];
        if (strcmp(field->heading, "-") == 0)
            field->is_carried = field->is_unknown = false;
        else if (field->key < 0 && heading_parse(field->heading, noted_keys, NOTED_KEYS).key < 0)
            FAIL_TABLE(table, "--columns: there is no column \"%.40s\"; write - to skip one",
                       field->heading);
    }
}

void table_keep_comment(const struct table *table, const char *line)
{
    const struct reading *reading = table->reading;
    struct text_buffer *comments = &reading->set->user_data[table->part].comments;
    line += strspn(line, " \t");
    if (reading->options->keeps_user_data && !reading->is_searching &&
        !(text_buffer_add(comments, "# ", *line == '#' ? 0 : 2) &&
          text_buffer_add(comments, line, strcspn(line, "\n")) &&
          text_buffer_add(comments, "\n", 1)))
        FAIL_TABLE(table, "out of memory");
}

double table_refuse(const struct table *table, size_t key, const char *advice, ...)
{
    const char *text = table_text(table, key);
    char words[sizeof(struct failure)];
    va_list values;
    va_start(values, advice);
    vsnprintf(words, sizeof words, advice, values);
    va_end(values);
    if (table->format->is_text)
        append(words, sizeof words, " (column %d)", table->field_of[key] + 1);
    FAIL_ROW(table, "%s is %.60s; %s", key_name(table, key), *text ? text : "empty", words);
    return NAN;
}

double table_finite(struct table *table, size_t key)
{
    const double value = table_number(table, key, 0);
    return isfinite(value) ? value : table_refuse(table, key, "it must be finite");
}

void table_real(struct table *table, size_t key, struct reals column, size_t row)
{
    const double value = table_number(table, key, 0);
    reals_put(column, row, value);
    if (isinf(reals_at(column, row)) && !isinf(value))
        table_refuse(table, key, "that is too large for single precision; try --precision double");
}
