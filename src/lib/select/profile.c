/* The rows of a profile that are for this machine. */
#include "profile.h"

#include "lib/threads/team.h"

#include <stdio.h>
#include <string.h>

int profile_cores(const struct topology *topology)
{
    const int cores = topology_useful_threads(topology), asked = team_default_threads(topology);
    return asked < cores ? asked : cores;
}

struct loader {
    struct profile *profile;
    char processor[CPU_NAME_BYTES];
    int cores, machine_cores;
    bool knows_processor, overfull;
};

static const char *resolve(const struct profile_row *row, struct variant *variant)
{
    *variant = (struct variant){kernel_named(row->kernel), schedule_named(row->schedule),
                                row->threads, row->placement, row->tile};
    if (!variant->kernel || kernel_obstacle(variant->kernel))
        return "names a kernel that cannot run here";
    if (variant->kernel->inexact)
        return "names an inexact kernel";
    if (row->key.work == WORK_STEP && variant->kernel->experiment)
        return "names a kernel that cannot step";
    if (row->key.dimensions == 3 && variant->kernel->experiment)
        return "names a kernel that is only for 2D";
    return variant->schedule || row->key.work == WORK_PAIRS
               ? NULL
               : "names a schedule that this build lacks";
}

/* A later row replaces an earlier one, so that files can be merged by joining them. Under
 * OMP_NUM_THREADS the whole machine's rows serve too, unless one was tuned under that limit. */
static void keep_row(void *context, size_t number, const char *line, const struct profile_row *row)
{
    (void)line;
    struct loader *loader = context;
    struct profile *profile = loader->profile;
    if (!row || strcmp(row->key.processor, loader->processor) != 0)
        return;
    loader->knows_processor = true;
    if (row->key.cores != loader->cores && row->key.cores != loader->machine_cores)
        return;
    struct profile_choice *choice = profile->choices, *end = choice + profile->count;
    while (choice < end &&
           (choice->work != row->key.work || choice->contacts != row->key.contacts ||
            choice->dimensions != row->key.dimensions))
        choice++;
    loader->overfull |= choice == profile->choices + MOST_PROFILE_CHOICES;
    if (loader->overfull || (choice < end && choice->cores < row->key.cores))
        return;
    profile->count += choice == end;
    *choice = (struct profile_choice){.line = number,
                                      .contacts = row->key.contacts,
                                      .dimensions = row->key.dimensions,
                                      .cores = row->key.cores,
                                      .work = row->key.work};
    choice->flaw = resolve(row, &choice->variant);
}

carom_status profile_load(struct profile *profile, const char *path,
                          const struct topology *topology, struct error *error)
{
    profile->count = 0;
    profile->trouble[0] = '\0';
    snprintf(profile->path, sizeof profile->path, "%s", path ? path : "");
    if (!path)
        return CAROM_OK;
    struct loader loader = {.profile = profile,
                            .cores = profile_cores(topology),
                            .machine_cores = topology_useful_threads(topology)};
    cpu_name(loader.processor);
    carom_status status = profile_read(path, keep_row, &loader, error);
    if (status == CAROM_OK && loader.overfull)
        status = error_set(error, CAROM_BAD_FILE, NOWHERE,
                           "%s: it has over %d sizes for this machine, which is the limit",
                           profile->path, MOST_PROFILE_CHOICES);
    if (status != CAROM_OK) {
        profile->count = 0;
        snprintf(profile->trouble, sizeof profile->trouble, "%s", error->public.message);
    } else if (!loader.knows_processor) {
        snprintf(profile->trouble, sizeof profile->trouble, "%s has no row for this processor (%s)",
                 profile->path, loader.processor);
    } else if (profile->count == 0) {
        snprintf(profile->trouble, sizeof profile->trouble,
                 "%s has no row for this processor with cores=%d", profile->path, loader.cores);
    }
    return status;
}

const struct profile_choice *profile_find(const struct profile *profile, enum work work,
                                          size_t dimensions, size_t contacts)
{
    /* In integers, for the caller's floating-point mode may still be in force. */
    const uint64_t one = 1024, most_contacts = (uint64_t)1 << 52;
    const struct profile_choice *nearest = NULL;
    uint64_t least = PROFILE_REACH * one;
    for (size_t k = 0; k < profile->count && contacts > 0; k++) {
        const struct profile_choice *choice = &profile->choices[k];
        const uint64_t larger = choice->contacts > contacts ? choice->contacts : contacts,
                       smaller = choice->contacts > contacts ? contacts : choice->contacts;
        if (choice->work != work || choice->dimensions != dimensions || larger > most_contacts ||
            larger * one / smaller > least)
            continue;
        least = choice->contacts == contacts ? 0 : larger * one / smaller;
        nearest = choice;
    }
    return nearest;
}
