/* Rows of named columns, whatever holds them: delimited text, a file of atoms or HDF5. A fault goes
 * to the table's reading, and a number that is at fault reads as NaN. */
#ifndef CAROM_SUITE_FORMATS_TABLE_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_TABLE_H

#include "heading.h"
#include "reading.h"

enum { MOST_KEYS = 64 };

/* LAMMPS's columns that have no bearing on a contact. */
#define IDLE_ATOM_NAMES "type element mol proc q ix iy iz fx fy fz tqx tqy tqz"

/* A column of the file. */
struct field {
    char *heading;
    char unit[UNIT_BYTES]; /* one that stands apart from the heading */
    int key;               /* -1 if there is none */
    enum cell_type type;
    bool is_carried; /* the set does not hold it, so it is kept as it is */
    bool is_unknown; /* a warning will name it */
};

struct table {
    struct reading *reading;
    size_t part, key_count;
    struct key keys[MOST_KEYS];

    char *path;
    const struct table_format *format;
    void *state; /* the format's */
    size_t line; /* where the current row starts; in HDF5, the row itself */
    size_t most_rows;

    size_t field_count;
    struct field *fields;
    int field_of[MOST_KEYS]; /* -1 if absent */
    char unit[MOST_KEYS][UNIT_BYTES];
    struct scale {
        double times, over; /* both are 0 where values are taken as they stand */
    } scale[MOST_KEYS];

    int frame_field; /* unless it is -1, only the rows of one frame are wanted */
    double frame;
    double plane; /* the first row's z in a table of 2D, or NaN */
};

struct table_format {
    /* Goes to the first row, and sets `most_rows`. Null where the rows can be read only once. */
    void (*start)(struct table *table);
    bool (*next)(struct table *table);
    const char *(*text)(const struct table *table, int field);
    double (*number)(struct table *table, size_t key);
    void (*close)(struct table *table); /* may be null */
    bool is_text;                       /* else no cell is empty, and columns have no order */
    bool has_guards;                    /* see needs_guard */
};

/* These are false. */
#define FAIL_TABLE(table, ...)                                                                     \
    FAIL_AT(&(table)->reading->fault, (table)->path, NO_LINE, __VA_ARGS__)
#define FAIL_ROW(table, ...)                                                                       \
    FAIL_AT(&(table)->reading->fault, (table)->path, (table)->line, __VA_ARGS__)

#define WARN_TABLE(table, ...) WARN_AT((table)->reading, (table)->path, NO_LINE, __VA_ARGS__)

/* It is safe on a table that was never begun, and on a closed one. */
void table_close(struct table *table);

static inline const char *key_name(const struct table *table, size_t key)
{
    return *table->keys[key].name;
}

static inline bool table_has(const struct table *table, size_t key)
{
    return table->field_of[key] >= 0;
}

static inline bool table_has_numbers(const struct table *table, size_t key)
{
    return table_has(table, key) && table->keys[key].quantity != QUANTITY_TEXT;
}

/* Which of those keys it has, where bit k stands for the key `first + k`. */
column_mask table_mask(const struct table *table, size_t first, column_mask keys);

/* Another key of the same group that the table has, or -1. */
int table_alternative(const struct table *table, size_t key);

/* The first of the user's own fields whose heading names that key, or -1. */
int table_find_carried(const struct table *table, const struct key *key);

/* False if there is a fault. */
static inline bool table_start(struct table *table)
{
    if (is_good(table->reading) && table->format->start)
        table->format->start(table);
    return is_good(table->reading);
}

/* False at the end, and once there is a fault. */
static inline bool table_next(struct table *table)
{
    return is_good(table->reading) && table->format->next(table) && is_good(table->reading);
}

/* Of the current row; "" if the column is absent. */
static inline const char *table_text(const struct table *table, size_t key)
{
    return table_has(table, key) ? table->format->text(table, table->field_of[key]) : "";
}

static inline const char *table_id(const struct table *table, size_t key)
{
    const char *text = table_text(table, key);
    return table->format->has_guards ? without_guard(text, true) : text;
}

static inline bool table_is_empty(const struct table *table, size_t key)
{
    return !table_has(table, key) || (table->format->is_text && !*table_text(table, key));
}

/* In the set's units, or `absent` if the column is. */
static inline double table_number(struct table *table, size_t key, double absent)
{
    if (!table_has(table, key))
        return absent;
    const double value = table->format->number(table, key);
    const struct scale scale = table->scale[key];
    return scale.over != 0 ? value * scale.times / scale.over : value;
}

/* 0 if the column is absent. */
double table_finite(struct table *table, size_t key);

/* Refuses a number that the column's precision cannot hold. */
void table_real(struct table *table, size_t key, struct reals column, size_t row);

/* "path:line: name is value; <advice> (column n)". Returns NaN. */
__attribute__((format(printf, 3, 4))) double table_refuse(const struct table *table, size_t key,
                                                          const char *advice, ...);

/* Keeps one line, if the set will be written. */
void table_keep_comment(const struct table *table, const char *line);

/* The rest is for the formats. This takes the path, which is from GLib. */
void table_begin(struct table *table, const struct table_format *format, void *state, char *path);

static inline struct heading table_heading(const struct table *table, const char *text)
{
    return heading_parse(text, table->keys, table->key_count);
}

/* With a key of -1, it is the user's own. */
struct field *table_add_field(struct table *table, const char *heading, int key);

/* Adds a field for each, with its key and unit. */
void table_map_headings(struct table *table, const char *const *headings, size_t count);

/* Likewise from --columns, which may name only what Carom knows, and skips a field with "-". */
void table_name_columns(struct table *table, const char *columns);

/* For a unit that stands apart from its heading. One in the heading outranks it. */
void table_set_unit(struct table *table, size_t field, const char *unit);

#endif
