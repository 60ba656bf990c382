/* carom_plan: reads the caller's graph, runs the planner, and makes the kernel's memory. */
#include "lib/columns/diagnose.h"
#include "solver.h"

#include "lib/machine/float_mode.h"

#include <string.h>

_Static_assert((int)NUMBER_SCALE == (int)QUAD, "a body's number is its offset in floats");
_Static_assert(PLAN_TAIL >= MAX_LANES + LOOK_AHEAD,
               "kernels read whole blocks of slots and numbers");

enum { BUFFER_STATE, BUFFER_INITIAL, BUFFER_STORAGE, BUFFER_PASSES_DONE };

carom_status open_network(carom_solver *solver, const carom_bodies *bodies,
                          const carom_contacts *contacts, struct body_table *body_table,
                          struct contact_table *contact_table)
{
    error_clear(&solver->error);
    carom_status status = body_table_open(body_table, bodies, "bodies", &solver->error);
    if (status == CAROM_OK)
        status = contact_table_open(contact_table, contacts, true, &solver->error);
    if (status != CAROM_OK ||
        (bodies->count <= CAROM_MAX_ROWS && contacts->count <= CAROM_MAX_ROWS))
        return status;
    bool of_bodies = bodies->count > CAROM_MAX_ROWS;
    return error_set(&solver->error, CAROM_BAD_ARGUMENT,
                     (struct place){of_bodies ? "bodies" : "contacts", "count", CAROM_NO_ROW},
                     "count is %zu; the limit is %zu", of_bodies ? bodies->count : contacts->count,
                     CAROM_MAX_ROWS);
}

static carom_status out_of_memory(carom_solver *solver, const struct pool *pool)
{
    return error_set(&solver->error, CAROM_NO_MEMORY, NOWHERE,
                     "out of memory: %zu bytes for %s, with %zu bodies and %zu contacts",
                     pool->refused_bytes, pool->refused, solver->plan.bodies,
                     solver->plan.contacts);
}

static bool copy_indices(const uint32_t *a, const uint32_t *b, uint32_t *restrict to_a,
                         uint32_t *restrict to_b, size_t count, uint32_t bodies)
{
    uint32_t bad = 0;
    for (size_t k = 0; k < count; k++) {
        bad |= (uint32_t)(a[k] >= bodies) | (uint32_t)(b[k] >= bodies) | (uint32_t)(a[k] == b[k]);
        to_a[k] = a[k];
        to_b[k] = b[k];
    }
    return bad == 0;
}

static carom_status read_graph(carom_solver *solver, const struct body_table *bodies,
                               const struct contact_table *contacts)
{
    struct plan *plan = &solver->plan;
    const struct range all_bodies = {0, bodies->count}, all_contacts = {0, contacts->count};
    EACH_CHUNK (chunk, all_bodies, 1) {
        chunk_buffer m, i;
        flag_fixed(column_read_masses(bodies->in[BODY_INV_MASS], chunk, m),
                   column_read_masses(bodies->in[BODY_INV_INERTIA], chunk, i), chunk.count,
                   plan->fixed + chunk.first);
    }
    carom_status status = CAROM_OK;
    EACH_CHUNK (chunk, all_contacts, 1) {
        uint32_t a[CHUNK_ROWS], b[CHUNK_ROWS];
        if (copy_indices(column_read_indices(contacts->a, chunk.first, chunk.count, a),
                         column_read_indices(contacts->b, chunk.first, chunk.count, b),
                         plan->a + chunk.first, plan->b + chunk.first, chunk.count,
                         (uint32_t)bodies->count))
            continue;
        for (size_t k = 0; k < chunk.count && status == CAROM_OK; k++)
            status = diagnose_indices(contacts, chunk.first + k, bodies->count, &solver->error);
        break;
    }
    return status;
}

static bool order_contacts(carom_solver *solver)
{
    struct plan *plan = &solver->plan;
    struct variant *variant = &solver->chosen;
    if (!plan_colour(plan) || !plan_number(plan, choose_to_renumber(solver, variant)))
        return false;
    variant->schedule = choose_schedule(solver, variant);
    return variant->schedule->order(plan, (size_t)variant->threads, (size_t)variant->tile) &&
           plan_lay_out(plan, variant->kernel->lanes);
}

static bool reserve_network(carom_solver *solver)
{
    const struct plan *plan = &solver->plan;
    const struct kernel *kernel = solver->chosen.kernel;
    struct pool *pool = &solver->pool;
    pool_begin(pool);
    size_t quad_bytes =
        (plan_first_wall_copy(plan) + plan->most_wall_copies) * QUAD * sizeof(float);
    size_t storage_bytes = kernel->forms[solver->form].storage_floats(plan->slots) * sizeof(float);
    solver->network = (struct network){
        .state = pool_reserve(pool, BUFFER_STATE, quad_bytes, "the bodies"),
        .initial = pool_reserve(pool, BUFFER_INITIAL, quad_bytes, "the bodies"),
        .storage = pool_reserve(pool, BUFFER_STORAGE, storage_bytes, "the contacts"),
        .ends = (const uint32_t *)plan->ends,
        .slots = plan->slots,
        .scattered = plan->renumbered,
    };
    size_t contact_bytes = (storage_bytes + quad_bytes) / (plan->slots + 1) + sizeof(struct ends);
    solver->schedule_context = (struct schedule_context){
        .plan = plan,
        .lanes = kernel->lanes,
        .near_contacts = topology_own_cache(&solver->topology) / contact_bytes,
        .far_contacts =
            topology_cache_share(&solver->topology, solver->chosen.threads) / contact_bytes,
        .passes_done =
            pool_reserve(pool, BUFFER_PASSES_DONE, plan->tiles * sizeof(atomic_uint), "the tiles"),
    };
    return solver->network.state && solver->network.initial && solver->network.storage &&
           solver->schedule_context.passes_done;
}

static void touch_batch(void *context, int pass, struct batch batch, bool overflow)
{
    (void)pass;
    (void)overflow;
    const carom_solver *solver = context;
    memset(solver->plan.ends + batch.begin, 0, (batch.end - batch.begin) * sizeof(struct ends));
    solver->chosen.kernel->forms[solver->form].clear(&solver->network, batch.begin, batch.end);
}

/* A page goes to the memory node of the thread that first writes to it. */
static void touch_memory(struct member *self, void *context)
{
    carom_solver *solver = context;
    solver->chosen.schedule->visit_own(&solver->schedule_context, self,
                                       (struct visitor){touch_batch, solver});
    struct range share = team_share(self, solver->plan.bodies * QUAD, CACHE_LINE);
    memset(solver->network.state + share.begin, 0, (share.end - share.begin) * sizeof(float));
    memset(solver->network.initial + share.begin, 0, (share.end - share.begin) * sizeof(float));
}

static carom_status make_plan(carom_solver *solver, const struct body_table *bodies,
                              const struct contact_table *contacts)
{
    struct plan *plan = &solver->plan;
    solver->chosen = choose_for_network(solver, contacts->count);
    solver->form = contacts->form;
    if (!plan_begin(plan, bodies->count, contacts->count))
        return out_of_memory(solver, &plan->pool);
    carom_status status = read_graph(solver, bodies, contacts);
    if (status != CAROM_OK)
        return status;
    if (!order_contacts(solver))
        return out_of_memory(solver, &plan->pool);

    unsigned long allocations = solver->pool.allocations;
    if (!reserve_network(solver))
        return out_of_memory(solver, &solver->pool);
    if (solver->pool.allocations > allocations && solver->chosen.threads > 1)
        team_run(team_for(solver, &solver->chosen), touch_memory, solver);
    plan_place(plan);
    return CAROM_OK;
}

carom_status carom_plan(carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    struct body_table body_table;
    struct contact_table contact_table;
    carom_status status = open_network(solver, bodies, contacts, &body_table, &contact_table);
    if (status == CAROM_OK) {
        float_mode mode;
        float_mode_enter(&mode);
        status = make_plan(solver, &body_table, &contact_table);
        float_mode_leave(&mode);
    }
    solver->stale = status == CAROM_OK ? NULL : "the latest plan failed";
    return status;
}
