#include "convergence.h"

#include "bench/subjects/plain.h"
#include "lib/internal.h"
#include "suite/util/progress.h"

enum { ROUNDS = 3 };

static double seconds_since(uint64_t start)
{
    return (double)(clock_ns() - start) * 1e-9;
}

bool measure_convergence(struct convergence *convergence, carom_solver *solver,
                         const struct set *set, struct settings settings, struct variant variant,
                         struct failure *failure)
{
    struct solution solution;
    const struct plain_loop *loop = plain_loop_for(set);
    struct plain *plain = loop->create(set, (float)settings.bounce_below);
    bool good = (solution_create(&solution, set) && plain) ||
                FAIL(failure, "%s: out of memory", set->label);
    for (size_t k = 0; good && k < CONVERGENCE_POINTS; k++) {
        double seconds[ORDERS][ROUNDS] = {{0}};
        progress_show("converging", ((size_t)1 << k) - 1, ((size_t)1 << CONVERGENCE_POINTS) - 1);
        convergence->points[k].sweeps = settings.sweeps = 1 << k;
        carom_set_measures(solver, CAROM_MEASURE_RESIDUAL);
        good =
            solve_set(solver, set, settings, variant, &solution, &convergence->coloured, failure);
        carom_set_measures(solver, 0);
        for (size_t round = 0; good && round < ROUNDS; round++) {
            uint64_t start = clock_ns();
            good = solve_set(solver, set, settings, variant, &solution, NULL, failure);
            seconds[ORDER_COLOURED][round] = seconds_since(start);
            loop->restore(plain);
            start = clock_ns();
            loop->load(plain);
            loop->sweep(plain, settings.sweeps);
            loop->store(plain);
            seconds[ORDER_INPUT][round] = seconds_since(start);
        }
        convergence->points[k].residual[ORDER_COLOURED] = convergence->coloured.residual;
        convergence->points[k].residual[ORDER_INPUT] = good ? loop->residual(plain) : 0;
        for (size_t order = 0; order < ORDERS; order++)
            convergence->points[k].seconds[order] = estimate_median(seconds[order], ROUNDS);
    }
    solution_release(&solution);
    loop->destroy(plain);
    return good;
}
