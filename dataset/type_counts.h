/* Counts and bytes by name, added up over chunks. Zeroed means empty. */
#ifndef JFRKIT_DATASET_TYPE_COUNTS_H
#define JFRKIT_DATASET_TYPE_COUNTS_H

#include "base/interner.h"
#include "dataset/scan.h"

typedef struct {
    const char *name;
    uint64_t count, bytes;
} census_entry;

typedef struct {
    jfr_interner names;
    JFR_VEC(census_entry) entries;
    bool failed;
} census;

void census_add(census *tally, const char *name, uint64_t count, uint64_t bytes);

/* The greatest first. Nothing may be added afterwards. */
void census_sort_by_count(census *tally);
void census_sort_by_bytes(census *tally);

void census_free(census *tally);

/* Adds the chunk's events by type. */
void census_add_events(census *tally, const walk_chunk *chunk);

/* For an empty selection: notes which events the recordings do hold. */
void say_nothing_selected(census *events, const message_sink *messages);

#endif
