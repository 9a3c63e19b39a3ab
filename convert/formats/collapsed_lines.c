/* Sorting long lines as text would be slow. Instead the few distinct words are sorted, and each
 * line becomes a path of their ranks. */
#include "convert/formats/collapsed_lines.h"

#include "base/visible.h"
#include "base/workers.h"
#include "profile/names.h"

#include <stdatomic.h>

enum {
    SAMPLES_PER_TASK = 4096
};

/* The word for a frame or thread that others follow, and for one that ends its line. Each is an
 * index into texts until the words are ranked, and then a rank. */
typedef struct {
    uint32_t inner, last;
} word_pair;

typedef struct {
    collapsed_lines *lines;
    const profile *model;
    const profile_series *series;
    const format_options *options;
    size_t frame_count, pair_count;
    word_pair *pairs;        /* By frame, and after the frames by thread. */
    uint8_t *is_used;        /* The same. */
    uint8_t *location_types; /* In a diff: the one type that each location is shown with. */
    jfr_buffer frames;
    atomic_bool failed; /* In a worker. */
} line_builder;

static bool shows_thread(const line_builder *b, const sample_key *key)
{
    return b->options->threads && key->thread != 0;
}

static int64_t value_of(const line_builder *b, const profile_sample *sample)
{
    return b->options->total ? sample->total : sample->count;
}

/* A method that was compiled in one run and inlined in the other has not changed, so a diff gives
 * each location its commonest type. */
static bool choose_location_types(line_builder *b)
{
    double *weights = calloc(b->frame_count, sizeof *weights);
    b->location_types = calloc(frame_location((profile_frame)b->frame_count), 1);
    bool ok = weights && b->location_types;
    for (size_t index = 0; ok && index < b->series->samples.count; index++) {
        const profile_sample *sample = &b->series->samples.items[index];
        profile_stack stack = profile_stack_at(b->model, sample->key.stack, &b->frames);
        for (uint32_t at = 0; at < stack.depth; at++)
            weights[stack.frames[at]] += (double)sample->count;
        weights[sample->key.object_class] += (double)sample->count;
    }
    for (profile_frame frame = 0; ok && frame < b->frame_count; frame++) {
        uint8_t *type = &b->location_types[frame_location(frame)];
        if (weights[frame] > weights[frame_of(frame_location(frame), *type)])
            *type = (uint8_t)frame_type_of(frame);
    }
    free(weights);
    return ok;
}

/* Gives each sample a path of the right length, and marks what the paths will hold. */
static bool lay_out_paths(line_builder *b)
{
    collapsed_lines *lines = b->lines;
    size_t step_count = 0;
    JFR_VEC_FOR_EACH (sample, &b->series->samples) {
        profile_stack stack = profile_stack_at(b->model, sample->key.stack, &b->frames);
        for (uint32_t at = 0; at < stack.depth; at++)
            b->is_used[stack.frames[at]] = true;
        b->is_used[sample->key.object_class] = true;
        b->is_used[b->frame_count + sample->key.thread] |= shows_thread(b, &sample->key);
        uint32_t length =
            shows_thread(b, &sample->key) + stack.depth + (sample->key.object_class != NO_FRAME);
        uint32_t index = (uint32_t)lines->paths.count++;
        lines->paths.items[index] = (sorted_path){.length = length, .owner = index};
        bool is_base = b->options->diff && sample->key.process == 0;
        int64_t value = value_of(b, sample);
        lines->values[index] = is_base ? (line_values){value, 0} : (line_values){0, value};
        step_count += length;
    }
    lines->steps = jfr_alloc_large((step_count + 1) * sizeof *lines->steps);
    const uint32_t *next = lines->steps;
    for (size_t index = 0; next && index < lines->paths.count; index++) {
        lines->paths.items[index].steps = next;
        next += lines->paths.items[index].length;
    }
    return lines->steps && !b->frames.failed;
}

static void put_label(const line_builder *b, size_t pair, jfr_buffer *text)
{
    if (pair >= b->frame_count) {
        put_thread_name(text, b->model, (uint32_t)(pair - b->frame_count));
    } else {
        uint32_t location = frame_location((profile_frame)pair);
        frame_type type =
            b->location_types ? b->location_types[location] : frame_type_of((profile_frame)pair);
        put_location_name(text, b->model, location);
        jfr_buffer_put_text(
            text, format_asked(b->options, JFR_CONVERT_NO_SUFFIX) ? "" : frame_type_suffix(type));
    }
    jfr_buffer_blank_controls(text);
    for (size_t at = 0; at < text->size; at++)
        text->data[at] = text->data[at] == ';' ? '|' : text->data[at];
}

static bool name_words(line_builder *b)
{
    jfr_buffer text = {0};
    bool ok = true;
    for (size_t pair = 0; ok && pair < b->pair_count; pair++) {
        if (!b->is_used[pair])
            continue;
        text.size = 0;
        put_label(b, pair, &text);
        jfr_buffer_put_u8(&text, ';');
        if (text.failed)
            break;
        b->pairs[pair].inner = jfr_intern(&b->lines->texts, text.data, text.size);
        text.data[text.size - 1] = ' ';
        b->pairs[pair].last = jfr_intern(&b->lines->texts, text.data, text.size);
        ok = b->pairs[pair].inner != JFR_ABSENT && b->pairs[pair].last != JFR_ABSENT;
    }
    ok &= !text.failed;
    jfr_buffer_free(&text);
    return ok;
}

static int compare_words(const void *a, const void *b)
{
    return jfr_string_compare(*(const jfr_string *)a, *(const jfr_string *)b);
}

static bool rank_words(line_builder *b)
{
    collapsed_lines *lines = b->lines;
    uint32_t count = jfr_interner_count(&lines->texts);
    uint32_t *ranks = calloc(count + 1, sizeof *ranks);
    bool ok = ranks && jfr_vec_reserve(&lines->words, count);
    for (uint32_t index = 0; ok && index < count; index++)
        lines->words.items[lines->words.count++] = jfr_interner_key(&lines->texts, index);
    jfr_vec_sort(&lines->words, compare_words);
    for (uint32_t rank = 0; ok && rank < count; rank++) {
        jfr_string word = lines->words.items[rank];
        ranks[jfr_interner_find(&lines->texts, word.data, word.size)] = rank;
    }
    for (size_t pair = 0; ok && pair < b->pair_count; pair++) {
        if (b->is_used[pair])
            b->pairs[pair] = (word_pair){ranks[b->pairs[pair].inner], ranks[b->pairs[pair].last]};
    }
    free(ranks);
    return ok;
}

/* The thread stays at the root of a reversed stack. */
static void fill_path(const line_builder *b, const sample_key *key, profile_stack stack,
                      uint32_t *steps)
{
    const word_pair *pairs = b->pairs;
    bool has_class = key->object_class != NO_FRAME;
    if (shows_thread(b, key))
        *steps++ = pairs[b->frame_count + key->thread].inner;
    if (format_asked(b->options, JFR_CONVERT_REVERSE)) {
        if (has_class)
            *steps++ = pairs[key->object_class].inner;
        for (uint32_t at = stack.depth - 1; at > 0; at--)
            *steps++ = pairs[stack.frames[at]].inner;
        *steps = pairs[stack.frames[0]].last;
    } else {
        for (uint32_t at = 0; at < stack.depth - !has_class; at++)
            *steps++ = pairs[stack.frames[at]].inner;
        *steps = pairs[has_class ? key->object_class : stack.frames[stack.depth - 1]].last;
    }
}

static void fill_paths(void *context, size_t task, unsigned worker)
{
    (void)worker;
    line_builder *b = context;
    jfr_buffer frames = {0};
    size_t end = JFR_MIN((task + 1) * SAMPLES_PER_TASK, b->lines->paths.count);
    for (size_t index = task * SAMPLES_PER_TASK; index < end; index++) {
        const sample_key *key = &b->series->samples.items[index].key;
        fill_path(b, key, profile_stack_at(b->model, key->stack, &frames),
                  (uint32_t *)b->lines->paths.items[index].steps);
    }
    if (frames.failed)
        b->failed = true;
    jfr_buffer_free(&frames);
}

static void join_equal_paths(collapsed_lines *lines)
{
    size_t kept = 0;
    JFR_VEC_FOR_EACH (path, &lines->paths) {
        if (kept == 0 || path->shared < path->length) {
            lines->paths.items[kept++] = *path;
            continue;
        }
        line_values *sum = &lines->values[lines->paths.items[kept - 1].owner];
        sum->base = add_clamped(sum->base, lines->values[path->owner].base);
        sum->value = add_clamped(sum->value, lines->values[path->owner].value);
    }
    lines->paths.count = kept;
}

bool collapsed_lines_build(collapsed_lines *lines, const profile *model, profile_kind kind,
                           const format_options *options)
{
    line_builder b = {
        .lines = lines, .model = model, .series = &model->series[kind], .options = options};
    size_t count = b.series->samples.count;
    b.frame_count = (size_t)jfr_interner_count(&model->locations) << FRAME_TYPE_BITS;
    b.pair_count = b.frame_count + jfr_interner_count(&model->threads);
    b.pairs = calloc(b.pair_count, sizeof *b.pairs);
    b.is_used = calloc(b.pair_count, 1);
    *lines = (collapsed_lines){.values = calloc(count + 1, sizeof *lines->values)};
    bool ok = b.pairs && b.is_used && lines->values && jfr_vec_reserve(&lines->paths, count) &&
              (!options->diff || choose_location_types(&b)) && lay_out_paths(&b) &&
              name_words(&b) && rank_words(&b);
    if (ok) {
        size_t tasks = (count + SAMPLES_PER_TASK - 1) / SAMPLES_PER_TASK;
        jfr_parallel_for(options->jobs, tasks, fill_paths, &b);
        ok = !b.failed && sort_paths(lines->paths.items, count, options->jobs);
    }
    if (ok)
        join_equal_paths(lines);
    jfr_buffer_free(&b.frames);
    free(b.pairs);
    free(b.is_used);
    free(b.location_types);
    return ok;
}

void collapsed_lines_free(collapsed_lines *lines)
{
    jfr_interner_free(&lines->texts);
    jfr_vec_free(&lines->words);
    jfr_vec_free(&lines->paths);
    free(lines->values);
    free(lines->steps);
}
