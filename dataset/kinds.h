/* The kinds of profile, the units of their totals, and the types of frames. To add a kind, define
 * it in a new file in kinds/ and list it in kinds/kinds.def. This is all of a file for --filewrite,
 * which is listed as KIND_OF_EVENTS(FILE_WRITE, file_write):
 *
 *     #include "dataset/kinds.h"
 *
 *     const kind_definition kind_file_write = {
 *         .name = "filewrite", .title = "File writes", .help = "Bytes written to files",
 *         .count_type = "file_writes", .total_type = "written_space", .unit = UNIT_BYTES,
 *         .events = {{"jdk.FileWrite", "bytesWritten"}},
 *     };
 */
#ifndef JFRKIT_DATASET_KINDS_H
#define JFRKIT_DATASET_KINDS_H

#include "dataset/java_names.h"

typedef enum {
#define KIND(NAME, name) KIND_##NAME,
#define KIND_OF_EVENTS KIND
#include "dataset/kinds/kinds.def"
#undef KIND
#undef KIND_OF_EVENTS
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

typedef struct {
    const char *event;       /* The type's full name. */
    const char *value_field; /* Summed as the total. NULL, with UNIT_SAMPLES, only counts events. */
    /* If `leaf` is set, stacks end in a frame [LEAF DETAIL]. DETAIL is the first of detail_fields,
     * each a string or a class, that has a value: "throw", {"thrownClass"} gives
     * [throw java.io.IOException]. */
    const char *leaf, *detail_fields[2];
} listed_event;

/* As the JVM names them. */
typedef struct {
    jfr_string class_name, method;
} named_frame;

typedef struct {
    const named_frame *frames; /* Leaf first. */
    size_t depth;
    bool truncated;
} named_stack;

enum {
    MAX_KIND_EVENTS = 10
};

typedef struct {
    const char *name;  /* Of its option, and wherever it is stored. */
    const char *title; /* Of its tab in a page. */
    const char *help;  /* Of its option. NULL if it has none. */
    /* Its types of values in pprof and OTLP. No two kinds share one: a server would add them up.
     * UNIT_SAMPLES needs no total_type. */
    const char *count_type, *total_type;
    profile_unit unit; /* Unless its source says otherwise. */
    bool is_sampled;   /* One event stands for many. */
    bool on_request;   /* Only a page holds it without being asked to. */
    bool shows_totals; /* Asked for alone, it is weighed by its totals. */

    /* For KIND_OF_EVENTS. */
    listed_event events[MAX_KIND_EVENTS + 1]; /* They end with an empty one. */
    /* If set, the events for which it is true count only inside a span. */
    bool (*is_idle)(const listed_event *event, jfr_string leaf, named_stack stack);
} kind_definition;

#define KIND(NAME, name) extern const kind_definition kind_##name;
#define KIND_OF_EVENTS KIND
#include "dataset/kinds/kinds.def"
#undef KIND
#undef KIND_OF_EVENTS

const kind_definition *kind_definition_of(profile_kind kind);

const char *kind_name(profile_kind kind);  /* "alloc" */
const char *kind_title(profile_kind kind); /* "Allocation" */
const char *unit_name(profile_unit unit);  /* "bytes" */

/* The KIND_BITs of those that are there without being asked for, with or without on_request. */
unsigned default_kinds(bool with_on_request);

/* Appends the name of the event's last frame. The definition must have a leaf. */
void put_leaf_name(jfr_buffer *out, const listed_event *definition, const jfr_event *event,
                   name_style style);

#endif
