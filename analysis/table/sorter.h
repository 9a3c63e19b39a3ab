/* Sorts rows by keys of bytes, in bounded memory: what does not fit goes to a temporary file.
 * Equal keys keep their order, and empty keys come last. */
#ifndef JFRKIT_ANALYSIS_TABLE_SORTER_H
#define JFRKIT_ANALYSIS_TABLE_SORTER_H

#include "base/arena.h"
#include "base/output.h"
#include "base/text.h"
#include "base/vec.h"

#include <stdio.h>

typedef struct {
    bool ascending;
    uint64_t limit; /* How many of the first rows are wanted. */
    size_t memory_bytes;

    JFR_VEC(const struct sorted_row *) rows;
    jfr_arena memory;
    size_t held_bytes;
    uint64_t added;
    jfr_buffer last_wanted_key;
    bool has_enough;
    FILE *spill;
    JFR_VEC(uint64_t) run_ends;
} row_sorter;

static inline row_sorter sorter_make(bool ascending, uint64_t limit, size_t memory_bytes)
{
    return (row_sorter){.ascending = ascending, .limit = limit, .memory_bytes = memory_bytes};
}

/* False if enough rows are known that come before one with this key. */
bool sorter_wants(const row_sorter *sorter, jfr_string key);

jfr_status sorter_add(row_sorter *sorter, jfr_string key, jfr_string text, jfr_error *err);
jfr_status sorter_write(row_sorter *sorter, jfr_output *output, jfr_error *err);
void sorter_free(row_sorter *sorter);

#endif
