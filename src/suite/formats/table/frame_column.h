/* A table may hold a trajectory, with a column that gives the frame or the time of each row. */
#ifndef CAROM_SUITE_FORMATS_TABLE_FRAME_COLUMN_H
#define CAROM_SUITE_FORMATS_TABLE_FRAME_COLUMN_H

#include "suite/formats/read_options.h"
#include "table.h"

/* Start it zeroed. The bodies choose the frame, and the contacts follow. */
struct frame_choice {
    size_t count; /* of the frames; 0 if no column gives them */
    int key;      /* which kind of column that is */
    double frame;
};

/* Sets the table's frame and its count of rows, and leaves it at its start. */
bool choose_frame(struct table *table, bool is_bodies, const struct read_options *options,
                  struct frame_choice *choice, struct failure *failure);

/* Of the current row. */
bool is_in_chosen_frame(const struct table *table);

/* Whether a heading may be that of the frames, or of the bodies' ids across frames. */
bool is_frame_heading(const char *heading);

#endif
