#include "transfer.h"

#include "lib/columns/diagnose.h"

#include <string.h>

static bool load_bodies(const struct job *job, struct range share)
{
    const carom_solver *solver = job->solver;
    const struct kernel *kernel = solver->chosen.kernel;
    struct body_buffers buffers;
    EACH_CHUNK (chunk, share, kernel->lanes) {
        struct body_rows rows;
        uint8_t fixed[CHUNK_ROWS];
        read_bodies(&job->bodies, chunk, &buffers, &rows);
        flag_fixed(rows.in[BODY_INV_MASS], rows.in[BODY_INV_INERTIA], chunk.count, fixed);
        if (memcmp(fixed, solver->plan.fixed + chunk.first, chunk.count) != 0 ||
            !kernel->load_bodies(&solver->network, &rows, solver->plan.number + chunk.first,
                                 chunk.padded))
            return false;
    }
    return true;
}

static bool indices_match(const carom_column *column, const uint32_t *planned, struct chunk chunk)
{
    uint32_t buffer[CHUNK_ROWS];
    return memcmp(column_read_indices(column, chunk.first, chunk.count, buffer),
                  planned + chunk.first, chunk.count * sizeof *planned) == 0;
}

static bool load_contacts(const struct job *job, struct range share)
{
    const carom_solver *solver = job->solver;
    const struct kernel *kernel = solver->chosen.kernel;
    struct contact_buffers buffers;
    EACH_CHUNK (chunk, share, kernel->lanes) {
        struct contact_rows rows;
        read_contacts(&job->contacts, chunk, &buffers, &rows);
        if (!indices_match(job->contacts.a, solver->plan.a, chunk) ||
            !indices_match(job->contacts.b, solver->plan.b, chunk) ||
            !kernel->forms[solver->form].load(&solver->network, &rows,
                                              solver->plan.slot + chunk.first, chunk.padded))
            return false;
    }
    return true;
}

static void copy_wall_copies(const carom_solver *solver, struct range share)
{
    const struct plan *plan = &solver->plan;
    const struct network *net = &solver->network;
    for (size_t k = share.begin; k < share.end; k++) {
        size_t to = (plan_first_wall_copy(plan) + k) * QUAD, from = plan->wall_copies[k].source;
        memcpy(net->state + to, net->state + from, QUAD * sizeof(float));
        memcpy(net->initial + to, net->initial + from, QUAD * sizeof(float));
    }
}

static bool all_agree(struct member *self, bool good)
{
    return team_largest(self, good ? 0.0f : 1.0f) == 0;
}

bool transfer_load(const struct job *job, struct member *self)
{
    const carom_solver *solver = job->solver;
    const struct plan *plan = &solver->plan;
    if (self->index == 0) {
        memset(solver->network.state + plan_void(plan) * QUAD, 0, QUAD * sizeof(float));
        memset(solver->network.initial + plan_void(plan) * QUAD, 0, QUAD * sizeof(float));
    }
    bool good = load_contacts(job, team_share(self, plan->contacts, MAX_LANES)) &&
                load_bodies(job, team_share(self, plan->bodies, MAX_LANES));
    if (!all_agree(self, good))
        return false;
    copy_wall_copies(solver, team_share(self, plan->wall_copy_count, CACHE_LINE));
    team_barrier(self);
    return true;
}

static void store_bodies(const struct job *job, struct range share)
{
    const carom_solver *solver = job->solver;
    const struct kernel *kernel = solver->chosen.kernel;
    chunk_buffer buffers[BODY_OUTPUTS];
    EACH_CHUNK (chunk, share, kernel->lanes) {
        const uint8_t *fixed = solver->plan.fixed + chunk.first;
        bool has_wall = memchr(fixed, 1, chunk.count) != NULL;
        struct body_rows rows;
        for (size_t k = 0; k < BODY_OUTPUTS; k++)
            rows.out[k] =
                has_wall ? buffers[k] : output_target(job->bodies.out[k], chunk, buffers[k]);
        kernel->store_bodies(&solver->network, &rows, solver->plan.number + chunk.first,
                             chunk.padded);
        write_bodies(&job->bodies, chunk.first, chunk.count, &rows, fixed);
    }
}

static void store_contacts(const struct job *job, struct range share)
{
    const carom_solver *solver = job->solver;
    const struct kernel *kernel = solver->chosen.kernel;
    const carom_output *const *out = job->contacts.out;
    if (!out[0]->data && !out[1]->data)
        return;
    chunk_buffer buffers[CONTACT_OUTPUTS];
    EACH_CHUNK (chunk, share, kernel->lanes) {
        struct contact_rows rows;
        for (size_t k = 0; k < CONTACT_OUTPUTS; k++)
            rows.out[k] = output_target(out[k], chunk, buffers[k]);
        kernel->forms[solver->form].store(&solver->network, &rows, solver->plan.slot + chunk.first,
                                          chunk.padded);
        for (size_t k = 0; k < CONTACT_OUTPUTS; k++)
            output_write(out[k], chunk.first, chunk.count, rows.out[k]);
    }
}

bool transfer_store(const struct job *job, struct member *self)
{
    /* An impulse that is not finite spoils its bodies for good, so they are all that is tested. */
    const carom_solver *solver = job->solver;
    struct range share = team_share(self, solver->plan.bodies, MAX_LANES);
    if (!all_agree(self,
                   solver->chosen.kernel->all_finite(solver->network.state + share.begin * QUAD,
                                                     (share.end - share.begin) * QUAD)))
        return false;
    store_bodies(job, share);
    store_contacts(job, team_share(self, solver->plan.contacts, MAX_LANES));
    return true;
}

static carom_status explain_body(const struct job *job, size_t row)
{
    struct error *error = &job->solver->error;
    carom_status status = diagnose_body(&job->bodies, row, error);
    bool fixed = column_value(job->bodies.in[BODY_INV_MASS], row) == 0 &&
                 column_value(job->bodies.in[BODY_INV_INERTIA], row) == 0;
    if (status == CAROM_OK && fixed != job->solver->plan.fixed[row])
        status = error_set(error, CAROM_STALE_PLAN, (struct place){"bodies", "inv_mass", row},
                           "the body is %s, but was not when planned; call carom_plan again",
                           fixed ? "fixed" : "free");
    return status;
}

static carom_status explain_contact(const struct job *job, size_t row)
{
    const struct plan *plan = &job->solver->plan;
    struct error *error = &job->solver->error;
    carom_status status = diagnose_indices(&job->contacts, row, plan->bodies, error);
    if (status == CAROM_OK)
        status = diagnose_contact(&job->contacts, row, error);
    double a = column_value(job->contacts.a, row), b = column_value(job->contacts.b, row);
    if (status == CAROM_OK && (a != plan->a[row] || b != plan->b[row]))
        status = error_set(error, CAROM_STALE_PLAN,
                           (struct place){"contacts", a != plan->a[row] ? "a" : "b", row},
                           "it joins bodies %.0f and %.0f, but joined %u and %u when planned; call "
                           "carom_plan again",
                           a, b, plan->a[row], plan->b[row]);
    return status;
}

carom_status transfer_explain(const struct job *job)
{
    carom_solver *solver = job->solver;
    const struct plan *plan = &solver->plan;
    carom_status status = CAROM_OK;
    for (size_t row = 0; row < plan->bodies && status == CAROM_OK; row++)
        status = explain_body(job, row);
    for (size_t row = 0; row < plan->contacts && status == CAROM_OK; row++)
        status = explain_contact(job, row);
    for (size_t row = 0; row < plan->contacts && status == CAROM_OK; row++)
        status = diagnose_overflow(
            (struct contact_in_tables){&job->bodies, &job->bodies, &job->contacts, plan->a[row],
                                       plan->b[row], row, solver->bounce_below},
            &solver->error);
    if (status != CAROM_OK)
        return status;

    size_t row = 0;
    while (row < plan->bodies &&
           solver->chosen.kernel->all_finite(solver->network.state + plan->number[row], QUAD))
        row++;
    return error_set(&solver->error, CAROM_OVERFLOW,
                     (struct place){"bodies", "", row < plan->bodies ? row : CAROM_NO_ROW},
                     "a velocity or an impulse grew past single precision; use units nearer 1");
}
