/* What both kinds of executable share. */
#include "paired_runs.h"

#include "suite/util/progress.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

extern char own_code[] __asm__("__executable_start"), own_code_end[] __asm__("etext");

/* Every process of a file runs from the same pages of the system's cache, and where those lie can
 * change a loop's time by 15%, even between two copies of one file. So it is read in anew. */
static void reload_from_disk(const char *path, struct random *random)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    /* Pages stay while they are dirty, or mapped, as they are if a side is this very program. */
    fdatasync(file);
    madvise(own_code, (uintptr_t)own_code_end - (uintptr_t)own_code, MADV_DONTNEED);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    /* The system hands back the pages that it has just freed, so the order must be new. */
    const size_t piece = 32768, pieces = size / piece + 1;
    uint32_t *order = g_new(uint32_t, pieces);
    random_order(random, order, pieces);
    for (size_t k = 0; k < pieces; k++)
        posix_fadvise(file, (off_t)(order[k] * piece), (off_t)piece, POSIX_FADV_WILLNEED);
    g_free(order);
    /* A case that waited for the disk would seem to sleep. */
    munmap(mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0), size);
    close(file);
}

static void add_words(GPtrArray *line, const char *const *words)
{
    while (words && *words)
        g_ptr_array_add(line, (char *)*words++);
}

bool process_start(struct process *process, const char *const *before, const char *const *after,
                   int cpu, struct failure *failure)
{
    struct paired_runs *runs = process->runs;
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    const uint64_t now = clock_ns();
    if (process->marks) {
        add_words(line, callgrind_words);
        add_words(line, process->marks->starts);
        add_words(line, process->marks->stops);
    } else if (4 * runs->reloading_ns <= now - runs->began) {
        /* A huge file or a slow disk gets no more than a quarter of the time. */
        reload_from_disk(runs->paths[process->side], &runs->random);
        runs->reloading_ns += clock_ns() - now;
    }
    g_ptr_array_add(line, runs->paths[process->side]);
    add_words(line, before);
    g_ptr_array_extend(line, runs->options->arguments, NULL, NULL);
    add_words(line, after);
    g_ptr_array_add(line, NULL);
    return subprocess_start_on(&process->subprocess, (const char **)line->pdata, cpu, failure);
}

bool process_wait(struct process *process,
                  enum subprocess_wait (*wait_for)(struct subprocess *, uint64_t))
{
    struct paired_runs *runs = process->runs;
    struct failure *fault = &process->fault;
    const enum subprocess_wait wait = wait_for(&process->subprocess, runs->deadline);
    const uint64_t waited = clock_ns() - process->subprocess.asked, grace_ns = 2e9, hung = 20;
    *fault->text = '\0';
    if (wait == SUBPROCESS_READY && process->side == OLD)
        runs->longest_wait = MAX(runs->longest_wait, waited);
    if (wait == SUBPROCESS_ENDED)
        subprocess_describe_end(&process->subprocess, fault->text, sizeof fault->text);
    if (wait == SUBPROCESS_LATE && process->side == NEW && runs->longest_wait > 0 &&
        waited > grace_ns + hung * runs->longest_wait)
        failure_write(fault, "it gave no answer in %.0f s, and OLD never took over %.2g s",
                      (double)waited * 1e-9, (double)runs->longest_wait * 1e-9);
    return wait == SUBPROCESS_READY;
}

void paired_runs_show_progress(const struct paired_runs *runs)
{
    const uint64_t millisecond = 1000000;
    progress_show("comparing", (clock_ns() - runs->began) / millisecond,
                  (runs->deadline - runs->began) / millisecond);
}
