#include "workload.h"

#include "suite/scene/generate.h"
#include "suite/util/text.h"

#include <unistd.h>

int scene_steps = USUAL_SCENE_STEPS;

bool workload_open(struct workload *workload, const struct arguments *arguments, const char *input,
                   struct failure *failure)
{
    struct set *set = &workload->set;
    *workload = (struct workload){.scene.steps = 0};
    if (!load_set(set, input, &arguments->input, failure) ||
        !fixed_settings_for(arguments->solver, arguments->given, set, &workload->settings, failure))
        return false;
    if (!set_is_step(set) || !names_generator(input) || access(input, F_OK) == 0)
        return true;
    workload->scene.steps = (size_t)scene_steps;
    if (scene_steps != USUAL_SCENE_STEPS)
        append(set->suffix, sizeof set->suffix, "/steps:%d", scene_steps);
    return load_set(&workload->scene.start, input, &arguments->input, failure);
}

bool workload_run(struct workload *workload, carom_solver *solver, struct failure *failure)
{
    return scene_run(&workload->scene, &workload->set, solver, workload->settings, failure);
}

void workload_close(struct workload *workload)
{
    set_release(&workload->set);
    set_release(&workload->scene.start);
}
