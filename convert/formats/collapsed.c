/* Collapsed stacks: "frame;frame;frame value", or with a diff "frame;frame;frame base new". */
#include "convert/formats/collapsed_lines.h"
#include "convert/formats/series.h"
#include "convert/formats/text_frames.h"

#include <math.h>

static line_values *values_of(const collapsed_lines *lines, const sorted_path *path)
{
    return &lines->values[path->owner];
}

static line_values sum_of(const collapsed_lines *lines)
{
    line_values sum = {0};
    JFR_VEC_FOR_EACH (path, &lines->paths) {
        sum.base = add_clamped(sum.base, values_of(lines, path)->base);
        sum.value = add_clamped(sum.value, values_of(lines, path)->value);
    }
    return sum;
}

/* Each line gets the difference of two running sums, so the rounding errors do not add up. */
static void scale_base_to_new_total(collapsed_lines *lines)
{
    line_values sum = sum_of(lines);
    if (sum.base <= 0 || sum.value <= 0)
        return;
    int64_t base_so_far = 0;
    __int128_t scaled_so_far = 0;
    JFR_VEC_FOR_EACH (path, &lines->paths) {
        line_values *values = values_of(lines, path);
        base_so_far = add_clamped(base_so_far, values->base);
        __int128_t scaled = ((__int128_t)base_so_far * sum.value + sum.base / 2) / sum.base;
        values->base = (int64_t)JFR_MAX(JFR_MIN(scaled - scaled_so_far, INT64_MAX), INT64_MIN);
        scaled_so_far = scaled;
    }
}

/* The same paths with steps that stand for bare names, which is how a flame graph joins frames. */
static bool name_paths(const collapsed_lines *lines, sorted_path *paths, jfr_arena *memory)
{
    jfr_interner names = {0};
    uint32_t *name_of = jfr_arena_zeroed(memory, lines->words.count, sizeof *name_of);
    bool ok = name_of != NULL;
    for (size_t rank = 0; ok && rank < lines->words.count; rank++) {
        jfr_string name = {lines->words.items[rank].data, lines->words.items[rank].size - 1};
        take_type_suffix(&name);
        name_of[rank] = jfr_intern_borrowed(&names, name.data, name.size);
        ok = name_of[rank] != JFR_ABSENT;
    }
    for (size_t index = 0; ok && index < lines->paths.count; index++) {
        paths[index] = lines->paths.items[index];
        uint32_t *steps = jfr_arena_alloc(memory, paths[index].length * sizeof *steps);
        ok = steps != NULL;
        for (uint32_t at = 0; ok && at < paths[index].length; at++)
            steps[at] = name_of[paths[index].steps[at]];
        paths[index].steps = steps;
    }
    jfr_interner_free(&names);
    return ok;
}

/* The end of the run of sorted paths that begin with paths[first]. ends holds it for later ones. */
static size_t end_of_subtree(const sorted_path *paths, size_t count, const size_t *ends,
                             size_t first)
{
    size_t end = first + 1;
    while (end < count && paths[end].shared >= paths[first].length)
        end = ends[end];
    return end;
}

/* Zeroes each line whose last frame, with all that it calls, is narrower than the limit. */
static bool drop_narrow_lines(collapsed_lines *lines, const format_options *options)
{
    size_t count = lines->paths.count;
    jfr_arena memory = {0};
    sorted_path *paths = jfr_arena_zeroed(&memory, count, sizeof *paths);
    size_t *ends = jfr_arena_zeroed(&memory, count, sizeof *ends);
    line_values *from_here = jfr_arena_zeroed(&memory, count + 1, sizeof *from_here);
    bool ok = paths && ends && from_here && name_paths(lines, paths, &memory) &&
              sort_paths(paths, count, options->jobs);
    for (size_t at = count; ok && at-- > 0;) {
        const line_values *own = values_of(lines, &paths[at]);
        ends[at] = end_of_subtree(paths, count, ends, at);
        from_here[at] = (line_values){add_clamped(from_here[at + 1].base, own->base),
                                      add_clamped(from_here[at + 1].value, own->value)};
    }
    for (size_t at = 0, first_equal = 0; ok && at < count; at++) {
        if (paths[at].shared < paths[at].length)
            first_equal = at;
        const line_values *from = &from_here[first_equal], *to = &from_here[ends[first_equal]];
        double share = options->asked->min_width_percent / 100;
        bool wide_before = from_here[0].base > 0 && (double)from->base - (double)to->base >=
                                                        floor((double)from_here[0].base * share);
        bool wide_now = from_here[0].value > 0 && (double)from->value - (double)to->value >=
                                                      floor((double)from_here[0].value * share);
        if (!wide_before && !wide_now)
            *values_of(lines, &paths[at]) = (line_values){0};
    }
    jfr_arena_free(&memory);
    return ok;
}

static void put_values(jfr_buffer *out, line_values values, bool is_diff)
{
    if (is_diff) {
        jfr_buffer_put_signed(out, values.base);
        jfr_buffer_put_u8(out, ' ');
    }
    jfr_buffer_put_signed(out, values.value);
}

/* With the frames "a" and "a 5b", the order of two lines depends on a value, which the sort
 * ignores. */
static bool order_depends_on_values(const collapsed_lines *lines)
{
    for (size_t rank = 1; rank < lines->words.count; rank++) {
        jfr_string shorter = lines->words.items[rank - 1], longer = lines->words.items[rank];
        if (shorter.size < longer.size && memcmp(shorter.data, longer.data, shorter.size) == 0)
            return true;
    }
    return false;
}

typedef struct {
    const collapsed_lines *lines;
    bool is_diff;
    jfr_buffer texts[2];
} line_comparison;

static int compare_as_text(const void *a, const void *b, void *context)
{
    line_comparison *comparison = context;
    const sorted_path *paths[] = {a, b};
    uint32_t at = 0;
    while (at + 1 < paths[0]->length && paths[0]->steps[at] == paths[1]->steps[at])
        at++;
    for (size_t side = 0; side < 2; side++) {
        jfr_buffer *text = &comparison->texts[side];
        text->size = 0;
        jfr_buffer_put_string(text, comparison->lines->words.items[paths[side]->steps[at]]);
        if (at + 1 == paths[side]->length)
            put_values(text, *values_of(comparison->lines, paths[side]), comparison->is_diff);
    }
    return jfr_string_compare(jfr_buffer_string(&comparison->texts[0]),
                              jfr_buffer_string(&comparison->texts[1]));
}

static bool sort_as_text(collapsed_lines *lines, bool is_diff)
{
    line_comparison comparison = {.lines = lines, .is_diff = is_diff};
    qsort_r(lines->paths.items, lines->paths.count, sizeof *lines->paths.items, compare_as_text,
            &comparison);
    JFR_VEC_FOR_EACH (path, &lines->paths)
        path->shared = 0;
    bool ok = !comparison.texts[0].failed && !comparison.texts[1].failed;
    jfr_buffer_free(&comparison.texts[0]);
    jfr_buffer_free(&comparison.texts[1]);
    return ok;
}

/* A small file can put a very long name in very many frames. */
static jfr_status check_size(const collapsed_lines *lines, jfr_error *err)
{
    enum {
        FREE_BYTES = 1 << 30,
        BYTES_PER_LINE = 128 << 10
    };
    const jfr_string *words = lines->words.items;
    const sorted_path *previous = NULL;
    uint64_t line_bytes = 0;
    double all_bytes = 0;
    JFR_VEC_FOR_EACH (path, &lines->paths) {
        for (uint32_t at = path->shared; previous && at < previous->length; at++)
            line_bytes -= words[previous->steps[at]].size;
        for (uint32_t at = path->shared; at < path->length; at++)
            line_bytes += words[path->steps[at]].size;
        all_bytes += (double)line_bytes;
        previous = path;
    }
    if (all_bytes <= FREE_BYTES + (double)lines->paths.count * BYTES_PER_LINE)
        return JFR_OK;
    return jfr_fail(err, JFR_LIMIT,
                    "the collapsed text would take %.1f GiB in only %zu lines; "
                    "the other formats store each name once",
                    all_bytes / (1 << 30), lines->paths.count);
}

/* Each line keeps what it shares with the one before, and adds the rest. */
static bool write_lines(const collapsed_lines *lines, bool is_diff, jfr_output *output)
{
    jfr_buffer line = {0}, out = {0};
    JFR_VEC(size_t) word_ends = {0};
    bool ok = true;
    JFR_VEC_FOR_EACH (path, &lines->paths) {
        ok = jfr_vec_reserve(&word_ends, path->length) && word_ends.items && !line.failed;
        if (!ok)
            break;
        line.size = path->shared ? word_ends.items[path->shared - 1] : 0;
        for (uint32_t at = path->shared; at < path->length; at++) {
            jfr_buffer_put_string(&line, lines->words.items[path->steps[at]]);
            word_ends.items[at] = line.size;
        }
        line_values values = *values_of(lines, path);
        if (values.base == 0 && values.value == 0)
            continue;
        jfr_buffer_put_string(&out, jfr_buffer_string(&line));
        put_values(&out, values, is_diff);
        jfr_buffer_put_u8(&out, '\n');
        if (!jfr_output_drain_if_full(output, &out))
            break;
    }
    jfr_output_drain(output, &out);
    ok &= !line.failed;
    jfr_buffer_free(&line);
    jfr_buffer_free(&out);
    jfr_vec_free(&word_ends);
    return ok;
}

static jfr_status write_collapsed(profile *model, const format_options *options, jfr_output *output,
                                  jfr_error *err)
{
    profile_kind kind = first_kind_with_samples(model, options->first_kind);
    if (model->series[kind].samples.count == 0)
        return JFR_OK;
    JFR_TRY(check_repeated_frames(model, kind, err));
    collapsed_lines lines;
    bool ok = collapsed_lines_build(&lines, model, kind, options);
    if (ok && options->diff && format_asked(options, JFR_CONVERT_NORMALIZE))
        scale_base_to_new_total(&lines);
    if (ok && options->asked->min_width_percent > 0)
        ok = drop_narrow_lines(&lines, options);
    if (ok && order_depends_on_values(&lines))
        ok = sort_as_text(&lines, options->diff);
    jfr_status status = ok ? check_size(&lines, err) : jfr_fail_nomem(err);
    if (status == JFR_OK && !write_lines(&lines, options->diff, output))
        status = jfr_fail_nomem(err);
    collapsed_lines_free(&lines);
    return status;
}

const output_format format_collapsed = {"collapsed",
                                        {".collapsed", ".folded", ".txt", ".csv"},
                                        FORMAT_ONE_KIND | FORMAT_DIFF | FORMAT_GRAPH,
                                        .write = write_collapsed};
