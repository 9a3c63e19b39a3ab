#include "profile/profile.h"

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
    jfr_interner_free(&model->stacks);
    jfr_interner_free(&model->threads);
    jfr_interner_free(&model->labels);
    jfr_vec_free(&model->slowest_spans);
    for (profile_series *series = model->series; series < model->series + KIND_COUNT; series++) {
        jfr_vec_free(&series->samples);
        jfr_vec_free(&series->timed_events);
        jfr_vec_free(&series->snapshots);
        free(series->slots);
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
    return intern(model, &model->stacks, frames, depth * sizeof *frames);
}

uint32_t profile_add_inferred_stack(profile *model, profile_stack stack)
{
    if (stack.inferred_depth == 0)
        return profile_add_stack(model, stack.frames, stack.depth);
    jfr_buffer key = {0};
    jfr_buffer_put(&key, stack.frames, stack.depth * sizeof *stack.frames);
    jfr_buffer_put(&key, &stack.inferred_depth, sizeof stack.inferred_depth);
    model->failed |= key.failed;
    uint32_t index = key.failed ? 0 : intern(model, &model->stacks, key.data, key.size);
    jfr_buffer_free(&key);
    return index;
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

static uint32_t *find_slot(const profile_series *series, const sample_key *key, uint64_t seed)
{
    for (size_t at = jfr_hash_bytes(key, sizeof *key, seed);; at++) {
        uint32_t *slot = &series->slots[at & series->slot_mask];
        if (*slot == JFR_ABSENT || memcmp(&series->samples.items[*slot].key, key, sizeof *key) == 0)
            return slot;
    }
}

static void fill_slots(profile_series *series, uint64_t seed)
{
    memset(series->slots, 0xff, (series->slot_mask + 1) * sizeof *series->slots);
    for (uint32_t index = 0; index < series->samples.count; index++)
        *find_slot(series, &series->samples.items[index].key, seed) = index;
}

static bool make_room(profile_series *series, size_t count, uint64_t seed)
{
    if (count > series->slot_mask / 2) {
        size_t slot_count = series->slots ? 4 * (series->slot_mask + 1) : 256;
        while (count >= slot_count / 2)
            slot_count *= 2;
        uint32_t *slots =
            slot_count < JFR_ABSENT ? jfr_alloc_large(slot_count * sizeof *slots) : NULL;
        if (!slots)
            return false;
        free(series->slots);
        series->slots = slots;
        series->slot_mask = slot_count - 1;
        fill_slots(series, seed);
    }
    return jfr_vec_reserve(&series->samples, count);
}

void profile_expect_samples(profile *model, profile_kind kind, size_t count)
{
    model->failed |= count > 0 && !make_room(&model->series[kind], count, model->seed);
}

void profile_prefetch_sample(const profile *model, profile_kind kind, const sample_key *key)
{
    const profile_series *series = &model->series[kind];
    if (series->slots)
        __builtin_prefetch(
            &series->slots[jfr_hash_bytes(key, sizeof *key, model->seed) & series->slot_mask]);
}

uint32_t profile_add_sample(profile *model, profile_kind kind, const sample_key *key, int64_t count,
                            int64_t total)
{
    profile_series *series = &model->series[kind];
    if (!make_room(series, series->samples.count + 1, model->seed)) {
        model->failed = true;
        return 0;
    }
    uint32_t *slot = find_slot(series, key, model->seed);
    if (*slot == JFR_ABSENT) {
        *slot = (uint32_t)series->samples.count++;
        series->samples.items[*slot] = (profile_sample){.key = *key};
    }
    profile_sample *sample = &series->samples.items[*slot];
    sample->count = add_clamped(sample->count, count);
    sample->total = add_clamped(sample->total, total);
    return *slot;
}

void profile_clear_samples(profile *model, profile_kind kind)
{
    profile_series *series = &model->series[kind];
    series->samples.count = 0;
    if (series->slots)
        fill_slots(series, model->seed);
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
