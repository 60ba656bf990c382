/* A set of bodies and contacts in memory, as columns. A null column is absent. The set owns all
 * that it points to. A function that returns false ran out of memory. */
#ifndef CAROM_SUITE_SET_SET_H
#define CAROM_SUITE_SET_SET_H

#include "lib/internal.h"
#include "reals.h"
#include "user_data.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In 3D a body is a sphere, unless it has a normal, which makes it a fixed plane through its place,
 * or a height, which makes it a box with those three edges. A quaternion turns the box. */
enum shape_column {
    SHAPE_X,
    SHAPE_Y,
    SHAPE_RADIUS,
    SHAPE_LENGTH,
    SHAPE_ANGLE,
    SHAPE_Z,
    SHAPE_NX,
    SHAPE_NY,
    SHAPE_NZ,
    SHAPE_WIDTH,
    SHAPE_HEIGHT,
    SHAPE_QW,
    SHAPE_QX,
    SHAPE_QY,
    SHAPE_QZ,
    SHAPE_COLUMNS,
    SHAPE_COLUMNS_2D = SHAPE_Z
};

/* These counts are for 2D. A set's space has its own. */
enum { VELOCITIES = 3, IMPULSES = 2 };
enum { MATERIALS = 3, MOST_WARM_IMPULSES = MOST_IMPULSES + MOST_SPINS };

extern const char *const shape_column_names[SHAPE_COLUMNS];

/* Whether the shapes alone give the contacts, so that another engine can be handed them. */
enum outline { OUTLINE_NONE, OUTLINE_CAPSULES, OUTLINE_BOXES, OUTLINE_SPHERES };

/* Where a table's rows came from, for messages. */
struct origin {
    char *path;
    uint32_t *line;
};

/* A box whose edges are (lx, yx, zx), (xy, ly, zy) and (xz, yz, lz), from the corner (x, y, z). All
 * 0 if the set has none. */
struct box {
    double x, y, lx, ly, xy;
    bool periodic[3];     /* along each edge: contacts are then found across it */
    double z, lz, xz, yz; /* in 3D */
    bool is_turned;       /* else these three are 0, and no length is negative */
    double yx, zx, zy;
};

/* The options that change the answer. */
struct settings {
    int sweeps;
    double tolerance, bounce_below;
    int check_every;
    double relative_tolerance;
    const struct ordering *ordering; /* null for the library's default */
    const struct method *method;     /* likewise */
    double dt; /* 0 unless the set is a soft step. Only the set's own counts. */
    struct step_options step;
};

static inline bool has_tolerance(struct settings settings)
{
    return settings.tolerance > 0 || settings.relative_tolerance > 0;
}

static inline const struct method *method_of(struct settings settings)
{
    return settings.method ? settings.method : &method_gauss_seidel;
}

/* The library's own. */
struct settings default_settings(void);

/* How the engine that a set was captured from would solve it. A generated step has this too. */
struct capture {
    bool present, pairs;
    struct settings settings;
    char kernel[64]; /* only an inexact one is named */
};

/* A set's tables. Only the bodies must be there. */
enum { PART_BODIES, PART_CONTACTS, PART_BOX, PART_SETTINGS, SET_PARTS };

/* What a set has a unit of. Angles are always in radians. */
enum { BASE_LENGTH, BASE_MASS, BASE_TIME, SET_BASES };

/* An index for tables that have a row for each space. */
enum space_index { SPACE_2D, SPACE_3D, SPACE_COUNT };

/* u = W r + q, as carom_local_problem has it. A contact has a row of q and of r for each dimension,
 * the normal one first. Its friction is in the set's column. */
struct local_problem {
    size_t *starts; /* null unless the set is such a problem */
    uint32_t *block_columns;
    struct reals entries, q, r; /* r is the warm start */
    /* Null, or the global problem that it was read from, which gives the velocities. */
    struct fclib_problem *global;
    void (*free_global)(struct fclib_problem *global);
    bool is_altered; /* since then */
};

/* Where a rank's share lies in the whole set. All 0 in a set that is whole. */
struct whole {
    struct ranks *ranks; /* borrowed */
    uint64_t bodies, contacts;
    uint64_t *body_row, *contact_row; /* which ascend */
    bool *answers_for; /* each body: exactly one rank does, even if nothing touches it */
};

struct set {
    char label[160];          /* the start of a case's name: "pile-shuffled/100k" */
    char suffix[160];         /* and its end: "/seed:3", or "" */
    enum precision precision; /* of its columns and solutions, and so of its solves */
    enum space_index space;   /* choose it before any rows are reserved */
    enum outline outline;
    struct box box;
    struct capture capture;
    double kick_time; /* how long the kicks last, which turns impulses into forces; 0 if unknown */
    /* Contact k joins bodies a[0] + k*step and b[0] + k*step, and is solved as a pair. Else 0. */
    size_t pair_step;

    size_t bodies, body_room;
    double *shape[SHAPE_COLUMNS];
    struct reals body[BODY_COLUMNS]; /* it always has the velocities, inv_mass, and inv_inertia or a
                                        tensor */
    char **id;                       /* as they were read; null if every id is its row */
    uint64_t *id_number;             /* what the library has for each; null for the rows */

    size_t contacts, contact_room;
    uint32_t *a, *b;
    struct reals contact[CONTACT_COLUMNS];
    int64_t *colour; /* for the ordering `given`; may be null */

    /* A set that has one has no bodies, and of the contacts' columns only the friction. */
    struct local_problem local;

    struct origin body_origin, contact_origin;
    const struct unit *units[SET_BASES]; /* null where its files named none */
    bool has_units_in_headings;
    struct user_data user_data[SET_PARTS];
    struct whole whole;
};

static inline uint64_t whole_bodies(const struct set *set)
{
    return set->whole.ranks ? set->whole.bodies : set->bodies;
}

static inline uint64_t whole_contacts(const struct set *set)
{
    return set->whole.ranks ? set->whole.contacts : set->contacts;
}

static inline uint64_t whole_body_row(const struct set *set, size_t body)
{
    return set->whole.body_row ? set->whole.body_row[body] : body;
}

static inline uint64_t whole_contact_row(const struct set *set, size_t row)
{
    return set->whole.contact_row ? set->whole.contact_row[row] : row;
}

static inline bool set_answers_for(const struct set *set, size_t body)
{
    return !set->whole.answers_for || set->whole.answers_for[body];
}

#define MATERIAL_COLUMNS                                                                           \
    (COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_RESTITUTION) |                                      \
     COLUMN(CONTACT_TANGENTIAL_RESTITUTION))
#define GENERAL_COLUMNS COLUMNS(CONTACT_RAX, CONTACT_RBY) /* the arms in 2D */

/* These add the columns in the masks, filled with 0, and make room for that many rows. */
bool set_reserve_bodies(struct set *set, size_t rows, column_mask shape_columns,
                        column_mask body_columns);
bool set_reserve_contacts(struct set *set, size_t rows, column_mask columns);
void set_drop_contact_columns(struct set *set, column_mask columns);
/* Once it has room for contacts. The colours then grow with the other columns. */
bool set_reserve_colours(struct set *set);
/* Likewise for bodies. */
bool set_reserve_id_numbers(struct set *set);
void set_drop_colours(struct set *set);
/* Makes an empty set a local problem of that many contacts, all 0, with room for that many blocks.
 */
bool set_reserve_local(struct set *set, size_t contacts, size_t blocks);
void set_release(struct set *set);

/* From single precision to double, exactly. */
bool set_widen(struct set *set);

static inline const struct space *set_space(const struct set *set)
{
    static const struct space *const spaces[SPACE_COUNT] = {&space_2d, &space_3d};
    return spaces[set->space];
}

static inline double local_block_bytes(const struct set *set)
{
    const size_t d = set_space(set)->dimensions;
    return (double)(d * d * precision_bytes(set->precision) + sizeof *set->local.block_columns);
}

/* To W's diagonal. */
void local_add_compliance(struct set *set, double compliance);

/* What r[j] of the contact in that block's column adds to u[i] of the contact in its row. */
static inline double local_entry(const struct set *set, size_t block, size_t i, size_t j)
{
    const size_t d = set_space(set)->dimensions;
    return reals_at(set->local.entries, (block * d + i) * d + j);
}

static inline bool set_has_tensors(const struct set *set)
{
    return reals_present(set->body[BODY_INV_INERTIA_XX]);
}

/* Damping, caps or locks. */
static inline bool set_has_limits(const struct set *set)
{
    bool any = false;
    EACH_COLUMN (k, LIMIT_COLUMNS)
        any |= reals_present(set->body[k]);
    return any;
}

/* Some contacts have arms, or are spheres with tensors, which are solved as if they had. */
static inline bool set_is_general(const struct set *set)
{
    return reals_present(set->contact[CONTACT_RAX]) || set_has_tensors(set);
}

/* It has both the radii and the arms. A row with a radius is then round, and its arms are 0. */
static inline bool set_mixes_kinds(const struct set *set)
{
    return reals_present(set->contact[CONTACT_RA]) && reals_present(set->contact[CONTACT_RAX]);
}

/* Whether the row is placed by its radii, and not by arms. */
static inline bool set_is_round(const struct set *set, size_t row)
{
    return !reals_present(set->contact[CONTACT_RAX]) ||
           reals_at(set->contact[CONTACT_RA], row) != 0 ||
           reals_at(set->contact[CONTACT_RB], row) != 0;
}

/* Of the row by itself. An ordering may join rows into another kind. */
static inline const struct kind *set_kind(const struct set *set, size_t row)
{
    return set_is_round(set, row) ? &kind_round : &kind_general;
}

/* From each body's centre to the contact point, A's and then B's, whatever the row's kind. */
void set_arms(const struct set *set, size_t row, double arms[2][MOST_AXES]);

/* These write those arms into their columns, which it must have. The second drops the radii. */
void set_give_arms(struct set *set, size_t row);
void set_give_every_row_arms(struct set *set);

/* How a set is solved: by carom_solve, carom_step, carom_solve_pairs or carom_solve_local. */
struct procedure {
    enum work work;         /* an index for work_names, and for other tables */
    const char *sweep_name; /* "sweep" or "sub-step" */
    bool is_planned;        /* so it has an ordering, colours, a schedule and its own bodies */
    bool converges;         /* it takes a count of sweeps, a tolerance and a method */
    bool has_residual;      /* its answer can be held to the rigid law */
    bool moves;    /* it takes dt and the step's options, and gives movements and a warm start */
    bool is_local; /* it has W and q in place of bodies, and gives r and u */
};

extern const struct procedure procedures[WORKS], procedure_local;

/* The length of its step, or 0 if it is not one. */
static inline double set_dt(const struct set *set)
{
    return set->capture.present ? set->capture.settings.dt : 0;
}

static inline const struct procedure *procedure_of(const struct set *set)
{
    if (set->local.starts)
        return &procedure_local;
    return &procedures[set_dt(set) > 0 ? WORK_STEP : set->pair_step ? WORK_PAIRS : WORK_NETWORK];
}

static inline const struct model *set_model(const struct set *set)
{
    return model_for(set_space(set), procedure_of(set)->moves);
}

/* The one that runs. A set with no plan has none, whatever was asked for, and is called greedy. */
static inline const struct ordering *set_ordering(const struct set *set, struct settings settings)
{
    const struct procedure *procedure = procedure_of(set);
    return ordering_for(procedure->is_planned ? settings.ordering : NULL, procedure->moves);
}

/* How many sweeps or sub-steps these settings give it, at most. */
int set_sweeps(const struct set *set, struct settings settings);

/* The value as one of the set's columns would hold it. */
static inline double set_round(const struct set *set, double value)
{
    /* Otherwise GCC 12 drops the rounding where it vectorises two of these. */
    const volatile float single = (float)value;
    return set->precision == PRECISION_DOUBLE ? value : single;
}

static inline double set_body_value(const struct set *set, enum body_column column, size_t row)
{
    return reals_at(set->body[column], row);
}

static inline double set_contact_value(const struct set *set, enum contact_column column,
                                       size_t row)
{
    return reals_at(set->contact[column], row);
}

static inline double set_shape_value(const struct set *set, enum shape_column column, size_t row)
{
    return set->shape[column] ? set->shape[column][row] : 0;
}

static inline bool set_is_fixed(const struct set *set, size_t body)
{
    bool fixed = true;
    EACH_COLUMN (k, COLUMN(BODY_INV_MASS) |
                        (set_has_tensors(set) ? DIAGONAL_COLUMNS : COLUMN(BODY_INV_INERTIA)))
        fixed &= set_body_value(set, k, body) == 0;
    return fixed;
}

/* As a tensor, whichever way the set holds it. In 2D only the first entry counts. */
void set_inv_inertia(const struct set *set, size_t body, double tensor[TENSOR_ENTRIES]);

/* Sets pair_step. Returns the first contact that does not fit, or SIZE_MAX if all do. */
size_t set_mark_as_pairs(struct set *set);

/* Of everything that a solver reads, but for the ids and colours, which only order the contacts. */
uint64_t set_checksum(const struct set *set);

/* Velocities and impulses, rows in input order, and columns in the order of its space. */
struct solution {
    size_t bodies, contacts;
    struct reals velocity[MOST_VELOCITIES], impulse[MOST_IMPULSES];
    /* Absent unless the set is a step. The warm start is of the impulses, then of rolling. */
    struct reals move[MOST_VELOCITIES], rolling[MOST_SPINS], warm[MOST_WARM_IMPULSES];
    /* A local problem's has only these, with a row for each dimension of each contact. */
    struct reals r, u;
    enum space_index local_space;
};

static inline const struct space *solution_space(const struct solution *solution)
{
    return reals_present(solution->velocity[MOST_VELOCITIES - 1]) ||
                   solution->local_space == SPACE_3D
               ? &space_3d
               : &space_2d;
}

/* The impulses that the next solve or step would start from. */
static inline const struct reals *solution_warm_start(const struct solution *solution)
{
    return reals_present(solution->warm[0]) ? solution->warm : solution->impulse;
}

/* How many rows of a column are one contact's. */
static inline size_t solution_width(const struct solution *solution)
{
    return reals_present(solution->r) ? solution_space(solution)->dimensions : 1;
}

/* Lists the columns that it has, and returns how many. */
enum { SOLUTION_COLUMNS = 2 * MOST_VELOCITIES + 2 * MOST_WARM_IMPULSES };
struct solution_column {
    const char *name;
    struct reals values;
    size_t rows;
    bool of_bodies;
};
size_t solution_columns(const struct solution *solution,
                        struct solution_column columns[SOLUTION_COLUMNS]);

bool solution_create(struct solution *solution, const struct set *set);
void solution_release(struct solution *solution);
/* A chain through every row. */
uint64_t solution_checksum(const struct solution *solution);

/* The one that is printed and stored. Under `hashed` it is a sum over the whole set's values, so
 * ranks need no order among them, and it is collective. Otherwise it is the chain. */
uint64_t result_checksum(const struct set *set, struct settings settings,
                         const struct solution *solution);

/* A term of that sum. `column` is a place in solution_columns. */
uint64_t hash_of_value(size_t column, uint64_t whole_row, struct reals values, size_t row);

#endif
