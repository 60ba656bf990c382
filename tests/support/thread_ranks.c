#include "thread_ranks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum call { SUM = REDUCE_SUM, MOST = REDUCE_MOST, ALL_TO_ALL, BROADCAST, SPLIT, SLEEP };

struct arrival {
    enum call call;
    size_t size;
    int root;
    void *data;
    const int64_t *to_each;
};

struct job {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int running, waiting; /* those that have seen the latest change */
    unsigned changes;
    rank_work *work;
    void *context;
};

struct group {
    struct job *job;
    int open, arrived;
    unsigned rounds;
    struct arrival arrivals[MOST_THREAD_RANKS];
    const struct message *posted[MOST_THREAD_RANKS][MOST_THREAD_RANKS]; /* from, and to */
};

struct thread_rank {
    struct transport transport;
    struct group *group;
};

static void require(bool holds, const char *fault)
{
    if (holds)
        return;
    fprintf(stderr, "ranks: %s\n", fault);
    abort();
}

static void announce(struct job *job)
{
    job->waiting = 0;
    job->changes++;
    pthread_cond_broadcast(&job->changed);
}

static void await_change(struct job *job)
{
    require(++job->waiting < job->running, "all are waiting, so MPI would hang");
    for (const unsigned seen = job->changes; job->changes == seen;)
        pthread_cond_wait(&job->changed, &job->lock);
}

static struct group *group_of(struct transport *self)
{
    return ((struct thread_rank *)self)->group;
}

static void exchange(struct transport *self, const struct message *out, size_t sends,
                     struct message *in, size_t receives)
{
    struct group *group = group_of(self);
    bool has_come[MOST_THREAD_RANKS] = {false};
    pthread_mutex_lock(&group->job->lock);
    for (size_t k = 0; k < sends; k++) {
        require(out[k].rank != self->rank && !group->posted[self->rank][out[k].rank],
                "a rank sends to itself, or twice to another");
        group->posted[self->rank][out[k].rank] = &out[k];
    }
    announce(group->job);
    for (bool is_done = false; !is_done;) {
        is_done = true;
        for (size_t k = 0; k < receives; k++) {
            const struct message **sent = &group->posted[in[k].rank][self->rank];
            if (!has_come[k] && *sent) {
                require((*sent)->bytes <= in[k].bytes, "a message is longer than its room");
                if ((in[k].bytes = (*sent)->bytes) > 0)
                    memcpy(in[k].data, (*sent)->data, in[k].bytes);
                *sent = NULL;
                has_come[k] = true;
                announce(group->job);
            }
            is_done &= has_come[k];
        }
        for (size_t k = 0; k < sends; k++)
            is_done &= !group->posted[self->rank][out[k].rank];
        if (!is_done)
            await_change(group->job);
    }
    pthread_mutex_unlock(&group->job->lock);
}

static struct group *new_group(struct job *job, int ranks)
{
    struct group *group = calloc(1, sizeof *group);
    require(group, "out of memory");
    group->job = job;
    group->open = ranks;
    return group;
}

/* By the last to arrive, for all. */
static void complete(struct group *group, int ranks)
{
    const struct arrival *all = group->arrivals, first = all[0];
    for (int rank = 0; rank < ranks; rank++) {
        require(all[rank].call == first.call && all[rank].size == first.size &&
                    all[rank].root == first.root,
                "their collective calls differ");
        int64_t *into = first.data, *own = all[rank].data;
        for (size_t k = 0; first.call <= MOST && rank > 0 && k < first.size / sizeof *own; k++)
            into[k] = first.call == SUM ? into[k] + own[k] : own[k] > into[k] ? own[k] : into[k];
        for (int other = 0; first.call == ALL_TO_ALL && other < ranks; other++)
            own[other] = all[other].to_each[rank];
        if (first.call == SPLIT)
            *(struct group **)all[rank].data =
                rank > 0 ? *(struct group **)first.data : new_group(group->job, first.root);
    }
    for (int rank = 0; first.size > 0 && rank < ranks; rank++)
        memmove(all[rank].data, all[first.root].data, first.size);
}

static void meet(struct transport *self, struct arrival arrival)
{
    struct group *group = group_of(self);
    pthread_mutex_lock(&group->job->lock);
    const unsigned round = group->rounds;
    group->arrivals[self->rank] = arrival;
    if (++group->arrived == self->ranks) {
        complete(group, self->ranks);
        group->arrived = 0;
        group->rounds++;
        announce(group->job);
    }
    while (group->rounds == round)
        await_change(group->job);
    pthread_mutex_unlock(&group->job->lock);
}

static void reduce(struct transport *self, enum reduction reduction, int64_t *values, size_t count)
{
    meet(self, (struct arrival){(enum call)reduction, count * sizeof *values, 0, values, NULL});
}

static void all_to_all(struct transport *self, const int64_t *to_each, int64_t *from_each)
{
    meet(self, (struct arrival){ALL_TO_ALL, 0, 0, from_each, to_each});
}

static void broadcast(struct transport *self, int root, void *data, size_t bytes)
{
    meet(self, (struct arrival){BROADCAST, bytes, root, data, NULL});
}

static void sleep_until_all(struct transport *self)
{
    meet(self, (struct arrival){SLEEP, 0, 0, NULL, NULL});
}

static void close_rank(struct transport *self)
{
    struct group *group = group_of(self);
    struct job *job = group->job;
    pthread_mutex_lock(&job->lock);
    if (--group->open == 0)
        free(group);
    pthread_mutex_unlock(&job->lock);
    free(self);
}

static struct transport *split(struct transport *self, int ranks);

static struct transport *new_rank(struct group *group, int rank, int ranks)
{
    struct thread_rank *made = malloc(sizeof *made);
    require(made, "out of memory");
    *made = (struct thread_rank){{rank, ranks, ranks, true, exchange, reduce, all_to_all, broadcast,
                                  split, sleep_until_all, close_rank},
                                 group};
    return &made->transport;
}

static struct transport *split(struct transport *self, int ranks)
{
    struct group *group = NULL;
    meet(self, (struct arrival){SPLIT, 0, ranks, &group, NULL});
    return self->rank < ranks ? new_rank(group, self->rank, ranks) : NULL;
}

static void *run_rank(void *transport)
{
    struct job *job = group_of(transport)->job;
    job->work(transport, job->context);
    pthread_mutex_lock(&job->lock);
    job->running--;
    announce(job);
    pthread_mutex_unlock(&job->lock);
    return NULL;
}

void run_on_ranks(int ranks, rank_work *work, void *context)
{
    struct job job = {
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, ranks, 0, 0, work, context};
    require(ranks > 0 && ranks <= MOST_THREAD_RANKS, "there are too many");
    struct group *group = new_group(&job, ranks);
    pthread_t threads[MOST_THREAD_RANKS];
    for (int rank = 0; rank < ranks; rank++)
        require(pthread_create(&threads[rank], NULL, run_rank, new_rank(group, rank, ranks)) == 0,
                "a thread did not start");
    for (int rank = 0; rank < ranks; rank++)
        pthread_join(threads[rank], NULL);
}
