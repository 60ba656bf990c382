#include "host.h"

#include "bench/subjects/peers/peer.h"
#include "bench/subjects/stopwatch.h"
#include "build_facts.h"
#include "commit.h"
#include "lib/internal.h"
#include "suite/util/json.h"

#include <glib.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { TEXT_BYTES = CPU_NAME_BYTES };

/* What follows "key :" on the first line that starts with the key, or "". No key gives the first
 * line. */
static const char *read_entry(const char *path, const char *key, char value[TEXT_BYTES])
{
    char line[4096];
    FILE *file = fopen(path, "re");
    *value = '\0';
    while (file && !*value && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t:");
        snprintf(value, TEXT_BYTES, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    if (file)
        fclose(file);
    return value;
}

/* An emulator answers for the processor, but leaves the host's /proc/cpuinfo in view. */
static bool is_emulated(const char *listed_name)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if ((preloaded && strstr(preloaded, "vgpreload")) || strstr(listed_name, "QEMU TCG"))
        return true;
#if defined(__x86_64__)
    unsigned brand[13] = {0};
    for (size_t k = 0; k < 3; k++)
        __get_cpuid(0x80000002 + (unsigned)k, &brand[4 * k], &brand[4 * k + 1], &brand[4 * k + 2],
                    &brand[4 * k + 3]);
    return !strstr((const char *)brand, listed_name);
#else
    char flags[TEXT_BYTES];
    return strstr(read_entry("/proc/cpuinfo", "flags", flags), "sse") || strstr(flags, "fpu vme");
#endif
}

static json_t *describe_caches(const struct topology *topology)
{
    const size_t sizes[] = {topology->l1_bytes, topology->l2_bytes, topology->l3_bytes};
    json_t *caches = json_array();
    for (int k = 0; k < 3; k++)
        if (sizes[k] > 0)
            json_array_append_new(
                caches,
                json_pack("{s:s, s:i, s:o, s:i}", "type", k == 0 ? "Data" : "Unified", "level",
                          k + 1, "size", json_count(sizes[k]), "num_sharing",
                          topology->cpus / (k == 2 ? topology->l3_caches : topology->cores)));
    return caches;
}

static json_t *describe_peer_builds(void)
{
    json_t *builds = json_object();
    for (const struct plugin *const *peer = peer_table; *peer; peer++) {
        const struct peer_build build = (*peer)->build();
        json_object_set_new(
            builds, (*peer)->api.name,
            json_pack("{s:s, s:o, s:o}", "version", build.version, "assertions",
                      build.assertions < 0 ? json_null() : json_boolean(build.assertions), "lanes",
                      build.lanes > 0 ? json_integer(build.lanes) : json_null()));
    }
    return builds;
}

/* What each kernel adds to the library's flags: for the rigid law in 2D and single precision, and
 * for its other models. */
static json_t *describe_kernel_flags(void)
{
    json_t *kernels = json_object();
#define ADD(name, default_model, other_models)                                                     \
    json_object_set_new(                                                                           \
        kernels, name,                                                                             \
        json_pack("{s:s, s:s}", "default_model", default_model, "other_models", other_models));
    EACH_KERNEL_FLAGS(ADD)
    return kernels;
}

static json_t *list_warnings(const struct topology *topology, int most_threads, bool emulated,
                             bool scaling, double load)
{
    json_t *warnings = json_array();
    if (!BUILD_IS_OPTIMISED)
        json_array_append_new(
            warnings, json_string("this is a debug or sanitised build, so its times mean little"));
    if (emulated)
        json_array_append_new(warnings,
                              json_string("the processor is emulated, so its times mean nothing"));
    if (strcmp(topology->source, "synthetic") == 0)
        json_array_append_new(warnings,
                              json_string("the topology is synthetic, not this machine's"));
    if (scaling)
        json_array_append_new(warnings, json_string("frequency scaling is on"));
    if (load > 0.75 * topology->cpus)
        json_array_append_new(warnings, json_sprintf("the load average was %.1f on %d processors",
                                                     load, topology->cpus));
    if (most_threads > topology_useful_threads(topology))
        json_array_append_new(warnings,
                              json_sprintf("%d threads share %d usable cores", most_threads,
                                           topology_useful_threads(topology)));
    return warnings;
}

/* The date and the number put results in the order of their commits. */
static json_t *describe_commit(void)
{
    g_auto(GStrv) words = g_strsplit(BUILD_COMMIT, " ", 3);
    const char *date = words[1], *number = date ? words[2] : NULL;
    return json_pack("{s:o, s:s*, s:o*}", "commit", json_text(words[0]), "commit_date", date,
                     "commit_number", number ? json_integer(strtol(number, NULL, 10)) : NULL);
}

json_t *host_describe(const struct topology *topology, int most_threads)
{
    char name[TEXT_BYTES], microcode[TEXT_BYTES], mhz[TEXT_BYTES], governor[TEXT_BYTES];
    read_entry("/proc/cpuinfo", "model name", name);
    read_entry("/proc/cpuinfo", "microcode", microcode);
    read_entry("/proc/cpuinfo", "cpu MHz", mhz);
    read_entry("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "", governor);
    const bool scaling = *governor && strcmp(governor, "performance") != 0,
               emulated = is_emulated(name);
    if (!*name) /* as on Arm */
        cpu_name(name);
    struct utsname system = {.machine = "unknown"};
    uname(&system);
    double load[3] = {0};
    (void)getloadavg(load, 3);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%FT%T%:z");

    json_t *layout =
        json_pack("{s:s, s:i, s:i, s:i, s:i, s:i, s:f, s:i}", "source", topology->source, "cpus",
                  topology->cpus, "cores", topology->cores, "fast_cores", topology->fast_cores,
                  "packages", topology->packages, "memory_nodes", topology->memory_nodes, "quota",
                  topology->quota, "default_threads", team_default_threads(topology));
    json_t *context = json_pack(
        "{s:s, s:s, s:i, s:i, s:b, s:o, s:[f,f,f], s:s, s:s, s:o, s:s, s:o, s:o, "
        "s:s, s:s, s:o, s:b, s:b, s:o}",
        "date", date, "executable", "carom", "num_cpus", topology->cpus, "mhz_per_cpu",
        (int)strtod(mhz, NULL), "cpu_scaling_enabled", scaling, "caches", describe_caches(topology),
        "load_avg", load[0], load[1], load[2], "library_build_type",
        BUILD_IS_OPTIMISED ? "release" : "debug", "version", carom_version(), "processor",
        json_text(name), "architecture", system.machine, "microcode", json_text(microcode),
        "topology", layout, "compiler", BUILD_COMPILER, "flags", BUILD_FLAGS, "peer_builds",
        describe_peer_builds(), "emulated", emulated, "hardware_counters", hardware_counters_work(),
        "warnings", list_warnings(topology, most_threads, emulated, scaling, load[0]));
    json_object_set_new(context, "kernel_flags", describe_kernel_flags());
    json_object_update_new(context, describe_commit());
    return context;
}
