#include "workload.h"

#include "job.h"
#include "plugins.h"
#include "suite/ranks/share.h"
#include "suite/scene/generate/generate.h"

#include <sys/stat.h>
#include <unistd.h>

int scene_steps = USUAL_SCENE_STEPS, plan_reuse = 1;
double race_seconds;

void use_sets_at_rest_if_none(struct arguments *arguments)
{
    static const char *const at_rest[] = {"hex:1k,state=rest", "hex:3k,state=rest",
                                          "bricks:3k,state=rest", NULL};
    if (has_tolerance(arguments->given))
        use_inputs_if_none(arguments, at_rest);
}

static bool is_scene(const struct set *set, const char *input)
{
    return can_run_as_scene(set) && names_generator(input) && access(input, F_OK) != 0;
}

static bool is_pipe(const char *input)
{
    struct stat status;
    return stat(input, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool load(struct set *set, struct scene *scene, const char *input,
                 struct load_options options, struct failure *failure)
{
    if (!load_set(set, input, &options, failure))
        return false;
    if (!is_scene(set, input))
        return true;
    scene->steps = (size_t)scene_steps;
    if (scene_steps != USUAL_SCENE_STEPS)
        append(set->suffix, sizeof set->suffix, "/steps:%d", scene_steps);
    return load_set(&scene->start, input, &options, failure);
}

static bool load_in_each_precision(struct workload *workload, const struct arguments *arguments,
                                   const char *input, struct failure *failure)
{
    struct load_options options = arguments->input;
    workload->set_count = MAX(arguments->precision_count, 1);
    if (workload->set_count > 1 && is_pipe(input))
        return FAIL(failure, "%s is a pipe, and each --precision reads it anew; save it to a file",
                    input);
    bool good = true;
    for (size_t k = 0; good && k < workload->set_count; k++) {
        options.precision = arguments->precisions[k];
        good = load(&workload->sets[k], &workload->scenes[k], input, options, failure);
        options.read.warn = NULL; /* once is enough */
    }
    return good;
}

/* A tolerance on the command line, with its cap, is for the stage `converge` alone. A captured one
 * is how the engine solves the set, so the other stages make as many sweeps as it takes. */
static bool fix_sweeps(struct problem *problem, carom_solver *solver, struct settings given,
                       struct failure *failure)
{
    if (has_tolerance(given)) {
        given.tolerance = given.relative_tolerance = NAN;
        given.sweeps = open_settings().sweeps;
    }
    if (given.sweeps < 0 && procedure_of(problem->set)->converges)
        problem->counted_to = settings_for(given, problem->set);
    return fixed_settings_for(solver, given, problem->set, &problem->settings, failure);
}

static bool add_problems(struct workload *workload, const struct arguments *arguments,
                         bool converging, struct failure *failure)
{
    const struct procedure *procedure = procedure_of(&workload->sets[0]);
    if (converging && !procedure->converges)
        return true;
    const size_t methods = procedure->converges ? MAX(arguments->method_count, 1) : 1;
    struct settings given = arguments->given;
    for (size_t k = 0; k < workload->set_count * methods; k++) {
        const struct set *set = &workload->sets[k / methods];
        const struct scene *scene = &workload->scenes[k / methods];
        given.method = procedure->converges ? arguments->methods[k % methods] : NULL;
        /* Manifolds that persist keep their colours, so an ordering is for carom_step alone. */
        struct problem problem = {.set = set,
                                  .scene = scene->steps && !given.ordering ? scene : NULL,
                                  .settings = settings_to_converge(given, set),
                                  .peer_seconds = peer_seconds,
                                  .time_limit = converging ? race_seconds : 0,
                                  .wants_residuals =
                                      plugins.path_count > 0 && procedure->has_residual};
        if (converging && !has_tolerance(problem.settings))
            continue;
        if (!converging && !fix_sweeps(&problem, workload->solver, given, failure))
            return false;
        workload->problems[workload->problem_count++] = problem;
    }
    return true;
}

static bool add_all_problems(struct workload *workload, const struct arguments *arguments,
                             const char *input, struct failure *failure)
{
    if (has_tolerance(arguments->given) && !procedure_of(&workload->sets[0])->converges &&
        arguments->input.read.warn)
        print_warning("%s is not a rigid network, so the tolerance does not apply", input);
    return add_problems(workload, arguments, false, failure) &&
           add_problems(workload, arguments, true, failure);
}

bool workload_open(struct workload *workload, const struct arguments *arguments, const char *input,
                   struct failure *failure)
{
    *workload = (struct workload){.solver = arguments->solver};
    return load_in_each_precision(workload, arguments, input, failure) &&
           add_all_problems(workload, arguments, input, failure);
}

bool workload_open_share(struct workload *workload, const struct arguments *arguments,
                         struct ranks *ranks, const char *input, struct failure *failure)
{
    struct load_options options = arguments->input;
    workload->set_count = MAX(arguments->precision_count, 1);
    bool good = all_succeed(
        ranks,
        !is_pipe(input) ||
            FAIL(failure, "%s is a pipe, and each count of ranks reads it anew; save it to a file",
                 input),
        failure);
    for (size_t k = 0; good && k < workload->set_count; k++) {
        struct set *set = &workload->sets[k];
        struct share share;
        options.precision = arguments->precisions[k];
        good = load_share(&share, ranks, input, &options, failure) &&
               ordering_suits_ranks(arguments, &share.set, failure);
        options.read.warn = NULL;
        *set = share.set;
        share.set = (struct set){.bodies = 0};
        share_release(&share);
        if (is_scene(set, input))
            append(set->suffix, sizeof set->suffix, "/steps:0");
    }
    return good && add_all_problems(workload, arguments, input, failure);
}

bool workload_is_skipped(const struct workload *workload, const struct arguments *arguments,
                         const char *input, size_t *skipped)
{
    if (whole_contacts(&workload->sets[0]) > 0 || *skipped + 1 >= arguments->input_count)
        return false;
    print_warning("%s has no contacts to time, so it is skipped", input);
    ++*skipped;
    return true;
}

bool workload_run(struct workload *workload, carom_solver *solver, struct failure *failure)
{
    bool good = true;
    for (size_t k = 0; good && k < workload->set_count; k++)
        good = scene_run(&workload->scenes[k], &workload->sets[k], solver,
                         workload->problems[0].settings, failure);
    return good;
}

void workload_close(struct workload *workload)
{
    for (size_t k = 0; k < workload->set_count; k++) {
        set_release(&workload->sets[k]);
        scene_release(&workload->scenes[k]);
    }
}
