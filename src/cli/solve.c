/* carom solve */

#include "balance.h"
#include "cli.h"
#include "suite/formats/table/units.h"
#include "suite/formats/write_set.h"
#include "suite/scene/statics/accuracy.h"
#include "suite/util/paths.h"
#include "suite/verify/measured_solve.h"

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
        json_count(solution->bodies), "contacts", json_count(solution->contacts), "colours",
        json_count(ran->colours), "overflow", json_count(ran->overflow), "kernel", ran->kernel,
        "schedule", ran->schedule, "threads", ran->threads, "ordering", ran->ordering, "sweeps",
        ran->sweeps, "residual", json_number(ran->residual), "converged", measured->converged,
        "energy_before", json_number(ran->energy_before), "energy_after",
        json_number(ran->energy_after), "checksum",
        json_checksum(result_checksum(set, settings, solution)), "choice", json_text(choice));
    json_object_set_new(result, "dimensions", json_count(set_space(set)->dimensions));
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
        json_object_set_new(result, "growing_contact", json_count(ran->growing_contact));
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
        printf("%zu bodies, %zu contacts", set->bodies, set->contacts);
    if (procedure_of(set)->is_planned)
        printf(" in %zu colours, %zu in the overflow", ran->colours, ran->overflow);
    printf("\nspace     %zuD\n", set_space(set)->dimensions);
    printf("variant   %s/%s/threads:%d\n", ran->kernel, ran->schedule, ran->threads);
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

static bool choose_settings(const struct arguments *arguments, const struct set *set,
                            struct settings *settings, struct failure *failure)
{
    struct settings given = arguments->given;
    if (set->kick_time > 0 && !complete_for_forces(&given, set, failure))
        return false;
    *settings = settings_to_converge(given, set);
    if (isfinite(arguments->time_limit) && arguments->given.sweeps < 0 && has_tolerance(*settings))
        settings->sweeps = CAROM_MAX_SWEEPS;
    return true;
}

static bool report(const struct arguments *arguments, const struct set *set,
                   struct settings settings, const struct solution *solution,
                   const struct measured_solve *measured, struct failure *failure)
{
    const bool has_forces = set->kick_time > 0;
    const double residual = measured->outcome.residual;
    struct balance balance;
    if (has_forces && !weigh_forces(set, solution, &balance))
        return set_out_of_memory(set, failure);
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

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    struct set set = {.bodies = 0};
    struct solution solution = {.bodies = 0};
    struct measured_solve measured;
    struct variant variant = selection_latest(&arguments->selection);
    bool good =
        set_spares_input(arguments->output, arguments->inputs[0], failure) &&
        (!arguments->output || write_set_is_possible(arguments->output, failure)) &&
        load_set(&set, arguments->inputs[0], &arguments->input, failure) &&
        options_suit(arguments, &set, failure) &&
        (!arguments->output || write_set_suits(arguments->output, &set, true, failure)) &&
        (arguments->reference || follow_capture(arguments->solver, &set, &variant, failure));
    struct settings settings = default_settings();
    good = good && choose_settings(arguments, &set, &settings, failure) &&
           (solution_create(&solution, &set) || set_out_of_memory(&set, failure)) &&
           solve_and_measure_within(arguments->time_limit,
                                    arguments->reference ? NULL : arguments->solver, &set, settings,
                                    variant, &solution, &measured, failure) &&
           (!arguments->output ||
            write_solved_set(arguments->output, &set, &solution, settings.bounce_below, failure));
    progress_end();
    good = good && report(arguments, &set, settings, &solution, &measured, failure);
    if (good)
        warn_of_surprises(variant, &measured);
    const bool missed =
        good && (has_tolerance(settings) ? !measured.converged : measured.timed_out);
    if (missed) {
        diagnose_solve(&set, settings, &solution, &measured, failure);
        print_error("%s", failure->text);
    }
    solution_release(&solution);
    set_release(&set);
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
    "  carom solve pour.dump --gravity 9.81 --rest --walls --friction 0.5 --compliance auto -o out",
    "carom solve bricks:2k,state=rest --relative-tolerance 1e-4 --precision double -o solved",
    TAKES_INPUT | TAKES_OUTPUT | TAKES_ONE_VARIANT | TAKES_SWEEPS | TAKES_METHOD | TAKES_PRECISION |
        TAKES_TARGET | TAKES_STEP | TAKES_TIME_LIMIT,
    run,
    NULL};
