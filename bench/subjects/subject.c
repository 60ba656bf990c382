#include "subject.h"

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

void subject_set_name(struct subject *subject, const char *kernel, const char *schedule)
{
    subject->kernel = kernel;
    snprintf(subject->schedule, sizeof subject->schedule, "%s", schedule);
    snprintf(subject->name, sizeof subject->name, "%s/%s/threads:%d", kernel, schedule,
             subject->variant.threads);
}

enum readiness readiness_from_verdict(const struct verdict *verdict, struct failure *failure)
{
    enum check fault = verdict_fault(verdict);
    if (fault == CHECKS)
        return SUBJECT_READY;
    verdict_describe(verdict, fault, failure->text, sizeof failure->text);
    return SUBJECT_WRONG;
}
