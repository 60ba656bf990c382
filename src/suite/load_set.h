/* From what the user typed to a set that the library accepts: generated or read, and filled in. */
#ifndef CAROM_SUITE_LOAD_SET_H
#define CAROM_SUITE_LOAD_SET_H

#include "suite/formats/read_set.h"
#include "suite/scene/statics/walls.h"

/* What will be done with a set, which decides how much memory it must leave free. */
enum set_use { TO_BE_SOLVED, TO_BE_COMPARED, TO_BE_WRITTEN };

/* A NaN is an option that was not given. */
struct load_options {
    struct read_options read;
    double gap, shake;
    double friction, restitution, tangential_restitution;
    double compliance, wall_friction;
    double gravity, dt; /* the time of the kick is 1 by default */
    struct walls walls;
    bool rest, chooses_compliance;
    carom_type precision; /* 0 for that of the set's settings, or else single; double for forces */
    bool pairs;
    bool moves; /* each step will find its own contacts, so the first ones call for no advice */
    enum set_use use;
};

/* Either gives the set a kick_time. */
static inline bool asks_for_forces(const struct load_options *options)
{
    return !isnan(options->gravity) || !isnan(options->dt);
}

struct load_options default_load_options(void);

/* A file of that name comes first. */
bool is_generated(const char *input);

bool memory_allows_generating(double contacts, const char *input,
                              const struct load_options *options, struct failure *failure);

/* Finds what is wrong with an input's name or size, without the work of loading it. */
bool check_set_name(const char *input, const struct load_options *options, struct failure *failure);

/* Release the set either way. */
bool load_set(struct set *set, const char *input, const struct load_options *options,
              struct failure *failure);

/* Its two halves, for a rank's share. The first generates or reads the rows, and the second applies
 * the options and checks them. */
bool begin_set(struct set *set, const char *input, const struct load_options *options,
               struct failure *failure);
bool complete_set(struct set *set, const char *input, const struct load_options *options,
                  struct failure *failure);

/* Of shapes that touch, with no contact between them. begin_set does this for a whole set. */
void warn_of_unlisted(const struct set *set, const struct load_options *options);

#endif
