/* Counts and bytes by name, added up over chunks. Zeroed means empty. */
#ifndef JFRKIT_DATASET_TYPE_COUNTS_H
#define JFRKIT_DATASET_TYPE_COUNTS_H

#include "base/interner.h"
#include "dataset/dataset.h"

typedef struct {
    const char *name;
    uint64_t count, bytes;
} type_count;

typedef struct {
    jfr_interner names;
    JFR_VEC(type_count) entries;
    bool failed;
} type_counts;

void type_counts_add(type_counts *table, const char *name, uint64_t count, uint64_t bytes);

/* The greatest first. Nothing may be added afterwards. */
void type_counts_sort_by_count(type_counts *table);
void type_counts_sort_by_bytes(type_counts *table);

void type_counts_free(type_counts *table);

/* Adds the chunk's events by type. */
void type_counts_add_events(type_counts *table, const jfr_dataset_chunk *chunk);

/* For an empty selection: notes which events the recordings do hold. */
void note_nothing_selected(type_counts *events, const jfr_listener *listener);

#endif
