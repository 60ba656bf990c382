/* Any two Google Benchmark programs. A pair is one run of one case by each, on one core if the case
 * keeps to one thread. */
#include "google_list.h"
#include "results_reader.h"
#include "run_file.h"
#include "suite/util/json.h"

#include <math.h>
#include <sched.h>

/* What both turns of a pair are given. */
struct terms {
    int cpu, repetitions;
    double seconds; /* the least of a repetition */
    int padding;    /* in bytes */
    bool is_long;
    bool together; /* the sides share their core at once, and so meet the same noise */
};

/* What one process made of one case. It is at fault if it crashed, hung, or gave nothing that could
 * be read. */
struct turn {
    struct process process;
    struct run_file *run;
    const struct run_case *entry;
    bool is_absent; /* it ended well, without running the case */
};

static bool start_turn(struct turn *turn, const struct gate_case *item, struct terms terms,
                       struct failure *failure)
{
    const char *help = turn->process.runs->helps[turn->process.side];
    /* From 1.8 a time has a unit. */
    g_autofree char *least_time = g_strdup_printf("--benchmark_min_time=%g%s", terms.seconds,
                                                  strstr(help, "<float>s") ? "s" : "");
    g_autofree char *repetitions = g_strdup_printf("--benchmark_repetitions=%d", terms.repetitions);
    /* From 1.9.3 the library turns off address randomisation, so one lucky layout would recur in
     * every process. This argument moves the stack, and the library's copy of it moves the heap. */
    g_autofree char *padding =
        g_strdup_printf("--benchmark_context=carom_padding=%0*d", terms.padding, 0);
    const char *const before[] = {least_time, repetitions, padding, NULL};
    const char *const out = "--benchmark_out=" RESULTS_PATH;
    const char *const after[] = {item->filter,
                                 out,
                                 "--benchmark_out_format=json",
                                 "--benchmark_list_tests=false",
                                 "--benchmark_report_aggregates_only=false",
                                 "--benchmark_enable_random_interleaving=false",
                                 turn->process.marks ? "--v=3" : "--v=0", /* for final_runs */
                                 strstr(help, "_dry_run") ? "--benchmark_dry_run=false" : NULL,
                                 NULL};
    return process_start(&turn->process, before, after, terms.cpu, failure);
}

static void finish_turn(struct turn *turn, const struct gate_case *item)
{
    struct process *process = &turn->process;
    struct failure *fault = &process->fault;
    long *fewest_waits = &process->runs->fewest_waits[process->side];
    if (!process_wait(process, subprocess_finish))
        return;
    g_autofree char *text = subprocess_read_file(&process->subprocess, RESULTS_FILE);
    turn->run = run_file_new(results_parse(text, "its output", fault), "its output", fault);
    turn->entry = run_file_entry(turn->run, CASES, item->name);
    turn->is_absent = !turn->entry->status.present && (turn->run || !*text);
    if (turn->is_absent)
        failure_write(fault, "it lists this case, but gave no result for it");
    if (turn->entry->status.present)
        *fewest_waits = MIN(*fewest_waits, process->subprocess.waits);
}

/* OLD opens a case's first pair of each length, to show how long a turn should take. */
static bool take_turns(struct paired_runs *runs, const struct gate_case *item, struct terms terms,
                       struct turn turns[SIDES], struct failure *failure)
{
    const bool is_known = terms.is_long ? terms.together || item->means.count > 0 : item->has_run;
    const enum side first = is_known ? random_below(&runs->random, SIDES) : OLD;
    bool good = true;
    for (size_t k = 0; good && k < SIDES && !paired_runs_is_over(runs); k++) {
        struct turn *turn = &turns[k ? !first : first];
        good = start_turn(turn, item, terms, failure);
        if (good && !terms.together)
            finish_turn(turn, item);
    }
    for (size_t k = 0; good && terms.together && k < SIDES && !paired_runs_is_over(runs); k++)
        finish_turn(&turns[k], item);
    return good;
}

static double least_time(const struct turn *turn, enum stored_clock clock)
{
    double least = NAN;
    for (size_t k = 0; k < turn->entry->count; k++)
        least = fmin(least, turn->entry->times[clock][k]);
    return least;
}

static bool has_threads(const struct turn *turn)
{
    const struct subprocess *ended = &turn->process.subprocess;
    return number_at(turn->entry->row, "threads") > 1 ||
           ended->other_threads_seconds > 0.01 * ended->main_thread_seconds;
}

/* Of a script that forks the program, we know only the script's own threads. */
static bool is_alone(const struct turn *turn)
{
    const struct subprocess *ended = &turn->process.subprocess;
    const double iterations = number_at(turn->entry->row, "iterations");
    return !has_threads(turn) && ended->children_seconds < ended->main_thread_seconds &&
           ended->main_thread_seconds >= 1e-9 * least_time(turn, CPU_TIME) * iterations;
}

/* Any process waits a few times, as it starts and ends. */
static bool has_waited(const struct process *process)
{
    return process->subprocess.waits > process->runs->fewest_waits[process->side];
}

/* CPU time leaves out what other processes take. But it stands still while a case sleeps or waits
 * for a worker, so it serves only if the program never waited. */
static bool never_waited(const struct turn *turn)
{
    return is_alone(turn) && !has_waited(&turn->process) && least_time(turn, CPU_TIME) > LEAST_TIME;
}

static bool fits_one_core(const struct turn *turn)
{
    return is_alone(turn) && (!has_waited(&turn->process) ||
                              least_time(turn, REAL_TIME) < 1.01 * least_time(turn, CPU_TIME));
}

static void record_times(struct comparison *comparison, struct gate_case *item,
                         const struct run_case *old, const struct run_case *new)
{
    item->by_cpu_time = item->never_waited && !asks_for_real_time(item->name);
    const enum stored_clock clock = item->by_cpu_time ? CPU_TIME : REAL_TIME;
    const size_t turns = MIN(old->count, new->count);
    /* The first pair shows what a case needs, and is a sample only if samples are dear. */
    if (item->has_run || !item->is_quick)
        sampling_add_turns(comparison, item, old->times[clock], new->times[clock],
                           MIN(turns, MOST_TURNS));
}

/* Even a case that asks for real time, for a mean of that would hold other processes' time. */
static bool has_mean_by_cpu_time(const struct gate_case *item)
{
    return item->never_waited && !strstr(item->name, "/manual_time");
}

/* A case may spend far longer outside its timed part than in it, so a long pair is kept to this. */
static double most_pair_seconds(const struct paired_runs *runs, const struct gate_case *item)
{
    return 12 * sampling_long_seconds(runs->comparison, item) +
           5 * item->short_seconds / (double)item->ratios.count;
}

/* One that was cut short for no need only shows that the next may be longer. */
static void record_means(struct paired_runs *runs, struct gate_case *item, struct terms terms,
                         const struct turn turns[SIDES], double seconds)
{
    const enum stored_clock clock = has_mean_by_cpu_time(item) ? CPU_TIME : REAL_TIME;
    const bool is_whole = terms.seconds >= sampling_long_seconds(runs->comparison, item) ||
                          3 * seconds >= most_pair_seconds(runs, item);
    const double means[SIDES] = {turns[OLD].entry->means[clock], turns[NEW].entry->means[clock]};
    if (is_whole && (clock == CPU_TIME || !terms.together))
        sampling_add_means(runs->comparison, item, means, 1e-9 * run_case_timed(turns[OLD].entry));
}

/* The library first runs a case to learn how many iterations it needs, and logs that it will try
 * again. This returns the indices of the runs after which it did not, and counts them all. */
static GArray *final_runs(const struct subprocess *subprocess, size_t *logged)
{
    g_autofree char *log = subprocess_read_file(subprocess, ERRORS_FILE);
    GArray *finals = g_array_new(false, false, sizeof(size_t));
    for (char *rest = log, *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, "-- LOG(2): Running ")) {
            g_array_append_vals(finals, logged, 1);
            ++*logged;
        } else if (strstr(line, "-- LOG(3): Next iters") && finals->len > 0) {
            g_array_set_size(finals, finals->len - 1);
        }
    }
    return finals;
}

/* The instructions in an iteration of one of the run's cases: among the runs that callgrind
 * counted, it finds the one that was reported. If that is NaN, it sets the fault. */
static double google_count(struct process *process, const struct run_file *run,
                           const struct run_case *entry)
{
    size_t logged = 0;
    g_autoptr(GArray) counts = callgrind_runs(&process->subprocess, &google_marks);
    g_autoptr(GArray) finals = final_runs(&process->subprocess, &logged);
    const size_t rows = run->repetitions, row = entry->place - 1;
    /* A memory manager and a profiler each add a run to every repetition, and it is not logged. A
     * warm-up looks like a repetition, which leaves only the last one certain. */
    if (rows > 0 && finals->len >= rows && counts->len >= logged &&
        (counts->len - logged) % rows == 0 && (finals->len == rows || row + 1 == rows)) {
        const size_t at = g_array_index(finals, size_t, finals->len - rows + row) +
                          row * ((counts->len - logged) / rows);
        const double count =
            g_array_index(counts, double, at) / number_at(entry->row, "iterations");
        if (isfinite(count) && count > 0)
            return count;
    }
    failure_write(&process->fault, counts->len
                                       ? "its runs could not be matched with callgrind's counts"
                                       : "callgrind counted nothing; it must not be stripped");
    return NAN;
}

static void record_counts(struct comparison *comparison, struct gate_case *item,
                          struct turn turns[SIDES])
{
    double counts[SIDES];
    for (enum side side = OLD; side < SIDES && case_is_open(item); side++) {
        struct turn *turn = &turns[side];
        if (has_threads(turn))
            case_skip(item, THREADS_HAVE_NO_COUNT);
        else if (!turn->entry->place)
            case_skip(item, "it reports aggregates alone, which do not give its iterations");
        else if (isnan(counts[side] = google_count(&turn->process, turn->run, turn->entry)))
            case_fail(item, side, fault_of(&turn->process));
    }
    if (case_is_open(item))
        sampling_add_turns(comparison, item, &counts[OLD], &counts[NEW], 1);
}

/* Whether both turns measured the case. If not it is settled, or the budget ran out. */
static bool classify(struct gate_case *item, const struct turn turns[SIDES])
{
    const char *old_fault = fault_of(&turns[OLD].process),
               *new_fault = fault_of(&turns[NEW].process);
    const struct case_status statuses[SIDES] = {turns[OLD].entry->status, turns[NEW].entry->status};
    const bool changed = item->changed, has_both = statuses[OLD].present && statuses[NEW].present;
    if (old_fault && new_fault)
        case_classify(item, (struct case_status[]){{.failed = old_fault}, {.failed = new_fault}});
    else if (old_fault || new_fault)
        case_fail(item, new_fault ? NEW : OLD, new_fault ? new_fault : old_fault);
    else if (has_both)
        case_classify(item, statuses);
    item->changed |= changed;
    if (item->has_run && (item->verdict == GATE_ADDED || item->verdict == GATE_SKIPPED))
        case_fail(item, NEW, "it ran at first, and later skipped itself");
    return case_is_open(item) && has_both;
}

static void take_in(struct paired_runs *runs, struct gate_case *item, struct terms terms,
                    struct turn turns[SIDES], double seconds)
{
    if (turns[OLD].run && turns[NEW].run)
        run_files_align((struct run_file *[]){turns[OLD].run, turns[NEW].run}, SIDES);
    for (enum side side = OLD; side < SIDES; side++) {
        if (turns[side].run && !item->has_run) {
            json_object_del(turns[side].run->context, "carom_padding");
            comparison_add_context(runs->comparison, side, turns[side].run->context);
        }
        /* Its cases may depend on the cores that it is given. */
        if (terms.cpu != ANY_CPU && turns[side].is_absent) {
            item->needs_all_cores = true;
            item->fits_one_core = false;
            return;
        }
        /* Both may want one file or port. */
        const struct case_status status = turns[side].entry->status;
        if (terms.together && (!status.present || status.refused || status.skipped)) {
            item->runs_apart = true;
            return;
        }
    }
    if (!classify(item, turns))
        return;
    const double quick_pair = 0.2;
    if (!item->has_run)
        item->is_quick = seconds < quick_pair;
    item->never_waited = never_waited(&turns[OLD]) && never_waited(&turns[NEW]);
    item->fits_one_core =
        !item->needs_all_cores && fits_one_core(&turns[OLD]) && fits_one_core(&turns[NEW]);
    item->timed_share = fmax(1e-9 * run_case_timed(turns[OLD].entry), terms.seconds) / seconds;
    if (runs->comparison->counts)
        record_counts(runs->comparison, item, turns);
    else if (terms.is_long)
        record_means(runs, item, terms, turns, seconds);
    else
        record_times(runs->comparison, item, turns[OLD].entry, turns[NEW].entry);
    item->has_run = true;
}

/* Short turns lie close in time, and so share more of the machine's noise. Under callgrind a longer
 * one hides the few instructions that start the clock. */
static struct terms terms_for(struct paired_runs *runs, const struct gate_case *item)
{
    enum { REPETITIONS = 6, PAGE = 4096 };
    struct terms terms = {.cpu = item->fits_one_core ? sched_getcpu() : ANY_CPU,
                          .repetitions = item->is_quick ? REPETITIONS : 1,
                          .seconds = runs->comparison->counts ? 0.1 : 0.0004,
                          .padding = (int)random_below(&runs->random, PAGE),
                          .is_long = sampling_wants_long_pair(runs->comparison, item)};
    if (terms.is_long) {
        terms.repetitions = 1;
        terms.seconds = fmin(sampling_long_seconds(runs->comparison, item),
                             item->timed_share * most_pair_seconds(runs, item));
        /* A quick case cannot have filled much memory, so there is room for two. */
        terms.together = item->is_quick && item->fits_one_core && has_mean_by_cpu_time(item) &&
                         !item->runs_apart;
    }
    return terms;
}

static bool sample(struct paired_runs *runs, struct gate_case *item, bool suspects_only,
                   struct failure *failure)
{
    (void)suspects_only;
    const struct clock_marks *marks = runs->comparison->counts ? &google_marks : NULL;
    const struct run_case *none = run_file_entry(NULL, CASES, item->name);
    struct turn turns[SIDES] = {{.process = {runs, OLD, .marks = marks}, .entry = none},
                                {.process = {runs, NEW, .marks = marks}, .entry = none}};
    const struct terms terms = terms_for(runs, item);
    const uint64_t began = clock_ns();
    const bool good = take_turns(runs, item, terms, turns, failure);
    const double seconds = seconds_since(began);
    *(terms.is_long ? &item->long_seconds : &item->short_seconds) += seconds;
    if (good)
        take_in(runs, item, terms, turns, seconds);
    for (enum side side = OLD; side < SIDES; side++) {
        subprocess_close(&turns[side].process.subprocess);
        run_file_free(turns[side].run);
    }
    return good;
}

static bool add_all_cases(struct paired_runs *runs, struct failure *failure)
{
    json_auto_t *old = json_object(), *new = json_object(), *all = json_object();
    if (!google_list_cases(runs, OLD, old, failure) || !google_list_cases(runs, NEW, new, failure))
        return false;
    json_object_update(all, old);
    json_object_update(all, new);
    const char *name;
    json_t *filter;
    json_object_foreach (all, name, filter) {
        struct gate_case *item = comparison_add(runs->comparison, name);
        item->filter = g_strdup(json_string_value(filter));
        case_classify(item, (struct case_status[]){{.present = json_object_get(old, name)},
                                                   {.present = json_object_get(new, name)}});
    }
    return true;
}

const struct executable_kind google_executables = {add_all_cases, sample};
