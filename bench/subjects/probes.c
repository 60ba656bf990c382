#include "probes.h"

#include "lib/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Cache lines in one step of the stream: read, read and written, written alone. */
struct mix {
    size_t read, updated, written;
};

static const struct mix sweep_mix = {13, 4, 0}, pair_mix = {10, 6, 2};

struct stream {
    struct mix mix;
    size_t steps, repeats;
    char *memory;
};

enum { CHAINS = 12, CHAIN_STEPS = 20000 };

/* Each line of the mix is a stream of its own: a core fetches many streams faster than one. */
#define DEFINE_PROBES(width, target)                                                               \
    typedef float floats##width __attribute__((vector_size(4 * (width))));                         \
    typedef uint32_t words##width __attribute__((vector_size(4 * (width))));                       \
    target __attribute__((always_inline)) static inline void mix##width(                           \
        char *at, const char *end, size_t apart, struct mix mix)                                   \
    {                                                                                              \
        for (; at < end; at += sizeof(words##width)) {                                             \
            words##width sum = {0};                                                                \
            char *next = at;                                                                       \
            _Pragma("GCC unroll 16") for (size_t k = 0; k < mix.read; k++, next += apart) sum |=   \
                *(words##width *)next;                                                             \
            _Pragma("GCC unroll 16") for (size_t k = 0; k < mix.updated; k++, next += apart) *     \
                (words##width *)next ^= sum;                                                       \
            _Pragma("GCC unroll 16") for (size_t k = 0; k < mix.written; k++, next += apart) *     \
                (words##width *)next = sum;                                                        \
        }                                                                                          \
    }                                                                                              \
    target static void stream##width(const struct stream *stream, struct range share)              \
    {                                                                                              \
        char *begin = stream->memory + share.begin * CACHE_LINE,                                   \
             *end = stream->memory + share.end * CACHE_LINE;                                       \
        if (stream->mix.written)                                                                   \
            mix##width(begin, end, stream->steps *CACHE_LINE, pair_mix);                           \
        else                                                                                       \
            mix##width(begin, end, stream->steps *CACHE_LINE, sweep_mix);                          \
    }                                                                                              \
    DEFINE_ARITHMETIC(width, floats##width, target)

/* HIDE keeps the compiler from merging or dropping any of the work. */
#define DEFINE_ARITHMETIC(width, type, target)                                                     \
    target static void arithmetic##width(struct member *self, void *context)                       \
    {                                                                                              \
        (void)self;                                                                                \
        (void)context;                                                                             \
        type one = (type){0} + 1, x[CHAINS];                                                       \
        HIDE(one);                                                                                 \
        _Pragma("GCC unroll 16") for (size_t k = 0; k < CHAINS; k++) x[k] = one;                   \
        for (size_t step = 0; step < CHAIN_STEPS; step++) {                                        \
            _Pragma("GCC unroll 16") for (size_t k = 0; k < CHAINS; k++)                           \
            {                                                                                      \
                x[k] = k % 2 ? x[k] + one : x[k] * one;                                            \
                HIDE(x[k]);                                                                        \
            }                                                                                      \
        }                                                                                          \
    }

#if defined(__x86_64__)
#define HIDE(x) __asm__ volatile("" : "+x"(x))
DEFINE_PROBES(8, __attribute__((target("avx2"))))
DEFINE_PROBES(16, __attribute__((target("avx512f"))))
#elif defined(__aarch64__)
#define HIDE(x) __asm__ volatile("" : "+w"(x))
#else
#define HIDE(x) __asm__ volatile("" : "+m"(x))
#endif
DEFINE_PROBES(4, )
DEFINE_ARITHMETIC(1, float, )

size_t widest_probe(void)
{
    return cpu_features().avx512 ? 16 : cpu_features().avx2 ? 8 : 4;
}

static void run_stream(struct member *self, void *context)
{
    const struct stream *stream = context;
    void (*widest)(const struct stream *, struct range) = stream4;
#if defined(__x86_64__)
    widest = widest_probe() == 16 ? stream16 : widest_probe() == 8 ? stream8 : stream4;
#endif
    for (size_t k = 0; k < stream->repeats; k++)
        widest(stream, team_share(self, stream->steps, 1));
}

static double time_team(const struct subject *self, struct fixture *fixture, team_work *work)
{
    struct team_request request =
        openmp_team(self->variant.threads, solver_topology(fixture->solver));
    stopwatch_start(&fixture->watch);
    team_run(request, work, self->state);
    return stopwatch_stop(&fixture->watch);
}

static enum readiness prepare_stream(struct subject *self, struct fixture *fixture,
                                     struct failure *failure)
{
    (void)fixture;
    const struct mix mix = *(const struct mix *)self->description;
    const size_t step_bytes = (mix.read + mix.updated + mix.written) * CACHE_LINE,
                 least_bytes = 16 << 20;
    /* An odd count keeps the streams in different cache sets. */
    const size_t steps = (size_t)self->units / step_bytes | 1, bytes = steps * step_bytes;
    struct stream *stream = self->state = malloc(sizeof *stream);
    if (stream)
        *stream = (struct stream){mix, steps, least_bytes / bytes + 1, memory_allocate(bytes)};
    if (!stream || !stream->memory) {
        failure_write(failure, "there is no memory for it");
        return SUBJECT_SKIPPED;
    }
    memset(stream->memory, 1, bytes);
    self->units = (double)(bytes * stream->repeats);
    return SUBJECT_READY;
}

static double time_stream(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    (void)stage;
    return time_team(self, fixture, run_stream);
}

static void release_stream(struct subject *self)
{
    struct stream *stream = self->state;
    if (stream)
        free(stream->memory);
    free(stream);
}

struct subject bandwidth_subject(size_t bytes, bool as_pairs, int threads)
{
    static const struct subject_ops ops = {prepare_stream, NULL, time_stream, release_stream};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_BANDWIDTH,
                              .stages = STAGE_BIT(TIMED_LIMIT),
                              .variant.threads = threads,
                              .description = as_pairs ? &pair_mix : &sweep_mix,
                              .units = (double)bytes};
    char size[32];
    snprintf(size, sizeof size, "%zuKiB", (bytes + 1023) / 1024);
    subject_set_name(&subject, "bandwidth", size);
    return subject;
}

static enum readiness prepare_arithmetic(struct subject *self, struct fixture *fixture,
                                         struct failure *failure)
{
    (void)fixture;
    (void)failure;
    self->units = (double)self->width * CHAINS * CHAIN_STEPS * self->variant.threads;
    return SUBJECT_READY;
}

static double time_arithmetic(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    (void)stage;
    team_work *work = self->width == 1 ? arithmetic1 : arithmetic4;
#if defined(__x86_64__)
    work = self->width == 16 ? arithmetic16 : self->width == 8 ? arithmetic8 : work;
#endif
    return time_team(self, fixture, work);
}

struct subject arithmetic_subject(size_t width, int threads)
{
    static const struct subject_ops ops = {prepare_arithmetic, NULL, time_arithmetic, NULL};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_ARITHMETIC,
                              .stages = STAGE_BIT(TIMED_LIMIT),
                              .variant.threads = threads,
                              .width = width};
    char size[32];
    snprintf(size, sizeof size, "lanes:%zu", width);
    subject_set_name(&subject, "arithmetic", size);
    return subject;
}
