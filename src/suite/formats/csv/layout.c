#include "layout.h"

#include "number.h"
#include "suite/formats/table/set_parts.h"
#include "suite/formats/text/text_file.h"

static const char separators[] = "\t;,| ";

/* A spreadsheet's error in the first column must be refused, not skipped. */
bool is_comment(const char *line)
{
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    line += strspn(line, " \t");
    for (size_t k = 0; *line == '#' && k < COUNT_OF(errors); k++)
        if (strncmp(line, errors[k], strlen(errors[k])) == 0)
            return false;
    return *line == '#';
}

bool is_row(const char *line)
{
    return line[strspn(line, " \t,;|")] != '\n' && !is_comment(line);
}

/* Splits one record on trial, and returns its count of lines. It is left empty if that fails. */
static size_t try_split(struct record *record, const char *line, char separator)
{
    size_t lines = 0;
    record->separator = separator;
    if (is_comment(line))
        line += strspn(line, separator == '\t' ? "# " : "# \t");
    if (record_read(record, &line, &lines))
        record->count = 0;
    return lines;
}

/* Where blanks separate the fields, "x (mm)" and "x / mm" are still one heading. */
static size_t try_split_headings(struct record *record, const char *line, char separator)
{
    if (is_comment(line))
        line += strspn(line, "# \t");
    const size_t lines = try_split(record, line, separator);
    size_t count = 0;
    bool is_open = false;
    for (size_t k = 0; separator == ' ' && k < record->count; k++) {
        const char *field = record->field[k];
        const bool is_slash = strcmp(field, "/") == 0, opens = *field == '(' || *field == '[';
        if (count > 0 && (is_open || is_slash || opens))
            record->text[field - record->text - 1] = ' ';
        else
            record->field[count++] = field;
        is_open = is_slash || (strpbrk(record->field[count - 1], "([") &&
                               !strpbrk(record->field[count - 1], ")]"));
    }
    record->count = separator == ' ' ? count : record->count;
    return lines;
}

size_t count_numbers(const struct record *record)
{
    size_t numbers = 0;
    for (size_t k = 0; k < record->count; k++)
        numbers += is_number(record->field[k]);
    return numbers;
}

size_t width_of_row(const struct layout *layout)
{
    size_t count = layout->record.count;
    while (count > layout->table->field_count && !*layout->record.field[count - 1])
        count--;
    return count;
}

static const struct record *split_row(struct layout *layout, const char *line)
{
    try_split(&layout->record, line, layout->record.separator);
    return &layout->record;
}

bool has_shape_of_row(struct layout *layout, const char *comment)
{
    const struct table *table = layout->table;
    const struct record *record = split_row(layout, comment);
    size_t numbers = 0;
    if (record->count < layout->needed_fields || width_of_row(layout) > table->field_count)
        return false;
    for (size_t key = 0; key < table->key_count; key++) {
        const char *text = table_has_numbers(table, key) ? record->field[table->field_of[key]] : "";
        if (*text && !is_number(text))
            return false;
        numbers += *text != '\0';
    }
    return numbers > 0;
}

static void count_needed_fields(struct layout *layout)
{
    for (size_t k = 0; k < layout->table->field_count; k++)
        layout->needed_fields = layout->table->fields[k].key >= 0 ? k + 1 : layout->needed_fields;
}

/* Rather than a heading that ends in one. */
static bool is_only_unit(const char *text, enum quantity quantity)
{
    const char *bracket = strpbrk(text, "([");
    return bracket == text || ((!bracket || bracket[-1] == '/') && is_unit_of(text, quantity));
}

/* Below a header the line can only be units or a bad row. Elsewhere it may be a title, or a
 * comment, so nearly every word must fit. */
static bool take_units_row(struct layout *layout, const char *line, bool is_below_header)
{
    struct table *table = layout->table;
    const struct record *record = split_row(layout, line);
    size_t columns = 0, fitting = 0, dashes = 0, others = 0;
    /* Only blanks cannot show which column has no unit. */
    if (width_of_row(layout) > table->field_count ||
        record->count < (record->separator == ' ' ? table->field_count : 2))
        return false;
    for (size_t key = 0; key < table->key_count; key++) {
        if (!table_has_numbers(table, key))
            continue;
        const size_t field = (size_t)table->field_of[key];
        const char *text = field < record->count ? record->field[field] : "";
        const enum quantity quantity = table->keys[key].quantity;
        if (is_number(text) && !(quantity == QUANTITY_RATIO && strcmp(text, "1") == 0))
            return false;
        columns++;
        if (unit_is_blank(text))
            dashes += strchr(text, '-') != NULL;
        else
            ++*(is_only_unit(text, quantity) ? &fitting : &others);
    }
    const bool is_strict = !is_below_header || is_comment(line);
    if (others > (is_strict ? fitting / 3 : fitting) ||
        (fitting == 0 && (is_strict || dashes < columns || columns == 0)))
        return false;
    for (size_t k = 0; k < record->count; k++)
        table_set_unit(table, k, record->field[k]);
    layout->units = line;
    return true;
}

/* A header that --columns replaces still gives its units. */
static void take_units_of_headings(struct layout *layout, const char *line)
{
    struct table *table = layout->table;
    try_split_headings(&layout->record, line, layout->record.separator);
    for (size_t k = 0; width_of_row(layout) == table->field_count && k < table->field_count; k++) {
        const int key = table->fields[k].key;
        const char *rest = key < 0 ? "" : layout->record.field[k];
        while ((rest = strpbrk(rest, "([/_ ")) &&
               !is_unit_of(rest + (*rest == '/'), table->keys[key].quantity))
            rest++;
        if (rest)
            table_set_unit(table, k, rest + (*rest != '(' && *rest != '['));
    }
}

static bool is_blank(const char *line)
{
    return !is_row(line) && !is_comment(line);
}

static const char *first_row_from(const char *line)
{
    while (*line && !is_row(line))
        line = after_line(line);
    return line;
}

/* The first row is one field too wide, and that field is what R writes: a name, a number in quotes
 * among bare ones, or 1. The names are the ids, unless the table has others. */
static void find_row_names(struct layout *layout, const char *row)
{
    struct table *table = layout->table;
    const struct record *record = split_row(layout, row);
    if (width_of_row(layout) != table->field_count + 1)
        return;
    const char *name = record->field[0];
    const int first = table->fields[0].key;
    if ((row[strspn(row, " ")] == '"' && record->quoted < record->count &&
         parse_whole(name, &(uint64_t){0})) ||
        (first >= 0 && table_has_numbers(table, (size_t)first) && *name && !is_number(name)))
        layout->row_names = ROW_NAMES;
    else if (strcmp(name, "1") == 0)
        layout->row_names = ROW_NAMES_FROM_1;
    else
        return;
    const bool are_ids = table->part == PART_BODIES && !table_has(table, KEY_ID);
    const struct field names = *table_add_field(table, "", are_ids ? KEY_ID : -1);
    memmove(table->fields + 1, table->fields, (table->field_count - 1) * sizeof names);
    table->fields[0] = names;
    for (size_t k = 0; k < table->field_count; k++)
        if (table->fields[k].key >= 0)
            table->field_of[table->fields[k].key] = (int)k;
}

/* Each counts once, or a row of units "m,m,m" would name three masses. */
static size_t count_keys(struct layout *layout, const char *line, char separator)
{
    uint64_t named = 0;
    try_split_headings(&layout->record, line, separator);
    for (size_t k = 0; k < layout->record.count; k++) {
        const int key = table_heading(layout->table, layout->record.field[k]).key;
        named |= key < 0 ? 0 : UINT64_C(1) << key;
    }
    return (size_t)__builtin_popcountll(named);
}

/* The header is the line above the numbers that names the most columns. Returns how many. */
static size_t find_header(struct layout *layout, const char *line)
{
    size_t best = 0;
    char best_separator = ',';
    bool in_data = false;
    for (size_t number = 1; *line && number <= MOST_TITLE_LINES && !in_data;
         number++, line = after_line(line)) {
        for (const char *separator = separators; *separator; separator++) {
            const size_t score = count_keys(layout, line, *separator);
            if (score > best ||
                (score == best && score > 0 && line != layout->header && !is_comment(line))) {
                layout->header = line;
                layout->table->line = number;
                best = score;
                best_separator = *separator;
            }
            in_data |= best > 1 && !is_comment(line) && count_numbers(&layout->record) >= best;
        }
    }
    layout->record.separator = best_separator;
    return best;
}

/* Units may stand on the line below the header, or above it. */
static void read_header(struct layout *layout, const char *text)
{
    struct record *record = &layout->record;
    const char *below = layout->header, *above = NULL;
    size_t number = layout->table->line;
    layout->first_line = number + try_split_headings(record, below, record->separator);
    table_map_headings(layout->table, record->field, record->count);
    for (; *below && (number < layout->first_line || is_blank(below)); number++)
        below = after_line(below);
    for (; text < layout->header; text = after_line(text))
        above = is_blank(text) ? above : text;
    if (*below && take_units_row(layout, below, true)) {
        layout->first_line = number + 1;
        below = after_line(below);
    } else if (above) {
        take_units_row(layout, above, false);
    }
    if (*(below = first_row_from(below)))
        find_row_names(layout, below);
    count_needed_fields(layout);
}

/* Packing files often open with their count of discs. The rows that follow have decimals there. */
static uint64_t possible_count(struct layout *layout, const char *line)
{
    uint64_t count, next;
    const char *rest = first_row_from(after_line(line));
    if (!parse_whole(layout->record.field[0], &count) || !*rest)
        return 0;
    const struct record *record = split_row(layout, rest);
    return record->count > 0 && !parse_whole(record->field[0], &next) ? count : 0;
}

/* It holds a number for each named column, or nearly: a row with one bad value must be refused, not
 * taken for a title. */
static bool could_be_first_row(const struct layout *layout)
{
    const struct record *record = &layout->record;
    const size_t fields = layout->table->field_count;
    return record->count > 0 && record->count >= layout->needed_fields &&
           record->count <= fields + 1 && 2 * count_numbers(record) >= fields &&
           width_of_row(layout) <= fields;
}

/* For a table whose columns have been named for it. */
static bool find_first_row(struct layout *layout, const char *line)
{
    struct record *record = &layout->record;
    const char *above[2] = {NULL, NULL};
    size_t numeric = 0;
    count_needed_fields(layout);
    for (size_t number = 1; *line && number <= MOST_TITLE_LINES;
         number++, line = after_line(line)) {
        for (const char *separator = separators; *separator && !is_comment(line); separator++) {
            try_split(record, line, *separator);
            if (record->count > 1 && count_numbers(record) == record->count)
                numeric = number;
            if (!could_be_first_row(layout))
                continue;
            layout->first_line = number;
            layout->stated_rows = possible_count(layout, line);
            const char *header =
                above[0] && take_units_row(layout, above[0], false) ? above[1] : above[0];
            if (header)
                take_units_of_headings(layout, header);
            return true;
        }
        layout->numbers_in_title = numeric;
        if (!is_blank(line)) {
            above[1] = above[0];
            above[0] = line;
        }
    }
    return FAIL_TABLE(
        layout->table,
        "no line holds the %zu numbers that --columns names; write - for each column to skip",
        layout->table->field_count);
}

/* Yade's own names count unless the file has a header too, as it may for its attributes. */
static void find_columns(struct layout *layout, const char *text, char **yade)
{
    struct table *table = layout->table;
    const char *columns = table->part == PART_BODIES ? table->reading->options->columns : NULL;
    const size_t named = columns ? 0 : find_header(layout, text);
    if (named > 0 && (!yade || !is_comment(layout->header) || named >= 4)) {
        read_header(layout, text);
        return;
    }
    layout->header = NULL;
    table->line = 1;
    if (columns)
        table_name_columns(table, columns);
    else if (yade)
        table_map_headings(table, (const char *const *)yade, g_strv_length(yade));
    else
        FAIL_ROW(table, "no header names a column that Carom knows; add one, or use --columns");
    for (size_t k = 0; yade && yade[k] && k < table->field_count; k++) {
        struct field *field = &table->fields[k];
        field->is_unknown = false;
        /* Skipping that column would not make the parts of a clump free. */
        if (is_one_of(yade[k], "clumpId") && strcmp(field->heading, "-") == 0) {
            g_free(field->heading);
            *field = (struct field){g_strdup(yade[k]), .key = -1, .is_carried = true};
        }
    }
    find_first_row(layout, text);
}

void layout_find(struct layout *layout, const char *text)
{
    struct table *table = layout->table;
    struct reading *reading = table->reading;
    const bool is_bodies = table->part == PART_BODIES;
    g_auto(GStrv) yade = is_bodies ? read_yade_title(table, text) : NULL;
    find_columns(layout, text, yade);
    layout->stated_rows = yade ? 0 : layout->stated_rows;
    if (yade && reading->is_searching && !gives_mass(table) && may_hold_spheres(table))
        decide_on_3d(reading, "%.200s holds Yade's spheres", table->path);
    for (size_t number = 1; *text && text != layout->header && number < layout->first_line;
         number++, text = after_line(text)) {
        reading->box_line = is_bodies && may_give_box(text) ? number : reading->box_line;
        if (!is_blank(text) && text != layout->units)
            table_keep_comment(table, text);
    }
}
