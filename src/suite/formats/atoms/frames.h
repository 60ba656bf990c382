/* A trajectory: frames, each of a header and then its atoms. Only one is ever held. */
#ifndef CAROM_SUITE_FORMATS_ATOMS_FRAMES_H
#define CAROM_SUITE_FORMATS_ATOMS_FRAMES_H

#include "atom_rows.h"

struct frame {
    char timestep[24]; /* may be "" */
    size_t atoms, columns;
    struct box box;
    bool says_periodic, is_triclinic;
};

struct frame_format {
    bool (*starts_frame)(const char *line);
    /* Fills a zeroed frame from its first line, which is current, to the last before its rows. */
    bool (*read_header)(struct atom_file *source, struct frame *frame, struct failure *failure);
    /* Starts on the rows of the frame, its context. That last line is still current. */
    atom_rows_step *open_rows;
    atom_file_reader *read_atoms; /* the set has the frame's box */
};

/* The one that --frame names, or else the last that is whole. */
bool read_chosen_frame(struct atom_file *source, const struct frame_format *format,
                       struct failure *failure);

#endif
