/* For each type of a chunk, the steps that copy a value of it. */
#ifndef JFRKIT_SHRINK_PLAN_H
#define JFRKIT_SHRINK_PLAN_H

#include "shrink/selection.h"

typedef enum {
    COPY_NUMBER, /* A varint of `bits` bits. */
    COPY_FIXED,  /* A boolean, byte, float or double of `bits` bits. */
    COPY_STRING,
    COPY_REFERENCE, /* To a constant of `type`. */
    COPY_OBJECT,    /* Of `type`, inline. */
    COPY_TYPE_ID,
    COPY_BLANK,     /* A string becomes empty. */
    COPY_NULL,      /* A reference becomes null. */
    COPY_TIMESTAMP, /* These two convert ticks to nanoseconds. */
    COPY_TIMESPAN,
    COPY_REFUSED, /* Ticks in a field of `type` that is no long, so not convertible. */
} copy_action;

typedef struct {
    uint8_t action; /* A copy_action. */
    uint8_t bits;
    uint8_t run; /* How many single COPY_NUMBER steps begin here, up to 8. */
    bool is_array;
    uint32_t type; /* An index. */
} copy_step;

/* What becomes of a pool's ids. jfrconv shows a thread's id as its tid, and goes by the numbers
 * in the pools that are kept whole. */
typedef enum {
    POOL_RENUMBERED,
    POOL_OF_THREADS,
    POOL_KEPT_WHOLE,
} pool_policy;

pool_policy pool_policy_of(const jfr_type *type);

/* A renamed thread needs a new id for the JDK to see the name, and its old id for jfrconv to show
 * as the tid. jfrconv reads 32 bits of an id, so it gets both: an alias has a count of the renames
 * in the bits above, and the pool has the thread under the plain id too. */
enum {
    ALIAS_SHIFT = 32,
    THREAD_ALIASES = 7,
};

typedef struct {
    const jfr_type *type;
    const copy_step *steps, *end;
    pool_policy policy;
    event_test test;
} copy_plan;

/* One plan per type of the chunk's schema, in the arena. NULL when memory runs out. */
copy_plan *plans_make(jfr_arena *arena, const jfr_chunk *chunk, const event_selection *selection);

#endif
