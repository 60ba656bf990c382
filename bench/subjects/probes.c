/* The machine's limits, as subjects that are timed among the rest. */
#include "subject.h"

#include <glib.h>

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

static team_work *arithmetic_of(size_t width)
{
#if defined(__x86_64__)
    if (width > 4)
        return width == 16 ? arithmetic16 : arithmetic8;
#endif
    return width == 1 ? arithmetic1 : arithmetic4;
}

static double time_probe(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    (void)stage;
    team_work *work = self->role == ROLE_BANDWIDTH ? run_stream : arithmetic_of(self->width);
    struct team_request request =
        openmp_team(self->variant.threads, solver_topology(fixture->solver));
    stopwatch_start(&fixture->watch);
    team_run(request, work, self->state);
    return stopwatch_stop(&fixture->watch);
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    (void)fixture;
    if (self->role == ROLE_ARITHMETIC)
        return SUBJECT_READY;
    const struct mix mix = *(const struct mix *)self->description;
    const size_t step_bytes = (mix.read + mix.updated + mix.written) * CACHE_LINE,
                 least_bytes = 16 << 20;
    /* An odd count keeps the streams in different cache sets. */
    const size_t steps = (size_t)self->units / step_bytes | 1, bytes = steps * step_bytes;
    struct stream *stream = self->state = g_new(struct stream, 1);
    *stream = (struct stream){mix, steps, least_bytes / bytes + 1, memory_allocate(bytes)};
    if (!stream->memory) {
        failure_write(failure, "there is no memory for it");
        return SUBJECT_SKIPPED;
    }
    memset(stream->memory, 1, bytes);
    self->units = (double)(bytes * stream->repeats);
    return SUBJECT_READY;
}

static void release(struct subject *self)
{
    struct stream *stream = self->state;
    if (stream)
        free(stream->memory);
    g_free(stream);
}

static struct subject probe(enum role role, int threads, double units)
{
    static const struct subject_ops ops = {prepare, NULL, time_probe, NULL, release};
    return (struct subject){.ops = &ops,
                            .role = role,
                            .stages = STAGE_BIT(TIMED_LIMIT),
                            .variant.threads = threads,
                            .units = units};
}

struct subject bandwidth_subject(size_t bytes, bool as_pairs, int threads)
{
    struct subject subject = probe(ROLE_BANDWIDTH, threads, (double)bytes);
    g_autofree char *size = g_strdup_printf("%zuKiB", (bytes + 1023) / 1024);
    subject.description = as_pairs ? &pair_mix : &sweep_mix;
    subject_set_name(&subject, "bandwidth", size);
    return subject;
}

struct subject arithmetic_subject(size_t width, int threads)
{
    struct subject subject =
        probe(ROLE_ARITHMETIC, threads, (double)width * CHAINS * CHAIN_STEPS * threads);
    g_autofree char *size = g_strdup_printf("lanes:%zu", width);
    subject.width = width;
    subject_set_name(&subject, "arithmetic", size);
    return subject;
}

struct subject skipped_limit(const char *reason)
{
    struct subject subject = probe(ROLE_BANDWIDTH, 1, 0);
    g_strlcpy(subject.name, "limits", sizeof subject.name);
    subject.reason_to_skip = reason;
    return subject;
}
