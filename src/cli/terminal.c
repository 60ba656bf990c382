#include "terminal.h"

#include "lib/internal.h"

#include <stdio.h>
#include <unistd.h>

static struct {
    char title[48];
    uint64_t began_ns, shown_ns;
    bool on_screen;
} meter;

/* A file's text may hold control codes, which a terminal would obey. */
static void print_message(const char *kind, const char *text)
{
    progress_end();
    fflush(stdout);
    fprintf(stderr, "carom: %s", kind);
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? '?' : *text, stderr);
    fputc('\n', stderr);
}

void print_error(const char *text)
{
    print_message("", text);
}

void print_warning(const char *text)
{
    print_message("warning: ", text);
}

void print_json(json_t *value)
{
    progress_end();
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(value);
}

void progress_title(const char *title)
{
    snprintf(meter.title, sizeof meter.title, "%s", title);
}

void progress_step(const char *title, size_t index, size_t count)
{
    char place[64];
    snprintf(place, sizeof place, "step %zu of %zu: ", index + 1, count);
    progress_title(title);
    meter.shown_ns = clock_ns();
    if (count > 1)
        print_message(place, title);
}

void print_progress(const char *doing, size_t done, size_t total)
{
    enum { BAR = 20 };
    if (done >= total) {
        fputs(meter.on_screen ? "\r\033[K" : "", stderr);
        meter.on_screen = false;
        return;
    }
    const uint64_t now = clock_ns();
    const bool terminal = isatty(STDERR_FILENO);
    if (done == 0)
        meter.began_ns = now;
    if (meter.shown_ns == 0)
        meter.shown_ns = now;
    if (now - meter.shown_ns < (terminal ? 100000000u : 10000000000u) || done == 0)
        return;
    meter.shown_ns = now;
    double left = (double)(now - meter.began_ns) * 1e-9 * (double)(total - done) / (double)done;
    if (terminal)
        fprintf(stderr, "\r\033[K%.30s %s [%-*.*s] %.0f s left", meter.title, doing, BAR,
                (int)(BAR * done / total), "####################", left);
    else
        fprintf(stderr, "carom: %s: %s, %zu%% done, %.0f s left\n", meter.title, doing,
                100 * done / total, left);
    meter.on_screen = terminal;
}
