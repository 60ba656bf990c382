#include "names.h"

#include "method.h"

#include <string.h>

const struct method *const method_table[] = {&method_gauss_seidel, &method_momentum, NULL};

const struct method *method_named(const char *name)
{
    const struct method *const *method = method_table;
    while (*method && strcmp(name, (*method)->name) != 0)
        method++;
    return *method;
}

const char *method_name(const struct method *method)
{
    return method->name;
}

const char *carom_verdict_name(carom_verdict verdict)
{
    static const char *const names[] = {"none", "converged", "unfinished", "stalled", "diverging"};
    return names[(unsigned)verdict <= CAROM_VERDICT_DIVERGING ? verdict : CAROM_VERDICT_NONE];
}
