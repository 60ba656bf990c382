/* Each rank generates its share, or reads a slice, or else rank 0 deals. */
#include "deal.h"
#include "suite/scene/generate/generate.h"
#include "suite/set/rows.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <glib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* One that takes account of every row at once, or null. */
static const char *option_for_whole_set(const struct load_options *options)
{
    return !isnan(options->gravity)      ? "--gravity"
           : !isnan(options->dt)         ? "--dt"
           : options->shake > 0          ? "--shake"
           : options->chooses_compliance ? "--compliance auto"
           : options->pairs              ? "--pairs"
                                         : NULL;
}

static bool is_generated_in_shares(const char *input, const struct load_options *options,
                                   struct recipe *recipe)
{
    return is_generated(input) && recipe_parse_any_size(recipe, input, &(struct failure){""}) &&
           recipe_can_be_shared(recipe) && !option_for_whole_set(options);
}

static bool refuse_to_deal(const char *input, const struct load_options *options,
                           struct failure *failure)
{
    failure_write(failure, "%s: one rank must make all of it, so the limit is %dM contacts; ",
                  input, MOST_GENERATED / 1000000);
    append(failure->text, sizeof failure->text, "each rank makes its own share of");
    for (struct recipe plain = {.kind = 0}; generator_name(plain.kind); plain.kind++)
        if (recipe_can_be_shared(&plain))
            append(failure->text, sizeof failure->text, " %s,", generator_name(plain.kind));
    append(failure->text, sizeof failure->text, " with no setting but a seed and a state%s%s",
           option_for_whole_set(options) ? ", and without " : "",
           option_for_whole_set(options) ? option_for_whole_set(options) : "");
    return false;
}

/* So many of the ranks are known to draw on the same memory. */
static bool check_name(const char *input, const struct load_options *options, size_t ranks,
                       int together, struct failure *failure)
{
    struct recipe recipe = {.contacts = 0};
    if (!is_generated_in_shares(input, options, &recipe))
        return recipe.contacts > MOST_GENERATED ? refuse_to_deal(input, options, failure)
                                                : check_set_name(input, options, failure);
    if (recipe.contacts > ranks * MOST_GENERATED)
        return FAIL(failure, "%s: the limit is %dM contacts for each rank, and there are %zu",
                    input, MOST_GENERATED / 1000000, ranks);
    return memory_allows_generating((double)recipe.contacts / (double)ranks * together, input,
                                    options, failure);
}

bool check_share_name(const char *input, const struct load_options *options, int ranks,
                      struct failure *failure)
{
    return check_name(input, options, (size_t)ranks, 1, failure);
}

static bool generate_own(struct set *set, const char *input, const struct load_options *options,
                         struct failure *failure)
{
    struct ranks *ranks = options->read.slice->ranks;
    int64_t bodies = 0;
    const bool good = begin_set(set, input, options, failure);
    for (size_t body = 0; good && body < set->bodies; body++)
        bodies += set_answers_for(set, body);
    if (!all_succeed(ranks, good && ranks_sum(ranks, &bodies, 1), failure))
        return false;
    set->whole.bodies = (uint64_t)bodies;
    return true;
}

/* Rank 0's, while it is not known whether the set will have to be read again. */
static GPtrArray *held_warnings;

static void hold_warning(const char *text)
{
    g_ptr_array_add(held_warnings, g_strdup(text));
}

static bool read_own(struct set *set, const char *input, const struct load_options *options,
                     struct failure *failure)
{
    struct slice *slice = options->read.slice;
    struct load_options holding = *options;
    struct set own = {.bodies = 0};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (options->read.warn) {
        held_warnings = warnings;
        holding.read.warn = hold_warning;
    }
    bool good = all_succeed(slice->ranks, begin_set(&own, input, &holding, failure), failure);
    slice->needs_whole = on_any_rank(slice->ranks, slice->needs_whole);
    for (size_t k = 0; options->read.warn && !slice->needs_whole && k < warnings->len; k++)
        options->read.warn(warnings->pdata[k]);
    const struct runs runs = {
        &own,
        {slice->ranks, slice->rows[PART_BODIES], .contacts = slice->rows[PART_CONTACTS]},
        slice->run[PART_BODIES],
        slice->run[PART_CONTACTS]};
    good = good && deal_runs(set, &runs, failure);
    set_release(&own);
    return good;
}

/* That takes the whole set, so it is done only for one small enough to have been edited by hand. */
static bool look_for_unlisted(struct share *share, const struct load_options *options,
                              struct failure *failure)
{
    if (share->set.whole.bodies > 100000 || share->set.whole.contacts > 1000000)
        return true;
    const bool good = gather_set(share, failure);
    if (good && own_rank(share->set.whole.ranks) == 0)
        warn_of_unlisted(&share->whole, options);
    set_release(&share->whole);
    share->has_whole = false;
    return good;
}

/* A reason that is not empty is why the set was not read in slices. */
static bool load_and_deal(struct share *share, struct ranks *ranks, const char *input,
                          const struct load_options *options, const char *reason,
                          struct failure *failure)
{
    const bool has_loaded = own_rank(ranks) > 0 || load_set(&share->whole, input, options, failure);
    if (!has_loaded && *reason)
        failure_write(failure, "%s (one rank read it all: %s)", failure->text, reason);
    struct set whole = share->whole;
    const bool good = all_succeed(ranks, has_loaded, failure) &&
                      deal_set(share, ranks, &whole, PARTITION_BLOCKS, 0, failure);
    share->whole = whole;
    share->has_whole = good;
    return good;
}

static bool load_on_ranks(struct share *share, struct ranks *ranks, const char *input,
                          const struct load_options *options, struct failure *failure)
{
    const bool is_first = own_rank(ranks) == 0;
    struct slice slice = {.ranks = ranks};
    struct load_options own = *options;
    own.read.slice = &slice;
    own.read.warn = is_first ? options->read.warn : NULL;
    if (!all_succeed(ranks,
                     !is_first || check_name(input, options, (size_t)ranks_count(ranks),
                                             ranks->transport->ranks_on_processors, failure),
                     failure))
        return false;
    /* Another machine may not see the file. */
    const bool generates = !on_any_rank(
                   ranks, !is_generated_in_shares(input, options, &(struct recipe){.kind = 0})),
               reads = !on_any_rank(ranks, option_for_whole_set(options) || !is_hdf5(input));
    if (!generates && !reads)
        return load_and_deal(share, ranks, input, options, "", failure);
    const bool good = (generates ? generate_own : read_own)(&share->set, input, &own, failure) &&
                      (generates || look_for_unlisted(share, options, failure)) &&
                      all_succeed(ranks, complete_set(&share->set, input, &own, failure), failure);
    progress_end();
    if (!slice.needs_whole)
        return good;
    const struct failure why = *failure;
    const bool is_large = MAX(slice.rows[PART_BODIES], slice.rows[PART_CONTACTS]) > CAROM_MAX_ROWS;
    *failure->text = '\0';
    return load_and_deal(share, ranks, input, options, is_large ? why.text : "", failure);
}

bool load_share(struct share *share, struct ranks *ranks, const char *input,
                const struct load_options *options, struct failure *failure)
{
    *share = (struct share){.has_whole = false};
    if (!ranks)
        return load_set(&share->set, input, options, failure);
    const bool good = load_on_ranks(share, ranks, input, options, failure);
    if (!options->read.keeps_user_data)
        set_drop_shapes(&share->set);
#ifdef __GLIBC__
    malloc_trim(0); /* the rows passed through buffers that the library's are too large to reuse */
#endif
    return good;
}
