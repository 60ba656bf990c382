/* Tuning profiles: lines of text that name a variant for a machine and a size of set.
 * docs/formats.md has the format. */
#ifndef CAROM_LIB_SELECT_PROFILE_H
#define CAROM_LIB_SELECT_PROFILE_H

#include "lib/columns/error.h"
#include "lib/machine/cpu.h"
#include "lib/machine/topology.h"
#include "variant.h"

#define PROFILE_MAGIC "carom-profile"
enum { PROFILE_FORMAT_VERSION = 1, PROFILE_NAME_BYTES = 64, MOST_PROFILE_CHOICES = 128 };

enum work { WORK_NETWORK, WORK_PAIRS, WORK_STEP, WORKS };

extern const char *const work_names[WORKS];

struct profile_key {
    char processor[CPU_NAME_BYTES];
    int cores;
    enum work work;
    size_t contacts, dimensions;
};

/* As it is written: the names may be ones that this build does not know. */
struct profile_row {
    struct profile_key key;
    char kernel[PROFILE_NAME_BYTES], schedule[PROFILE_NAME_BYTES];
    int threads, tile;
    carom_placement placement;
};

/* Gets each line, without its ending. `row` is null unless the line is one. */
typedef void profile_visitor(void *context, size_t number, const char *line,
                             const struct profile_row *row);

/* Stops at the first fault, so a caller that meets one discards what it was given. */
carom_status profile_read(const char *path, profile_visitor *visit, void *context,
                          struct error *error);

/* What a solver keeps of a profile: the rows of its own machine. */
struct profile {
    char path[200];    /* "" if there is none */
    char trouble[400]; /* why it has no choice at all, or "" */
    size_t count;
    struct profile_choice {
        size_t line, contacts, dimensions;
        int cores;
        enum work work;
        struct variant variant;
        const char *flaw; /* why it cannot be used, or null */
    } choices[MOST_PROFILE_CHOICES];
};

/* The usable cores in this process's key: the machine's, or OMP_NUM_THREADS if that is fewer. */
int profile_cores(const struct topology *topology);

/* A fault leaves the profile with no choices. A null path is no profile. */
carom_status profile_load(struct profile *profile, const char *path,
                          const struct topology *topology, struct error *error);

/* The choice that was tuned on the nearest size, or null if none is within PROFILE_REACH times. */
enum { PROFILE_REACH = 4 };
const struct profile_choice *profile_find(const struct profile *profile, enum work work,
                                          size_t dimensions, size_t contacts);

#endif
