/* carom_explain: what the latest choice was, and where each part of it came from. */
#include "lib/api/solver.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void say(carom_solver *solver, const char *format, ...)
{
    const size_t length = strlen(solver->explanation);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(solver->explanation + length, sizeof solver->explanation - length, format, arguments);
    va_end(arguments);
}

static void say_source(carom_solver *solver, const char *part, enum source source)
{
    static const char *const phrases[] = {[FROM_DEFAULT] = "by default",
                                          [FROM_CALLER] = "as asked",
                                          [FROM_PROFILE] = "from the profile",
                                          [FROM_KERNEL_VARIABLE] = "from CAROM_KERNEL",
                                          [FROM_THREADS_LIMIT] =
                                              "limited by OMP_NUM_THREADS or the cores"};
    say(solver, "%s %s", part, phrases[source]);
}

static void say_profile(carom_solver *solver)
{
    const struct profile *profile = &solver->profile;
    const struct choice *choice = &solver->latest_choice;
    const struct profile_choice *row = profile_find(profile, choice->pairs, choice->contacts);
    if (*profile->trouble)
        say(solver, "; the profile is not used: %s", profile->trouble);
    else if (!*profile->path)
        say(solver, "; there is no profile");
    else if (!choice->variant.kernel)
        say(solver, "; %s has rows for this machine", profile->path);
    else if (!row)
        say(solver, "; the profile is not used: %s has no row for %s within %d times this size",
            profile->path, choice->pairs ? "pairs" : "a network", PROFILE_REACH);
    else if (row->flaw)
        say(solver, "; the profile is not used: %s:%zu %s", profile->path, row->line, row->flaw);
    else
        say(solver, "; the profile's row is %s:%zu, tuned on %zu contacts", profile->path,
            row->line, row->contacts);
}

const char *carom_explain(carom_solver *solver)
{
    if (!solver)
        return carom_last_error(NULL)->message;
    const struct choice *choice = &solver->latest_choice;
    if (choice->variant.kernel) {
        variant_name(choice->variant, solver->explanation, sizeof solver->explanation);
        say(solver, " for %zu %s", choice->contacts, choice->pairs ? "pairs" : "contacts");
        say_source(solver, ": kernel", choice->kernel);
        if (choice->unsuited)
            say(solver, ", schedule because %s does not suit this set", choice->unsuited->name);
        else if (!choice->pairs)
            say_source(solver, ", schedule", choice->schedule);
        say_source(solver, ", threads", choice->threads);
    } else {
        snprintf(solver->explanation, sizeof solver->explanation, "nothing is chosen yet");
    }
    if (*solver->kernel_variable_trouble)
        say(solver, "; CAROM_KERNEL is ignored: %s", solver->kernel_variable_trouble);
    say_profile(solver);
    return solver->explanation;
}
