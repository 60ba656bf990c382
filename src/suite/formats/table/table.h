/* Rows of named columns, whatever holds them: delimited text, a LAMMPS file or HDF5. */
#ifndef CAROM_SUITE_FORMATS_TABLE_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_TABLE_H

#include "suite/util/failure.h"

#include <stddef.h>

enum { MOST_KEYS = 32 };
enum row_status { ROW_READ, ROW_END, ROW_FAILED };

struct table {
    const char *path;
    /* For each key, its names with spaces between. The first is for messages. */
    const char *const *names;
    size_t keys;

    const struct table_format *format;
    void *state; /* the format's */
    size_t line; /* where the current row starts; in HDF5, the row itself */
    size_t most_rows;
    int field_of[MOST_KEYS]; /* -1 if absent */
    char unknown[200];       /* headings that were ignored */
    size_t numbers_in_title; /* the line of a title that may have been meant as a row, or 0 */
};

struct table_format {
    enum row_status (*next)(struct table *table, struct failure *failure);
    const char *(*text)(const struct table *table, int field);
    bool (*number)(struct table *table, size_t key, double *value, struct failure *failure);
    void (*close)(struct table *table); /* may be null */
    bool is_text;                       /* else no cell is empty, and columns have no order */
};

void table_close(struct table *table);

static inline enum row_status table_next(struct table *table, struct failure *failure)
{
    return table->format->next(table, failure);
}

static inline bool table_has(const struct table *table, size_t key)
{
    return table->field_of[key] >= 0;
}

/* Of the current row; "" if the column is absent. */
static inline const char *table_text(const struct table *table, size_t key)
{
    return table_has(table, key) ? table->format->text(table, table->field_of[key]) : "";
}

static inline bool table_is_empty(const struct table *table, size_t key)
{
    return !table_has(table, key) || (table->format->is_text && !*table_text(table, key));
}

static inline bool table_number(struct table *table, size_t key, double *value,
                                struct failure *failure)
{
    return table->format->number(table, key, value, failure);
}

bool table_finite(struct table *table, size_t key, double *value, struct failure *failure);
bool table_float(struct table *table, size_t key, float *value, struct failure *failure);

/* Always false: "path:line: name is value; <advice> (column n)". */
bool table_refuse(const struct table *table, size_t key, const char *advice,
                  struct failure *failure);

/* For "%.*s". */
#define TABLE_NAME(table, key) (int)strcspn((table)->names[key], " "), (table)->names[key]

/* The rest is for the formats. */
void table_begin(struct table *table, const struct table_format *format, void *state);
/* -1 if there is none. Case, punctuation and a unit in brackets do not count. */
int table_key_named(const struct table *table, const char *heading);
void table_note_unknown(struct table *table, const char *heading);

#endif
