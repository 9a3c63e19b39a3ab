#include "profile/collect/collector.h"

typedef struct {
    collector *self;
    const walk_chunk *chunk;
    chunk_digest *digest;
    stream_state *state;
    constant_numbers numbers;
    uint32_t *row_numbers;    /* Of each tally, within its feed's entry. */
    uint32_t *moment_numbers; /* Of each moment, among its feed's. */
} chunk_merge;

static stream_state *state_of_stream(collector *self, uint32_t stream)
{
    while (self->stream_states.count <= stream) {
        stream_state fresh = {.heap_owner = JFR_ABSENT,
                              .first_heap_call_ns = INT64_MAX,
                              .last_heap_call_ns = INT64_MIN};
        if (!jfr_vec_push(&self->stream_states, fresh))
            return NULL;
    }
    return &self->stream_states.items[stream];
}

static bool merge_facts(const chunk_merge *merge)
{
    collector *self = merge->self;
    const chunk_facts *facts = &merge->digest->table.facts;
    settings_update(&merge->state->settings, &facts->settings);
    if (facts->has_jvm)
        self->streams->list.items[merge->chunk->stream].jvm = facts->jvm;
    self_check_merge(&self->check, &facts->check);
    self->bytes_lost = add_clamped(self->bytes_lost, facts->bytes_lost);
    bool enough_memory = true;
    JFR_VEC_FOR_EACH (thread, &facts->started_threads)
        enough_memory &= jfr_idmap_put(&merge->state->known_threads, *thread, 0);
    JFR_VEC_FOR_EACH (pause, &facts->gc_pauses)
        enough_memory &= jfr_vec_push(&self->model->gc_pauses, *pause);
    JFR_VEC_FOR_EACH (span, &facts->spans)
        enough_memory &=
            jfr_vec_push(&self->spans, (thread_span){span->thread, span->start_ns, span->end_ns,
                                                     merge->chunk->stream});
    return enough_memory;
}

static profile_feed settled_feed(const chunk_merge *merge, profile_feed feed)
{
    if (feed != FEED_PROFILER_SAMPLE)
        return feed;
    return merge->state->settings.values[SETTING_EVENT] == SAMPLES_WALL_TIME ? FEED_PROFILER_WALL
                                                                             : FEED_PROFILER_CPU;
}

/* With a rate in place of a period, lost samples are worth what the others were on average. */
static int64_t period_of(const chunk_merge *merge, profile_feed feed)
{
    int64_t period = settings_interval(&merge->state->settings, feed), count = 0, total = 0;
    if (period > 0 || (feed != FEED_CPU_TIME && feed != FEED_CPU_TIME_LOST))
        return period;
    for (size_t at = 0; at < merge->digest->table.sums.tallies.count; at++) {
        if (merge->digest->rows[at].feed == FEED_CPU_TIME) {
            count += merge->digest->table.sums.tallies.items[at].count;
            total = add_clamped(total, merge->digest->table.sums.tallies.items[at].total);
        }
    }
    return count > 0 ? total / count : 0;
}

static ledger_entry begin_entry(const chunk_merge *merge, profile_feed stored_feed)
{
    const collect_request *request = &merge->self->request;
    const jfr_chunk_info *info = jfr_chunk_get_info(merge->chunk->chunk);
    profile_feed feed = settled_feed(merge, stored_feed);
    int64_t covered_ns = subtract_clamped(JFR_MIN(chunk_end_ns(info), request->to_ns),
                                          JFR_MAX(info->start_ns, request->from_ns));
    bool counts_no_time =
        feed == FEED_PROFILER_CPU && merge->state->settings.values[SETTING_EVENT] == SAMPLES_OTHER;
    return (ledger_entry){
        .stream = merge->chunk->stream,
        .feed = feed,
        .unit = counts_no_time              ? UNIT_PLAIN
                : feed == FEED_PROFILER_CPU ? UNIT_NANOSECONDS
                                            : merge->digest->units[stored_feed],
        .covered_ns = JFR_MAX(covered_ns, 1),
        .snapshot_ns =
            feed == FEED_OLD_OBJECT ? merge->digest->table.facts.snapshot_ns : info->start_ns,
        .period = period_of(merge, feed),
        .first_moment = merge->self->ledger.moments[feed].count,
    };
}

static sample_key key_of(const chunk_merge *merge, const tally *sum, const digest_row *row)
{
    const constant_numbers *numbers = &merge->numbers;
    int64_t bucket_ns = merge->self->request.options->bucket_ns;
    uint32_t span = sum->key.extra & ~FIRST_OF_THREAD;
    sample_key key = {
        .stack = numbers->stacks[row->stack],
        .thread = numbers->threads[row->thread],
        .object_class = frame_of(numbers->sites[frame_site(row->object_class)],
                                 frame_type_of(row->object_class)),
        .state = numbers->texts[row->state],
        .time_ns = bucket_ns > 0 ? sum->key.bucket_ns - sum->key.bucket_ns % bucket_ns : 0,
    };
    if (span > 0) {
        const void *ids = jfr_interner_key(&merge->digest->table.spans, span - 1).data;
        key.span = profile_add_span(merge->self->model, *(const profile_span *)ids);
    }
    return key;
}

static bool carries_past(const chunk_merge *merge, size_t at)
{
    return merge->digest->rows[at].is_first_sample &&
           jfr_idmap_get(&merge->state->known_threads,
                         merge->digest->table.sums.tallies.items[at].key.thread) == JFR_ABSENT;
}

static void enter_rows(const chunk_merge *merge, profile_feed stored_feed, ledger_entry *entry)
{
    const chunk_digest *digest = merge->digest;
    for (size_t at = 0; at < digest->table.sums.tallies.count; at++) {
        const tally *sum = &digest->table.sums.tallies.items[at];
        const digest_row *row = &digest->rows[at];
        if (row->feed != stored_feed || !row->counts)
            continue;
        profile_sample sample = {key_of(merge, sum, row), sum->count, sum->total};
        if (digest->interval_feeds & FEED_BIT(stored_feed))
            sample.total = multiply_clamped(sample.count, entry->period);
        if (carries_past(merge, at)) {
            entry->emptied_count++;
            entry->emptied_bytes = add_clamped(entry->emptied_bytes, sample.total);
            sample.total = 0;
        }
        entry->count = add_clamped(entry->count, sample.count);
        if (digest->constants.stacks.items[row->stack].truncated)
            entry->truncated_count = add_clamped(entry->truncated_count, sample.count);
        merge->row_numbers[at] = (uint32_t)entry->row_count;
        entry->rows[entry->row_count++] = sample;
    }
}

static bool enter_moments(const chunk_merge *merge, profile_feed stored_feed, ledger_entry *entry)
{
    const chunk_digest *digest = merge->digest;
    __typeof__(merge->self->ledger.moments[0]) *kept = &merge->self->ledger.moments[entry->feed];
    for (size_t at = 0; at < digest->table.moments.count; at++) {
        profile_moment moment = digest->table.moments.items[at];
        const digest_row *row = &digest->rows[moment.sample];
        if (row->feed != stored_feed || !row->counts)
            continue;
        if (digest->interval_feeds & FEED_BIT(stored_feed))
            moment.total = multiply_clamped(moment.count, entry->period);
        if (carries_past(merge, moment.sample))
            moment.total = 0;
        moment.sample = merge->row_numbers[moment.sample];
        if (merge->moment_numbers)
            merge->moment_numbers[at] = (uint32_t)kept->count;
        if (!jfr_vec_push(kept, moment))
            return false;
    }
    entry->moment_count = kept->count - entry->first_moment;
    return true;
}

static jfr_status enter_feed(const chunk_merge *merge, profile_feed stored_feed, size_t row_count,
                             jfr_error *err)
{
    ledger_entry entry = begin_entry(merge, stored_feed);
    if (!(merge->self->request.feeds & FEED_BIT(entry.feed)))
        return JFR_OK;
    entry.rows = malloc((row_count + 1) * sizeof *entry.rows);
    if (entry.rows)
        enter_rows(merge, stored_feed, &entry);
    if (!entry.rows || !enter_moments(merge, stored_feed, &entry)) {
        free(entry.rows);
        return jfr_fail_nomem(err);
    }
    return ledger_add(&merge->self->ledger, entry, err);
}

static jfr_status enter_feeds(const chunk_merge *merge, jfr_error *err)
{
    collector *self = merge->self;
    const chunk_digest *digest = merge->digest;
    int64_t *held = self->events_held[self->streams->list.items[merge->chunk->stream].producer];
    size_t row_counts[FEED_COUNT] = {0};
    for (size_t at = 0; at < digest->table.sums.tallies.count; at++) {
        const tally *sum = &digest->table.sums.tallies.items[at];
        profile_feed feed = digest->rows[at].feed, settled = settled_feed(merge, feed);
        row_counts[feed] += digest->rows[at].counts;
        held[settled] = add_clamped(held[settled], sum->count);
        if (feed == FEED_PARK)
            self->idle_park_ns = add_clamped(self->idle_park_ns, sum->total);
    }
    for (profile_feed feed = 0; feed < FEED_COUNT; feed++) {
        profile_feed settled = settled_feed(merge, feed);
        held[settled] = add_clamped(held[settled], digest->unread[feed]);
        if (digest->feeds & FEED_BIT(feed))
            JFR_TRY(enter_feed(merge, feed, row_counts[feed], err));
    }
    bool enough_memory = !self->model->failed;
    JFR_VEC_FOR_EACH (thread, &digest->table.sampled_threads)
        enough_memory &= jfr_idmap_put(&merge->state->known_threads, *thread, 0);
    return enough_memory ? JFR_OK : jfr_fail_nomem(err);
}

jfr_status merge_digest(collector *self, const walk_chunk *chunk, chunk_digest *digest,
                        jfr_error *err)
{
    chunk_merge merge = {self, chunk, digest, state_of_stream(self, chunk->stream),
                         {0},  NULL,  NULL};
    chunk_facts *facts = &digest->table.facts;
    size_t moment_bytes = (digest->table.moments.count + 1) * sizeof *merge.moment_numbers;
    merge.row_numbers = calloc(digest->table.sums.tallies.count + 1, sizeof *merge.row_numbers);
    if (facts->heap_calls.count > 0 && (merge.moment_numbers = malloc(moment_bytes)))
        memset(merge.moment_numbers, 0xff, moment_bytes);

    bool enough_memory = merge.state && merge.row_numbers &&
                         (merge.moment_numbers || facts->heap_calls.count == 0) &&
                         merge_facts(&merge) &&
                         merge_constants(self->model, &digest->constants,
                                         self->request.options->style, &merge.numbers);
    jfr_status status = enough_memory ? enter_feeds(&merge, err) : jfr_fail_nomem(err);
    if (status == JFR_OK && merge.moment_numbers &&
        !pair_heap_calls(self, chunk->stream, facts, merge.moment_numbers))
        status = jfr_fail_nomem(err);
    constant_numbers_free(&merge.numbers);
    free(merge.row_numbers);
    free(merge.moment_numbers);
    return status;
}
