/* The kinds of profile, the units of their totals, and the types of frames. */
#ifndef JFRKIT_DATASET_KINDS_H
#define JFRKIT_DATASET_KINDS_H

/* In the order in which a format that holds only one kind prefers them. */
typedef enum {
    KIND_CPU,
    KIND_CPU_TIME,
    KIND_WALL,
    KIND_ALLOC,
    KIND_LIVE,
    KIND_LOCK,
    KIND_NATIVE_LOCK,
    KIND_TRACE,
    KIND_NATIVE_MEMORY,
    KIND_EVENT,    /* --event */
    KIND_RETAINED, /* Live objects under their holders, from the GC root down. */
    KIND_TEXT,     /* Read from collapsed text or a page that does not say what it counts. */
    KIND_COUNT,
} profile_kind;

#define KIND_BIT(kind) (1u << (kind))

typedef enum {
    UNIT_SAMPLES,
    UNIT_NANOSECONDS,
    UNIT_BYTES,
    UNIT_SAMPLED_BYTES, /* The sizes of the sampled objects alone, not an estimate of all. */
    UNIT_PLAIN,         /* A field's sum, in no known unit. */
} profile_unit;

/* The first seven are numbered as async-profiler numbers them. */
typedef enum {
    FRAME_INTERPRETED,
    FRAME_COMPILED,
    FRAME_INLINED,
    FRAME_NATIVE,
    FRAME_CPP,
    FRAME_KERNEL,
    FRAME_C1,
    FRAME_PLAIN, /* No suffix: [no stack], a thread, a frame of collapsed text that had none. */
} frame_type;

const char *kind_name(profile_kind kind);  /* "alloc" */
const char *kind_title(profile_kind kind); /* "Allocation" */
const char *unit_name(profile_unit unit);  /* "bytes" */

#endif
