/* One of a set's tables as it is written, in any format. It borrows the set's columns. */
#ifndef CAROM_SUITE_FORMATS_TABLE_OUTPUT_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_OUTPUT_TABLE_H

#include "force_columns.h"
#include "set_parts.h"

enum output_kind {
    OUTPUT_REALS,
    OUTPUT_IDS,
    OUTPUT_INTEGERS,
    OUTPUT_TEXT,
    OUTPUT_WORDS,
    OUTPUT_USER
};

struct output_column {
    const char *name;
    enum output_kind kind;
    enum cell_type type;
    /* For ids, rows of bodies, or null for all in order. Text is one string, for one row, and words
     * are one for each. */
    const void *values;
    char unit[UNIT_BYTES];
    const struct kind *only_of;    /* in a set that mixes kinds, the rows that it is for; or null */
    double number;                 /* the values, in a table of one row */
    char made_name[DECIMAL_BYTES]; /* the name, for a column of the user's that had none, or a taken
                                      one */
};

struct output_table;

/* For HDF5, the rows of a table of numbers that its set has only some of. */
struct row_source {
    /* The next block of a column, as it is stored. Null if memory ran out. */
    const void *(*rows_from)(const struct output_table *table, const struct output_column *column,
                             size_t first);
    bool has_ids; /* which are whole numbers of 64 bits; else they are the rows */
};

struct output_table {
    const struct row_source *source; /* or null */
    const struct set *set;
    size_t rows, count; /* with no columns, the set has no such table */
    struct output_column *columns;
    uint32_t *user_rows; /* each row's in the user's columns, plus 1; null if they are the same */
    void *forces[FORCE_KEYS]; /* the values of those columns, which it owns; or null */
};

/* The solution, which may be null, adds a step's movements and totals, or the forces. */
void output_tables_describe(struct output_table tables[SET_PARTS], const struct set *set,
                            const struct solution *solution);
void output_tables_release(struct output_table tables[SET_PARTS]);

/* Of a column that is not of numbers. */
const char *output_table_text(const struct output_table *table, const struct output_column *column,
                              size_t row, char buffer[WHOLE_BYTES]);

#endif
