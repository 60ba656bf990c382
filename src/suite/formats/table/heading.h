/* From a heading such as "Radius (mm)" or "omega_rpm" to the column that it names. */
#ifndef CAROM_SUITE_FORMATS_TABLE_HEADING_H
#define CAROM_SUITE_FORMATS_TABLE_HEADING_H

#include "units.h"

enum key_use {
    KEY_IS_STORED,  /* in the set, from which it is written again */
    KEY_IS_CARRIED, /* as the user's own columns are, for the set does not hold it */
    KEY_IS_CHECKED, /* and carried; its unit does not matter */
};

/* What a number in a table of one row may be, and the type in which the set keeps it. */
struct limits {
    enum { OF_DOUBLES, OF_INTS, OF_FLAGS } type;
    double least, most;
    const char *advice;
};

/* A column that Carom knows. */
struct key {
    const char *const *name; /* null for one that only the other space has */
    enum quantity quantity;
    const char *other_names; /* with spaces between; may be null */
    enum key_use use;
    int group;           /* keys of one group above 0 are ways to give the same thing */
    const char *instead; /* of a column of the other space: what takes its place in this one */
    const struct limits *limits; /* of a number in a table of one row */
    size_t offset;               /* of that number in struct set */
};

#define KEY_NAME(text) (&(const char *const){text})

struct heading {
    int key;          /* -1 if there is none */
    bool has_suffix;  /* the unit is not in brackets, so it may be only a part of some other name */
    const char *unit; /* the end of the text; it may be "", or no known unit if it is in brackets */
};

/* Case and punctuation do not count. */
struct heading heading_parse(const char *text, const struct key *keys, size_t key_count);

/* Columns that stay the user's own, but that say how to take the rows. */
enum { NOTED_FRAME, NOTED_TIME, NOTED_TRACK, NOTED_MOLECULE, NOTED_CLUMP, NOTED_KEYS };
extern const struct key noted_keys[NOTED_KEYS];

#endif
