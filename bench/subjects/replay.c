#include "replay.h"

#include "suite/scene/simulate/world.h"
#include "suite/util/random.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static uint64_t checksum_of(const carom_body_state_3d *states, size_t count)
{
    uint64_t hash = 0, bits;
    for (size_t at = 0; at < count * sizeof *states; at += sizeof bits) {
        memcpy(&bits, (const char *)states + at, sizeof bits);
        hash = scramble(hash + bits);
    }
    return hash;
}

bool recording_begin(struct recording *recording, const struct world *world, size_t steps,
                     size_t timed, struct failure *failure)
{
    const struct set *set = world->set;
    *recording = (struct recording){.dt = set_dt(set),
                                    .changes = calloc(steps, sizeof *recording->changes),
                                    .timed = timed,
                                    .body_count = set->bodies,
                                    .bodies = calloc(set->bodies, sizeof *recording->bodies),
                                    .states = calloc(set->bodies, sizeof *recording->states)};
    if (carom_snapshot(world->solver, NULL, &recording->snapshot_bytes) != CAROM_OK)
        return solver_failed(world->solver, set, failure);
    recording->snapshot = malloc(recording->snapshot_bytes);
    if (!recording->snapshot || !recording->changes || !recording->bodies || !recording->states)
        return set_out_of_memory(set, failure);
    memcpy(recording->bodies, world->engine.bodies, set->bodies * sizeof *recording->bodies);
    return carom_snapshot(world->solver, recording->snapshot, &recording->snapshot_bytes) ==
               CAROM_OK ||
           solver_failed(world->solver, set, failure);
}

void recording_add(struct recording *recording, struct world *world)
{
    recording->changes[recording->steps++] = world->engine.changes;
    world->engine.changes = (struct changes){0};
    recording->checksum = checksum_of(world->engine.states, recording->body_count);
}

void recording_release(struct recording *recording)
{
    for (size_t k = 0; k < recording->steps; k++)
        changes_release(&recording->changes[k]);
    free(recording->changes);
    free(recording->snapshot);
    free(recording->bodies);
    free(recording->states);
}

struct turnover recording_turnover(const struct recording *recording)
{
    double calls[CALL_KINDS] = {0}, all = 0;
    for (size_t k = recording->steps - recording->timed; k < recording->steps; k++) {
        for (enum call_kind kind = 0; kind < CALL_KINDS; kind++)
            calls[kind] += (double)recording->changes[k].of[kind].count;
        all += (double)recording->changes[k].manifolds;
    }
    return (struct turnover){calls[CALL_ADD_MANIFOLD] / all, calls[CALL_REMOVE] / all,
                             calls[CALL_SET_MANIFOLD] / all};
}

struct exchange {
    const struct recording *recording;
    const struct changes *changes;
    carom_solver *solver;
    enum call_kind kind;
    _Atomic carom_status status;
};

static void note_status(struct exchange *exchange, carom_status status)
{
    if (status != CAROM_OK)
        exchange->status = status;
}

static void read_share(struct member *self, void *context)
{
    struct exchange *exchange = context;
    const struct recording *recording = exchange->recording;
    const struct range own = team_share(self, recording->body_count, 1);
    note_status(exchange, read_states(exchange->solver, recording->bodies + own.begin,
                                      own.end - own.begin, recording->states + own.begin));
}

static void call_share(struct member *self, void *context)
{
    struct exchange *exchange = context;
    const struct range own = team_share(self, exchange->changes->of[exchange->kind].count, 1);
    note_status(exchange, make_calls(exchange->solver, exchange->changes, exchange->kind, own.begin,
                                     own.end));
}

static void share_out(struct exchange *exchange, team_work *work, size_t calls, int threads)
{
    const size_t few = 256; /* which take less time than waking a team */
    if (exchange->status == CAROM_OK && calls > 0)
        team_run(openmp_team(calls < few ? 1 : threads, solver_topology(exchange->solver)), work,
                 exchange);
}

static carom_status take_step(const struct recording *recording, size_t step, carom_solver *solver,
                              carom_outcome *outcome)
{
    struct exchange exchange = {recording, &recording->changes[step], solver,
                                .status = carom_advance(solver, recording->dt, NULL, outcome)};
    share_out(&exchange, read_share, recording->body_count, outcome->threads);
    for (; exchange.kind < CALL_KINDS; exchange.kind++) {
        const bool sets = exchange.kind == CALL_SET_BODY || exchange.kind == CALL_SET_MANIFOLD;
        share_out(&exchange, call_share, exchange.changes->of[exchange.kind].count,
                  sets ? outcome->threads : 1);
    }
    return exchange.status;
}

carom_status recording_replay(const struct recording *recording, carom_solver *solver,
                              struct stopwatch *watch, struct replay *replay)
{
    const double timed = (double)recording->timed;
    *replay = (struct replay){.outcome.size = sizeof replay->outcome};
    carom_status status = carom_restore(solver, recording->snapshot, recording->snapshot_bytes);
    for (size_t k = 0; status == CAROM_OK && k < recording->steps; k++) {
        const bool counts = k + recording->timed >= recording->steps;
        if (counts)
            stopwatch_start(watch);
        status = take_step(recording, k, solver, &replay->outcome);
        if (counts) {
            replay->seconds += stopwatch_stop(watch) / timed;
            replay->waited_seconds += 1e-9 * (double)solver_latest_team(solver).waited_ns / timed;
        }
    }
    replay->checksum = checksum_of(recording->states, recording->body_count);
    return status;
}
