/* One reading of a set: what the readers of every format share. */
#ifndef CAROM_SUITE_FORMATS_TABLE_READING_H
#define CAROM_SUITE_FORMATS_TABLE_READING_H

#include "ids.h"
#include "suite/formats/read_options.h"

struct reading {
    struct set *set;
    const struct read_options *options;
    struct failure fault; /* the first; no row is read after it */
    /* For the dimensions, before the rows are read. A fault is then left for the reading. */
    bool is_searching;
    GHashTable *ids;
    bool has_names; /* a slice keeps only the ids' numbers, and some do not give their text back */
    enum solid mass_as, inertia_as;
    bool has_points; /* as in LAMMPS: a body of no size has its density for a mass, and no spin */
    bool has_contacts, has_frames;
    bool is_step, predates_limits; /* known before the bodies are read */
    bool pads_arms;                /* the format has no empty cells, so a round row has arms of 0 */

    bool knows_precision, knows_dimensions; /* until then the set is single, and 2D */
    bool z_may_be_a_count, is_unsettled;    /* why the bodies leave the dimensions open */
    char why_3d[300];

    /* The bodies choose the frame, and the contacts follow. */
    size_t frames; /* 0 if no column gives them */
    int frame_key; /* the noted key of that column */
    double frame;

    size_t box_line;   /* of a title that seems to give a box, which is not read; or 0 */
    char ignored[512]; /* "path: heading, heading", or "" */
};

static inline bool is_good(const struct reading *reading)
{
    return !has_failed(&reading->fault);
}

#define WARN_AT(reading, place, line, ...)                                                         \
    warn_at(is_good(reading) && !(reading)->is_searching ? (reading)->options->warn : NULL, place, \
            line, __VA_ARGS__)

#endif
