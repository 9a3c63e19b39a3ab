#include "dataset/stacks.h"

#include "dataset/producer.h"
#include "reader/columns.h"

frame_type find_frame_type(const stack_layout *layout, uint64_t id)
{
    static const struct {
        const char *description;
        frame_type type;
    } known[] = {
        /* HotSpot. */
        {"Interpreted", FRAME_INTERPRETED},
        {"JIT compiled", FRAME_COMPILED},
        {"Inlined", FRAME_INLINED},
        {"Native", FRAME_NATIVE},
        /* Profilers. */
        {"C++", FRAME_CPP},
        {"Kernel", FRAME_KERNEL},
        {"C1 compiled", FRAME_C1},
        /* OpenJ9. */
        {"INTERPRETED", FRAME_INTERPRETED},
        {"JIT", FRAME_COMPILED},
        {"JIT_INLINED", FRAME_INLINED},
        {"NATIVE", FRAME_NATIVE},
        /* GraalVM's native images. */
        {"AOT compiled", FRAME_COMPILED},
    };
    const jfr_type *type = jfr_field_type(layout->frame_fields[FRAME_KIND]);
    jfr_string description = jfr_value_string(jfr_chunk_constant(layout->chunk, type, id));
    for (size_t at = 0; at < JFR_COUNT_OF(known); at++) {
        if (jfr_string_is(description, known[at].description))
            return known[at].type;
    }
    /* Every producer numbers them alike, so a chunk that lost the pool still has its types. */
    return type && !description.data && id < FRAME_PLAIN ? (frame_type)id : FRAME_PLAIN;
}

stack_layout stack_layout_of(const jfr_chunk *chunk, const jfr_type *type)
{
    static const char *const names[] = {[FRAME_METHOD] = "method",
                                        [FRAME_KIND] = "type",
                                        [FRAME_LINE] = "lineNumber",
                                        [FRAME_BCI] = "bytecodeIndex"};
    stack_layout layout = {
        .chunk = chunk,
        .type = type,
        .truncated = jfr_type_find_field(type, "truncated"),
        .frames = jfr_type_find_field(type, "frames"),
        /* Datadog's profiler flags every Java method. */
        .marks_hidden_methods = producer_of(jfr_chunk_schema(chunk)) != PRODUCER_DATADOG,
    };
    layout.varints_per_frame = jfr_field_trailing_stride(layout.frames);
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        layout.frame_fields[column] =
            jfr_type_find_field(jfr_field_type(layout.frames), names[column]);
    for (uint64_t id = 0; id < SMALL_FRAME_TYPE_IDS; id++)
        layout.frame_types[id] = (uint8_t)find_frame_type(&layout, id);
    return layout;
}

/* Frames that are constants of their own, which no known producer writes, one by one. */
static bool read_frames_singly(const stack_layout *layout, jfr_value frames,
                               int64_t *const *columns)
{
    size_t at = 0;
    jfr_value frame;
    for (jfr_items items = jfr_value_items(frames); jfr_items_next(&items, &frame); at++) {
        for (size_t column = 0; column < FRAME_COLUMNS; column++) {
            const jfr_field *field = layout->frame_fields[column];
            columns[column][at] = jfr_field_is_constant(field)
                                      ? (int64_t)jfr_value_field_id(frame, field)
                                      : jfr_value_long(jfr_value_field(frame, field));
        }
    }
    return at == jfr_value_count(frames);
}

bool stack_open(const stack_layout *layout, jfr_value trace, stack_frames *out)
{
    out->array = jfr_value_field(trace, layout->frames);
    out->depth = out->array.kind == JFR_KIND_ARRAY ? jfr_value_count(out->array) : 0;
    out->truncated = jfr_value_long(jfr_value_field(trace, layout->truncated));
    return out->depth > 0 && out->depth <= MAX_STACK_DEPTH;
}

bool stack_read_top(const stack_layout *layout, size_t frame_count, size_t column_count,
                    stack_frames *out)
{
    size_t depth = out->depth;
    out->depth = 0;
    if (!jfr_vec_reserve(&out->storage, FRAME_COLUMNS * depth)) {
        out->failed = true;
        return false;
    }
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        out->columns[column] = out->storage.items + column * depth;
    if (!jfr_value_leading_columns(out->array, frame_count, layout->frame_fields, column_count,
                                   out->columns) &&
        !read_frames_singly(layout, out->array, out->columns))
        return false;
    out->depth = depth;
    return true;
}

bool method_is_hidden(const stack_layout *layout, jfr_value method)
{
    return layout->marks_hidden_methods && jfr_value_long(jfr_value_get(method, "hidden"));
}
