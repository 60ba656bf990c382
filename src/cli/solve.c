/* carom solve */

#include "balance.h"
#include "job.h"
#include "suite/formats/table/units.h"
#include "suite/formats/write_set.h"
#include "suite/ranks/share.h"
#include "suite/scene/statics/accuracy.h"
#include "suite/util/paths.h"
#include "suite/verify/measured_solve.h"

#include <inttypes.h>

/* An inexact kernel's bits are its own, so a capture that was made with one asks for it again. */
static bool follow_capture(carom_solver *solver, const struct set *set, struct variant *variant,
                           struct failure *failure)
{
    if (variant->kernel || !*set->capture.kernel)
        return true;
    if (carom_set_kernel(solver, set->capture.kernel) != CAROM_OK)
        return FAIL(failure, "%s: its settings name a kernel, and --kernel can replace it: %s",
                    set->label, carom_last_error(solver)->message);
    variant->kernel = solver_wanted(solver).kernel;
    return true;
}

static void warn_of_surprises(struct variant asked, const struct measured_solve *measured)
{
    const carom_outcome *ran = &measured->outcome;
    char shortfall[256];
    if (variant_shortfall(asked, ran, shortfall, sizeof shortfall))
        print_warning("%s", shortfall);
    if (measured->energy_rose)
        print_warning("the kinetic energy rose from %.6g to %.6g; too few sweeps, a moving wall, a "
                      "bias, a warm start or unequal restitutions can do that",
                      ran->energy_before, ran->energy_after);
}

static json_t *describe(const struct set *set, struct settings settings,
                        const struct solution *solution, const struct measured_solve *measured,
                        const char *choice)
{
    const carom_outcome *ran = &measured->outcome;
    json_t *result = json_pack(
        "{s:o, s:o, s:o, s:o, s:s, s:s, s:i, s:s, s:i, s:o, s:b, s:o, s:o, s:o, s:o}", "bodies",
        json_count(whole_bodies(set)), "contacts", json_count(whole_contacts(set)), "colours",
        json_count(ran->colours), "overflow", json_count(ran->overflow), "kernel", ran->kernel,
        "schedule", ran->schedule, "threads", ran->threads, "ordering", ran->ordering, "sweeps",
        ran->sweeps, "residual", json_number(ran->residual), "converged", measured->converged,
        "energy_before", json_number(ran->energy_before), "energy_after",
        json_number(ran->energy_after), "checksum",
        json_checksum(result_checksum(set, settings, solution)), "choice", json_text(choice));
    json_object_set_new(result, "dimensions", json_count(set_space(set)->dimensions));
    json_object_set_new(result, "ranks", json_integer(ranks_count(set->whole.ranks)));
    json_object_set_new(result, "manifolds", json_count(ran->manifolds));
    json_object_update_new(result, json_pack("{s:s, s:s, s:s, s:o, s:o}", "verdict",
                                             carom_verdict_name(measured->verdict), "method",
                                             method_name(method_of(settings)), "precision",
                                             precision_name(set->precision), "relative_residual",
                                             json_number(measured->relative_residual),
                                             "residual_scale", json_number(ran->residual_scale)));
    json_object_update_new(result, json_pack("{s:b, s:b}", "local", procedure_of(set)->is_local,
                                             "timed_out", measured->timed_out));
    if (measured->verdict == CAROM_VERDICT_DIVERGING)
        json_object_set_new(result, "growing_contact", json_count(measured->growing_contact));
    if (procedure_of(set)->moves) /* it has no residual, so nothing says that it converged */
        json_object_update_new(result, json_pack("{s:n, s:n, s:n, s:o, s:i}", "verdict", "method",
                                                 "converged", "dt", json_number(set_dt(set)),
                                                 "substeps", ran->sweeps));
    return result;
}

static void print_solve(const json_t *result, const struct set *set,
                        const struct measured_solve *measured)
{
    const carom_outcome *ran = &measured->outcome;
    const bool is_local = procedure_of(set)->is_local;
    if (is_local)
        printf("a local problem%s, %zu contacts",
               set->local.global ? " made from a global one" : "", set->contacts);
    else
        printf("%" PRIu64 " bodies, %" PRIu64 " contacts", whole_bodies(set), whole_contacts(set));
    if (procedure_of(set)->is_planned)
        printf(" in %zu colours, %zu in the overflow", ran->colours, ran->overflow);
    printf("\nspace     %zuD\n", set_space(set)->dimensions);
    printf("variant   %s/%s/threads:%d\n", ran->kernel, ran->schedule, ran->threads);
    if (set->whole.ranks)
        printf("ranks     %d\n", ranks_count(set->whole.ranks));
    if (*text_at(result, "choice"))
        printf("choice    %s\n", text_at(result, "choice"));
    if (procedure_of(set)->is_planned)
        printf("ordering  %s\n", ran->ordering);
    printf("precision %s\n", precision_name(set->precision));
    if (procedure_of(set)->moves) {
        const struct unit *time = set->units[BASE_TIME];
        printf("step      %.6g %s in %d sub-steps, with %zu manifolds of several points\n",
               set_dt(set), time ? time->symbol : "s", ran->sweeps, ran->manifolds);
    } else if (procedure_of(set)->converges) {
        printf("method    %s\n", text_at(result, "method"));
        printf("residual  %.3g after %d sweeps: %s\n", ran->residual, ran->sweeps,
               measured->converged ? "converged" : "not converged");
        printf("verdict   %s, at a relative residual of %.3g\n",
               carom_verdict_name(measured->verdict), measured->relative_residual);
    }
    if (!is_local)
        printf("energy    %.9g before, %.9g after\n", ran->energy_before, ran->energy_after);
    printf("checksum  %s\n", text_at(result, "checksum"));
}

static bool options_suit(const struct arguments *arguments, const struct set *set,
                         struct failure *failure)
{
    if (procedure_of(set)->moves)
        return !any_given(arguments, "sweeps check-every method tolerance relative-tolerance "
                                     "bounce-below time-limit") ||
               FAIL(failure,
                    "%s is a soft step, which has no sweeps, method, tolerance, --time-limit or "
                    "--bounce-below; see --substeps and --bounce-speed",
                    set->label);
    if (procedure_of(set)->is_local && any_given(arguments, "bounce-below"))
        return FAIL(failure,
                    "%s is a local problem, whose q holds any bounce, so it takes no "
                    "--bounce-below",
                    set->label);
    return !any_given(arguments, SOFT_STEP_OPTIONS) ||
           FAIL(failure,
                "%s is not a soft step, so it has no sub-steps and no softness; see carom "
                "simulate --scheme soft",
                set->label);
}

/* Forces are worked out on rank 0, which has the whole of a set that asks for them. */
static bool complete_on_whole(struct settings *given, struct share *share, struct failure *failure)
{
    struct ranks *ranks = share->set.whole.ranks;
    if (ranks && !gather_set(share, failure))
        return false;
    const bool good = own_rank(ranks) > 0 ||
                      complete_for_forces(given, ranks ? &share->whole : &share->set, failure);
    sleep_until_all(ranks);
    return good && ranks_broadcast(ranks, 0, &given->sweeps, sizeof given->sweeps) &&
           ranks_broadcast(ranks, 0, &given->relative_tolerance, sizeof given->relative_tolerance);
}

static bool weigh_whole(const struct share *share, const struct solution *solution,
                        struct balance *balance, struct failure *failure)
{
    struct ranks *ranks = share->set.whole.ranks;
    struct solution whole = {.bodies = 0};
    const bool good =
        (!ranks || gather_solution(share, solution, &whole, failure)) &&
        (own_rank(ranks) > 0 ||
         weigh_forces(ranks ? &share->whole : &share->set, ranks ? &whole : solution, balance) ||
         set_out_of_memory(&share->set, failure));
    solution_release(&whole);
    return good;
}

static bool choose_settings(const struct arguments *arguments, struct share *share,
                            struct settings *settings, struct failure *failure)
{
    const struct set *set = &share->set;
    struct settings given = arguments->given;
    if (set->kick_time > 0 && !complete_on_whole(&given, share, failure))
        return false;
    *settings = settings_to_converge(given, set);
    if (isfinite(arguments->time_limit) && arguments->given.sweeps < 0 && has_tolerance(*settings))
        settings->sweeps = CAROM_MAX_SWEEPS;
    return true;
}

static bool report(const struct arguments *arguments, const struct share *share,
                   struct settings settings, const struct solution *solution,
                   const struct measured_solve *measured, struct failure *failure)
{
    const struct set *set = &share->set;
    const bool has_forces = set->kick_time > 0;
    const double residual = measured->outcome.residual;
    struct balance balance = {.loaded = 0};
    if (has_forces && !weigh_whole(share, solution, &balance, failure))
        return false;
    const char *choice = arguments->reference ? "" : carom_explain(arguments->solver);
    json_auto_t *result = describe(set, settings, solution, measured, choice);
    if (has_forces)
        json_object_set_new(result, "forces", describe_balance(set, &balance, residual));
    if (arguments->json) {
        print_json(json_incref(result));
        return true;
    }
    print_solve(result, set, measured);
    if (has_forces)
        print_balance(set, &balance, residual);
    return true;
}

static bool load(const struct arguments *arguments, struct share *share, struct variant *variant,
                 struct failure *failure)
{
    struct ranks *ranks = arguments->ranks;
    const struct set *set = &share->set;
    const char *input = arguments->inputs[0], *output = arguments->output;
    if (ranks && arguments->reference)
        return FAIL(failure, "--kernel reference runs in one process; run it without mpiexec");
    if (own_rank(ranks) == 0 && !(set_spares_input(output, input, failure) &&
                                  (!output || write_set_is_possible(output, failure))))
        return false;
    return solver_join(arguments->solver, ranks, failure) &&
           load_share(share, ranks, input, &arguments->input, failure) &&
           options_suit(arguments, set, failure) && ordering_suits_ranks(arguments, set, failure) &&
           (!output || write_share_suits(output, share, failure)) &&
           (arguments->reference || follow_capture(arguments->solver, set, variant, failure));
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    struct ranks *ranks = arguments->ranks;
    struct share share = {.has_whole = false};
    const struct set *set = &share.set;
    struct solution solution = {.bodies = 0};
    struct measured_solve measured = {.converged = false};
    struct variant variant = selection_latest(&arguments->selection);
    struct settings settings = default_settings();
    bool good = all_succeed(ranks, load(arguments, &share, &variant, failure), failure) &&
                choose_settings(arguments, &share, &settings, failure);
    /* Only the output, the forces and a diagnosis need a whole set that has been dealt. */
    if (!arguments->output && !(set->kick_time > 0) && !has_tolerance(settings)) {
        set_release(&share.whole);
        share.has_whole = false;
    }
    good = good && (solution_create(&solution, set) || set_out_of_memory(set, failure)) &&
           solve_and_measure_within(arguments->time_limit,
                                    arguments->reference ? NULL : arguments->solver, set, settings,
                                    variant, &solution, &measured, failure);
    good = all_succeed(ranks, good, failure) &&
           (!arguments->output || write_solved_share(arguments->output, &share, &solution,
                                                     settings.bounce_below, failure));
    progress_end();
    good = good && report(arguments, &share, settings, &solution, &measured, failure);
    if (good)
        warn_of_surprises(variant, &measured);
    const bool missed =
        good && (has_tolerance(settings) ? !measured.converged : measured.timed_out);
    if (missed) {
        const bool has_whole = share.has_whole && own_rank(ranks) == 0;
        diagnose_solve(set, has_whole ? &share.whole : NULL, settings, &solution, &measured,
                       failure);
        print_error("%s", failure->text);
    }
    solution_release(&solution);
    share_release(&share);
    return status_of(good, !missed);
}

const struct command command_solve = {
    "solve",
    "INPUT [-o PATH]",
    "Solves a set.\n"
    "With -o it writes the set with its new velocities and impulses, which updates it in place if "
    "that is the input's own folder. With a tolerance the method is momentum unless you name "
    "another, and the exit status is 1 unless the verdict is converged. Without one, a result "
    "counts as converged at a relative residual of 1e-5.\n\n"
    "With --gravity or --dt, -o adds each contact's force, place and regime, and each body's "
    "stress. The default is then up to 100000 sweeps, to a relative tolerance of 1e-6, or what a "
    "compliance needs, or 1e-4 in single precision. For a packing's static forces:\n"
    "  carom solve pour.dump --gravity 9.81 --rest --walls --friction 0.5 --compliance auto -o "
    "out\n\n"
    "Under mpiexec the ranks share the set, and give the result of --ordering hashed.",
    "carom solve bricks:2k,state=rest --relative-tolerance 1e-4 --precision double -o solved",
    TAKES_INPUT | TAKES_OUTPUT | TAKES_ONE_VARIANT | TAKES_SWEEPS | TAKES_METHOD | TAKES_PRECISION |
        TAKES_TARGET | TAKES_STEP | TAKES_TIME_LIMIT | RUNS_ON_RANKS,
    run,
    NULL};
