/* From tables to a set: what the readers of every format share. */
#ifndef CAROM_SUITE_FORMATS_TABLE_READ_TABLES_H
#define CAROM_SUITE_FORMATS_TABLE_READ_TABLES_H

#include "ids.h"
#include "suite/formats/read_set.h"
#include "suite/set/shape.h"
#include "table.h"

#include <math.h>

struct reading {
    struct ids ids; /* and through it the set */
    const struct read_options *options;
    enum solid mass_as, inertia_as;
    bool has_points; /* as in LAMMPS: a body of no size has its density for a mass, and no spin */
    bool has_contacts, has_frames;
    char ignored[512]; /* "path: heading, heading", or "" */
};

/* The set's body columns, then its shape columns, then what is converted or only checked. */
enum body_key {
    KEY_SHAPE = BODY_COLUMNS,
    KEY_X = KEY_SHAPE + SHAPE_X,
    KEY_Y = KEY_SHAPE + SHAPE_Y,
    KEY_RADIUS = KEY_SHAPE + SHAPE_RADIUS,
    KEY_MASS = KEY_SHAPE + SHAPE_COLUMNS,
    KEY_INERTIA,
    KEY_DIAMETER,
    KEY_DENSITY,
    KEY_ID,
    KEY_Z,
    KEY_VZ,
    KEY_OMEGAX,
    KEY_OMEGAY,
    BODY_KEYS
};

/* One of a set's tables: `describe` names its columns, a format opens it, and `read` takes it in.
 */
struct set_part {
    const char *name;
    struct table (*describe)(const char *path);
    bool (*read)(struct reading *reading, struct table *table, struct failure *failure);
};

/* In the order of reading. Only the bodies must be there. */
enum { PART_BODIES, PART_CONTACTS, PART_BOX, PART_SETTINGS, SET_PARTS };
extern const struct set_part set_parts[SET_PARTS];

struct table bodies_table(const char *path), contacts_table(const char *path),
    box_table(const char *path), settings_table(const char *path);
bool read_bodies_table(struct reading *reading, struct table *table, struct failure *failure);
bool read_contacts_table(struct reading *reading, struct table *table, struct failure *failure);
bool read_box_table(struct reading *reading, struct table *table, struct failure *failure);

bool read_settings_table(struct reading *reading, struct table *table, struct failure *failure);

/* For a table that has exactly one row. */
typedef bool row_reader(struct table *table, struct set *set, struct failure *failure);
bool read_table_of_one(struct reading *reading, struct table *table, row_reader *read_row,
                       struct failure *failure);

/* Refuses a table that is past the limit or the memory, and notes where the rows come from. */
bool reading_admit(struct reading *reading, const struct table *table, size_t row_bytes,
                   struct origin *origin, struct failure *failure);

/* The next row, after so many. It fails if there are more than were counted. */
enum row_status reading_next(struct table *table, size_t rows, struct failure *failure);

/* The velocities and kicks in the current row of a table of bodies. */
bool read_motion(struct table *table, struct set *set, size_t row, struct failure *failure);

double inverse_inertia_of(const struct reading *reading, size_t row, double inverse_mass);

static inline bool gives_mass(const struct table *bodies)
{
    return table_has(bodies, KEY_MASS) || table_has(bodies, BODY_INV_MASS);
}

static inline bool gives_radius(const struct table *bodies)
{
    return table_has(bodies, KEY_RADIUS) || table_has(bodies, KEY_DIAMETER);
}

#endif
