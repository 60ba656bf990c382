/* A file of atoms, such as LAMMPS writes. It is read a line of words at a time, and its rows are a
 * table of bodies. */
#ifndef CAROM_SUITE_FORMATS_ATOMS_ATOM_FILE_H
#define CAROM_SUITE_FORMATS_ATOMS_ATOM_FILE_H

#include "suite/formats/table/set_parts.h"
#include "suite/formats/text/record.h"
#include "suite/formats/text/text_file.h"

/* What comes before a frame's atoms. Its box is a corner and three edges. */
struct frame {
    char timestep[24]; /* may be "" */
    size_t atoms, columns;
    double origin[3], edge[3][3];
    bool periodic[3], says_periodic, is_triclinic;
    bool is_general; /* its edges may point anywhere */
};

struct atom_file {
    struct reading *reading;
    struct text_file *file;
    const struct atom_format *format;
    const char *text; /* the current line, until the next is read */
    size_t line;
    struct record words;
    bool at_end;
    char assumed[400];

    struct frame passed; /* the last that was skipped */
    bool at_frame, has_extra_row;

    struct frame frame; /* the one that is read */
    struct table table; /* its rows */
    size_t rows_read;
    bool may_have_images;                     /* three more fields */
    bool scaled[3];                           /* x, y or z is a share of the box's edge */
    void (*on_row)(struct atom_file *source); /* sees each before it is taken in; may be null */
    void *context;                            /* for that */
};

struct atom_format {
    bool (*recognises)(const char *text); /* by the first lines */
    void (*read)(struct atom_file *source);
    /* Adds the table's fields, from the line or the list that names them. */
    void (*name_columns)(struct atom_file *source, const char *names);
    /* May be null. It goes on with the search for the third dimension, if the rows are flat. */
    void (*search_further)(struct atom_file *source);

    /* For read_chosen_frame. A header runs from the current line to the last before the rows. */
    bool (*starts_frame)(const char *line);
    void (*read_header)(struct atom_file *source, struct frame *frame);
    void (*read_atoms)(struct atom_file *source);
};

extern const struct atom_format lammps_dump, lammps_data, xyz;

#define FAIL_LINE(source, ...)                                                                     \
    FAIL_AT(&(source)->reading->fault, (source)->file->path, (source)->line, __VA_ARGS__)

/* Reads it, and says what was assumed. */
void atom_file_read(struct reading *reading, struct text_file *file,
                    const struct atom_format *format);
void atom_file_assume(struct atom_file *source, const char *assumption);

/* These split the next line that has any words. To the second, the end is a fault. */
bool atom_file_find_line(struct atom_file *source);
bool atom_file_next_line(struct atom_file *source);

/* Whether the words from `first` on start with those of the phrase. */
bool words_match(const struct record *words, size_t first, const char *phrase);

/* The line's first words, which must be finite numbers. */
void atom_file_numbers(const struct atom_file *source, size_t count, double *values);

/* The line's first word, which must be a count within the limit. */
size_t atom_file_count(const struct atom_file *source, const char *of_what);

void atom_file_check_box(const struct atom_file *source, const struct frame *frame);

/* Once the atoms are read, warns if their box is being deformed, or may be. `neighbour` is the
 * frame before or after, or null if there is none. */
void atom_file_check_deformation(const struct atom_file *source, const struct frame *neighbour);

/* atom_rows.c: starts on the rows after the current line, as many as the frame has atoms. */
void atom_rows_open(struct atom_file *source, const char *names);

/* The same, once it has given the set the frame's box, and found its dimensions. */
void atom_rows_open_bodies(struct atom_file *source, const char *names);

/* Has a field carried along as the user's own. Unless it is expected, a warning will name it. */
void atom_rows_carry(struct atom_file *source, const char *name, bool is_expected);

/* frames.c: the one that --frame names, or else the last that is whole. Only one is ever held. */
void read_chosen_frame(struct atom_file *source);

#endif
