/* The one screen on which `run` ends. */

#include "bench/output/summarise.h"
#include "bench/output/text_table.h"
#include "plugins.h"
#include "print.h"
#include "timing.h"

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

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_verified(const json_t *results)
{
    json_auto_t *variants = json_object(), *checksums = json_object(), *sets_seen = json_object();
    json_t *row;
    bool same_bits = true;
    size_t k;
    json_array_foreach (json_object_get(results, "benchmarks"), k, row) {
        /* Peers and limits have no checksum. */
        if (!json_object_get(row, "checksum") || has_text(row, "kernel", "plain"))
            continue;
        g_autofree char *problem =
            g_strjoin("/", text_at(row, "set"), text_at(row, "method"), text_at(row, "precision"),
                      text_at(row, "verdict"), NULL);
        json_t *own = json_object_get(row, "checksum"),
               *other = json_object_get(checksums, problem);
        same_bits &= !other || json_equal(own, other);
        json_object_set(checksums, problem, own);
        json_object_set(sets_seen, text_at(row, "set"), json_true());
        json_object_set(variants, text_at(row, "variant"), json_true());
    }
    const size_t count = json_object_size(variants), sets = json_object_size(sets_seen);
    printf("Verified against the reference: %zu variant%s on %zu set%s%s.\n", count, plural(count),
           sets, plural(sets), same_bits && count > 1 ? ", all with the same bits" : "");
}

/* Counts those listed under the key, and names the first. */
static void print_untimed(const json_t *results, const char *key, const char *heading,
                          bool ranked_sets_only)
{
    const json_t *first = NULL, *its_set = NULL;
    size_t count = 0, k;
    json_t *set;
    json_array_foreach (json_object_get(results, "sets"), k, set) {
        if (ranked_sets_only && !json_object_get(set, "dt") &&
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

static void add_gain(struct text_table *table, const json_t *side, const char *key)
{
    const json_t *gain = json_object_get(side, key);
    if (json_is_object(gain))
        text_table_cell(table, "%.2fx", number_at(gain, "median"));
    else
        text_table_cell(table, "%s", "");
}

static void print_table(const json_t *results)
{
    struct text_table *table =
        text_table_new(0, "Set|Variant to use|Cost|>ns/contact|>1 thread/plain|>Threads add");
    size_t k;
    json_t *set;
    json_array_foreach (json_object_get(results, "sets"), k, set) {
        const json_t *choice = json_object_get(set, "recommendation"),
                     *cost = json_object_get(choice, "cost");
        if (!json_is_object(choice))
            continue;
        text_table_row(table, "%s", text_at(set, "name"));
        text_table_cell(table, "%s", text_at(choice, "variant"));
        text_table_cell(table, number_at(cost, "reuse") > 1 ? "%s/%.0f" : "%s",
                        has_text(cost, "stage", "total") ? "solve+plan" : text_at(cost, "stage"),
                        number_at(cost, "reuse"));
        text_table_cell(table, "%.1f",
                        number_at(json_object_get(choice, "ns_per_contact"), "median"));
        add_gain(table, json_object_get(choice, "one_thread"), "over_plain_in_cost");
        add_gain(table, json_object_get(choice, "threaded"), "over_one_thread");
    }
    putchar('\n');
    text_table_print(table, stdout);
}

/* The largest network, as on the report's first card, or else the largest set of pairs. */
static const json_t *leading_set(const json_t *results)
{
    const json_t *largest[2] = {NULL, NULL};
    size_t k;
    json_t *set;
    json_array_foreach (json_object_get(results, "sets"), k, set) {
        const json_t *choice = json_object_get(set, "recommendation");
        const bool is_pairs = has_text(choice, "schedule", "stream");
        if (json_is_object(choice) &&
            number_at(set, "contacts") > number_at(largest[is_pairs], "contacts"))
            largest[is_pairs] = set;
    }
    return largest[0] ? largest[0] : largest[1];
}

/* The baseline has one thread, so the gain from more is kept apart from the gain over it. */
static void print_like_against_like(const json_t *choice)
{
    const json_t *alone = json_object_get(choice, "one_thread"),
                 *threaded = json_object_get(choice, "threaded"),
                 *first = json_is_object(alone) ? alone : threaded,
                 *over_plain = json_object_get(first, "over_plain_in_cost"),
                 *gain = json_object_get(threaded, "over_one_thread");
    if (json_is_object(over_plain))
        printf("The best on %s, %s, is\n", first == alone ? "one thread" : "several threads",
               text_at(first, "variant"));
    print_margin(over_plain, "plain", "a simple loop on one thread");
    if (json_is_object(gain))
        printf("The best on several threads, %s, is\n", text_at(threaded, "variant"));
    print_margin(gain, "the best on one", text_at(alone, "variant"));
}

static void print_choice(const json_t *set)
{
    const json_t *choice = json_object_get(set, "recommendation"),
                 *peers = json_object_get(choice, "over_peers");
    printf("\nOn %s, variants are ranked by the cost of %s.\n", text_at(set, "name"),
           text_at(json_object_get(choice, "cost"), "meaning"));
    print_like_against_like(choice);
    printf("%s %s (%s).\n",
           json_is_object(json_object_get(set, "recommendation_to_tolerance"))
               ? "For fixed sweeps, use"
               : "Use",
           text_at(choice, "variant"), text_at(choice, "flags"));
    size_t k;
    json_t *peer;
    json_array_foreach (peers, k, peer)
        print_margin(json_object_get(peer, "margin"), text_at(peer, "variant"),
                     json_is_true(json_object_get(peer, "equal_quality")) ? "at equal quality"
                                                                          : "at lower quality");
    print_rivals(choice);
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
    const json_t *best = NULL, *unconverged = json_object_get(set, "unconverged"),
                 *choice = json_object_get(set, "recommendation_to_tolerance");
    size_t k;
    json_t *row;
    json_array_foreach (json_object_get(results, "benchmarks"), k, row)
        if (has_text(row, "set", text_at(set, "name")) && has_text(row, "stage", "converge") &&
            has_text(row, "variant", text_at(choice, "variant")) &&
            has_text(row, "method", text_at(choice, "method")) &&
            has_text(row, "precision", text_at(choice, "precision")))
            best = row;
    if (best || json_array_size(unconverged) > 0)
        printf("\n%s, to the tolerance:\n", text_at(set, "name"));
    if (best) {
        print_fastest_answer(best);
        printf("  It is ranked by the cost of %s.\n",
               text_at(json_object_get(choice, "cost"), "meaning"));
        print_rivals(choice);
    }
    json_array_foreach (unconverged, k, row)
        if (k == 0 ||
            number_at(row, "residual") != number_at(json_array_get(unconverged, k - 1), "residual"))
            printf("  No time for %s, %s in %s precision: %s at a relative residual of %.3g\n",
                   text_at(row, "kernel"), text_at(row, "method"), text_at(row, "precision"),
                   text_at(row, "verdict"),
                   json_is_number(json_object_get(row, "relative_residual"))
                       ? number_at(row, "relative_residual")
                       : INFINITY);
}

static bool is_of_plugin(const json_t *row)
{
    return strstr(text_at(row, "variant"), "/plugin/") != NULL;
}

/* Its longest stage on a set, and the time to any tolerance. */
static void print_plugin_row(const json_t *results, const json_t *set, const json_t *row)
{
    const char *stage = text_at(row, "stage"), *variant = text_at(row, "variant");
    const char *longest = find_row(results, set, "total", variant)   ? "total"
                          : find_row(results, set, "solve", variant) ? "solve"
                                                                     : "sweep";
    if (strcmp(stage, longest) != 0 && !is_one_of(stage, "step converge"))
        return;
    printf("  %s on %s: %s %.1f ns/contact", variant, text_at(set, "name"), stage,
           number_at(row, "ns_per_contact"));
    if (json_object_get(row, "speed_up"))
        printf(", %.2fx plain", number_at(row, "speed_up"));
    print_closeness(row);
    putchar('\n');
}

static void print_plugins(const json_t *results)
{
    static const char *const untimed[][2] = {{"failed", "FAILED"}, {"skipped", "skipped"}};
    size_t s, k;
    json_t *set, *row;
    puts("\nYour plug-ins:");
    json_array_foreach (json_object_get(results, "sets"), s, set) {
        json_array_foreach (json_object_get(results, "benchmarks"), k, row)
            if (is_of_plugin(row) && has_text(row, "set", text_at(set, "name")))
                print_plugin_row(results, set, row);
        for (size_t list = 0; list < COUNT_OF(untimed); list++)
            json_array_foreach (json_object_get(set, untimed[list][0]), k, row)
                if (is_of_plugin(row))
                    printf("  %s on %s: %s: %s\n", text_at(row, "variant"), text_at(set, "name"),
                           untimed[list][1], text_at(row, "reason"));
    }
    print_unloaded_plugins();
}

void print_refused_inputs(const json_t *results)
{
    size_t k;
    json_t *entry;
    json_array_foreach (json_object_get(results, "refused"), k, entry) {
        const char *input = text_at(entry, "input"), *reason = text_at(entry, "reason");
        const bool is_named = g_str_has_prefix(reason, input);
        printf("REFUSED %s%s%s\n", is_named ? "" : input, is_named ? "" : ": ", reason);
    }
}

static void add_scaling_row(struct text_table *table, const json_t *row)
{
    const double low = number_at(row, "scaling_low"), high = number_at(row, "scaling_high");
    text_table_row(table, "%s", text_at(row, "name"));
    text_table_cell(table, low < high ? "%.2f [%.2f, %.2f]" : "%.2f", number_at(row, "scaling"),
                    low, high);
    text_table_cell(table, "%.2f", 1 / number_at(row, "efficiency"));
    if (json_object_get(row, "over_threads"))
        text_table_cell(table, "%.2f [%.2f, %.2f]", 1 / number_at(row, "over_threads"),
                        1 / number_at(row, "over_threads_high"),
                        1 / number_at(row, "over_threads_low"));
    else
        text_table_cell(table, "%s", "");
    text_table_cell(table, "%s", json_object_get(row, "oversubscribed") ? "oversubscribed" : "");
}

/* By family, and then the fewest processors first. */
static int in_order_of_scaling(const void *one, const void *other)
{
    const json_t *a = *(const json_t *const *)one, *b = *(const json_t *const *)other;
    const double more = processors_of(a) - processors_of(b);
    const int family = compare_families(a, b);
    return family ? family
                  : (int)(more != 0 ? more : number_at(a, "ranks") - number_at(b, "ranks"));
}

void print_scaling(const json_t *results)
{
    json_auto_t *summary = summarise_results(results);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    size_t k;
    json_t *row;
    json_array_foreach (json_object_get(summary, "benchmarks"), k, row)
        if (json_object_get(row, "scaling"))
            g_ptr_array_add(rows, row);
    if (rows->len == 0)
        return;
    g_ptr_array_sort(rows, in_order_of_scaling);
    struct text_table *table = text_table_new(2, "Case|Speed-up|>Cost|Time against threads|");
    for (k = 0; k < rows->len; k++)
        add_scaling_row(table, rows->pdata[k]);
    puts("\nEach count of ranks and threads at its best, against the fewest. The cost is a "
         "processor's time\nper contact. The last ratio is to one process with as many threads in "
         "all.");
    text_table_print(table, stdout);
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
        print_choice(leading);
    }
    const json_t *sets = json_object_get(results, "sets");
    for (size_t k = 0; k < json_array_size(sets); k++)
        print_converging(results, json_array_get(sets, k));
    if (plugins.path_count > 0)
        print_plugins(results);
    print_refused_inputs(results);
    printf("\nResults: %s\n", results_path);
    if (page)
        printf("Report: %s\n", page);
}
