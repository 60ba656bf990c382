#include "results.h"

#include "bench/analysis/ranking.h"
#include "recommendation.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>

json_t *results_new(json_t *context)
{
    json_object_set_new(context, "format_version", json_integer(RESULTS_FORMAT_VERSION));
    return json_pack("{s:o, s:[], s:[], s:[], s:[], s:[], s:[]}", "context", context, "sets",
                     "refused", "convergence", "error_curves", "benchmarks", "pictures");
}

static void set_if_known(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        json_object_set_new(object, key, json_real(value));
}

json_t *json_set_name(const struct set *set)
{
    char name[sizeof set->label + sizeof set->suffix] = "";
    append(name, sizeof name, "%s%s", set->label, set->suffix);
    return json_text(name);
}

static json_t *with_method(json_t *object, const struct subject *subject)
{
    const char *method = subject->method    ? method_name(subject->method)
                         : subject->attempt ? subject->plugin->method
                                            : NULL;
    if (method)
        json_object_update_new(object, json_pack("{s:s, s:s}", "method", method, "precision",
                                                 precision_name(subject->precision)));
    return object;
}

json_t *describe_solver(const char *name, const struct subject *subject)
{
    return with_method(json_pack("{s:o, s:s, s:s, s:s, s:i}", "name", json_text(name), "variant",
                                 subject->name, "kernel", subject->kernel, "schedule",
                                 subject->schedule, "threads", subject->variant.threads),
                       subject);
}

static void describe_residual(json_t *object, const struct answer *answer)
{
    json_object_set_new(object, "residual", json_number(answer->residual));
    json_object_set_new(object, "relative_residual", json_number(answer->relative_residual));
}

void describe_attempt(json_t *object, const struct attempt *attempt)
{
    json_object_set_new(object, "sweeps", json_integer(attempt->sweeps));
    describe_residual(object, &attempt->answer);
    json_object_set_new(object, "verdict", json_string(carom_verdict_name(attempt->verdict)));
}

void describe_closeness(json_t *object, const struct subject *subject)
{
    /* An engine's is by a milder measure, on a set with no kick or bounce. */
    if (subject->has_residual && is_engine(subject->plugin))
        set_if_known(object, "residual_approach", subject->reached.answer.residual);
    else if (subject->has_residual)
        describe_residual(object, &subject->reached.answer);
    else if (subject->plugin && !is_engine(subject->plugin))
        set_if_known(object, "deviation", subject->deviation);
}

static void add_ratio(json_t *row, const char *key, const struct timed_case *timed,
                      const struct timed_case *against, size_t round)
{
    if (against)
        set_if_known(row, key, against->ns_per_unit[round] / timed->ns_per_unit[round]);
}

static json_t *describe_round(const struct rounds *rounds, const struct timed_case *timed,
                              size_t round)
{
    const struct subject *subject = timed->subject;
    const double ns_per_unit = timed->ns_per_unit[round];
    json_t *row = json_pack(
        "{s:o, s:o, s:s, s:o, s:o, s:i, s:I, s:o, s:o, s:s}", "name", json_text(timed->name),
        "run_name", json_text(timed->name), "run_type", "iteration", "repetitions",
        json_count(rounds->count), "repetition_index", json_count(round), "threads",
        subject->variant.threads, "iterations", (json_int_t)timed->iterations[round], "real_time",
        json_number(ns_per_unit * timed->units), "cpu_time",
        json_number(timed->cpu_seconds[round] * 1e9), "time_unit", "ns");
    if (subject->role == ROLE_BANDWIDTH)
        set_if_known(row, "bytes_per_second", 1e9 / ns_per_unit);
    else if (subject->role == ROLE_ARITHMETIC)
        set_if_known(row, "operations_per_second", 1e9 / ns_per_unit);
    else
        set_if_known(row, "ns_per_contact", ns_per_unit);
    if (subject->role == ROLE_VARIANT && (subject->variant.threads > 1 || subject->ranks > 1))
        set_if_known(row, "waiting", timed->waiting[round]);
    for (const struct timed_case *peer = NULL; (peer = next_peer(rounds, timed, peer));) {
        char over[64] = "", equal[64] = "";
        append(over, sizeof over, "over_%s", peer->subject->kernel);
        append(equal, sizeof equal, "equal_quality_%s", peer->subject->kernel);
        add_ratio(row, over, timed, peer, round);
        if (timed->stage == TIMED_STEP)
            json_object_set_new(row, equal, json_boolean(has_equal_quality(rounds, timed, peer)));
    }
    add_ratio(row, "speed_up", timed, plain_for(rounds, timed), round);
    add_ratio(row, "over_gauss_seidel", timed,
              counterpart(rounds, timed, &method_gauss_seidel, subject->precision), round);
    add_ratio(row, "over_single", timed,
              counterpart(rounds, timed, subject->method, PRECISION_SINGLE), round);
    return row;
}

static void describe_ranks(json_t *row, const struct rounds *rounds, const struct timed_case *timed)
{
    const struct subject *subject = timed->subject;
    const char *weak_input = rounds->options->weak_input;
    json_object_set_new(row, "ranks", json_integer(subject->ranks));
    if (weak_input)
        json_object_set_new(row, "weak", json_text(weak_input));
    if (subject->is_oversubscribed)
        json_object_set_new(row, "oversubscribed", json_true());
    if (subject->solver_bytes > 0)
        json_object_set_new(row, "solver_bytes", json_count((size_t)subject->solver_bytes));
    if (subject->ranks > 1)
        json_object_update_new(
            row, json_pack("{s:o, s:o, s:o}", "bytes_sent", json_count((size_t)timed->sent.bytes),
                           "messages", json_count((size_t)timed->sent.messages), "collectives",
                           json_count((size_t)timed->sent.collectives)));
}

/* What does not change from round to round. */
static json_t *describe_constants(const struct rounds *rounds, const struct timed_case *timed)
{
    const struct subject *subject = timed->subject;
    const struct limit_share limit = limit_share(rounds, timed);
    const struct variant *variant = &subject->variant;
    json_t *row =
        with_method(json_pack("{s:o*, s:s, s:s, s:s, s:s, s:s, s:o*}", "set",
                              rounds->set ? json_set_name(rounds->set) : NULL, "stage",
                              stage_name(timed->stage), "variant", subject->name, "kernel",
                              subject->kernel, timed->stage == TIMED_LIMIT ? "size" : "schedule",
                              subject->schedule, "placement", placement_name(variant->placement),
                              "tile", variant->tile ? json_integer(variant->tile) : NULL),
                    subject);
    if (timed->stage == TIMED_CONVERGE)
        describe_attempt(row, &subject->reached);
    else if (subject->method && has_tolerance(problem_of(rounds, subject)->counted_to))
        json_object_set_new(row, "sweeps",
                            json_integer(subject_sweeps(subject, problem_of(rounds, subject))));
    describe_closeness(row, subject);
    if (limit.limit)
        json_object_set_new(row, "limit", json_string(limit.limit));
    set_if_known(row, "limit_share", limit.share);
    set_if_known(row, "bytes_per_contact", case_cost(rounds, timed).bytes);
    set_if_known(row, "operations_per_contact", case_cost(rounds, timed).operations);
    if (subject->role <= ROLE_BASELINE)
        json_object_set_new(row, "checksum", json_checksum(subject->checksum));
    if (subject->role == ROLE_PEER)
        json_object_set_new(row, "contacts", json_count((size_t)subject->units));
    const struct quality *quality = case_quality(rounds, timed);
    if (quality) {
        set_if_known(row, "sinking", quality->sinking);
        set_if_known(row, "overlap", quality->overlap);
        set_if_known(row, "jitter", quality->speed);
        set_if_known(row, "lean", quality->lean);
        if (!isnan(quality->sleep_step))
            json_object_set_new(row, "sleep_step", json_number(quality->sleep_step));
        json_object_set_new(row, "timed_steps", json_count(subject->timed_steps));
        json_object_set_new(row, "touching_pairs", json_count(subject->touching));
    }
    if (quality && subject->role == ROLE_VARIANT) {
        const struct turnover share =
            recording_turnover(&problem_of(rounds, subject)->scene->recording);
        set_if_known(row, "share_added", share.added);
        set_if_known(row, "share_removed", share.removed);
        set_if_known(row, "share_set", share.set);
    }
    if (subject->ranks > 0)
        describe_ranks(row, rounds, timed);
    if (subject->solver_bytes > 0 && subject->ranks <= 1)
        set_if_known(row, "solver_bytes_per_contact", subject->solver_bytes / subject->units);
    for (size_t k = 0; k < COUNTERS; k++)
        set_if_known(row, counter_names[k], timed->counts[k]);
    return row;
}

static void add_refusal(json_t *entry, const struct refusal *refusal)
{
    const struct subject *subject = refusal->subject;
    if (refusal->readiness == SUBJECT_UNCONVERGED) {
        json_t *solver = describe_solver(refusal->name, subject);
        describe_attempt(solver, &subject->reached);
        json_object_update_new(solver,
                               json_pack("{s:b, s:o}", "out_of_time", subject->reached.is_late,
                                         "reason", json_text(refusal->why.text)));
        json_array_append_new(json_object_get(entry, "unconverged"), solver);
        return;
    }
    json_array_append_new(
        json_object_get(entry, refusal->readiness == SUBJECT_WRONG ? "failed" : "skipped"),
        with_method(json_pack("{s:s, s:o, s:s*}", "variant", subject->name, "reason",
                              json_text(refusal->why.text), "stage",
                              subject->attempt ? stage_name(TIMED_CONVERGE) : NULL),
                    subject));
}

static json_t *describe_caps(const struct rounds *rounds, const struct problem *problem)
{
    json_t *caps = json_pack("{s:i, s:o*}", "sweeps", problem->settings.sweeps, "seconds",
                             problem->time_limit > 0 ? json_real(problem->time_limit) : NULL),
           *iterations = json_object();
    for (size_t k = 0; k < rounds->subject_count; k++) {
        const struct plugin *plugin =
            rounds->subjects[k].attempt ? rounds->subjects[k].plugin : NULL;
        if (plugin && (problem->time_limit == 0 || problem->peer_seconds < problem->time_limit))
            json_object_set_new(caps, "peer_seconds", json_real(problem->peer_seconds));
        if (plugin && plugin->apart.most_iterations &&
            plugin->apart.most_iterations < problem->settings.sweeps)
            json_object_set_new(iterations, plugin->api.name,
                                json_integer(plugin->apart.most_iterations));
    }
    json_object_set_new(caps, "iterations", iterations);
    return caps;
}

static json_t *describe_set(const struct rounds *rounds)
{
    const struct set *set = rounds->set;
    const struct problem *problems = rounds->options->problems;
    const struct settings last = problems[rounds->options->problem_count - 1].settings;
    json_t *sizes = json_array();
    for (size_t colour = 0; colour < COLOURS; colour++)
        if (rounds->colour_size[colour] > 0)
            json_array_append_new(sizes, json_count(rounds->colour_size[colour]));
    json_t *entry = json_pack(
        "{s:o, s:s, s:o, s:o, s:o*, s:s, s:i, s:o, s:o, s:o, s:[], s:[], s:[], s:o*, s:o, s:o}",
        "name", json_set_name(set), "settings_suffix", rounds->settings_suffix, "bodies",
        json_count(whole_bodies(set)), "contacts", json_count(whole_contacts(set)), "checksum",
        set->whole.ranks ? NULL : json_checksum(set_checksum(set)), "ordering", rounds->ordering,
        "sweeps", set_sweeps(set, problems[0].settings), "footprint_bytes",
        json_count(set_footprint(set)), "colour_sizes", sizes, "overflow",
        json_count(rounds->colour_size[OVERFLOW_COLOUR]), "skipped", "failed", "unconverged", "dt",
        set_dt(set) > 0 ? json_real(set_dt(set)) : NULL, "tolerance", json_number(last.tolerance),
        "relative_tolerance", json_number(last.relative_tolerance));
    if (has_tolerance(last))
        json_object_set_new(entry, "caps",
                            describe_caps(rounds, &problems[rounds->options->problem_count - 1]));
    if (procedure_of(set)->is_local)
        json_object_set_new(entry, "blocks", json_count(set->local.starts[set->contacts]));
    add_recommendations(entry, rounds);
    for (size_t k = 0; k < rounds->refusal_count; k++)
        add_refusal(entry, &rounds->refusals[k]);
    return entry;
}

json_t *results_add_rounds(json_t *results, const struct rounds *rounds)
{
    json_t *rows = json_array();
    if (rounds->set)
        json_array_append_new(json_object_get(results, "sets"), describe_set(rounds));
    for (size_t k = 0; k < rounds->case_count; k++) {
        json_auto_t *constants = describe_constants(rounds, &rounds->cases[k]);
        for (size_t round = 0; round < rounds->count; round++) {
            json_t *row = describe_round(rounds, &rounds->cases[k], round);
            json_object_update(row, constants);
            json_array_append_new(rows, row);
        }
    }
    json_array_extend(json_object_get(results, "benchmarks"), rows);
    return rows;
}

void results_add_refusal(json_t *results, const struct set *set, const struct refusal *refusal)
{
    const json_t *sets = json_object_get(results, "sets");
    json_t *latest = json_array_get(sets, json_array_size(sets) - 1);
    json_auto_t *name = json_set_name(set);
    if (json_equal(json_object_get(latest, "name"), name))
        add_refusal(latest, refusal);
}

void results_add_refused_input(json_t *results, const char *input, const char *reason)
{
    json_array_append_new(
        json_object_get(results, "refused"),
        json_pack("{s:o, s:o}", "input", json_text(input), "reason", json_text(reason)));
}

void results_add_entry(json_t *results, const char *list, const struct set *set, json_t *entry)
{
    json_t *named = json_pack("{s:o}", "set", json_set_name(set));
    json_object_update_new(named, entry);
    json_array_append_new(json_object_get(results, list), named);
}
