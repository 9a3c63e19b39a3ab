#include "profile/profile.h"

enum {
    SAMPLES_PER_BATCH = 32
};

profile *profile_new(void)
{
    profile *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    model->seed = jfr_hash_seed();
    profile_add_string(model, jfr_string_of(""));
    profile_add_location(model, (profile_location){0});
    profile_add_stack(model, NULL, 0);
    profile_add_thread(model, (profile_thread){0});
    profile_add_labels(model, NULL, 0, 0);
    if (!model->failed)
        return model;
    profile_free(model);
    return NULL;
}

void profile_free(profile *model)
{
    if (!model)
        return;
    jfr_interner_free(&model->strings);
    jfr_interner_free(&model->locations);
    stack_tree_free(&model->stacks);
    jfr_interner_free(&model->threads);
    jfr_interner_free(&model->labels);
    jfr_vec_free(&model->slowest_spans);
    for (profile_series *series = model->series; series < model->series + KIND_COUNT; series++) {
        jfr_vec_free(&series->samples);
        jfr_vec_free(&series->timed_events);
        jfr_vec_free(&series->snapshots);
        jfr_index_table_free(&series->sample_by_key);
    }
    jfr_vec_free(&model->processes);
    jfr_vec_free(&model->gc_pauses);
    free(model);
}

static uint32_t intern(profile *model, jfr_interner *table, const void *key, size_t size)
{
    uint32_t index = jfr_intern(table, key, size);
    /* The bound leaves room for a frame's type, and refuses JFR_ABSENT too. */
    if (index <= UINT32_MAX >> FRAME_TYPE_BITS)
        return index;
    model->failed = true;
    return 0;
}

uint32_t profile_add_string(profile *model, jfr_string text)
{
    return intern(model, &model->strings, text.data, text.size);
}

uint32_t profile_add_location(profile *model, profile_location location)
{
    return intern(model, &model->locations, &location, sizeof location);
}

uint32_t profile_add_stack(profile *model, const profile_frame *frames, size_t depth)
{
    return profile_add_inferred_stack(model, (profile_stack){frames, (uint32_t)depth, 0});
}

uint32_t profile_add_inferred_stack(profile *model, profile_stack stack)
{
    uint32_t index = 0;
    model->failed |= !stack_tree_add(&model->stacks, &(stack_addition){.rest = stack}, 1, &index);
    return index;
}

profile_stack profile_stack_at(const profile *model, uint32_t index, jfr_buffer *scratch)
{
    static const profile_frame nameless = NO_FRAME;
    uint32_t depth = profile_stack_depth(model, index);
    scratch->size = 0;
    profile_frame *frames = (void *)jfr_buffer_reserve(scratch, depth * sizeof *frames);
    if (!frames)
        return (profile_stack){&nameless, 1, 0};
    stack_tree_copy(&model->stacks, index, 0, frames);
    return (profile_stack){frames, depth, profile_inferred_depth(model, index)};
}

uint32_t profile_add_thread(profile *model, profile_thread thread)
{
    return intern(model, &model->threads, &thread, sizeof thread);
}

uint32_t profile_add_labels(profile *model, const profile_label *labels, size_t count,
                            uint32_t span)
{
    profile_label sorted[MAX_LABELS + 1];
    size_t kept = 0;
    for (size_t next = 0; next < count && kept < MAX_LABELS; next++) {
        size_t at = 0;
        while (at < kept && sorted[at].key < labels[next].key)
            at++;
        if (at < kept && sorted[at].key == labels[next].key)
            continue;
        memmove(sorted + at + 1, sorted + at, (kept++ - at) * sizeof *sorted);
        sorted[at] = labels[next];
    }
    sorted[kept].key = span;
    return intern(model, &model->labels, sorted, kept * sizeof *sorted + (span ? sizeof span : 0));
}

profile_frame profile_add_named_frame(profile *model, jfr_string name, frame_type type)
{
    profile_location location = {.method_name = profile_add_string(model, name)};
    return frame_of(profile_add_location(model, location), type);
}

static uint32_t hash_of(const profile *model, const sample_key *key)
{
    return (uint32_t)jfr_hash_bytes(key, sizeof *key, model->seed);
}

static bool make_room(profile *model, profile_series *series, size_t count)
{
    jfr_index_table *table = &series->sample_by_key;
    bool has_room = jfr_index_table_fits(table, count);
    if (!has_room) {
        /* Fourfold, since each key is hashed again. */
        has_room = jfr_index_table_reset(table, JFR_MAX(count, 2 * (size_t)table->mask));
        for (uint32_t at = 0; has_room && at < series->samples.count; at++)
            jfr_index_table_add(
                table, jfr_index_probe_of(hash_of(model, &series->samples.items[at].key)), at);
    }
    has_room = has_room && jfr_vec_reserve(&series->samples, count);
    model->failed |= !has_room;
    return has_room;
}

void profile_expect_samples(profile *model, profile_kind kind, size_t count)
{
    if (count > 0)
        make_room(model, &model->series[kind], count);
}

/* There must be room. */
static uint32_t add_hashed(profile_series *series, const profile_sample *added, uint32_t hash)
{
    jfr_index_probe probe = jfr_index_probe_of(hash);
    uint32_t index;
    while ((index = jfr_index_table_next(&series->sample_by_key, &probe)) != JFR_ABSENT) {
        profile_sample *sample = &series->samples.items[index];
        if (memcmp(&sample->key, &added->key, sizeof added->key) == 0) {
            sample->count = add_clamped(sample->count, added->count);
            sample->total = add_clamped(sample->total, added->total);
            return index;
        }
    }
    index = (uint32_t)series->samples.count++;
    series->samples.items[index] = *added;
    jfr_index_table_add(&series->sample_by_key, probe, index);
    return index;
}

uint32_t profile_add_sample(profile *model, profile_kind kind, const sample_key *key, int64_t count,
                            int64_t total)
{
    profile_series *series = &model->series[kind];
    profile_sample added = {*key, count, total};
    return make_room(model, series, series->samples.count + 1)
               ? add_hashed(series, &added, hash_of(model, &added.key))
               : 0;
}

void profile_add_samples(profile *model, profile_kind kind, const profile_sample *samples,
                         size_t count, uint32_t *indexes)
{
    profile_series *series = &model->series[kind];
    for (size_t first = 0; first < count; first += SAMPLES_PER_BATCH) {
        size_t end = JFR_MIN(first + SAMPLES_PER_BATCH, count);
        uint32_t hashes[SAMPLES_PER_BATCH];
        bool has_room = make_room(model, series, series->samples.count + end - first);
        for (size_t at = first; has_room && at < end; at++)
            jfr_index_table_prefetch(&series->sample_by_key,
                                     hashes[at - first] = hash_of(model, &samples[at].key));
        for (size_t at = first; at < end; at++)
            indexes[at] = has_room && samples[at].count > 0
                              ? add_hashed(series, &samples[at], hashes[at - first])
                              : JFR_ABSENT;
    }
}

void profile_clear_samples(profile *model, profile_kind kind)
{
    profile_series *series = &model->series[kind];
    series->samples.count = 0;
    if (series->sample_by_key.slots)
        jfr_index_table_reset(&series->sample_by_key, 0);
}

void profile_rewrite(profile *model, profile_kind kind,
                     bool (*rewrite)(void *context, profile_sample *sample), void *context)
{
    profile_series *series = &model->series[kind];
    size_t old_count = series->samples.count;
    if (old_count == 0)
        return;
    uint32_t *new_index = malloc(old_count * sizeof *new_index);
    if (!new_index) {
        model->failed = true;
        return;
    }
    /* In place: a sample never moves to a later index. */
    profile_clear_samples(model, kind);
    for (size_t old = 0; old < old_count; old++) {
        profile_sample sample = series->samples.items[old];
        new_index[old] = rewrite(context, &sample) ? profile_add_sample(model, kind, &sample.key,
                                                                        sample.count, sample.total)
                                                   : JFR_ABSENT;
    }
    size_t kept = 0;
    JFR_VEC_FOR_EACH (timed_event, &series->timed_events) {
        timed_event->sample = new_index[timed_event->sample];
        if (timed_event->sample != JFR_ABSENT)
            series->timed_events.items[kept++] = *timed_event;
    }
    series->timed_events.count = kept;
    free(new_index);
}
