/* Times a whole step of three Chipmunk spaces, collisions included, under cpSpaceStep and under
 * carom_space_step, and prints the quality of each beside its time. */
#include "carom_space.h"
#include "scenes.h"

#include <getopt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { STEPS_PER_ROUND = 10, ROUNDS = MEASURED_STEPS / STEPS_PER_ROUND };
enum { CHIPMUNK, CAROM, SIDES };
static const char *const side_names[SIDES] = {"cpSpaceStep", "carom_space_step"};

static const char usage[] = "usage: chipmunk_compare [--bodies N] [--threads N] [--csv]\n"
                            "  --bodies N   about how many in each scene; default 1000\n"
                            "  --threads N  Carom's; default 1, as cpSpaceStep has\n"
                            "  --csv        print the table as CSV\n";

struct options {
    int bodies, threads;
    bool csv;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Returns the seconds that a step took, on average. */
static double run(struct scene *scene, int side, int steps)
{
    double seconds = 0;
    for (int k = 0; k < steps; k++) {
        const double start = now();
        if (side == CHIPMUNK) {
            cpSpaceStep(scene->space, SCENE_DT);
        } else if (carom_space_step(scene->space, SCENE_DT) != CAROM_OK) {
            fprintf(stderr, "chipmunk_compare: %s\n", carom_space_error(scene->space, NULL));
            exit(1);
        }
        seconds += now() - start;
        scene_observe(scene);
    }
    return seconds / steps;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, ascending);
    return (values[(ROUNDS - 1) / 2] + values[ROUNDS / 2]) / 2;
}

static const struct {
    const char *name;
    int width, decimals;
} figures[] = {{"ms_per_step", 11, 3}, {"speedup", 7, 2},       {"sinking", 8, 2},
               {"jitter", 8, 2},       {"mean_overlap", 12, 2}, {"deepest_overlap", 15, 2},
               {"joint_gap", 9, 2}};
enum { FIGURES = sizeof figures / sizeof *figures };

static void print_heading(bool csv)
{
    printf(csv ? "%s,%s,%s" : "%-7s %7s  %-16s", "scene", "bodies", "step");
    for (int k = 0; k < FIGURES; k++)
        printf("%c%*s", csv ? ',' : ' ', csv ? 0 : figures[k].width, figures[k].name);
    putchar('\n');
}

static void print_figures(const double values[FIGURES], bool csv)
{
    for (int k = 0; k < FIGURES; k++) {
        if (csv && isnan(values[k]))
            putchar(',');
        else if (csv)
            printf(",%.5g", values[k]);
        else if (isnan(values[k]))
            printf(" %*s", figures[k].width, "-");
        else
            printf(" %*.*f", figures[k].width, figures[k].decimals, values[k]);
    }
    putchar('\n');
}

static void compare(enum scene_kind kind, const struct options *options)
{
    struct scene scenes[SIDES];
    for (int side = 0; side < SIDES; side++)
        scenes[side] = scene_create(kind, options->bodies, 20);
    carom_solver *solver = carom_space_solver(scenes[CAROM].space);
    if (carom_set_threads(solver, options->threads) != CAROM_OK) {
        fprintf(stderr, "chipmunk_compare: %s\n", carom_last_error(solver)->message);
        exit(2);
    }
    for (int side = 0; side < SIDES; side++)
        run(&scenes[side], side, SETTLING_STEPS);

    /* The two take turns, and turns at going first, so that a drift in the machine hits both. */
    double seconds[SIDES][ROUNDS], speedups[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < SIDES; turn++) {
            const int side = (round + turn) % SIDES;
            seconds[side][round] = run(&scenes[side], side, STEPS_PER_ROUND);
        }
        speedups[round] = seconds[CHIPMUNK][round] / seconds[CAROM][round];
    }

    for (int side = 0; side < SIDES; side++) {
        const struct quality *q = &scenes[side].quality;
        printf(options->csv ? "%s,%d,%s" : "%-7s %7d  %-16s", scene_names[kind],
               scenes[side].bodies, side_names[side]);
        print_figures((double[]){1000 * median(seconds[side]), side == CAROM ? median(speedups) : 1,
                                 q->sinking, q->jitter, q->mean_overlap, q->deepest_overlap,
                                 q->joint_gap},
                      options->csv);
        free_whole_space(scenes[side].space);
    }
    fflush(stdout);
}

static int read_count(const char *option, const char *text, long least, long most)
{
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < least || count > most) {
        fprintf(stderr,
                "chipmunk_compare: %s is \"%s\"; it must be a whole number from %ld to %ld\n",
                option, text, least, most);
        exit(2);
    }
    return (int)count;
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {{"bodies", required_argument, NULL, 'b'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"csv", no_argument, NULL, 'c'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct options options = {.bodies = 1000, .threads = 1};
    /* With the leading dash, a stray word comes back as an unknown option. */
    for (int found; (found = getopt_long(argc, argv, "-h", known, NULL)) != -1;) {
        if (found == 'b') {
            options.bodies = read_count("--bodies", optarg, 10, 1000000);
        } else if (found == 't') {
            options.threads = read_count("--threads", optarg, 1, CAROM_MAX_THREADS);
        } else if (found == 'c') {
            options.csv = true;
        } else {
            fputs(usage, found == 'h' ? stdout : stderr);
            exit(found == 'h' ? 0 : 2);
        }
    }
    return options;
}

/* A Chipmunk with assertions says so on the standard output, when it makes its first space. */
static void send_banner_to_stderr(void)
{
    const int output = dup(STDOUT_FILENO);
    if (output < 0)
        return;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    cpSpaceFree(cpSpaceNew());
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
}

int main(int argc, char **argv)
{
    const struct options options = read_options(argc, argv);
    send_banner_to_stderr();
    print_heading(options.csv);
    for (int kind = 0; kind < SCENE_KINDS; kind++)
        compare(kind, &options);
    if (!options.csv)
        puts("\nLengths are in thousandths of a box's side, and jitter is in those per second.");
    return fflush(stdout) != 0 || ferror(stdout);
}
