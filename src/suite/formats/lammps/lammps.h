/* LAMMPS's dump and data files: what their two readers share. */
#ifndef CAROM_SUITE_FORMATS_LAMMPS_LAMMPS_H
#define CAROM_SUITE_FORMATS_LAMMPS_LAMMPS_H

#include "suite/formats/table/read_tables.h"
#include "suite/formats/text/record.h"

struct lammps {
    struct reading *reading;
    struct text_file *file;
    const char *text; /* the current line, until the next is read */
    size_t line;
    struct record words;
    bool at_end;
    char assumed[400];

    /* The rows under way, as a table of bodies. */
    struct table table;
    size_t fields, rows_read;
    bool may_have_images; /* three more fields */
    bool scaled[2];       /* x or y is a share of the box's edge */
    int type_field;       /* -1 if absent */
    /* Sees each row before it is taken in. May be null. */
    bool (*inspect)(struct lammps *lammps, struct failure *failure);
    void *inspector;
};

/* Each looks at the first lines of a text. */
bool is_lammps_dump(const char *text);
bool is_lammps_data(const char *text);

typedef bool lammps_reader(struct lammps *lammps, struct failure *failure);
lammps_reader read_dump, read_data;

/* Runs one of the two, and says what was assumed. */
bool read_lammps(struct reading *reading, struct text_file *file, lammps_reader *read,
                 struct failure *failure);

/* Splits the next line that has any words. At the end it fails, and sets `at_end`. */
bool lammps_next(struct lammps *lammps, struct failure *failure);

/* Has the current line read again. */
void lammps_put_back(struct lammps *lammps);

/* Whether the words from `first` on start with those of the phrase. */
bool words_say(const struct record *words, size_t first, const char *phrase);

/* The line's first words, which must be finite numbers. */
bool lammps_numbers(const struct lammps *lammps, size_t count, double *values,
                    struct failure *failure);

/* The line's first word, which must be a count within the limit. */
bool lammps_count(const struct lammps *lammps, const char *of_what, size_t *count,
                  struct failure *failure);

/* A box as LAMMPS has it: a corner and three edges. */
struct cell {
    double origin[3], edge[3][3];
};

/* Refuses a cell that is not flat. Leaves `periodic` alone. */
bool lammps_box(const struct lammps *lammps, const struct cell *cell, struct box *box,
                struct failure *failure);

/* Starts on that many rows, whose columns are named with blanks or commas between. */
bool lammps_open_rows(struct lammps *lammps, const char *columns, size_t rows,
                      struct failure *failure);

/* Takes those rows in as the set's bodies. The set must have its box. */
bool lammps_read_atoms(struct lammps *lammps, struct failure *failure);

void lammps_assume(struct lammps *lammps, const char *assumption);
void lammps_assume_periodic(struct lammps *lammps);
void lammps_assume_mass(struct lammps *lammps, bool has_density);

#define FAIL_AT(lammps, failure, format, ...)                                                      \
    FAIL(failure, "%s:%zu: " format, (lammps)->file->path, (lammps)->line, __VA_ARGS__)

#endif
