#include "summary.h"

#include "print.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include <glib.h>
#include <string.h>

static bool has_text(const json_t *object, const char *key, const char *text)
{
    return strcmp(text_at(object, key), text) == 0;
}

/* Peers and limits have no checksum. */
static bool is_variant(const json_t *row)
{
    return json_object_get(row, "checksum") && !has_text(row, "kernel", "plain");
}

/* The first, which has the method and the precision by which variants are ranked. */
static const json_t *find_row(const json_t *results, const json_t *set, const char *stage,
                              const char *variant)
{
    size_t k;
    json_t *row;
    json_array_foreach (json_object_get(results, "benchmarks"), k, row)
        if (has_text(row, "set", text_at(set, "name")) && has_text(row, "stage", stage) &&
            has_text(row, "variant", variant))
            return row;
    return NULL;
}

static bool is_step(const json_t *set)
{
    return json_object_get(set, "dt") != NULL;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_verified(const json_t *results)
{
    json_t *variants = json_object(), *checksums = json_object(), *sets_seen = json_object(), *row;
    bool same_bits = true;
    size_t k;
    json_array_foreach (json_object_get(results, "benchmarks"), k, row) {
        if (!is_variant(row))
            continue;
        char *problem = g_strjoin("/", text_at(row, "set"), text_at(row, "method"),
                                  text_at(row, "precision"), text_at(row, "verdict"), NULL);
        json_t *own = json_object_get(row, "checksum"),
               *other = json_object_get(checksums, problem);
        same_bits &= !other || json_equal(own, other);
        json_object_set(checksums, problem, own);
        g_free(problem);
        json_object_set(sets_seen, text_at(row, "set"), json_true());
        json_object_set(variants, text_at(row, "variant"), json_true());
    }
    const size_t count = json_object_size(variants), sets = json_object_size(sets_seen);
    printf("Verified against the reference: %zu variant%s on %zu set%s%s.\n", count, plural(count),
           sets, plural(sets), same_bits && count > 1 ? ", all with the same bits" : "");
    json_decref(variants);
    json_decref(checksums);
    json_decref(sets_seen);
}

/* Counts those listed under the key, and names the first. */
static void print_untimed(const json_t *results, const char *key, const char *heading,
                          bool ranked_sets_only)
{
    const json_t *first = NULL, *its_set = NULL;
    size_t count = 0, k;
    json_t *set;
    json_array_foreach (json_object_get(results, "sets"), k, set) {
        if (ranked_sets_only && !is_step(set) &&
            !json_is_object(json_object_get(set, "recommendation")) &&
            !find_row(results, set, "solve", "plain/input/threads:1"))
            continue;
        if (!first) {
            first = json_array_get(json_object_get(set, key), 0);
            its_set = set;
        }
        count += json_array_size(json_object_get(set, key));
    }
    if (!first)
        return;
    printf("%s: %s on %s", heading, text_at(first, "variant"), text_at(its_set, "name"));
    if (count > 1)
        printf(", and %zu more", count - 1);
    printf("\n  %s\n", text_at(first, "reason"));
}

static void print_table(const json_t *results)
{
    int set_width = 0, variant_width = (int)strlen("Fastest variant");
    size_t k;
    json_t *set;
    json_array_foreach (json_object_get(results, "sets"), k, set) {
        const int own = (int)strlen(text_at(json_object_get(set, "recommendation"), "variant"));
        variant_width = own > variant_width ? own : variant_width;
        if ((int)strlen(text_at(set, "name")) > set_width)
            set_width = (int)strlen(text_at(set, "name"));
    }
    printf("\n%-*s  %-*s  ns/contact  Over plain  With planning\n", set_width, "Set", variant_width,
           "Fastest variant");
    json_array_foreach (json_object_get(results, "sets"), k, set) {
        const char *variant = text_at(json_object_get(set, "recommendation"), "variant");
        const json_t *solve = find_row(results, set, is_step(set) ? "step" : "solve", variant),
                     *total = find_row(results, set, "total", variant);
        if (!solve)
            continue;
        printf("%-*s  %-*s  %10.1f", set_width, text_at(set, "name"), variant_width, variant,
               number_at(solve, "ns_per_contact"));
        if (json_object_get(solve, "speed_up"))
            printf("  %9.2fx", number_at(solve, "speed_up"));
        else
            printf("  %10s", "-");
        if (json_object_get(total, "speed_up"))
            printf("  %12.2fx", number_at(total, "speed_up"));
        putchar('\n');
    }
}

/* The largest network, as on the report's first card, or else the largest set of pairs. */
static const json_t *leading_set(const json_t *results)
{
    const json_t *leading = NULL;
    bool leading_is_pairs = true;
    size_t k;
    json_t *set;
    json_array_foreach (json_object_get(results, "sets"), k, set) {
        const json_t *choice = json_object_get(set, "recommendation");
        const bool is_pairs = has_text(choice, "schedule", "stream");
        if (json_is_object(choice) &&
            (is_pairs == leading_is_pairs
                 ? number_at(set, "contacts") > number_at(leading, "contacts")
                 : leading_is_pairs)) {
            leading = set;
            leading_is_pairs = is_pairs;
        }
    }
    return leading;
}

static void print_margin(const json_t *margin, const char *who, const char *variant)
{
    if (json_is_object(margin))
        printf("  %5.2f [%.2f, %.2f] times as fast as %s, %s%s\n", number_at(margin, "median"),
               number_at(margin, "low"), number_at(margin, "high"), who, variant,
               number_at(margin, "low") <= 1 && number_at(margin, "high") >= 1
                   ? ": within the noise"
                   : "");
}

/* The baseline has one thread, so this is the like-for-like figure. */
static void print_best_on_one_thread(const json_t *results, const json_t *set)
{
    const json_t *best = NULL;
    size_t k;
    json_t *row;
    json_array_foreach (json_object_get(results, "benchmarks"), k, row)
        if (is_variant(row) && has_text(row, "set", text_at(set, "name")) &&
            has_text(row, "stage", "solve") && number_at(row, "threads") == 1 &&
            number_at(row, "speed_up") > number_at(best, "speed_up"))
            best = row;
    if (best)
        printf("The best on one thread, %s, is %.2f times as fast as plain.\n",
               text_at(best, "variant"), number_at(best, "speed_up"));
}

static void print_choice(const json_t *results, const json_t *set)
{
    const json_t *choice = json_object_get(set, "recommendation");
    const char *variant = text_at(choice, "variant"), *by_default = text_at(choice, "default");
    printf("\nUse %s (%s).\n%s %s it %s\n", variant, text_at(choice, "flags"),
           strcmp(variant, by_default) == 0 ? "It is the library's default. On" : "On",
           text_at(set, "name"), is_step(set) ? "steps" : "solves");
    size_t k;
    json_t *peer;
    json_array_foreach (json_object_get(choice, "over_peers"), k, peer)
        print_margin(json_object_get(peer, "margin"), text_at(peer, "variant"),
                     json_is_true(json_object_get(peer, "equal_quality")) ? "at equal quality"
                                                                          : "at lower quality");
    print_margin(json_object_get(json_object_get(choice, "over_plain"), "solve"), "plain",
                 "a simple loop on one thread");
    if (!has_text(choice, "runner_up", by_default))
        print_margin(json_object_get(choice, "over_runner_up"), "the runner-up",
                     text_at(choice, "runner_up"));
    if (strcmp(variant, by_default) != 0)
        print_margin(json_object_get(choice, "over_default"), "the default", by_default);
    if (number_at(choice, "threads") > 1)
        print_best_on_one_thread(results, set);
}

static void print_fastest_answer(const json_t *row)
{
    static const char *const others[][2] = {
        {"speed_up", "plain"}, {"over_gauss_seidel", "gauss-seidel"}, {"over_siconos", "siconos"}};
    printf("  %s, %s in %s precision: %.3g ms, %.0f sweeps", text_at(row, "variant"),
           text_at(row, "method"), text_at(row, "precision"), 1e-6 * number_at(row, "real_time"),
           number_at(row, "sweeps"));
    for (size_t k = 0; k < COUNT_OF(others); k++)
        if (json_object_get(row, others[k][0]))
            printf(", %.3gx %s", number_at(row, others[k][0]), others[k][1]);
    putchar('\n');
}

/* The fastest variant, and each solver that has no time. Exact variants end alike. */
static void print_converging(const json_t *results, const json_t *set)
{
    const json_t *best = NULL, *unconverged = json_object_get(set, "unconverged");
    size_t k;
    json_t *row;
    json_array_foreach (json_object_get(results, "benchmarks"), k, row)
        if (is_variant(row) && has_text(row, "set", text_at(set, "name")) &&
            has_text(row, "stage", "converge") &&
            (!best || number_at(row, "real_time") < number_at(best, "real_time")))
            best = row;
    if (best || json_array_size(unconverged) > 0)
        printf("\n%s, to the tolerance:\n", text_at(set, "name"));
    if (best)
        print_fastest_answer(best);
    json_array_foreach (unconverged, k, row)
        if (k == 0 ||
            number_at(row, "residual") != number_at(json_array_get(unconverged, k - 1), "residual"))
            printf("  No time for %s, %s in %s precision: %s at a relative residual of %.3g\n",
                   text_at(row, "kernel"), text_at(row, "method"), text_at(row, "precision"),
                   text_at(row, "verdict"), number_at(row, "relative_residual"));
}

void print_run_summary(const json_t *results, const char *results_path, const char *page)
{
    const json_t *context = json_object_get(results, "context"), *leading = leading_set(results);
    printf("Carom %s on %s\n", text_at(context, "version"), text_at(context, "processor"));
    print_host_warnings(context);
    print_verified(results);
    print_untimed(results, "failed", "FAILED verification", false);
    print_untimed(results, "skipped", "Skipped", true);
    if (leading) {
        print_table(results);
        print_choice(results, leading);
    }
    const json_t *sets = json_object_get(results, "sets");
    for (size_t k = 0; k < json_array_size(sets); k++)
        print_converging(results, json_array_get(sets, k));
    printf("\nResults: %s\n", results_path);
    if (page)
        printf("Report: %s\n", page);
}
