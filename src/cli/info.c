/* carom info */
#include "cli.h"

#include "bench/output/host.h"
#include "bench/subjects/peers/peer.h"
#include "job.h"
#include "print.h"
#include "suite/formats/hdf5/hdf5_set.h"

static json_t *describe_kernels(void)
{
    json_t *kernels = json_array();
    for (const struct kernel *const *entry = kernel_table; *entry; entry++) {
        const struct kernel *kernel = *entry;
        char reason[128];
        json_array_append_new(
            kernels, json_pack("{s:s, s:s, s:o, s:b, s:b, s:s?}", "name", kernel->name, "summary",
                               kernel->summary, "lanes", json_count(kernel->lanes), "exact",
                               !kernel->inexact, "available", !kernel_obstacle(kernel), "reason",
                               reason_to_skip(kernel, reason, sizeof reason)));
    }
    for (const struct foreign_kernel *kernel = foreign_kernels; kernel->name; kernel++)
        json_array_append_new(
            kernels,
            json_pack("{s:s, s:b, s:o}", "name", kernel->name, "available", false, "reason",
                      json_sprintf("is built only for %s", kernel->architecture)));
    return kernels;
}

static void print_names(const char *heading, const json_t *names)
{
    printf("%s:", heading);
    for (size_t k = 0; k < json_array_size(names); k++)
        printf("%s %s", k > 0 ? "," : "", json_string_value(json_array_get(names, k)));
    puts(json_array_size(names) ? "" : " none in this build");
}

static void print_info(const json_t *info)
{
    print_host(info);
    if (team_obstacle())
        printf("One thread only: %s\n", team_obstacle());
    puts("\nKernels:");
    const json_t *kernels = json_object_get(info, "kernels");
    for (size_t k = 0; k < json_array_size(kernels); k++) {
        const json_t *kernel = json_array_get(kernels, k);
        const char *summary = text_at(kernel, "summary"), *reason = text_at(kernel, "reason");
        printf("  %-12s %s%s%s\n", text_at(kernel, "name"), summary,
               *summary && *reason ? "; " : "", reason);
    }
    putchar('\n');
    print_names("Schedules", json_object_get(info, "schedules"));
    print_names("Peers", json_object_get(info, "peers"));
    const json_t *key = json_object_get(info, "profile_key");
    printf("HDF5: %s\nMPI: %s\nIn a profile: cores=%.0f processor=%s\n",
           json_is_true(json_object_get(info, "hdf5")) ? "yes" : "not in this build",
           json_is_true(json_object_get(info, "mpi")) ? "yes" : "not in this build",
           number_at(key, "cores"), text_at(key, "processor"));
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    json_auto_t *info = host_describe(solver_topology(arguments->solver), 1);
    json_t *schedules = json_array(), *peers = json_array();
    for (size_t k = 0; carom_schedule_name(k); k++)
        json_array_append_new(schedules, json_string(carom_schedule_name(k)));
    for (size_t k = 0; peer_table[k]; k++)
        json_array_append_new(peers, json_string(peer_table[k]->api.name));
    char processor[CPU_NAME_BYTES];
    cpu_name(processor);
    json_object_update_new(info, json_pack("{s:o, s:o, s:o, s:b, s:b, s:{s:i, s:o}}", "kernels",
                                           describe_kernels(), "schedules", schedules, "peers",
                                           peers, "hdf5", hdf5_is_built("", failure), "mpi",
                                           build_has_mpi(), "profile_key", "cores",
                                           profile_cores(solver_topology(arguments->solver)),
                                           "processor", json_text(processor)));
    if (arguments->json)
        print_json(json_incref(info));
    else
        print_info(info);
    return EXIT_GOOD;
}

const struct command command_info = {
    .name = "info",
    .operands = "",
    .summary = "Shows the processor, its topology, and which kernels run here.",
    .example = "carom info --json",
    .run = run};
