/* The four tables that make up a set: the columns that each may have, and how it is taken in. */
#ifndef CAROM_SUITE_FORMATS_TABLE_SET_PARTS_H
#define CAROM_SUITE_FORMATS_TABLE_SET_PARTS_H

#include "slices.h"

/* The set's body columns, then its shape columns, then what is converted or only carried. */
enum body_key {
    KEY_SHAPE = BODY_COLUMNS,
    KEY_X = KEY_SHAPE + SHAPE_X,
    KEY_Y = KEY_SHAPE + SHAPE_Y,
    KEY_Z = KEY_SHAPE + SHAPE_Z,
    KEY_RADIUS = KEY_SHAPE + SHAPE_RADIUS,
    KEY_LENGTH = KEY_SHAPE + SHAPE_LENGTH,
    KEY_ANGLE = KEY_SHAPE + SHAPE_ANGLE,
    KEY_MASS = KEY_SHAPE + SHAPE_COLUMNS,
    KEY_INERTIA,
    KEY_INERTIA_XX, /* and the rest of the tensor */
    KEY_DIAMETER = KEY_INERTIA_XX + TENSOR_ENTRIES,
    KEY_DENSITY,
    KEY_ID,
    KEY_HASH_ID,
    KEY_STEP_MOVE, /* what a step gave, in the order of the velocities */
    BODY_KEYS = KEY_STEP_MOVE + MOST_VELOCITIES
};

/* After the set's contact columns. */
enum contact_key {
    KEY_A = CONTACT_COLUMNS,
    KEY_B,
    KEY_COLOUR,
    KEY_REGIME,
    KEY_STEP_IMPULSE, /* the totals that a step gave, in the order of a warm start */
    CONTACT_KEYS = KEY_STEP_IMPULSE + MOST_WARM_IMPULSES
};

/* Most of a box's keys are known only to its table. Those from yx on are of a box that is turned.
 */
enum box_key { BOX_LX = 3, BOX_LY, BOX_LZ, BOX_YX = 12, BOX_KEYS = 15 };

/* Those from dt to boxes are a step's alone. Those before the precision make a capture. */
enum setting_key {
    SETTING_RELATIVE_TOLERANCE = 5,
    SETTING_DT,
    SETTING_BOXES = 12,
    SETTING_ORDERING,
    SETTING_KERNEL,
    SETTING_METHOD,
    SETTING_PRECISION,
    SETTING_DIMENSIONS,
    SETTING_LENGTH_UNIT,
    SETTING_TIME_UNIT,
    SETTING_KEYS
};

struct set_part {
    const char *name;
    size_t key_count;
    const struct key *keys[SPACE_COUNT];
    void (*read)(struct table *table);            /* all its rows, or its current and only one */
    bool (*has_its_columns)(struct table *table); /* else it fails; may be null */
};

extern const struct set_part bodies_part, contacts_part, box_part, settings_part;
extern const struct set_part *const set_parts[SET_PARTS];

/* Begins that table, and maps its headings. False if the source has no such table. */
typedef bool table_opener(struct table *table, const void *source);

/* Finds the set's precision and dimensions, and then reads each table. */
void read_tables(struct reading *reading, table_opener *open, const void *source);

/* Whether the source's table is that part of a set, and holds no more than one set would. Bodies
 * that are `alone` need their places. The reason comes without the path. */
bool is_set_table(size_t part, bool alone, table_opener *open, const void *source,
                  struct failure *why);

/* With the keys of the set as it stands, for a format to begin. */
struct table table_of(struct reading *reading, size_t part);

/* For a part's reader. It refuses a table that is past the limit or the memory. It chooses the
 * frame, which may lessen `most_rows`, and the units. */
bool table_begin_rows(struct table *table, size_t row_bytes);

/* The next row of that frame, after so many. It keeps the user's own cells. */
bool table_next_row(struct table *table, size_t rows);

/* The numbers that a key's offset and limits describe. Those that the table lacks keep their
 * values.
 */
void read_members(struct table *table, size_t key_count);
double member_of(const struct set *set, const struct key *key);
void member_put(struct set *set, const struct key *key, double value);

/* dimensions.c: of a table with the keys of 2D, reads rows until one leaves the plane, unless the
 * headings show that none could. The settings give the precision too. */
void search_table(struct table *table);

/* The reason completes "the set is 3D, for". */
__attribute__((format(printf, 2, 3))) void decide_on_3d(struct reading *reading, const char *format,
                                                        ...);

/* Of a table of bodies: it has a z, and gives no sign of being 2D. */
bool may_hold_spheres(const struct table *table);

/* Such a table may be flat. Whether it then leaves a mass or an inertia to be worked out from a
 * disc or a sphere, with nothing to say which. */
bool leaves_solid_open(const struct table *table);

/* Before its rows are read, and after: these refuse one that may as well be 2D as 3D. */
void check_z_is_a_place(const struct table *table);
void check_solid_is_known(const struct table *table);

/* In 2D, refuses the current row if it leaves the plane. Its radius says how far rounding may have
 * moved z. */
void check_flat(struct table *table, double radius);

/* frame_column.c: sets the table's frame and its count of rows, and leaves it at its start. */
void choose_frame(struct table *table);
bool table_next_in_frame(struct table *table);

/* conversion.c: sets the table's scales. The first column that names a unit of length, mass or time
 * chooses it for the set. */
void convert_units(struct table *table, const struct unit *units[SET_BASES]);

/* bodies_table.c: the velocities, kicks and limits in the current row. */
void read_motion(struct table *table, size_t row);

static inline bool gives_mass(const struct table *bodies)
{
    return table_has(bodies, KEY_MASS) || table_has(bodies, BODY_INV_MASS);
}

static inline bool gives_radius(const struct table *bodies)
{
    return table_has(bodies, KEY_RADIUS) || table_has(bodies, KEY_DIAMETER);
}

/* masses.c: as the current row gives them, or else those of the set's next shape. */
void read_masses(struct table *table);
bool needs_tensors(const struct table *bodies);
double inverse_inertia_of(const struct reading *reading, size_t row, double inverse_mass);

/* box_table.c: --box and --periodic replace the file's. */
void apply_box_options(struct reading *reading, const char *path);

static inline bool box_is_given(const struct box *box)
{
    return box->lx > 0 || box->ly > 0 || box->lz > 0 || box->is_turned;
}

/* settings_table.c: PRECISIONS if the current row names none that there is. */
enum precision precision_in_row(const struct table *settings);
bool names_a_setting(const struct table *settings);

#endif
