/* A local problem as a state, on which the methods run their usual passes.
 *
 * The steps: local_check, local_colour, a choice of the variant, local_arrange, state_reserve and
 * local_attach; then for each solve local_load, a method, and local_store. */
#ifndef CAROM_LIB_LOCAL_LOCAL_H
#define CAROM_LIB_LOCAL_LOCAL_H

#include "lib/method/system.h"

/* What a local plan has beyond a plan's batches and slots. The arrays are in that plan's pool. */
struct local_plan {
    uint32_t *starts, *columns; /* the caller's, as planned */
    uint32_t *colour;
    size_t lanes;
    size_t *row_starts; /* these two are the network's */
    real *blocks;
};

/* One call's arguments. */
struct local_transfer {
    struct state *state;
    const struct local_plan *plan;
    const carom_local_problem *problem;
    bool is_warm;
};

/* An error's row is the contact. */
static inline struct place local_place(const char *column, size_t contact)
{
    return (struct place){"problem", column, contact};
}

/* Checks the struct and its columns, but none of their rows. */
carom_status local_check(const carom_local_problem *problem, struct error *error);

/* Reads where W has blocks, and sets the plan's rows and colours. With CAROM_NO_MEMORY it sets no
 * error, but the plan's pool says for what. */
carom_status local_colour(struct local_plan *local, struct plan *plan,
                          const carom_local_problem *problem, struct error *error);
/* Gives each colour a batch. False if out of memory. */
bool local_arrange(struct local_plan *local, struct state *state, const struct kind_loops *loops);
void local_attach(const struct local_plan *local, struct state *state);

/* Where a contact's blocks begin in the network's, counted as its `row_starts` are. */
static inline size_t local_row_start(const struct local_plan *local, size_t slot)
{
    return local->row_starts[slot / local->lanes];
}

/* False if a value is refused, or W's blocks have moved. It leaves the state prepared. */
bool local_load(struct local_transfer *transfer, struct dispatcher *dispatcher);
/* False, with nothing written, if a result is not finite or is too large for its output. */
bool local_store(struct local_transfer *transfer, struct dispatcher *dispatcher);
/* Says why a load, a run or a store failed. */
carom_status local_explain(const struct local_transfer *transfer, struct error *error);

/* The second has u as the first last found it. */
void local_find_velocities(const struct state *state);
struct local_contact local_results(const struct state *state, size_t row);

/* In its space, a body is a contact's copy of its impulse. Its loops are those of the first kind.
 */
const struct model *local_model(size_t dimensions);
extern const struct system system_local;

#endif
