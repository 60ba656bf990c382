/* A variant on a group of ranks, as a subject that rank 0 drives and the others serve. */
#ifndef CAROM_BENCH_SUBJECTS_GROUP_SUBJECT_H
#define CAROM_BENCH_SUBJECTS_GROUP_SUBJECT_H

#include "groups.h"

/* On a group of one it stays the lone variant that it was. */
struct subject subject_on_group(struct subject variant, const struct group *group);

/* The other ranks call the first, which returns once rank 0 has called the second. */
void serve_subjects(struct groups *groups);
void end_subjects(const struct groups *groups);

#endif
