#include "shrink/sizes.h"

#include "base/visible.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TYPES_SHOWN = 12,
    NAME_WIDTH = 42,
};

size_line *sizes_of_type(size_report *sizes, const char *name, bool is_event)
{
    if (!jfr_vec_reserve(&sizes->types, sizes->types.count + 1))
        return NULL;
    uint32_t number = jfr_intern(&sizes->names, name, strlen(name));
    if (number == JFR_ABSENT)
        return NULL;
    if (number == sizes->types.count)
        sizes->types.items[sizes->types.count++] = (type_sizes){
            .name = jfr_interner_key(&sizes->names, number).data, .is_event = is_event};
    return &sizes->types.items[number].line;
}

void sizes_free(size_report *sizes)
{
    jfr_interner_free(&sizes->names);
    jfr_vec_free(&sizes->types);
}

static void add_line(size_line *sum, const size_line *more)
{
    size_sum_add(&sum->before, more->before);
    size_sum_add(&sum->after, more->after);
}

static size_line sum_types(const size_report *sizes, bool events)
{
    size_line sum = {0};
    JFR_VEC_FOR_EACH (type, &sizes->types) {
        if (type->is_event == events)
            add_line(&sum, &type->line);
    }
    return sum;
}

size_line sizes_of_events(const size_report *sizes)
{
    size_line events = sum_types(sizes, true);
    size_sum_add(&events.before, sizes->undeclared);
    return events;
}

/* ---- The table ---- */

static void put_number(jfr_buffer *out, uint64_t value, int width)
{
    char digits[24], grouped[32];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, value), size = 0;
    for (int at = 0; at < count; at++) {
        if (at > 0 && (count - at) % 3 == 0)
            grouped[size++] = ',';
        grouped[size++] = digits[at];
    }
    jfr_buffer_printf(out, " %*.*s", width, size, grouped);
}

static void put_indented(int indent, const char *name, const size_line *line, jfr_buffer *out)
{
    jfr_buffer_printf(out, "%*s", indent, "");
    size_t width = (size_t)indent + jfr_buffer_put_visible(out, jfr_string_of(name));
    jfr_buffer_printf(out, "%*s", width < NAME_WIDTH ? (int)(NAME_WIDTH - width) : 0, "");
    put_number(out, line->before.bytes, 13);
    put_number(out, line->after.bytes, 13);
    if (line->before.bytes)
        jfr_buffer_printf(out, " %6.1f%%",
                          100.0 * (double)line->after.bytes / (double)line->before.bytes);
    else
        jfr_buffer_printf(out, " %7s", "-");
    if (line->before.count || line->after.count) {
        put_number(out, line->before.count, 12);
        put_number(out, line->after.count, 12);
    }
    jfr_buffer_put_u8(out, '\n');
}

void sizes_put_line(const char *name, const size_line *line, jfr_buffer *out)
{
    put_indented(0, name, line, out);
}

static int compare_largest_first(const void *left, const void *right)
{
    const type_sizes *a = left, *b = right;
    if (a->line.before.bytes != b->line.before.bytes)
        return a->line.before.bytes > b->line.before.bytes ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void put_types(const size_report *sizes, bool events, size_t shown, jfr_buffer *out)
{
    JFR_VEC(type_sizes) sorted = {0};
    JFR_VEC_FOR_EACH (type, &sizes->types) {
        if (type->is_event == events && (type->line.before.count || type->line.after.count))
            out->failed |= !jfr_vec_push(&sorted, *type);
    }
    jfr_vec_sort(&sorted, compare_largest_first);
    if (sorted.count - 1 <= shown)
        shown = sorted.count;
    size_line others = {0};
    for (size_t at = 0; at < sorted.count; at++) {
        if (at < shown)
            put_indented(2, sorted.items[at].name, &sorted.items[at].line, out);
        else
            add_line(&others, &sorted.items[at].line);
    }
    if (sorted.count > shown) {
        char name[48];
        snprintf(name, sizeof name, "%zu other types", sorted.count - shown);
        put_indented(2, name, &others, out);
    }
    jfr_vec_free(&sorted);
}

void sizes_put_table(const size_report *sizes, bool all, jfr_buffer *out)
{
    size_line events = sizes_of_events(sizes), constants = sum_types(sizes, false);
    size_sum_add(&constants.before, sizes->unreachable);
    size_sum_add(&constants.before, sizes->duplicate);
    size_line framing = sizes->chunks;
    uint64_t before = events.before.bytes + constants.before.bytes + sizes->metadata.before.bytes;
    framing.before.bytes -= JFR_MIN(before, framing.before.bytes);
    framing.after.bytes -= events.after.bytes + constants.after.bytes + sizes->metadata.after.bytes;

    jfr_buffer_printf(out, "%-*s %13s %13s %7s %12s %12s\n", NAME_WIDTH, "", "Bytes before",
                      "Bytes after", "Left", "Count before", "Count after");
    sizes_put_line("Events", &events, out);
    put_types(sizes, true, all ? SIZE_MAX : TYPES_SHOWN, out);
    if (sizes->undeclared.count)
        put_indented(2, "of undeclared types", &(size_line){.before = sizes->undeclared}, out);
    sizes_put_line("Constant pools", &constants, out);
    put_indented(2, "unreachable", &(size_line){.before = sizes->unreachable}, out);
    put_indented(2, "duplicate", &(size_line){.before = sizes->duplicate}, out);
    put_types(sizes, false, all ? SIZE_MAX : TYPES_SHOWN, out);
    sizes_put_line("Metadata", &sizes->metadata, out);
    sizes_put_line("Chunk and checkpoint headers", &framing, out);
    size_line total = {{0, sizes->chunks.before.bytes}, {0, sizes->chunks.after.bytes}};
    sizes_put_line("Total", &total, out);
}
