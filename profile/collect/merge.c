/* Turns a chunk's result into pending sums: one entry for each event source, in the model's
 * numbers.
 */
#include "profile/collect/collector.h"

#include "dataset/chunk_sources.h"

typedef struct {
    collector *self;
    const jfr_dataset_chunk *chunk;
    chunk_result *partial;
    stream_state *state;
    const stream_info *stream;
    constant_numbers numbers;
    uint32_t *label_numbers;
    uint32_t *row_numbers;         /* Of each group, within its event source's entry. */
    uint32_t *timed_event_numbers; /* Of each timed event, among its event source's. */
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

static void merge_limits(collector *self, const jfr_dataset_chunk *chunk)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        const listed_event *events = kind_definition_of(kind)->events;
        for (size_t at = 0; (self->request.kinds & KIND_BIT(kind)) && events[at].event; at++)
            event_limits_update(&self->limits[kind][at], events[at].event, chunk);
    }
}

static bool merge_context(const chunk_merge *merge)
{
    collector *self = merge->self;
    const context_events *context = &merge->partial->table.context;
    self->bucket_ns = JFR_MAX(self->bucket_ns, merge->partial->table.bucket_ns);
    self->bytes_lost = add_clamped(self->bytes_lost, context->bytes_lost);
    merge_limits(self, merge->chunk);
    bool enough_memory = true;
    JFR_VEC_FOR_EACH (thread, &context->started_threads)
        enough_memory &= jfr_idmap_put(&merge->state->known_threads, *thread, 0);
    JFR_VEC_FOR_EACH (pause, &context->gc_pauses)
        enough_memory &= jfr_vec_push(&self->model->gc_pauses, *pause);
    return enough_memory && remember_names(self, jfr_chunk_schema(merge->chunk->chunk));
}

/* With a rate in place of a period, lost samples are worth what the others were on average. */
static int64_t period_of(const chunk_merge *merge, event_source_id event_source)
{
    int64_t period = settings_interval(&merge->stream->settings, event_source), count = 0,
            total = 0;
    if (event_source == SOURCE_DATADOG_WALL) {
        double scale = wall_coverage_scale(merge->partial->table.context.wall);
        merge->self->wall_scale = JFR_MAX(merge->self->wall_scale, scale);
        return round_clamped((double)period * scale);
    }
    if (period > 0 || (event_source != SOURCE_CPU_TIME && event_source != SOURCE_CPU_TIME_LOST))
        return period;
    for (size_t at = 0; at < merge->partial->table.sums.groups.count; at++) {
        if (merge->partial->rows[at].event_source == SOURCE_CPU_TIME) {
            count += merge->partial->table.sums.groups.items[at].count;
            total = add_clamped(total, merge->partial->table.sums.groups.items[at].total);
        }
    }
    return count > 0 ? total / count : 0;
}

static pending_entry begin_entry(const chunk_merge *merge, event_source_id stored_source)
{
    const collect_request *request = &merge->self->request;
    const jfr_chunk_info *info = jfr_chunk_get_info(merge->chunk->chunk);
    event_source_id event_source = settings_resolve_source(&merge->stream->settings, stored_source);
    int64_t covered_ns = subtract_clamped(JFR_MIN(merge->chunk->end_ns, request->to_ns),
                                          JFR_MAX(info->start_ns, request->from_ns));
    bool counts_no_time = event_source == SOURCE_PROFILER_CPU &&
                          merge->stream->settings.values[SETTING_EVENT] == SAMPLES_OTHER;
    return (pending_entry){
        .stream = merge->chunk->stream,
        .event_source = event_source,
        .unit = counts_no_time                        ? UNIT_PLAIN
                : event_source == SOURCE_PROFILER_CPU ? UNIT_NANOSECONDS
                                                      : merge->partial->units[stored_source],
        .chunk = {merge->chunk->start_ns, merge->chunk->end_ns},
        .fits_spans = merge->partial->fits_spans,
        .live_ns =
            SOURCE_BIT(event_source) & LIVE_SOURCES ? merge->partial->table.context.live_ns : 0,
        .covered_ns = JFR_MAX(covered_ns, 1),
        .snapshot_ns = event_source == SOURCE_OLD_OBJECT ? merge->partial->table.context.snapshot_ns
                                                         : info->start_ns,
        .period = period_of(merge, event_source),
        .first_timed_event = merge->self->pending.timed_events[event_source].count,
    };
}

static sample_key key_of(const chunk_merge *merge, const event_group *sum,
                         const resolved_group *row)
{
    const constant_numbers *numbers = &merge->numbers;
    return (sample_key){
        .stack = numbers->stacks[row->stack],
        .thread = numbers->threads[row->thread],
        .object_class = frame_of(numbers->locations[frame_location(row->object_class)],
                                 frame_type_of(row->object_class)),
        .state = numbers->texts[row->state],
        .labels = merge->label_numbers[sum->key.extra & ~FIRST_OF_THREAD],
        .time_ns = merge->partial->table.bucket_ns > 0 ? sum->key.bucket_ns : 0,
    };
}

static bool is_first_of_old_thread(const chunk_merge *merge, size_t at)
{
    return merge->partial->rows[at].is_first_sample &&
           jfr_idmap_get(&merge->state->known_threads,
                         merge->partial->table.sums.groups.items[at].key.thread) == JFR_ABSENT;
}

static void enter_rows(const chunk_merge *merge, event_source_id stored_source,
                       pending_entry *entry)
{
    const chunk_result *partial = merge->partial;
    for (size_t at = 0; at < partial->table.sums.groups.count; at++) {
        const event_group *sum = &partial->table.sums.groups.items[at];
        const resolved_group *row = &partial->rows[at];
        if (row->event_source != stored_source || !row->counts)
            continue;
        profile_sample sample = {key_of(merge, sum, row), sum->count, sum->total};
        if (partial->interval_event_sources & SOURCE_BIT(stored_source))
            sample.total = multiply_clamped(sample.count, entry->period);
        if (is_first_of_old_thread(merge, at)) {
            entry->first_sample_count++;
            entry->first_sample_bytes = add_clamped(entry->first_sample_bytes, sample.total);
            sample.total = 0;
        }
        entry->listed_types |= row->listed_type;
        sample.key.process = row->is_idle ? ROW_IS_IDLE : 0;
        entry->count = add_clamped(entry->count, row->is_idle ? 0 : sample.count);
        if (!row->is_idle && partial->constants.stacks.items[row->stack].truncated)
            entry->truncated_count = add_clamped(entry->truncated_count, sample.count);
        merge->row_numbers[at] = (uint32_t)entry->row_count;
        entry->rows[entry->row_count++] = sample;
    }
}

static bool enter_timed_events(const chunk_merge *merge, event_source_id stored_source,
                               pending_entry *entry)
{
    const chunk_result *partial = merge->partial;
    __typeof__(merge->self->pending.timed_events[0]) *kept =
        &merge->self->pending.timed_events[entry->event_source];
    const profile_timed_event *events = partial->table.timed_events.items;
    size_t event_count = entry->row_count > 0 ? partial->table.timed_events.count : 0;
    /* An event is written before it is known to count, since a branch on that is hard to predict.
     */
    if (event_count > 0 && !jfr_vec_reserve(kept, kept->count + event_count))
        return false;
    bool weighs_by_period = partial->interval_event_sources & SOURCE_BIT(stored_source);
    profile_timed_event *items = kept->items;
    size_t count = kept->count;
    for (size_t at = 0; at < event_count; at++) {
        uint32_t group = events[at].sample;
        const resolved_group *row = &partial->rows[group];
        bool counts = (row->event_source == stored_source) & row->counts;
        if (merge->timed_event_numbers && counts)
            merge->timed_event_numbers[at] = (uint32_t)count;
        int64_t total =
            weighs_by_period ? multiply_clamped(events[at].count, entry->period) : events[at].total;
        if (JFR_UNLIKELY(row->is_first_sample) && is_first_of_old_thread(merge, group))
            total = 0;
        items[count] = (profile_timed_event){events[at].time_ns, total, merge->row_numbers[group],
                                             events[at].count};
        count += counts;
    }
    kept->count = count;
    entry->timed_event_count = count - entry->first_timed_event;
    return true;
}

static jfr_status enter_event_source(const chunk_merge *merge, event_source_id stored_source,
                                     size_t row_count, jfr_error *err)
{
    pending_entry entry = begin_entry(merge, stored_source);
    if (!(merge->self->request.event_sources & SOURCE_BIT(entry.event_source)))
        return JFR_OK;
    entry.rows = malloc((row_count + 1) * sizeof *entry.rows);
    if (entry.rows)
        enter_rows(merge, stored_source, &entry);
    if (!entry.rows || !enter_timed_events(merge, stored_source, &entry)) {
        free(entry.rows);
        return jfr_fail_nomem(err);
    }
    return pending_add(&merge->self->pending, entry, err);
}

static jfr_status enter_event_sources(const chunk_merge *merge, jfr_error *err)
{
    collector *self = merge->self;
    const chunk_result *partial = merge->partial;
    unsigned held = partial->unread_sources;
    size_t row_counts[SOURCE_COUNT] = {0};
    for (size_t at = 0; at < partial->table.sums.groups.count; at++) {
        const event_group *sum = &partial->table.sums.groups.items[at];
        event_source_id event_source = partial->rows[at].event_source;
        row_counts[event_source] += partial->rows[at].counts;
        held |= sum->count > 0 ? SOURCE_BIT(event_source) : 0;
        int64_t *park_ns = partial->rows[at].is_idle ? &self->idle_park_ns : &self->busy_park_ns;
        if (event_source == SOURCE_PARK)
            *park_ns = add_clamped(*park_ns, sum->total);
    }
    for (event_source_id event_source = 0; event_source < SOURCE_COUNT; event_source++) {
        if (partial->event_sources & SOURCE_BIT(event_source))
            JFR_TRY(enter_event_source(merge, event_source, row_counts[event_source], err));
    }
    if (partial->longest_park_ns > self->longest_park_ns) {
        self->longest_park_ns = partial->longest_park_ns;
        self->longest_park_caller = merge->numbers.locations[partial->longest_park_caller];
    }
    self->kinds_held |= kinds_in_stream(held, merge->stream) & default_kinds(false);
    bool enough_memory = !self->model->failed;
    JFR_VEC_FOR_EACH (thread, &partial->table.sampled_threads)
        enough_memory &= jfr_idmap_put(&merge->state->known_threads, *thread, 0);
    return enough_memory ? JFR_OK : jfr_fail_nomem(err);
}

jfr_status merge_chunk_result(collector *self, const jfr_dataset_chunk *chunk,
                              chunk_result *partial, jfr_error *err)
{
    chunk_merge merge = {self, chunk, partial, state_of_stream(self, chunk->stream),
                         .stream = dataset_stream(self->dataset, chunk->stream)};
    context_events *context = &partial->table.context;
    size_t timed_event_bytes =
        (partial->table.timed_events.count + 1) * sizeof *merge.timed_event_numbers;
    merge.row_numbers = calloc(partial->table.sums.groups.count + 1, sizeof *merge.row_numbers);
    if (context->heap_calls.count > 0 && (merge.timed_event_numbers = malloc(timed_event_bytes)))
        memset(merge.timed_event_numbers, 0xff, timed_event_bytes);

    bool enough_memory =
        merge.state && merge.row_numbers &&
        (merge.timed_event_numbers || context->heap_calls.count == 0) && merge_context(&merge) &&
        merge_constants(self->model, &partial->constants, self->request.options->style,
                        &merge.numbers) &&
        merge_labels_and_spans(self, chunk, context, &merge.numbers, &merge.label_numbers);
    jfr_status status = enough_memory ? enter_event_sources(&merge, err) : jfr_fail_nomem(err);
    if (status == JFR_OK && merge.timed_event_numbers &&
        !pair_heap_calls(self, chunk->stream, context, merge.timed_event_numbers))
        status = jfr_fail_nomem(err);
    constant_numbers_free(&merge.numbers);
    free(merge.label_numbers);
    free(merge.row_numbers);
    free(merge.timed_event_numbers);
    return status;
}
