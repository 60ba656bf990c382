#include "comparison.h"

#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>

const char *const gate_verdict_names[GATE_VERDICTS] = {"failed", "missing", "slower", "noisy",
                                                       "faster", "same",    "added",  "skipped"};

void comparison_open(struct comparison *comparison, const struct gate_options *options)
{
    *comparison = (struct comparison){
        .options = options, .notes = json_array(), .longest_period = NAN, .budget_needed = NAN};
}

void comparison_close(struct comparison *comparison)
{
    for (size_t k = 0; k < comparison->count; k++) {
        struct gate_case *item = &comparison->cases[k];
        g_free(item->name);
        g_free(item->filter);
        sample_release(&item->costs[OLD]);
        sample_release(&item->costs[NEW]);
        sample_release(&item->ratios);
        sample_release(&item->mean_costs);
        sample_release(&item->means);
    }
    g_free(comparison->cases);
    json_decref(comparison->notes);
    json_decref(comparison->contexts[OLD]);
    json_decref(comparison->contexts[NEW]);
}

bool comparison_wants(const struct comparison *comparison, const char *name)
{
    const regex_t *filter = comparison->options->filter;
    return !filter || regexec(filter, name, 0, NULL, 0) == 0;
}

struct gate_case *comparison_add(struct comparison *comparison, const char *name)
{
    comparison->cases = g_renew(struct gate_case, comparison->cases, comparison->count + 1);
    struct gate_case *item = &comparison->cases[comparison->count++];
    *item = (struct gate_case){.name = g_strdup(name),
                               .verdict = GATE_NOISY,
                               .usual = GATE_NOISY,
                               .ratio = {NAN, 0, INFINITY}};
    return item;
}

void comparison_note(struct comparison *comparison, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_auto_t *note = json_text(text);
    for (size_t k = 0; k < json_array_size(comparison->notes); k++)
        if (json_equal(json_array_get(comparison->notes, k), note))
            return;
    json_array_append(comparison->notes, note);
}

static void note_differences(struct comparison *comparison, const json_t *one, const json_t *other,
                             const char *between)
{
    static const char *const facts[][3] = {
        {"processor", "machine", "processor"},
        {"architecture", "machine", "architecture"},
        {"microcode", "machine", "microcode"},
        {"host_name", "machine", "host name"},
        {"num_cpus", "machine", "count of processors"},
        {"caches", "machine", "caches"},
        {"compiler", "compiler", "name or version"},
        {"flags", "compiler", "flags"},
        {"library_build_type", "build", "type"},
        {"library_version", "build", "version of Google Benchmark"}};
    for (size_t k = 0; k < COUNT_OF(facts); k++) {
        const char *key = facts[k][0];
        const json_t *first = json_object_get(one, key), *second = json_object_get(other, key);
        if (!first || !second || json_equal(first, second))
            continue;
        char values[420] = "";
        if (json_is_string(first) && json_is_string(second))
            append(values, sizeof values, ": \"%.200s\" and \"%.200s\"", text_at(one, key),
                   text_at(other, key));
        if (json_is_number(first) && json_is_number(second))
            append(values, sizeof values, ": %g and %g", number_at(one, key),
                   number_at(other, key));
        comparison_note(comparison, "the %s differs %s, in its %s%s", facts[k][1], between,
                        facts[k][2], values);
    }
}

void comparison_add_context(struct comparison *comparison, enum side side, json_t *context)
{
    json_t **contexts = comparison->contexts, *warning;
    if (contexts[side]) {
        note_differences(comparison, contexts[side], context,
                         side == OLD ? "among OLD's runs" : "among NEW's runs");
        return;
    }
    contexts[side] = json_incref(context);
    size_t k;
    json_array_foreach (json_object_get(context, "warnings"), k, warning)
        if (json_is_string(warning))
            comparison_note(comparison, "%s: %s", side == OLD ? "OLD" : "NEW",
                            json_string_value(warning));
    note_differences(comparison, contexts[OLD], contexts[NEW], "between OLD and NEW");
}

static void set_verdict(struct gate_case *item, enum gate_verdict verdict, const char *opening,
                        const char *why)
{
    item->verdict = verdict;
    snprintf(item->reason, sizeof item->reason, "%s%s", opening, why);
}

void case_classify(struct gate_case *item, const struct case_status statuses[SIDES])
{
    const struct case_status *old = &statuses[OLD], *new = &statuses[NEW];
    const bool ran_before = old->present && !old->skipped && !old->refused;
    item->old_failed = old->failed && new->failed;
    if (new->failed)
        set_verdict(item, GATE_FAILED, old->failed ? "in both OLD and NEW: " : "", new->failed);
    else if (new->refused)
        set_verdict(item, old->present && !ran_before ? GATE_SKIPPED : GATE_FAILED, "",
                    new->refused);
    else if (!new->present || new->skipped)
        set_verdict(item, ran_before ? GATE_MISSING : GATE_SKIPPED, "",
                    new->skipped ? new->skipped : "NEW does not have it");
    else if (old->failed || old->refused)
        set_verdict(item, GATE_ADDED,
                    "it failed in OLD: ", old->failed ? old->failed : old->refused);
    else if (!ran_before)
        set_verdict(item, GATE_ADDED, "", "OLD does not run it");
    else if (old->moves != new->moves)
        set_verdict(item, GATE_SKIPPED, "",
                    "one side repeats a step, and the other times the scene as it moves");
    else
        item->changed = old->checksum && new->checksum && !json_equal(old->checksum, new->checksum);
}

void case_fail(struct gate_case *item, enum side side, const char *why)
{
    item->old_failed = side == OLD;
    set_verdict(item, GATE_FAILED, side == OLD ? "in OLD: " : "", why);
}

void case_skip(struct gate_case *item, const char *why)
{
    set_verdict(item, GATE_SKIPPED, "", why);
}

double case_side_cost(const struct gate_case *item, enum side side)
{
    const double old = sample_median(item->by_means ? &item->mean_costs : &item->costs[OLD]);
    return side == OLD                 ? old
           : isnan(item->ratio.median) ? sample_median(&item->costs[NEW])
                                       : old * item->ratio.median;
}

void comparison_share_risk(struct comparison *comparison)
{
    comparison->tested = 0;
    for (size_t k = 0; k < comparison->count; k++)
        comparison->tested += comparison->cases[k].verdict == GATE_NOISY;
}

/* Any case can raise a false alarm, so they share that risk. A slowdown is missed only if its own
 * case passes, so each has the whole of the other. */
struct risks comparison_risks(const struct comparison *comparison)
{
    const double risk = 1 - GATE_CONFIDENCE;
    return (struct risks){risk / (double)MAX(comparison->tested, 1), risk};
}

enum gate_verdict verdict_of(struct estimate ratio, double threshold)
{
    const double most = 1 + threshold, least = 1 / most;
    return ratio.low > most                              ? GATE_SLOWER
           : ratio.high < least                          ? GATE_FASTER
           : ratio.median >= least && ratio.high <= most ? GATE_SAME
                                                         : GATE_NOISY;
}

void case_settle(struct gate_case *item, double threshold)
{
    const struct estimate ratio = item->ratio;
    item->verdict = verdict_of(ratio, threshold);
    if (item->verdict != GATE_NOISY)
        return;
    if (isinf(ratio.high))
        set_verdict(item, GATE_NOISY, "", "too few samples to rule out a loss");
    else if (ratio.high < 1) /* only its size is in doubt */
        set_verdict(item, GATE_FASTER, "", "perhaps by less than the threshold");
    else if (ratio.high <= 1 + threshold)
        set_verdict(item, GATE_SAME, "", "or perhaps faster");
    else if (ratio.low > 1)
        set_verdict(item, GATE_NOISY, "", "slower, but perhaps by less than the threshold");
}

static int worst_first(const void *left, const void *right)
{
    const struct gate_case *a = left, *b = right;
    if (a->changed != b->changed)
        return a->changed ? -1 : 1;
    if (a->verdict != b->verdict)
        return (int)a->verdict - (int)b->verdict;
    const double ratios[] = {fmax(a->ratio.median, 0), fmax(b->ratio.median, 0)};
    if (a->verdict == GATE_NOISY && ratios[0] != ratios[1])
        return ratios[0] > ratios[1] ? -1 : 1;
    return strverscmp(a->name, b->name);
}

/* A loop that lands across a line of the cache, or of the decoder, has cost a quarter more. */
static bool may_have_moved(const struct gate_case *item)
{
    return item->verdict == GATE_SLOWER && !item->by_means && item->ratio.median < 1.3;
}

void comparison_conclude(struct comparison *comparison)
{
    for (size_t k = 0; k < comparison->count; k++) {
        struct gate_case *item = &comparison->cases[k];
        if (item->verdict == GATE_NOISY && !*item->reason)
            case_settle(item, comparison->options->threshold);
        if (!comparison->counts && may_have_moved(item))
            comparison_note(comparison,
                            "code that has only moved can be this much slower; --instructions, on "
                            "two executables, shows whether NEW does more work");
    }
    if (comparison->count > 0)
        qsort(comparison->cases, comparison->count, sizeof *comparison->cases, worst_first);
}

const struct gate_case *comparison_lacks_old(const struct comparison *comparison)
{
    const struct gate_case *failed = NULL;
    for (size_t k = 0; k < comparison->count; k++) {
        const struct gate_case *item = &comparison->cases[k];
        if (item->costs[OLD].count > 0)
            return NULL;
        failed = !failed && item->old_failed ? item : failed;
    }
    return failed;
}

bool case_fails(const struct gate_case *item, unsigned allowed)
{
    return item->verdict == GATE_SLOWER || (item->changed && !(allowed & ALLOW_CHANGED)) ||
           (item->verdict == GATE_FAILED && !(allowed & ALLOW_FAILED)) ||
           (item->verdict == GATE_MISSING && !(allowed & ALLOW_MISSING));
}

enum gate_result comparison_result(const struct comparison *comparison)
{
    enum gate_result result = RESULT_EMPTY;
    for (size_t k = 0; k < comparison->count; k++) {
        const struct gate_case *item = &comparison->cases[k];
        if (case_fails(item, comparison->options->allowed))
            return RESULT_FAILED;
        if (item->verdict == GATE_NOISY)
            result = RESULT_NOISY;
        else if (result == RESULT_EMPTY &&
                 (item->verdict == GATE_SAME || item->verdict == GATE_FASTER))
            result = RESULT_PASSED;
    }
    return result;
}
