#include "condense.h"

void condense_to_set(const struct fclib_problem *problem, G_GNUC_UNUSED struct set *set)
{
    solve_with_masses(problem, NULL);
}

void solve_with_masses(const struct fclib_problem *problem, G_GNUC_UNUSED double *b)
{
    FAIL_PROBLEM(problem, "this carom was built without CXSparse, and so cannot factorise M; "
                          "install libsuitesparse-dev and configure with -Dcxsparse=enabled");
}
