/* The latest choice, in a sentence. */
#include "selector.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void say(struct selector *selector, const char *format,
                                                      ...)
{
    const size_t length = strlen(selector->explanation);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(selector->explanation + length, sizeof selector->explanation - length, format,
              arguments);
    va_end(arguments);
}

static void say_source(struct selector *selector, const char *part, enum source source)
{
    static const char *const phrases[] = {[FROM_DEFAULT] = "by default",
                                          [FROM_CALLER] = "as asked",
                                          [FROM_PROFILE] = "from the profile",
                                          [FROM_KERNEL_VARIABLE] = "from CAROM_KERNEL",
                                          [FROM_THREADS_LIMIT] =
                                              "limited by OMP_NUM_THREADS or the cores"};
    say(selector, "%s %s", part, phrases[source]);
}

static void say_profile(struct selector *selector)
{
    const struct profile *profile = &selector->profile;
    const struct choice *choice = &selector->latest_choice;
    const struct profile_choice *row = choice->variant.kernel ? profile_row_for(selector) : NULL;
    if (*profile->trouble)
        say(selector, "; the profile is not used: %s", profile->trouble);
    else if (!*profile->path)
        say(selector, "; there is no profile");
    else if (!choice->variant.kernel)
        say(selector, "; %s has rows for this machine", profile->path);
    else if (is_local_model(choice->request.demand.model->index))
        say(selector, "; the profile is not used for a local problem");
    else if (!row)
        say(selector,
            "; the profile is not used: %s has no row for %s within %d times this size in %zuD",
            profile->path, (const char *[]){"a network", "pairs", "a step"}[choice->request.work],
            PROFILE_REACH, choice->request.demand.model->space->dimensions);
    else if (row->flaw)
        say(selector, "; the profile is not used: %s:%zu %s", profile->path, row->line, row->flaw);
    else
        say(selector, "; the profile's row is %s:%zu, tuned on %zu contacts", profile->path,
            row->line, row->contacts);
}

const char *explain_choice(struct selector *selector)
{
    const struct choice *choice = &selector->latest_choice;
    if (choice->variant.kernel) {
        variant_name(choice->variant, selector->explanation, sizeof selector->explanation);
        say(selector, " for %zu %s", choice->request.contacts,
            choice->request.work == WORK_PAIRS ? "pairs" : "contacts");
        say_source(selector, ": kernel", choice->kernel);
        if (choice->unsuited)
            say(selector, ", schedule because %s does not suit this set", choice->unsuited->name);
        else if (choice->request.work != WORK_PAIRS)
            say_source(selector, ", schedule", choice->schedule);
        say_source(selector, ", threads", choice->threads);
        if (choice->threads != FROM_CALLER && selector->backoff.limit > 0)
            say(selector, ", but at most %d for now, as the machine is busy",
                selector->backoff.limit);
    } else {
        snprintf(selector->explanation, sizeof selector->explanation, "nothing is chosen yet");
    }
    if (*selector->kernel_variable_trouble)
        say(selector, "; CAROM_KERNEL is ignored: %s", selector->kernel_variable_trouble);
    say_profile(selector);
    return selector->explanation;
}
