/* An executor lends threads to the solver for the length of a call. */
#ifndef CAROM_LIB_THREADS_EXECUTOR_H
#define CAROM_LIB_THREADS_EXECUTOR_H

/* One thread of a team. */
struct member {
    int index, size; /* the size granted, which may be less than was asked for */
};

typedef void team_work(struct member *self, void *context);

struct executor {
    /* Runs member 0 on the calling thread, and up to `threads` - 1 more on others. It returns once
     * all that started have ended. */
    void (*run)(const struct executor *self, int threads, team_work *work, void *context);
};

extern const struct executor openmp_executor;

/* Why OpenMP can lend no thread, or null. */
const char *openmp_obstacle(void);

/* What OMP_NUM_THREADS asks for, or 0 if it is not set. */
int openmp_threads_asked(void);

#endif
