/* A chunk has millions of events but only thousands of distinct stacks, so events are added up by
 * the raw ids that they hold, and names are looked up afterwards, once for each group.
 *
 * A plain event, whose row holds all that is needed, is never decoded. The first of its group comes
 * from jfr_events_group() as a row, and the others already added up or, where exact times matter,
 * as a list of times and values. Any other event is decoded: to weigh it, to read its labels, or
 * because it is a context event. Two sorts wait for the end of the pass: each thread's earliest
 * allocation sample, and the batches of wall-clock samples. */
#include "profile/collect/group_events.h"

#include "profile/collect/slices.h"
#include "profile/time_cells.h"

enum {
    LARGE_CHUNK_BYTES = 8 << 20,
    SHORT_EVENT_BYTES = 14,
    LARGE_CHUNK_CELL_NS = 1000 * 1000 * 1000,
    MAX_BATCH_PIECES = 1 << 14 /* So that a few bytes of input cannot ask for gigabytes. */
};

/* A thread's wall-clock samples in a row, which have one stack. */
typedef struct {
    group_key key;
    int64_t start_ns, span_ns; /* To the last sample. 0 if unknown. */
    uint64_t thread;
    uint32_t count;
} wall_batch;

typedef struct {
    grouped_chunk *table;
    const jfr_chunk *chunk;
    int64_t end_ns;
    chunk_context *chunk_context;
    const event_plan *plan;
    const collect_request *request;
    slice_request summing;
    /* The earliest allocation sample of each thread is held back to the end. */
    jfr_idmap earliest_by_thread;
    JFR_VEC(jfr_row) earliest;
    JFR_VEC(wall_batch) batches;
} group_run;

/* The whole span is not known yet, but its cells will be at least as wide as this chunk alone would
 * need. Finer ones than a second would make too many groups in a large chunk, unless a part of
 * its time is selected or every event is kept anyway. */
static int64_t bucket_width(const jfr_dataset_chunk *chunk, const collect_request *request)
{
    if (!request->options->fits_cells)
        return request->options->bucket_ns;
    size_t size;
    jfr_chunk_bytes(chunk->chunk, &size);
    int64_t width_ns = cell_width_for(subtract_clamped(JFR_MIN(chunk->end_ns, request->to_ns),
                                                       JFR_MAX(chunk->start_ns, request->from_ns)));
    bool is_large = size > LARGE_CHUNK_BYTES && !request->timed_event_event_sources &&
                    request->from_ns == INT64_MIN && request->to_ns == INT64_MAX;
    return is_large ? JFR_MAX(width_ns, LARGE_CHUNK_CELL_NS) : width_ns;
}

static bool keeps_each(const group_run *run, event_source_id source)
{
    return run->request->timed_event_event_sources & SOURCE_BIT(source);
}

static void add_timed(group_run *run, const planned_event *event, group_key key,
                      profile_timed_event timed_event)
{
    grouped_chunk *table = run->table;
    bool is_snapshot = event->rule->event_source == SOURCE_OLD_OBJECT;
    key.bucket_ns =
        is_snapshot ? timed_event.time_ns : bucket_of(timed_event.time_ns, run->table->bucket_ns);
    event_group *sum = group_add(&table->sums, key, timed_event.count, timed_event.total);
    if (is_snapshot)
        table->context.snapshot_ns = JFR_MAX(table->context.snapshot_ns, timed_event.time_ns);
    timed_event.sample = (uint32_t)(sum - table->sums.groups.items);
    if (keeps_each(run, event->rule->event_source))
        table->failed |= !jfr_vec_push(&table->timed_events, timed_event);
}

static int64_t long_in(const jfr_event *event, const jfr_field *field)
{
    return jfr_value_long(jfr_value_field(event->value, field));
}

/* The count and total of one event. */
static profile_timed_event weigh(const planned_event *planned, const jfr_event *event)
{
    jfr_value value = jfr_value_field(event->value, planned->fields[COLUMN_VALUE]);
    if (value.kind == JFR_KIND_NULL)
        return (profile_timed_event){.count = 1, .total = 1};
    if (planned->rule->value == VALUE_BATCH) {
        int64_t samples = jfr_value_long(value);
        return (profile_timed_event){.count = (uint32_t)JFR_MIN(JFR_MAX(samples, 0), INT32_MAX)};
    }
    int64_t total = jfr_field_meaning(value.field) == JFR_MEANING_TIMESPAN ? jfr_value_ns(value)
                                                                           : jfr_value_long(value);
    if (planned->scale)
        total = round_clamped(jfr_value_double(value) *
                              jfr_value_double(jfr_value_field(event->value, planned->scale)));
    else if (value.kind == JFR_KIND_FLOAT || value.kind == JFR_KIND_DOUBLE)
        total = round_clamped(jfr_value_double(value));
    /* A type's minimum stands for "no value". */
    bool is_missing = total == INT64_MIN || (value.kind == JFR_KIND_INT && total == INT32_MIN);
    return (profile_timed_event){.count = 1, .total = is_missing ? 0 : total};
}

static uint32_t leaf_number(group_run *run, const planned_event *planned, const jfr_event *event)
{
    grouped_chunk *table = run->table;
    jfr_buffer *name = &table->context.text;
    name->size = 0;
    put_leaf_name(name, planned->listed, event, run->request->options->style);
    uint32_t number =
        name->failed ? JFR_ABSENT : jfr_intern(&table->leaf_names, name->data, name->size);
    table->failed |= number == JFR_ABSENT;
    return number;
}

static void add_sample(group_run *run, const jfr_row *row, uint32_t extra)
{
    const planned_event *planned = &run->plan->events.items[row->tag];
    event_source_id source = planned->rule->event_source;
    int64_t time_ns = source == SOURCE_DATADOG_LIVE
                          ? run->end_ns
                          : jfr_chunk_ticks_to_epoch_ns(run->chunk, row->columns[COLUMN_TIME]);
    bool is_spread = source == SOURCE_PROFILER_WALL && run->request->needs_times;
    jfr_event event;
    if (!(is_spread || is_selected(&run->summing, time_ns)) ||
        !jfr_chunk_event_at(run->chunk, row->offset_bytes, &event))
        return;
    grouped_chunk *table = run->table;
    group_key key = group_key_of(row, run->request->keeps_threads || extra == FIRST_OF_THREAD);
    key.extra = extra | context_add_labels(&table->context, &planned->sample_labels, &event);
    if (planned->detail == DETAIL_LEAF_NAME)
        key.detail = leaf_number(run, planned, &event);
    profile_timed_event timed_event = weigh(planned, &event);
    timed_event.time_ns = time_ns;
    if (is_spread) {
        int64_t span_ns = jfr_value_ns(jfr_value_field(event.value, planned->batch_span));
        table->failed |= !jfr_vec_push(
            &run->batches, (wall_batch){key, time_ns, JFR_MAX(span_ns, 0),
                                        (uint64_t)row->columns[COLUMN_THREAD], timed_event.count});
        return;
    }
    if (planned->address && planned->role == CONTEXT_NONE)
        table->failed |=
            !jfr_vec_push(&table->context.heap_calls,
                          (heap_call){time_ns, (uint64_t)long_in(&event, planned->address),
                                      (uint32_t)table->timed_events.count, row->offset_bytes});
    add_timed(run, planned, key, timed_event);
    if (planned->allocation_time && !table->failed) {
        table->timed_events.items[table->timed_events.count - 1].time_ns =
            jfr_value_ns(jfr_value_field(event.value, planned->allocation_time));
        table->context.live_ns = JFR_MAX(table->context.live_ns, time_ns);
    }
}

/* Gives its group, or JFR_ABSENT if its time is not selected. */
JFR_ALWAYS_INLINE uint32_t add_plain_event(group_run *run, const planned_event *planned,
                                           const jfr_row *row)
{
    grouped_chunk *table = run->table;
    uint32_t group = add_plain_row(&table->sums, &run->summing, row);
    if (group != JFR_ABSENT && keeps_each(run, planned->rule->event_source)) {
        int64_t time_ns = jfr_chunk_ticks_to_epoch_ns(run->chunk, row->columns[COLUMN_TIME]);
        table->failed |=
            !jfr_vec_push(&table->timed_events,
                          (profile_timed_event){time_ns, row->columns[COLUMN_VALUE], group, 1});
    }
    return group;
}

static void add_later_sample(group_run *run, const jfr_row *row)
{
    const planned_event *planned = &run->plan->events.items[row->tag];
    if (planned->row_is_enough && row->columns[COLUMN_VALUE] != INT64_MIN)
        add_plain_event(run, planned, row);
    else
        add_sample(run, row, 0);
}

static void hold_back_earliest(group_run *run, jfr_row row)
{
    uint64_t thread = (uint64_t)row.columns[COLUMN_THREAD];
    uint32_t known = jfr_idmap_get(&run->earliest_by_thread, thread);
    if (known == JFR_ABSENT) {
        run->table->failed |=
            !jfr_vec_push(&run->earliest, row) ||
            !jfr_idmap_put(&run->earliest_by_thread, thread, (uint32_t)run->earliest.count - 1);
        return;
    }
    jfr_row *held = &run->earliest.items[known];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the map holds only indexes of rows. */
    bool is_earlier = row.columns[COLUMN_TIME] < held->columns[COLUMN_TIME];
    add_later_sample(run, is_earlier ? held : &row);
    if (is_earlier)
        *held = row;
}

/* The row that the query would have given for another entry of the same type. */
static jfr_row row_for_entry(const group_run *run, const jfr_row *first, uint32_t tag)
{
    jfr_row row = *first;
    const planned_event *planned = &run->plan->events.items[row.tag = tag];
    jfr_event event;
    if (jfr_chunk_event_at(run->chunk, row.offset_bytes, &event))
        row.columns[COLUMN_DETAIL] =
            (int64_t)jfr_value_field_id(event.value, planned->fields[COLUMN_DETAIL]);
    return row;
}

/* False when memory runs out. */
static bool add_context(group_run *run, const planned_event *planned, const jfr_row *row)
{
    context_events *context = &run->table->context;
    jfr_event event;
    if (!jfr_chunk_event_at(run->chunk, row->offset_bytes, &event))
        return true;
    if (planned->is_span && !context_add_span(context, planned, &event, run->request))
        return false;
    if (planned->role == CONTEXT_OF_CHUNK)
        return run->chunk_context->is_complete || chunk_context_add(run->chunk_context, &event);
    return planned->role == CONTEXT_NONE ||
           context_add_event(context, planned, &event, run->request);
}

static __attribute__((noinline)) void add_decoded(group_run *run, const planned_event *planned,
                                                  const jfr_row *row)
{
    if (planned->role != CONTEXT_NONE || planned->is_span)
        run->table->failed |= !add_context(run, planned, row);
    if (!planned->rule)
        return;
    if (planned->has_first_samples)
        hold_back_earliest(run, *row);
    else
        add_sample(run, row, 0);
    for (uint32_t tag = planned->next; tag != 0; tag = run->plan->events.items[tag].next) {
        jfr_row repeat = row_for_entry(run, row, tag);
        add_sample(run, &repeat, 0);
    }
}

/* Gives a plain event's group, or else JFR_ABSENT. */
static uint32_t take_row(void *context, const jfr_row *row)
{
    group_run *run = context;
    const planned_event *planned = &run->plan->events.items[row->tag];
    if (!planned->is_plain) {
        add_decoded(run, planned, row);
        return JFR_ABSENT;
    }
    return add_plain_event(run, planned, row);
}

static void add_sums(void *run, uint32_t group, uint64_t count, int64_t sum)
{
    group_add_at(&((group_run *)run)->table->sums, group, (int64_t)count, sum);
}

static void add_listed(void *context, const jfr_listed_event *events, size_t count)
{
    group_run *run = context;
    grouped_chunk *table = run->table;
    if (!jfr_vec_reserve(&table->timed_events, table->timed_events.count + count)) {
        table->failed = true;
        return;
    }
    profile_timed_event *next = table->timed_events.items + table->timed_events.count;
    for (const jfr_listed_event *event = events; event < events + count; event++) {
        if (event->group == JFR_ABSENT)
            continue;
        group_add_at(&table->sums, event->group, 1, event->value);
        *next++ = (profile_timed_event){jfr_chunk_ticks_to_epoch_ns(run->chunk, event->ticks),
                                        event->value, event->group, 1};
    }
    table->timed_events.count = (size_t)(next - table->timed_events.items);
}

static void add_slice(group_run *run, const chunk_slice *slice)
{
    JFR_VEC_FOR_EACH (sum, &slice->sums.groups)
        group_add(&run->table->sums, sum->key, sum->count, sum->total);
    JFR_VEC_FOR_EACH (stretch, &slice->stretches)
        jfr_stretches_add(&run->chunk_context->stretches, *stretch);
    JFR_VEC_FOR_EACH (offset, &slice->other_events) {
        jfr_events one = jfr_chunk_events_between(run->chunk, *offset, *offset + 1);
        jfr_row row;
        if (jfr_events_next_rows(&one, run->plan->query, &row, 1) == 1)
            take_row(run, &row);
    }
}

static void add_events(group_run *run, const jfr_dataset_chunk *chunk)
{
    slice_list slices = {0};
    jfr_grouping grouping = grouping_of(&run->summing, run);
    grouping.stretches = &run->chunk_context->stretches;
    grouping.stretches->count = 0;
    grouping.take = take_row;
    grouping.add = add_sums;
    grouping.list = run->request->timed_event_event_sources ? add_listed : NULL;
    /* Room that is not used is never touched, while growing would copy. */
    if (grouping.list && grouping.tags)
        run->table->failed |=
            !jfr_vec_reserve(&run->table->timed_events,
                             jfr_chunk_get_info(run->chunk)->size_bytes / SHORT_EVENT_BYTES);
    if (grouping.tags && !grouping.list && sum_in_slices(&slices, chunk, &run->summing)) {
        JFR_VEC_FOR_EACH (slice, &slices)
            add_slice(run, slice);
    } else {
        jfr_events events = chunk->events;
        run->table->failed |=
            jfr_events_group(&events, run->plan->query, &grouping, NULL) != JFR_OK;
    }
    slices_free(&slices);
}

/* For batches that do not say how long they last. The settings are only in a stream's first chunk;
 * in the others, the thread with the most samples was there throughout. */
static double wall_interval_ns(group_run *run, const jfr_dataset_chunk *chunk)
{
    jfr_dataset_chunk stated = *chunk;
    stated.settings = run->chunk_context->settings.items;
    stated.setting_count = run->chunk_context->settings.count;
    sampling_settings settings = {0};
    settings_update(&settings, &stated);
    if (stated.setting_count > 0)
        return (double)settings_interval(&settings, SOURCE_PROFILER_WALL);
    jfr_idmap counts = {0};
    uint32_t most = 1;
    JFR_VEC_FOR_EACH (batch, &run->batches) {
        uint32_t known = jfr_idmap_get(&counts, batch->thread);
        uint32_t count = JFR_MIN((known == JFR_ABSENT ? 0 : known) + batch->count, INT32_MAX);
        run->table->failed |= !jfr_idmap_put(&counts, batch->thread, count);
        most = JFR_MAX(most, count);
    }
    jfr_idmap_free(&counts);
    return (double)subtract_clamped(chunk->end_ns, chunk->start_ns) / most;
}

/* Gives each sample its own time. Those that no output can tell apart are added together. */
static void spread_batch(group_run *run, const wall_batch *batch, double interval_ns)
{
    const planned_event *planned = &run->plan->events.items[batch->key.event];
    int64_t bucket_ns = run->table->bucket_ns;
    double gaps = batch->count > 1 ? batch->count - 1 : 1;
    double span_ns = batch->span_ns > 0 ? (double)batch->span_ns : gaps * interval_ns;
    uint32_t piece = batch->count / MAX_BATCH_PIECES + 1;
    profile_timed_event held = {0};
    for (uint32_t at = 0; at < batch->count; at += piece) {
        int64_t time_ns = add_clamped(batch->start_ns, round_clamped(span_ns * at / gaps));
        if (!is_selected(&run->summing, time_ns))
            continue;
        if (held.count > 0 &&
            (keeps_each(run, SOURCE_PROFILER_WALL) ||
             bucket_of(time_ns, bucket_ns) != bucket_of(held.time_ns, bucket_ns))) {
            add_timed(run, planned, batch->key, held);
            held.count = 0;
        }
        held.time_ns = time_ns;
        held.count += JFR_MIN(piece, batch->count - at);
    }
    if (held.count > 0)
        add_timed(run, planned, batch->key, held);
}

bool group_events(grouped_chunk *table, const jfr_dataset_chunk *chunk, const event_plan *plan,
                  const collect_request *request)
{
    if (!group_table_init(&table->sums))
        return false;
    table->bucket_ns = bucket_width(chunk, request);
    table->sums.forgets = request->options->bucket_ns > 0;
    group_run run = {.summing = {plan->query,
                                 0,
                                 request->keeps_threads,
                                 request->needs_times,
                                 chunk->chunk,
                                 {COLUMN_TIME, table->bucket_ns, request->from_ns, request->to_ns}},
                     .table = table,
                     .chunk = chunk->chunk,
                     .end_ns = chunk->end_ns,
                     .chunk_context = chunk_context_of(chunk),
                     .plan = plan,
                     .request = request};
    for (size_t tag = 0; tag < JFR_MIN(plan->events.count, MAX_SUMMED_EVENTS); tag++) {
        const planned_event *event = &plan->events.items[tag];
        if (event->is_plain &&
            (!request->timed_event_event_sources || keeps_each(&run, event->rule->event_source)))
            run.summing.summed_tags |= UINT64_C(1) << tag;
    }
    add_events(&run, chunk);
    run.chunk_context->is_complete = true;
    JFR_VEC_FOR_EACH (row, &run.earliest) {
        add_sample(&run, row, FIRST_OF_THREAD);
        table->failed |=
            !jfr_vec_push(&table->sampled_threads, (uint64_t)row->columns[COLUMN_THREAD]);
    }
    double interval_ns = run.batches.count > 0 ? wall_interval_ns(&run, chunk) : 0;
    JFR_VEC_FOR_EACH (batch, &run.batches)
        spread_batch(&run, batch, interval_ns);
    group_table_seal(&table->sums);
    jfr_vec_free(&run.batches);
    jfr_idmap_free(&run.earliest_by_thread);
    jfr_vec_free(&run.earliest);
    return !table->failed && !table->sums.failed && !table->context.failed;
}

void grouped_chunk_free(grouped_chunk *table)
{
    group_table_free(&table->sums);
    jfr_interner_free(&table->leaf_names);
    jfr_vec_free(&table->timed_events);
    jfr_vec_free(&table->sampled_threads);
    context_free(&table->context);
}
