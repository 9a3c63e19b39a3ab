/* Decoding a stack trace into columns of frames, and what its methods and frame types mean. */
#ifndef JFRKIT_DATASET_STACKS_H
#define JFRKIT_DATASET_STACKS_H

#include "base/text.h"
#include "base/vec.h"
#include "dataset/kinds.h"

#include <jfrkit/reader.h>

enum {
    MAX_STACK_DEPTH = 1 << 20,
    SMALL_FRAME_TYPE_IDS = 16,
};

/* Those that most readers can do without come last. */
enum {
    FRAME_METHOD,
    FRAME_KIND,
    FRAME_LINE,
    FRAME_BCI,
    FRAME_COLUMNS,
};

/* How one chunk stores stack traces of one type. It borrows from the chunk. */
typedef struct {
    const jfr_chunk *chunk;
    const jfr_type *type;
    const jfr_field *truncated, *frames, *frame_fields[FRAME_COLUMNS];
    uint8_t frame_types[SMALL_FRAME_TYPE_IDS];
    /* 0 unless a trace ends with its frames, and those are only varints. */
    size_t varints_per_frame;
    bool marks_hidden_methods;
} stack_layout;

stack_layout stack_layout_of(const jfr_chunk *chunk, const jfr_type *type);

/* One stack, leaf first: ids for methods and frame types, numbers for the rest. Zero it before the
 * first use, and use it again for the next stack. */
typedef struct {
    int64_t *columns[FRAME_COLUMNS];
    jfr_value array;
    size_t depth;
    bool truncated;
    bool failed; /* Memory ran out, now or earlier. */
    JFR_VEC(int64_t) storage;
} stack_frames;

/* Sets all but the columns. False if the trace is null or empty, or deeper than MAX_STACK_DEPTH. */
bool stack_open(const stack_layout *layout, jfr_value trace, stack_frames *out);

/* After that, fills the first column_count columns for at least the top frame_count frames. False,
 * with the depth 0, if they are damaged. */
bool stack_read_top(const stack_layout *layout, size_t frame_count, size_t column_count,
                    stack_frames *out);

/* Both, for all frames. */
static inline bool stack_read(const stack_layout *layout, jfr_value trace, size_t column_count,
                              stack_frames *out)
{
    return stack_open(layout, trace, out) && stack_read_top(layout, out->depth, column_count, out);
}

static inline void stack_frames_free(stack_frames *frames)
{
    jfr_vec_free(&frames->storage);
}

static inline jfr_value stack_method(const stack_layout *layout, int64_t id)
{
    return jfr_chunk_constant(layout->chunk, jfr_field_type(layout->frame_fields[FRAME_METHOD]),
                              (uint64_t)id);
}

/* By its description, which differs between producers. */
frame_type find_frame_type(const stack_layout *layout, uint64_t id);

static inline frame_type stack_frame_type(const stack_layout *layout, uint64_t id)
{
    return JFR_LIKELY(id < SMALL_FRAME_TYPE_IDS) ? layout->frame_types[id]
                                                 : find_frame_type(layout, id);
}

/* Whether the JVM hides it from stack traces, as it does a lambda's generated methods. */
bool method_is_hidden(const stack_layout *layout, jfr_value method);

/* Profilers give a C or kernel function its library, or nothing, as a class, and a descriptor that
 * no Java method can have. */
static inline bool is_native_descriptor(jfr_value descriptor)
{
    return jfr_string_ends_with(jfr_value_string(descriptor), ")L;");
}

#endif
