#include "subject.h"

#include "suite/util/text.h"

#include <math.h>
#include <stdio.h>

#ifdef _OPENMP
#include <omp.h>
#endif

void stop_idle_threads(void)
{
#ifdef _OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
}

unsigned stages_of(const struct set *set)
{
    static const unsigned stages[WORKS] = {[WORK_NETWORK] = STAGES_OF_A_SOLVE,
                                           [WORK_PAIRS] = STAGE_BIT(TIMED_SOLVE),
                                           [WORK_STEP] =
                                               STAGE_BIT(TIMED_PLAN) | STAGE_BIT(TIMED_STEP)};
    return stages[procedure_of(set)->work];
}

void subject_set_name(struct subject *subject, const char *kernel, const char *schedule)
{
    subject->kernel = kernel;
    snprintf(subject->schedule, sizeof subject->schedule, "%s", schedule);
    snprintf(subject->name, sizeof subject->name, "%s/%s/threads:%d", kernel, schedule,
             subject->variant.threads);
}

void subject_release(struct subject *subject)
{
    if (subject->ops->release)
        subject->ops->release(subject);
}

void spoil_columns(const struct solution_column *columns, size_t count)
{
    for (size_t k = 0; k < count; k++)
        for (size_t row = 0; row < columns[k].rows; row++)
            reals_put(columns[k].values, row, NAN);
}

carom_verdict verdict_on(const struct answer *answer, struct settings settings,
                         carom_verdict otherwise)
{
    return has_tolerance(settings) && answer->meets_tolerance ? CAROM_VERDICT_CONVERGED
           : isfinite(answer->residual)                       ? otherwise
                                                              : CAROM_VERDICT_DIVERGING;
}

uint64_t deadline_for(const struct problem *problem)
{
    return problem->time_limit > 0 ? clock_ns() + (uint64_t)(problem->time_limit * 1e9) + 1
                                   : UINT64_MAX;
}

void hold_to_time_limit(struct attempt *attempt, const struct problem *problem)
{
    attempt->is_late = problem->time_limit > 0 && attempt->seconds > problem->time_limit;
    if (attempt->is_late && attempt->verdict == CAROM_VERDICT_CONVERGED)
        attempt->verdict = CAROM_VERDICT_UNFINISHED;
}

enum readiness readiness_from_attempt(const struct attempt *attempt, struct failure *failure)
{
    const struct finding *fault = answer_fault(&attempt->answer);
    if (attempt->verdict != CAROM_VERDICT_CONVERGED) {
        failure_write(failure, "%s after %d sweeps, at a residual of %.3g (relative %.3g)",
                      attempt->is_late ? "out of time" : carom_verdict_name(attempt->verdict),
                      attempt->sweeps, attempt->answer.residual, attempt->answer.relative_residual);
        if (fault == &attempt->answer.balance)
            append(failure->text, sizeof failure->text,
                   "; its velocities have drifted from its impulses by more than the tolerance");
        return SUBJECT_UNCONVERGED;
    }
    if (fault)
        failure_write(failure, "it claims to have converged, but %s", fault->text);
    return fault ? SUBJECT_WRONG : SUBJECT_READY;
}

enum readiness prepare_to_converge(struct subject *self, struct fixture *fixture,
                                   struct failure *failure)
{
    const enum readiness readiness =
        self->attempt(self, fixture, fixture->problem.settings.sweeps, failure);
    self->units = (double)fixture->problem.set->contacts;
    self->checksum = self->reached.checksum;
    return readiness == SUBJECT_READY ? readiness_from_attempt(&self->reached, failure) : readiness;
}

enum readiness readiness_from_verdict(const struct verdict *verdict, struct failure *failure)
{
    enum check fault = verdict_fault(verdict);
    if (fault == CHECKS)
        return SUBJECT_READY;
    verdict_describe(verdict, fault, failure->text, sizeof failure->text);
    return SUBJECT_WRONG;
}
