#include "selection.h"

#include "suite/util/text.h"

#include <stdio.h>
#include <string.h>

const char *reason_to_skip(const struct kernel *kernel, char *buffer, size_t size)
{
    if (kernel_obstacle(kernel))
        snprintf(buffer, size, "needs %s, which this processor or system lacks",
                 kernel_obstacle(kernel));
    else if (kernel->inexact)
        snprintf(buffer, size, "is inexact, and runs only when --kernel names it");
    else
        return NULL;
    return buffer;
}

const char *reason_to_leave_out(const struct kernel *kernel, const struct set *set,
                                struct settings settings)
{
    const bool manifolds =
        ordering_joins(set_ordering(set, settings), set_model(set)) && set_is_general(set);
    if (!kernel->experiment)
        return NULL;
    return procedure_of(set)->moves      ? "is an experiment, which cannot step"
           : procedure_of(set)->is_local ? "is an experiment, which cannot take a local problem"
           : manifolds                   ? "is an experiment, which cannot take manifolds"
           : set->space != SPACE_2D      ? "is an experiment, which has only 2D"
           : set->precision != PRECISION_SINGLE
               ? "is an experiment, which has only single precision"
               : NULL;
}

void selection_complete(struct selection *selection)
{
    char reason[1];
    if (selection->kernel_count == 0)
        for (size_t k = 0; kernel_table[k] && k < MOST_CHOICES; k++)
            if (!reason_to_skip(kernel_table[k], reason, sizeof reason))
                selection->kernels[selection->kernel_count++] = kernel_table[k];
    if (selection->schedule_count == 0)
        for (size_t k = 0; schedule_table[k] && k < MOST_CHOICES; k++)
            selection->schedules[selection->schedule_count++] = schedule_table[k];
    if (selection->placement_count == 0)
        selection->placements[selection->placement_count++] = CAROM_PLACEMENT_NONE;
    if (selection->tile_count == 0)
        selection->tiles[selection->tile_count++] = 0;
}

void selection_add_threads(struct selection *selection, int threads)
{
    for (size_t k = 0; k < selection->thread_count; k++)
        if (selection->threads[k] == threads)
            return;
    if (selection->thread_count < MOST_CHOICES)
        selection->threads[selection->thread_count++] = threads;
}

void selection_add_doubling_threads(struct selection *selection, int most)
{
    for (int threads = 1; threads < most; threads *= 2)
        selection_add_threads(selection, threads);
    selection_add_threads(selection, most);
}

/* Each schedule with each tile that it takes. Pairs have one way, with no schedule. A local problem
 * has no tiles, so their schedule is listed only if it alone was asked for. */
static size_t list_schedules(const struct selection *selection, const struct set *set,
                             struct variant ways[MOST_CHOICES * MOST_CHOICES])
{
    size_t count = 0;
    ways[0] = (struct variant){.schedule = NULL};
    for (size_t k = 0; procedure_of(set)->is_planned && k < selection->schedule_count; k++) {
        const struct schedule *schedule = selection->schedules[k];
        if (procedure_of(set)->is_local && schedule_takes_tile(schedule) &&
            selection->schedule_count > 1)
            continue;
        for (size_t t = 0; t < (schedule_takes_tile(schedule) ? selection->tile_count : 1); t++)
            ways[count++] =
                (struct variant){.schedule = schedule,
                                 .tile = schedule_takes_tile(schedule) ? selection->tiles[t] : 0};
    }
    return count > 0 ? count : 1;
}

size_t selection_size(const struct selection *selection, const struct set *set)
{
    struct variant ways[MOST_CHOICES * MOST_CHOICES];
    return selection->kernel_count * list_schedules(selection, set, ways) *
           selection->thread_count * selection->placement_count;
}

struct variant selection_at(const struct selection *selection, const struct set *set, size_t index)
{
    struct variant ways[MOST_CHOICES * MOST_CHOICES];
    const size_t count = list_schedules(selection, set, ways),
                 placements = selection->placement_count,
                 teams = placements * selection->thread_count;
    struct variant variant = ways[index / teams % count];
    variant.kernel = selection->kernels[index / teams / count];
    variant.threads = selection->threads[index % teams / placements];
    variant.placement = selection->placements[index % placements];
    return variant;
}

struct variant selection_latest(const struct selection *selection)
{
#define LAST(list, count, otherwise)                                                               \
    (selection->count ? selection->list[selection->count - 1] : (otherwise))
    return (struct variant){LAST(kernels, kernel_count, NULL),
                            LAST(schedules, schedule_count, NULL), LAST(threads, thread_count, 0),
                            LAST(placements, placement_count, CAROM_PLACEMENT_NONE),
                            LAST(tiles, tile_count, 0)};
}

bool variant_shortfall(struct variant variant, const carom_outcome *ran, char *buffer, size_t size)
{
    if (ran->threads < variant.threads)
        snprintf(buffer, size, "ran on %d of %d threads: %s", ran->threads, variant.threads,
                 team_obstacle() ? team_obstacle() : "no more were granted");
    else if (variant.schedule && strcmp(ran->schedule, schedule_name(variant.schedule)) != 0)
        snprintf(buffer, size, "ran as %s: %s does not suit this set", ran->schedule,
                 schedule_name(variant.schedule));
    else if (variant.placement != CAROM_PLACEMENT_NONE && !ran->pinned)
        snprintf(buffer, size, "ran unpinned: the system refused the placement");
    else
        return false;
    return true;
}

void variant_flags(struct variant variant, char *buffer, size_t size)
{
    append(buffer, size, " --kernel %s", variant.kernel->name);
    if (variant.schedule)
        append(buffer, size, " --schedule %s", schedule_name(variant.schedule));
    append(buffer, size, " --threads %d", variant.threads);
    if (variant.placement != CAROM_PLACEMENT_NONE)
        append(buffer, size, " --placement %s", placement_name(variant.placement));
    if (variant.tile != 0)
        append(buffer, size, " --tile %d", variant.tile);
}
