#include "set.h"

#include "suite/util/random.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

const char *const shape_column_names[SHAPE_COLUMNS] = {"x",      "y",  "radius", "length", "angle",
                                                       "z",      "nx", "ny",     "nz",     "width",
                                                       "height", "qw", "qx",     "qy",     "qz"};

const struct procedure procedures[WORKS] = {
    [WORK_NETWORK] = {WORK_NETWORK, "sweep", .is_planned = true, .converges = true,
                      .has_residual = true},
    [WORK_PAIRS] = {WORK_PAIRS, "sweep", .has_residual = true},
    [WORK_STEP] = {WORK_STEP, "sub-step", .is_planned = true, .moves = true},
};

const struct procedure procedure_local = {WORK_NETWORK,         "sweep",
                                          .is_planned = true,   .converges = true,
                                          .has_residual = true, .is_local = true};

int set_sweeps(const struct set *set, struct settings settings)
{
    const int sweeps[WORKS] = {
        [WORK_NETWORK] = settings.sweeps, [WORK_PAIRS] = 1, [WORK_STEP] = settings.step.substeps};
    return sweeps[procedure_of(set)->work];
}

enum { PAGE = 4096, STAGGER = 128, HUGE_PAGE = 2 << 20 };

/* Each column starts at its own offset in a page, or a loop over many would thrash one cache set.
 */
static void *allocate_column(size_t bytes, size_t index)
{
    size_t size = (bytes / PAGE + 2) * PAGE;
    char *block = aligned_alloc(PAGE, size);
    if (!block)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (size > HUGE_PAGE)
        (void)madvise(block, size, MADV_HUGEPAGE);
#endif
    return memset(block + index * STAGGER % PAGE, 0, bytes);
}

static void free_column(void *column)
{
    if (column)
        free((char *)column - (uintptr_t)column % PAGE);
}

struct growth {
    size_t old_room, new_room, index;
    bool failed;
};

static void *grow(struct growth *growth, void *column, size_t element, bool wanted)
{
    growth->index += column || wanted;
    if (column ? growth->new_room == growth->old_room : !wanted)
        return column;
    void *grown = allocate_column(growth->new_room * element, growth->index);
    if (!grown) {
        growth->failed = true;
        return column;
    }
    if (column)
        memcpy(grown, column, growth->old_room * element);
    free_column(column);
    return grown;
}

static struct reals grow_reals(struct growth *growth, const struct set *set, struct reals column,
                               bool wanted)
{
    if (set->precision == PRECISION_DOUBLE)
        return (struct reals){.doubles = grow(growth, column.doubles, sizeof(double), wanted)};
    return (struct reals){.singles = grow(growth, column.singles, sizeof(float), wanted)};
}

static struct growth plan_growth(size_t room, size_t rows, size_t index)
{
    const size_t grown = rows > 2 * room ? rows : 2 * room;
    return (struct growth){room, rows <= room ? room : grown, index, false};
}

struct settings default_settings(void)
{
    return (struct settings){.sweeps = 8,
                             .tolerance = 0,
                             .bounce_below = INFINITY,
                             .check_every = 8,
                             .step = default_step_options()};
}

bool set_reserve_bodies(struct set *set, size_t rows, column_mask shape_columns,
                        column_mask body_columns)
{
    struct growth growth = plan_growth(set->body_room, rows, 0);
    const bool has_tensors = set_has_tensors(set) || (body_columns & TENSOR_COLUMNS);
    body_columns |= set_space(set)->body_columns & ~KICK_COLUMNS &
                    ~(has_tensors ? COLUMN(BODY_INV_INERTIA) : TENSOR_COLUMNS);
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        set->body[k] = grow_reals(&growth, set, set->body[k], body_columns & COLUMN(k));
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        set->shape[k] = grow(&growth, set->shape[k], sizeof(double), shape_columns & COLUMN(k));
    set->id_number = grow(&growth, set->id_number, sizeof *set->id_number, false);
    set->body_origin.line =
        grow(&growth, set->body_origin.line, sizeof(uint32_t), set->body_origin.path);
    if (!growth.failed)
        set->body_room = growth.new_room;
    return !growth.failed;
}

bool set_reserve_contacts(struct set *set, size_t rows, column_mask columns)
{
    struct growth growth =
        plan_growth(set->contact_room, rows,
                    __builtin_popcountll(set_space(set)->body_columns & ~TENSOR_COLUMNS));
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        set->contact[k] = grow_reals(&growth, set, set->contact[k], columns & COLUMN(k));
    set->a = grow(&growth, set->a, sizeof(uint32_t), true);
    set->b = grow(&growth, set->b, sizeof(uint32_t), true);
    set->colour = grow(&growth, set->colour, sizeof *set->colour, false);
    set->contact_origin.line =
        grow(&growth, set->contact_origin.line, sizeof(uint32_t), set->contact_origin.path);
    if (!growth.failed)
        set->contact_room = growth.new_room;
    return !growth.failed;
}

bool set_reserve_colours(struct set *set)
{
    struct growth growth = {set->contact_room, set->contact_room, CONTACT_COLUMNS, false};
    set->colour = grow(&growth, set->colour, sizeof *set->colour, true);
    return !growth.failed;
}

void set_drop_colours(struct set *set)
{
    free_column(set->colour);
    set->colour = NULL;
}

bool set_reserve_local(struct set *set, size_t contacts, size_t blocks)
{
    const size_t d = set_space(set)->dimensions;
    struct local_problem *local = &set->local;
    struct growth of_blocks = {0, blocks + 1, 0, false},
                  of_entries = {0, blocks * d * d + 1, 1, false},
                  of_rows = {0, contacts * d + 1, 2, false};
    local->block_columns = grow(&of_blocks, NULL, sizeof *local->block_columns, true);
    local->entries = grow_reals(&of_entries, set, NO_REALS, true);
    local->q = grow_reals(&of_rows, set, NO_REALS, true);
    local->r = grow_reals(&of_rows, set, NO_REALS, true);
    local->starts = grow(&of_rows, NULL, sizeof *local->starts, true);
    set->contacts = contacts;
    return !of_blocks.failed && !of_entries.failed && !of_rows.failed &&
           set_reserve_contacts(set, contacts + 1, COLUMN(CONTACT_FRICTION));
}

static size_t local_blocks(const struct set *set)
{
    return set->local.starts ? set->local.starts[set->contacts] : 0;
}

void local_add_compliance(struct set *set, double compliance)
{
    const size_t d = set_space(set)->dimensions;
    struct local_problem *w = &set->local;
    for (size_t row = 0; row < set->contacts; row++)
        for (size_t at = w->starts[row]; at < w->starts[row + 1]; at++)
            for (size_t k = 0; w->block_columns[at] == row && k < d; k++)
                reals_put(w->entries, (at * d + k) * d + k,
                          local_entry(set, at, k, k) + compliance);
    w->is_altered |= compliance != 0;
}

bool set_reserve_id_numbers(struct set *set)
{
    struct growth growth = {set->body_room, set->body_room, BODY_COLUMNS, false};
    set->id_number = grow(&growth, set->id_number, sizeof *set->id_number, true);
    return !growth.failed;
}

void set_drop_contact_columns(struct set *set, column_mask columns)
{
    for (size_t k = 0; k < CONTACT_COLUMNS; k++) {
        if (columns & COLUMN(k)) {
            free_column(reals_data(set->contact[k]));
            set->contact[k] = NO_REALS;
        }
    }
}

static bool widen(struct reals *column, size_t room, size_t index)
{
    if (!column->singles)
        return true;
    double *doubles = allocate_column(room * sizeof *doubles, index);
    if (!doubles)
        return false;
    for (size_t row = 0; row < room; row++)
        doubles[row] = column->singles[row];
    free_column(column->singles);
    *column = (struct reals){.doubles = doubles};
    return true;
}

bool set_widen(struct set *set)
{
    const size_t d = set_space(set)->dimensions;
    bool good = widen(&set->local.entries, local_blocks(set) * d * d, 2) &&
                widen(&set->local.q, set->contacts * d, 3) &&
                widen(&set->local.r, set->contacts * d, 4);
    for (size_t k = 0; good && k < BODY_COLUMNS; k++)
        good = widen(&set->body[k], set->body_room, k + 1);
    for (size_t k = 0; good && k < CONTACT_COLUMNS; k++)
        good = widen(&set->contact[k], set->contact_room, BODY_COLUMNS + k + 1);
    set->precision = PRECISION_DOUBLE;
    return good;
}

void set_release(struct set *set)
{
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        free_column(set->shape[k]);
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        free_column(reals_data(set->body[k]));
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        free_column(reals_data(set->contact[k]));
    for (size_t k = 0; set->id && k < set->bodies; k++)
        free(set->id[k]);
    free(set->id);
    free_column(set->id_number);
    free_column(set->colour);
    free_column(set->a);
    free_column(set->b);
    if (set->local.global)
        set->local.free_global(set->local.global);
    free_column(set->local.starts);
    free_column(set->local.block_columns);
    free_column(reals_data(set->local.entries));
    free_column(reals_data(set->local.q));
    free_column(reals_data(set->local.r));
    free_column(set->body_origin.line);
    free_column(set->contact_origin.line);
    free(set->body_origin.path);
    free(set->contact_origin.path);
    for (size_t part = 0; part < SET_PARTS; part++)
        user_data_release(&set->user_data[part]);
    free(set->whole.body_row);
    free(set->whole.contact_row);
    free(set->whole.answers_for);
    *set = (struct set){.bodies = 0};
}

void set_inv_inertia(const struct set *set, size_t body, double tensor[TENSOR_ENTRIES])
{
    for (size_t k = 0; k < TENSOR_ENTRIES; k++)
        tensor[k] = set_body_value(
            set, k < 3 && !set_has_tensors(set) ? BODY_INV_INERTIA : BODY_INV_INERTIA_XX + k, body);
}

void set_arms(const struct set *set, size_t row, double arms[2][MOST_AXES])
{
    const bool is_round = set_is_round(set, row);
    for (size_t k = 0; k < MOST_AXES; k++) { /* in 2D the last columns are absent, and so 0 */
        const double n = set_contact_value(set, space_3d.normal[k], row);
        arms[0][k] = is_round ? -set_contact_value(set, CONTACT_RA, row) * n
                              : set_contact_value(set, space_3d.arm_a[k], row);
        arms[1][k] = is_round ? set_contact_value(set, CONTACT_RB, row) * n
                              : set_contact_value(set, space_3d.arm_b[k], row);
    }
}

void set_give_arms(struct set *set, size_t row)
{
    const struct space *space = set_space(set);
    double arms[2][MOST_AXES];
    set_arms(set, row, arms);
    for (size_t k = 0; k < space->dimensions; k++) {
        reals_put(set->contact[space->arm_a[k]], row, arms[0][k]);
        reals_put(set->contact[space->arm_b[k]], row, arms[1][k]);
    }
}

void set_give_every_row_arms(struct set *set)
{
    for (size_t row = 0; row < set->contacts; row++)
        set_give_arms(set, row);
    set_drop_contact_columns(set, ROUND_COLUMNS);
}

size_t set_mark_as_pairs(struct set *set)
{
    const size_t count = set->contacts;
    /* Either side by side (0-1, 2-3, ...), or all of one side and then all of the other. */
    size_t step = count > 1 && set->a[1] == set->a[0] + 2 ? 2 : 1, apart = step == 2 ? 1 : count;
    for (size_t k = 0; k < count; k++) {
        size_t low = set->a[k] < set->b[k] ? set->a[k] : set->b[k];
        if (low != k * step || (size_t)set->a[k] + set->b[k] != 2 * low + apart ||
            (set->a[k] < set->b[k]) != (set->a[0] < set->b[0]))
            return k;
    }
    if (set->bodies != 2 * count)
        return count;
    set->pair_step = step;
    return SIZE_MAX;
}

static uint64_t hash_words(uint64_t hash, const void *column, size_t count)
{
    hash = scramble(hash + (column ? count + 1 : 0));
    for (size_t k = 0; column && k < count; k++) {
        uint32_t word;
        memcpy(&word, (const char *)column + k * sizeof word, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    return hash;
}

static uint64_t hash_reals(uint64_t hash, struct reals column, size_t rows)
{
    return hash_words(hash, reals_data(column), reals_bytes(column, rows) / sizeof(uint32_t));
}

static uint64_t local_checksum(const struct set *set)
{
    const size_t d = set_space(set)->dimensions, blocks = local_blocks(set);
    uint64_t hash = hash_words(d, set->local.block_columns, blocks);
    for (size_t row = 0; row < set->contacts; row++)
        hash = scramble(hash + set->local.starts[row]);
    hash = hash_reals(hash, set->local.entries, blocks * d * d);
    hash = hash_reals(hash, set->local.q, set->contacts * d);
    hash = hash_reals(hash, set->local.r, set->contacts * d);
    return hash_reals(hash, set->contact[CONTACT_FRICTION], set->contacts);
}

uint64_t set_checksum(const struct set *set)
{
    if (procedure_of(set)->is_local)
        return local_checksum(set);
    uint64_t hash = hash_words(hash_words(0, set->a, set->contacts), set->b, set->contacts);
    EACH_COLUMN (k, set_space(set)->body_columns | (set_has_limits(set) ? LIMIT_COLUMNS : 0))
        hash = hash_reals(hash, set->body[k], set->bodies);
    /* A set without the later columns keeps the checksum that stored results have for it. */
    const column_mask never = procedure_of(set)->moves ? 0 : STEP_COLUMNS,
                      if_there = COLUMN(CONTACT_COMPLIANCE) |
                                 (procedure_of(set)->moves ? 0 : COLUMN(CONTACT_SURFACE_SPEED));
    EACH_COLUMN (k, set_space(set)->contact_columns & ~never)
        if (reals_present(set->contact[k]) || !(if_there & COLUMN(k)))
            hash = hash_reals(hash, set->contact[k], set->contacts);
    return hash;
}

bool solution_create(struct solution *solution, const struct set *set)
{
    const struct space *space = set_space(set);
    struct growth bodies = {0, set->bodies + 1, BODY_COLUMNS_2D + RIGID_CONTACT_COLUMNS + 2, false};
    struct growth contacts = {0, set->contacts + 1, bodies.index + space->velocities, false};
    const bool steps = procedure_of(set)->moves;
    *solution = (struct solution){.bodies = set->bodies, .contacts = set->contacts};
    if (procedure_of(set)->is_local) {
        contacts.new_room *= space->dimensions;
        solution->r = grow_reals(&contacts, set, NO_REALS, true);
        solution->u = grow_reals(&contacts, set, NO_REALS, true);
        solution->local_space = set->space;
        return !contacts.failed;
    }
    for (size_t k = 0; k < space->velocities; k++)
        solution->velocity[k] = grow_reals(&bodies, set, NO_REALS, true);
    for (size_t k = 0; k < space->impulses; k++)
        solution->impulse[k] = grow_reals(&contacts, set, NO_REALS, true);
    for (size_t k = 0; k < space->impulses + space->spins; k++)
        solution->warm[k] = grow_reals(&contacts, set, NO_REALS, steps);
    for (size_t k = 0; k < space->spins; k++)
        solution->rolling[k] = grow_reals(&contacts, set, NO_REALS, steps);
    bodies.index = contacts.index;
    for (size_t k = 0; k < space->velocities; k++)
        solution->move[k] = grow_reals(&bodies, set, NO_REALS, steps);
    return !bodies.failed && !contacts.failed;
}

size_t solution_columns(const struct solution *solution,
                        struct solution_column columns[SOLUTION_COLUMNS])
{
    const struct space *space = solution_space(solution);
    const struct {
        const unsigned *outputs;
        const struct reals *values;
        size_t count;
        bool of_bodies;
    } groups[] = {{space->out_velocity, solution->velocity, space->velocities, true},
                  {space->out_impulse, solution->impulse, space->impulses, false},
                  {space->out_rolling, solution->rolling, space->spins, false},
                  {space->out_move, solution->move, space->velocities, true},
                  {space->out_warm_impulse, solution->warm, space->impulses, false},
                  {space->out_warm_rolling, solution->warm + space->impulses, space->spins, false}};
    size_t count = 0;
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        const bool of_bodies = groups[g].of_bodies;
        const char *const *names = of_bodies ? body_output_names : contact_output_names;
        for (size_t k = 0; k < groups[g].count; k++)
            if (reals_present(groups[g].values[k]))
                columns[count++] = (struct solution_column){
                    names[groups[g].outputs[k]] + strlen("out_"), groups[g].values[k],
                    of_bodies ? solution->bodies : solution->contacts, of_bodies};
    }
    for (size_t k = 0; k < 2; k++)
        if (reals_present(k ? solution->u : solution->r))
            columns[count++] =
                (struct solution_column){k ? "u" : "r", k ? solution->u : solution->r,
                                         solution->contacts * space->dimensions, false};
    return count;
}

void solution_release(struct solution *solution)
{
    struct solution_column columns[SOLUTION_COLUMNS];
    for (size_t k = solution_columns(solution, columns); k-- > 0;)
        free_column(reals_data(columns[k].values));
    *solution = (struct solution){.bodies = 0};
}

uint64_t solution_checksum(const struct solution *solution)
{
    struct solution_column columns[SOLUTION_COLUMNS];
    uint64_t hash = 0;
    for (size_t k = 0, count = solution_columns(solution, columns); k < count; k++)
        hash = hash_reals(hash, columns[k].values, columns[k].rows);
    return hash;
}

uint64_t hash_of_value(size_t column, uint64_t whole_row, struct reals values, size_t row)
{
    uint32_t single;
    uint64_t bits;
    if (values.doubles) {
        memcpy(&bits, &values.doubles[row], sizeof bits);
    } else {
        memcpy(&single, &values.singles[row], sizeof single);
        bits = single;
    }
    /* Stored checksums depend on the 64, so it is not SOLUTION_COLUMNS, which may grow. */
    return scramble(scramble(64 * whole_row + column + 1) ^ bits);
}

uint64_t result_checksum(const struct set *set, struct settings settings,
                         const struct solution *solution)
{
    if (set_ordering(set, settings) != &ordering_hashed)
        return solution_checksum(solution);
    struct solution_column columns[SOLUTION_COLUMNS];
    uint64_t sum = 0;
    for (size_t k = solution_columns(solution, columns); k-- > 0;) {
        const struct solution_column column = columns[k];
        for (size_t row = 0; row < column.rows; row++)
            if (!column.of_bodies)
                sum += hash_of_value(k, whole_contact_row(set, row), column.values, row);
            else if (set_answers_for(set, row))
                sum += hash_of_value(k, whole_body_row(set, row), column.values, row);
    }
    /* In halves, for a signed sum may not wrap. */
    int64_t halves[] = {(int64_t)(sum & UINT32_MAX), (int64_t)(sum >> 32)};
    ranks_sum(set->whole.ranks, halves, 2);
    return (uint64_t)halves[0] + ((uint64_t)halves[1] << 32);
}
