#include "verify.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const check_names[CHECKS] = {"bits", "balance", "cone", "reference", "answer"};

enum check verdict_fault(const struct verdict *verdict)
{
    enum check check = CHECK_BITS;
    while (check < CHECKS && verdict->findings[check].mark != MARK_FAIL)
        check++;
    return check;
}

void verdict_describe(const struct verdict *verdict, enum check check, char *buffer, size_t size)
{
    const struct finding *finding = &verdict->findings[check];
    if (finding->contact == SIZE_MAX)
        snprintf(buffer, size, "%s: %s", check_names[check], finding->text);
    else
        snprintf(buffer, size, "%s: contact %zu: %s", check_names[check], finding->contact,
                 finding->text);
}

struct variant scalar_variant(void)
{
    return (struct variant){.kernel = kernel_table[0], .schedule = &schedule_colour, .threads = 1};
}

static struct exam exam_of(const struct verifier *verifier, struct variant variant,
                           struct failure *failure)
{
    return (struct exam){verifier->set,    &verifier->scales, verifier->settings,
                         verifier->solver, failure,           .variant = variant};
}

/* Cut to the few sweeps that the reference follows. */
static struct exam brief(struct exam exam)
{
    exam.settings.sweeps = exam.settings.sweeps < FEW_SWEEPS ? exam.settings.sweeps : FEW_SWEEPS;
    exam.settings.tolerance = exam.settings.relative_tolerance = 0;
    return exam;
}

/* The reference follows a few sweeps. Of a longer solve it checks the last one too, unless that
 * depends on when momentum restarts, or the answer is judged. */
static bool check_sweeps(const struct exam *exam, const struct reference *reference,
                         const struct solution *solution, const struct solution *scratch,
                         struct verdict *verdict)
{
    const struct settings settings = exam->settings;
    const struct exam first = brief(*exam);
    const bool sweeps = procedure_of(exam->set)->converges, is_fixed = !has_tolerance(settings),
               is_brief = !sweeps || (is_fixed && settings.sweeps <= FEW_SWEEPS);
    struct finding *finding = &verdict->findings[CHECK_REFERENCE],
                   *balance = &verdict->findings[CHECK_BALANCE], updates;
    double needed;
    if ((!is_brief && !exam_solve(&first, scratch)) ||
        !check_agreement(&first, reference, is_brief ? solution : scratch, &verdict->agreement,
                         finding))
        return false;
    if (finding->mark == MARK_FAIL || !sweeps ||
        (is_brief ? balance->mark != MARK_FAIL || procedure_of(exam->set)->is_local
                  : !is_fixed || method_of(settings) != &method_gauss_seidel))
        return true;
    if (!check_each_update(exam, is_brief ? 0 : settings.sweeps - 1, &needed, &updates))
        return false;
    if (!is_brief && updates.mark == MARK_FAIL)
        *finding = updates;
    if (is_brief && updates.mark == MARK_PASS) {
        const struct finding missed = *balance;
        finding_allow(balance,
                      "%.200s, but that is the rounding of larger impulses in an earlier sweep",
                      missed.text);
    }
    return true;
}

/* Puts a solution to all checks but that of the bits. The scratch may be the solution itself. */
static bool check_law(const struct exam *exam, const struct reference *reference,
                      const struct solution *solution, const struct solution *scratch,
                      struct verdict *verdict)
{
    const struct drift drift = {verdict->outcome.sweeps, INFINITY};
    struct finding *findings = verdict->findings;
    check_cone(exam->set, solution, &findings[CHECK_CONE]);
    if (!check_balance(exam->set, exam->scales, drift, solution, &findings[CHECK_BALANCE]))
        return set_out_of_memory(exam->set, exam->failure);
    return procedure_of(exam->set)->moves
               ? check_step_agreement(exam, solution, &verdict->agreement,
                                      &findings[CHECK_REFERENCE])
               : check_sweeps(exam, reference, solution, scratch, verdict);
}

/* A step's reference follows the variant that it checks, so here it needs only its colours. */
static bool open_reference(struct exam exam, struct reference *reference)
{
    if (procedure_of(exam.set)->moves)
        return reference_open(reference, exam.set, exam.settings.ordering) ||
               set_out_of_memory(exam.set, exam.failure);
    exam = brief(exam);
    const bool good = agreement_reference(&exam, reference);
    if (!set_yields(exam.set)) { /* they are not compared, and a large set needs the room */
        free(reference->impulse);
        reference->impulse = NULL;
    }
    return good;
}

bool verifier_open(struct verifier *verifier, carom_solver *solver, const struct set *set,
                   struct settings settings, struct failure *failure)
{
    return verifier_open_by(verifier, BY_BITS, solver, set, settings, failure);
}

bool verifier_open_by(struct verifier *verifier, enum verify_by by, carom_solver *solver,
                      const struct set *set, struct settings settings, struct failure *failure)
{
    *verifier = (struct verifier){.set = set, .solver = solver, .settings = settings, .by = by};
    if (by == BY_ANSWER)
        return solution_create(&verifier->found, set) || set_out_of_memory(set, failure);
    const struct exam scalar = exam_of(verifier, scalar_variant(), failure);
    struct verdict *verdict = &verifier->of_expected;
    if (!library_takes_colours(set, settings, failure) ||
        !open_reference(scalar, &verifier->reference))
        return false;
    if (!solution_create(&verifier->expected, set) || !solution_create(&verifier->found, set) ||
        !scales_measure(&verifier->scales, set))
        return set_out_of_memory(set, failure);
    return solve_set(solver, set, settings, scalar.variant, &verifier->expected, &verdict->outcome,
                     failure) &&
           check_law(&scalar, &verifier->reference, &verifier->expected, &verifier->found, verdict);
}

/* A fault spreads with every sweep. If it shows after one, that names its first contact. */
static void trace_to_first_sweep(struct verifier *verifier, struct variant variant,
                                 struct finding *finding)
{
    const struct set *set = verifier->set;
    struct failure ignored;
    struct settings once = brief(exam_of(verifier, variant, &ignored)).settings;
    once.sweeps = once.step.substeps = 1;
    struct solution expected;
    struct finding traced = {.mark = MARK_NOT_RUN};
    if (solution_create(&expected, set) &&
        solve_set(verifier->solver, set, once, scalar_variant(), &expected, NULL, &ignored) &&
        solve_set(verifier->solver, set, once, variant, &verifier->found, NULL, &ignored))
        check_bits(set, verifier->reference.colour, &expected, &verifier->found, &traced);
    if (traced.mark == MARK_FAIL)
        finding_fail(finding, traced.contact, "after one %s, %.300s", procedure_of(set)->sweep_name,
                     traced.text);
    solution_release(&expected);
}

static bool check_by_bits(struct verifier *verifier, struct variant variant,
                          struct verdict *verdict, struct failure *failure)
{
    const struct set *set = verifier->set;
    struct finding *bits = &verdict->findings[CHECK_BITS], of_plan = {.mark = MARK_NOT_RUN};
    if (procedure_of(set)->is_planned &&
        !check_plan_batches(set, &verifier->reference, verifier->solver, &of_plan))
        return set_out_of_memory(set, failure);
    check_bits(set, verifier->reference.colour, &verifier->expected, &verifier->found, bits);

    /* The same bits have the same findings, which were worked out once. */
    const struct exam exam = exam_of(verifier, variant, failure);
    if (bits->mark == MARK_FAIL &&
        !check_law(&exam, &verifier->reference, &verifier->found, &verifier->found, verdict))
        return false;
    if (of_plan.mark == MARK_FAIL)
        *bits = of_plan;
    else if (variant.kernel && variant.kernel->inexact)
        *bits = (struct finding){.mark = MARK_NOT_RUN};
    else if (bits->mark == MARK_FAIL && verdict->outcome.sweeps > 1)
        trace_to_first_sweep(verifier, variant, bits);
    return true;
}

/* A solver that says it did not get there is taken at its word. One that says it did is not. */
static void record_answer(struct verdict *verdict)
{
    const struct answer *answer = &verdict->answer;
    const carom_outcome *ran = &verdict->outcome;
    struct finding *findings = verdict->findings;
    if (findings[CHECK_CONE].mark != MARK_FAIL)
        findings[CHECK_CONE] = answer->cone;
    if (findings[CHECK_BALANCE].mark != MARK_FAIL)
        findings[CHECK_BALANCE] = answer->balance;
    findings[CHECK_ANSWER] = answer->of_residual;
    if (ran->verdict != CAROM_VERDICT_NONE && ran->verdict != CAROM_VERDICT_CONVERGED)
        finding_fail(
            &findings[CHECK_ANSWER],
            ran->verdict == CAROM_VERDICT_DIVERGING ? ran->growing_contact : answer->worst_contact,
            "%s after %d sweeps: the residual is %.3g, where the tolerance is %.3g",
            carom_verdict_name(ran->verdict), ran->sweeps, answer->residual, answer->tolerance);
}

bool verify_variant(struct verifier *verifier, struct variant variant, struct verdict *verdict,
                    struct failure *failure)
{
    const struct set *set = verifier->set;
    const bool by_bits = verifier->by != BY_ANSWER, by_answer = verifier->by != BY_BITS;
    *verdict = verifier->of_expected;
    fill_with_nan(set, &verifier->found);
    if (!solve_set(verifier->solver, set, verifier->settings, variant, &verifier->found,
                   &verdict->outcome, failure)) {
        if (carom_last_error(verifier->solver)->status == CAROM_NO_MEMORY)
            return false;
        *verdict =
            (struct verdict){.answer = {.residual = NAN, .scale = NAN, .relative_residual = NAN}};
        finding_fail(
            &verdict->findings[by_bits ? CHECK_BITS : CHECK_ANSWER], SIZE_MAX, "it %s: %.300s",
            by_bits ? "refuses a set that scalar solves" : "gives no answer", failure->text);
        return true;
    }
    verdict->checksum = result_checksum(set, verifier->settings, &verifier->found);
    /* The answer comes first, for the other checks overwrite it. */
    if ((by_answer &&
         !judge_answer(set, verifier->settings, &verifier->found, &verdict->answer, failure)) ||
        (by_bits && !check_by_bits(verifier, variant, verdict, failure)))
        return false;
    if (by_answer)
        record_answer(verdict);
    return true;
}

bool verify_input_order(struct verifier *verifier, struct solver_under_test tested,
                        struct verdict *verdict, struct failure *failure)
{
    struct exam exam = exam_of(verifier, (struct variant){0}, failure);
    struct reference reference;
    exam.other = tested;
    exam.input_order = true;
    *verdict = (struct verdict){.outcome.sweeps = set_sweeps(exam.set, exam.settings)};
    fill_with_nan(exam.set, &verifier->found);
    bool good = open_reference(exam, &reference) && exam_solve(&exam, &verifier->found);
    verdict->checksum = result_checksum(exam.set, exam.settings, &verifier->found);
    good = good && check_law(&exam, &reference, &verifier->found, &verifier->found, verdict);
    reference_release(&reference);
    return good;
}

void verifier_close(struct verifier *verifier)
{
    scales_release(&verifier->scales);
    reference_release(&verifier->reference);
    solution_release(&verifier->expected);
    solution_release(&verifier->found);
}
