#include "profile/collect/slices.h"

#include "base/workers.h"

enum {
    SLICE_BYTES = 16 << 20,
    SEARCH_BYTES = 1024,     /* Past that it is some long record, and the slice before takes it. */
    CONVINCING_EVENTS = 256, /* In a row, each of a declared type. */
};

typedef struct {
    const jfr_chunk *chunk;
    slice_list *slices;
} slice_job;

static bool events_follow(const jfr_chunk *chunk, size_t offset)
{
    jfr_event event;
    for (int count = 0; count < CONVINCING_EVENTS; count++, offset += event.size_bytes) {
        if (!jfr_chunk_event_at(chunk, offset, &event))
            return false;
    }
    return true;
}

/* A wrong start soon falls in with the real records, so the end of the run is the better guess. */
static size_t guess_start(const jfr_chunk *chunk, size_t near)
{
    for (size_t offset = near; offset < near + SEARCH_BYTES; offset++) {
        if (!events_follow(chunk, offset))
            continue;
        jfr_event event;
        for (int count = 0;
             count < CONVINCING_EVENTS / 2 && jfr_chunk_event_at(chunk, offset, &event); count++)
            offset += event.size_bytes;
        return offset;
    }
    return 0;
}

static uint32_t take_row(void *context, const jfr_row *row)
{
    chunk_slice *slice = context;
    if (is_summed(slice->request->summed_tags, row))
        return add_plain_row(&slice->sums, slice->request, row);
    slice->sums.failed |= !jfr_vec_push(&slice->other_events, row->offset_bytes);
    return JFR_ABSENT;
}

static void add_sums(void *slice, uint32_t group, uint64_t count, int64_t sum)
{
    group_add_at(&((chunk_slice *)slice)->sums, group, (int64_t)count, sum);
}

static void sum_slice(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const slice_job *job = context;
    chunk_slice *slice = &job->slices->items[index];
    jfr_events events = jfr_chunk_events_between(job->chunk, slice->from_bytes, slice->to_bytes);
    jfr_grouping grouping = grouping_of(slice->request, slice);
    grouping.stretches = &slice->stretches;
    grouping.take = take_row;
    grouping.add = add_sums;
    slice->is_sound = group_table_init(&slice->sums) &&
                      jfr_events_group(&events, slice->request->query, &grouping, NULL) == JFR_OK &&
                      !slice->sums.failed && jfr_events_offset(&events) == slice->to_bytes;
}

bool sum_in_slices(slice_list *slices, const jfr_dataset_chunk *chunk, const slice_request *request)
{
    size_t from = jfr_events_offset(&chunk->events), size;
    jfr_chunk_bytes(chunk->chunk, &size);
    for (size_t near = from + SLICE_BYTES; near + SLICE_BYTES / 2 < size; near += SLICE_BYTES) {
        size_t start = guess_start(chunk->chunk, near);
        if (start <= from)
            continue;
        if (!jfr_vec_push(slices,
                          (chunk_slice){.from_bytes = from, .to_bytes = start, .request = request}))
            return false;
        from = start;
    }
    if (slices->count == 0 ||
        !jfr_vec_push(slices,
                      (chunk_slice){.from_bytes = from, .to_bytes = size, .request = request}))
        return false;
    slice_job job = {chunk->chunk, slices};
    jfr_parallel_for(chunk->spare_jobs + 1, slices->count, sum_slice, &job);
    JFR_VEC_FOR_EACH (slice, slices) {
        if (!slice->is_sound)
            return false;
    }
    return true;
}

void slices_free(slice_list *slices)
{
    JFR_VEC_FOR_EACH (slice, slices) {
        group_table_free(&slice->sums);
        jfr_vec_free(&slice->other_events);
        jfr_vec_free(&slice->stretches);
    }
    jfr_vec_free(slices);
}
