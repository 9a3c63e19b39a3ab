/* A query's plan. Most events are runs of varints, so a field is "the nth varint", and a mask of
 * where varints end finds it without a branch. */
#ifndef JFRKIT_READER_QUERY_H
#define JFRKIT_READER_QUERY_H

#include "reader/schema.h"

enum {
    DIRECT_TYPE_IDS = 1 << 14, /* All that two bytes can hold. */
    FRAMING_VARINTS = 2,       /* A record's size and type. */
    MAX_SELECTIONS = UINT16_MAX,
};

/* In these masks, bit n stands for the end of the record's nth varint. */
typedef struct {
    uint32_t tag;
    uint32_t column_count;
    uint64_t last_end; /* 0 where masks won't do. */
    uint64_t end_before[JFR_ROW_COLUMNS];
    bool needs_tidying; /* Some column is not a plain 64-bit number. */
    const jfr_field *fields[JFR_ROW_COLUMNS];
} selection;

struct jfr_query {
    const jfr_schema *schema;
    JFR_VEC(selection) selections; /* Entry 0 stands for "not selected". */
    jfr_idmap by_large_id;
    uint16_t by_small_id[DIRECT_TYPE_IDS];
};

/* What jfr_events_next_rows() does where there is no vector path. */
size_t jfr_events_next_rows_portable(jfr_events *events, const jfr_query *query, jfr_row *rows,
                                     size_t capacity);

#endif
