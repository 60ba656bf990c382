/* Speaks as `carom serve` does, by default in the first release. Its variables say how: those that
 * change a case change that of the kernel scalar. */
#include <jansson.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *text(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static double setting(const char *name, double otherwise)
{
    return *text(name) ? strtod(text(name), NULL) : otherwise;
}

static void say(json_t *line)
{
    json_dumpf(line, stdout, 0);
    putchar('\n');
    fflush(stdout);
    json_decref(line);
}

static json_t *greeting(void)
{
    json_t *cases = json_object();
    if (!setting("DROPS", 0))
        json_object_set_new(cases, "pile/200/sweep/scalar/colour/threads:1",
                            json_pack("{s:i}", "threads", 1));
    json_object_set_new(cases, "pile/200/sweep/autovec/colour/threads:1",
                        json_pack("{s:i}", "threads", 1));
    return json_pack("{s:i, s:{s:s}, s:s, s:o, s:o*}", "protocol", 1, "context", "compiler",
                     text("COMPILER"), "checksum", "1", "cases", cases, "times_means",
                     setting("MEANS", 0) ? json_true() : NULL);
}

/* With NOISY, processes are fast and slow by turns. */
static double luck_of_process(void)
{
    FILE *processes = setting("NOISY", 0) ? fopen("noisy", "a") : NULL;
    if (!processes)
        return 1;
    fputc('.', processes);
    const double luck = ftell(processes) % 2 ? 2 : 0.5;
    fclose(processes);
    return luck;
}

/* One call in EVERY bears the EXTRA of them all. A turn's first call is its warm-up. */
static json_t *time_turn(const json_t *request, bool altered, double luck)
{
    static long call;
    const long every = lround(setting("EVERY", 1));
    const double factor = setting("FACTOR", 1), extra = (double)every * setting("EXTRA", 0);
    const int calls =
        2 + (int)fmin(1e6 * json_number_value(json_object_get(request, "seconds")), 99);
    double sum = 0, least = INFINITY;
    for (int k = 0; k < calls; k++) {
        const double cost = 1000 * luck * (altered ? factor + (++call % every ? 0 : extra) : 1);
        sum += cost;
        least = k > 0 ? fmin(least, cost) : least;
    }
    if (setting("MEANS", 0) && json_is_true(json_object_get(request, "mean")))
        return json_pack("{s:f, s:i}", "ns", sum / calls, "calls", calls);
    return json_pack("{s:f}", "ns", least);
}

static json_t *answer_to(const json_t *request, double luck)
{
    const bool checks = json_object_get(request, "check");
    const char *name = json_string_value(json_object_get(request, checks ? "check" : "time"));
    const bool altered = strstr(name, "scalar");
    const char *fault = altered ? text("FAULT") : "";
    if (strcmp(fault, checks ? "crash-in-check" : "crash") == 0) {
        fputs("out of luck\n", stderr);
        _exit(1);
    }
    if (strcmp(fault, "mumbles") == 0)
        return json_object();
    if (checks && strcmp(fault, "wrong") == 0)
        return json_pack("{s:s}", "failed", "cone");
    if (checks)
        return json_pack("{s:s}", "checksum", strcmp(fault, "bits") == 0 ? "2" : "1");
    if (strcmp(fault, "hang") == 0)
        sleep(600);
    return time_turn(request, altered, luck);
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "serve") != 0) {
        puts("Usage: carom COMMAND\n  serve");
        return 0;
    }
    say(greeting());
    const double luck = luck_of_process();
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        json_t *request = json_loads(line, 0, NULL);
        say(answer_to(request, luck));
        json_decref(request);
    }
    return 0;
}
