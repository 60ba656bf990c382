/* What the user says about a file that the file may not, and where warnings go. */
#ifndef CAROM_SUITE_FORMATS_READ_OPTIONS_H
#define CAROM_SUITE_FORMATS_READ_OPTIONS_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* What a round body is, where its mass or inertia must be worked out. */
enum solid { SOLID_DEFAULT, SOLID_DISC, SOLID_SPHERE };

enum { MOST_BOX_NUMBERS = 9 };

/* Has each rank read one run of an HDF5 set's bodies, and one of its contacts. Their a and b are
 * then rows of the whole. The reading is collective, and fills in all but the ranks. */
struct slice {
    struct ranks *ranks;
    size_t rows[PART_CONTACTS + 1],
        run[PART_CONTACTS + 1]; /* the whole's, and the most of a rank */
    bool needs_whole;           /* which is then the reading's fault */
};

struct read_options {
    struct slice *slice; /* null to read it all */
    const char *columns; /* names the fields of the bodies; may be null */
    double radius;       /* fills in a missing column, unless it is NaN */
    int dimensions;      /* 0 for what the file shows */
    bool has_frame, has_box, has_periodic;
    int frame; /* from 0; -1 is the last */
    /* These replace the file's. The box is its edges, its tilts and its corner, as far as they were
     * given, so the set's dimensions say which is which. */
    size_t box_count;
    double box[MOST_BOX_NUMBERS];
    bool periodic[3];
    enum solid mass_as, inertia_as;
    bool is_step;                   /* it will be stepped, whatever its settings say */
    bool takes_colours;             /* likewise, it will have the ordering `given` */
    bool keeps_user_data;           /* for a set that will be written */
    void (*warn)(const char *text); /* may be null */
};

#endif
