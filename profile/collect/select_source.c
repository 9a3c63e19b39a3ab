/* The same work is never counted twice: in each process one source of a kind counts. */
#include "profile/collect/collector.h"
#include "profile/time_cells.h"

/* What one process has of one candidate. */
typedef struct {
    int64_t covered_ns, latest_snapshot_ns;
    unsigned listed_types;
    bool complements; /* It counts beside the chosen one. */
} coverage;

typedef struct {
    coverage *of; /* By candidate. */
    int chosen;   /* A candidate, or -1. */
} process_sources;

typedef struct {
    collector *self;
    profile_kind kind;
    profile_series *series;
    kind_outcome *outcome;
    process_sources *processes; /* Those of the batch. */
} source_selection;

static void list_candidates(const collect_request *request, profile_kind kind,
                            kind_outcome *outcome)
{
    /* Among equal sources a profiler's is better than the JDK's. */
    static const producer_kind producers[] = {PRODUCER_JFRKIT, PRODUCER_ASYNC_PROFILER,
                                              PRODUCER_DATADOG, PRODUCER_JDK};
    outcome->candidate_count = 0;
    for (const kind_source *source = kind_sources; source < kind_sources + kind_source_count;
         source++) {
        for (size_t at = 0; source->kind == kind && at < JFR_COUNT_OF(producers); at++) {
            if (source->producers & PRODUCER_BIT(producers[at]) &&
                (request->event_sources & source->event_sources))
                outcome->candidates[outcome->candidate_count++] =
                    (source_choice){source, producers[at]};
        }
    }
}

static uint32_t process_of(const source_selection *run, const pending_entry *entry)
{
    return run->self->dataset->streams.list.items[entry->stream].process;
}

static process_sources *sources_of(const source_selection *run, const pending_entry *entry)
{
    return &run->processes[process_of(run, entry) - run->self->batch.first];
}

/* -1 if the entry is of another kind or batch. */
static int candidate_of(const source_selection *run, const pending_entry *entry)
{
    uint32_t process = process_of(run, entry);
    if (process < run->self->batch.first || process >= run->self->batch.end)
        return -1;
    producer_kind producer = run->self->dataset->streams.list.items[entry->stream].producer;
    for (size_t at = 0; at < run->outcome->candidate_count; at++) {
        const source_choice *candidate = &run->outcome->candidates[at];
        if (candidate->producer == producer &&
            (candidate->source->event_sources & SOURCE_BIT(entry->event_source)))
            return (int)at;
    }
    return -1;
}

/* Many rows may be few samples, and there are seldom many more samples than stacks. But where times
 * stay as fine as they were summed, no two rows of a process are one sample. */
static size_t likely_sample_count(const collector *self, size_t row_count)
{
    size_t count = JFR_MIN(row_count, 2 * (size_t)profile_stack_count(self->model));
    if (self->model->bucket_ns == 0 || self->options.fits_cells || row_count == 0)
        return count;
    return JFR_MAX(count, row_count / (self->batch.end - self->batch.first));
}

static void measure_coverage(const source_selection *run)
{
    const pending_entry *previous = NULL;
    size_t row_count = 0;
    JFR_VEC_FOR_EACH (entry, &run->self->pending.entries) {
        int candidate = candidate_of(run, entry);
        if (candidate < 0)
            continue;
        process_sources *process = sources_of(run, entry);
        process->of[candidate].listed_types |= entry->listed_types;
        if (process->of[candidate].covered_ns == 0 ||
            entry->snapshot_ns > process->of[candidate].latest_snapshot_ns)
            process->of[candidate].latest_snapshot_ns = entry->snapshot_ns;
        /* Two event sources of one source in one chunk cover the same time. */
        if (!previous || previous->stream != entry->stream ||
            previous->snapshot_ns != entry->snapshot_ns || candidate_of(run, previous) != candidate)
            process->of[candidate].covered_ns =
                add_clamped(process->of[candidate].covered_ns, entry->covered_ns);
        previous = entry;
        row_count += entry->row_count;
    }
    profile_expect_samples(run->self->model, run->kind, likely_sample_count(run->self, row_count));
}

/* The best among those that cover at least nine tenths as much time as the longest. */
static int choose(const source_selection *run, const process_sources *process, const char *named)
{
    const kind_outcome *outcome = run->outcome;
    bool eligible[MAX_CANDIDATES];
    int64_t longest_ns = 0;
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        const source_choice *candidate = &outcome->candidates[at];
        eligible[at] = process->of[at].covered_ns > 0 &&
                       (!named || source_is_named(candidate->source, candidate->producer, named));
        if (eligible[at])
            longest_ns = JFR_MAX(longest_ns, process->of[at].covered_ns);
    }
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        if (eligible[at] && process->of[at].covered_ns >= longest_ns - longest_ns / 10)
            return (int)at;
    }
    return -1;
}

/* Recorders that have no event type in common measure different work: with jfrsync the profiler
 * takes the locks, and the JDK the sleeps and I/O. */
static void find_complements(const source_selection *run, const process_sources *process)
{
    unsigned taken = process->chosen < 0 ? 0 : process->of[process->chosen].listed_types;
    for (size_t at = 0; taken && at < run->outcome->candidate_count; at++) {
        if (process->of[at].listed_types && !(process->of[at].listed_types & taken)) {
            taken |= process->of[at].listed_types;
            process->of[at].complements = true;
        }
    }
}

static profile_unit usual_unit(const kind_source *source)
{
    return rule_of_kind(source->kind) ? kind_definition_of(source->kind)->unit : source->unit;
}

static profile_unit unit_of(const pending_entry *entry, const kind_source *source)
{
    bool depends_on_chunk = entry->event_source == SOURCE_OLD_OBJECT ||
                            entry->event_source == SOURCE_CHOSEN_EVENT ||
                            entry->event_source == SOURCE_PROFILER_CPU;
    return depends_on_chunk ? entry->unit : usual_unit(source);
}

static uint32_t add_source_name(const source_selection *run, const kind_source *source)
{
    jfr_buffer name = {0};
    for (const listed_event *listed = kind_definition_of(run->kind)->events; listed->event;
         listed++)
        jfr_buffer_printf(&name, "%s%s", name.size ? ", " : "", listed->event);
    if (name.size == 0)
        jfr_buffer_put_text(&name, run->kind == KIND_EVENT ? run->self->request.options->event
                                                           : source->name);
    run->self->model->failed |= name.failed;
    uint32_t number = profile_add_string(run->self->model, jfr_buffer_string(&name));
    jfr_buffer_free(&name);
    return number;
}

static void describe_series(source_selection *run, const pending_entry *entry, int candidate)
{
    const kind_source *source = run->outcome->candidates[candidate].source;
    profile_series *series = run->series;
    profile_unit unit = unit_of(entry, source);
    if (!run->outcome->has_unit) {
        series->source = add_source_name(run, source);
        series->unit = unit;
        run->outcome->has_unit = true;
    }
    run->outcome->has_mixed_units |= unit != series->unit;
    if (series->period == 0)
        series->period = entry->period;
    series->truncated_count = add_clamped(series->truncated_count, entry->truncated_count);
    run->outcome->truncated_count =
        add_clamped(run->outcome->truncated_count, entry->truncated_count);
    run->outcome->first_sample_count += entry->first_sample_count;
    run->outcome->first_sample_bytes =
        add_clamped(run->outcome->first_sample_bytes, entry->first_sample_bytes);
}

static bool keeps_snapshots(const source_selection *run)
{
    return run->kind == KIND_LIVE && run->self->request.options->every_snapshot;
}

/* Old objects carry the time of their snapshot. The others are written as their chunk ends. */
static int64_t final_time(const source_selection *run, const pending_entry *entry, int64_t time_ns)
{
    const profile *model = run->self->model;
    if (keeps_snapshots(run))
        return entry->event_source == SOURCE_OLD_OBJECT ? time_ns : entry->chunk.end_ns;
    if (run->self->request.options->fits_cells)
        return cell_of(model, time_ns);
    return model->bucket_ns > 0 ? time_ns - time_ns % model->bucket_ns : 0;
}

/* The entry's latest one counts even if it holds no object. */
static void list_snapshots(const source_selection *run, const pending_entry *entry,
                           const profile_sample *rows)
{
    profile *model = run->self->model;
    uint32_t process = run->self->earlier_process_count + process_of(run, entry);
    for (size_t at = 0; at <= entry->row_count; at++) {
        int64_t time_ns = at < entry->row_count ? rows[at].key.time_ns : entry->snapshot_ns;
        profile_add_snapshot(model, run->kind,
                             (profile_snapshot){final_time(run, entry, time_ns), process});
    }
}

/* Turns a pending key into the model's. False if a filter drops the sample. */
static bool finish_key(const source_selection *run, const pending_entry *entry, sample_key *key,
                       uint32_t span_labels)
{
    collector *self = run->self;
    unsigned key_fields = self->request.options->key_fields;
    key->thread = key_fields & KEY_THREAD ? key->thread : 0;
    key->process =
        key_fields & KEY_PROCESS ? self->earlier_process_count + process_of(run, entry) : 0;
    key->time_ns = final_time(run, entry, key->time_ns);
    return label_sample(self, key, span_labels);
}

/* Where the entry's timed events go, or NULL if the model keeps none. */
static profile_timed_event *room_for_events(const source_selection *run, const pending_entry *entry)
{
    __typeof__(run->series->timed_events) *kept = &run->series->timed_events;
    if (!(run->self->request.options->key_fields & KEY_EVENT_TIMES) ||
        entry->timed_event_count == 0)
        return NULL;
    if (jfr_vec_reserve(kept, kept->count + entry->timed_event_count))
        return kept->items + kept->count;
    run->self->model->failed = true;
    return NULL;
}

JFR_ALWAYS_INLINE profile_timed_event final_event(const profile_timed_event *event, int64_t live_ns,
                                                  uint32_t sample)
{
    return (profile_timed_event){live_ns ? live_ns : event->time_ns, event->total, sample,
                                 event->count};
}

static void leave_out_idle(const source_selection *run, int64_t total)
{
    run->outcome->idle_total = add_clamped(run->outcome->idle_total, total);
}

static bool is_native_leak_entry(const collector *self, const pending_entry *entry)
{
    return self->request.options->leak && entry->event_source == SOURCE_MALLOC;
}

/* For filters and labels that depend on each event's time. */
static void take_events(const source_selection *run, const pending_entry *entry,
                        const profile_sample *rows, const profile_timed_event *events)
{
    collector *self = run->self;
    profile_timed_event *next = room_for_events(run, entry);
    for (const profile_timed_event *event = events; event < events + entry->timed_event_count;
         event++) {
        if (event->count == 0 ||
            (is_native_leak_entry(self, entry) && is_in_tail(self, entry->stream, event->time_ns)))
            continue;
        sample_key key = rows[event->sample].key;
        span_match spans = spans_find(&self->spans, self->model, process_of(run, entry), key.thread,
                                      event->time_ns);
        if (key.process == ROW_IS_IDLE && !spans.is_inside) {
            leave_out_idle(run, event->total);
            continue;
        }
        if ((self->request.within_spans && !spans.is_selected) ||
            !finish_key(run, entry, &key, spans.labels))
            continue;
        uint32_t sample =
            profile_add_sample(self->model, run->kind, &key, event->count, event->total);
        if (next) {
            *next++ = final_event(event, entry->live_ns, sample);
            run->series->timed_events.count++;
        }
    }
}

static void take_rows(const source_selection *run, const pending_entry *entry, profile_sample *rows,
                      const profile_timed_event *events)
{
    profile *model = run->self->model;
    uint32_t *samples = calloc(entry->row_count + 1, sizeof *samples);
    if (!samples) {
        model->failed = true;
        return;
    }
    for (profile_sample *row = rows; row < rows + entry->row_count; row++) {
        if (row->key.process == ROW_IS_IDLE)
            leave_out_idle(run, row->total);
        if (row->key.process == ROW_IS_IDLE || !finish_key(run, entry, &row->key, 0))
            row->count = 0;
    }
    profile_add_samples(model, run->kind, rows, entry->row_count, samples);
    profile_timed_event *kept = room_for_events(run, entry);
    size_t count = kept ? entry->timed_event_count : 0, kept_count = 0;
    int64_t live_ns = entry->live_ns;
    for (size_t at = 0; at < count; at++) {
        if (events[at].count > 0 && samples[events[at].sample] != JFR_ABSENT)
            kept[kept_count++] = final_event(&events[at], live_ns, samples[events[at].sample]);
    }
    run->series->timed_events.count += kept_count;
    free(samples);
}

static jfr_status take_entry(source_selection *run, const pending_entry *entry,
                             const profile_timed_event *events_of_source, jfr_error *err)
{
    collector *self = run->self;
    const profile_timed_event *events =
        entry->timed_event_count ? events_of_source + entry->first_timed_event : NULL;
    profile_sample *rows;
    JFR_TRY(pending_read(&self->pending, entry, &rows, err));
    if (keeps_snapshots(run))
        list_snapshots(run, entry, rows);
    bool meets_spans =
        entry->fits_spans && (self->spans.list.count > 0 || self->request.within_spans);
    if (events && (meets_spans || is_native_leak_entry(self, entry)))
        take_events(run, entry, rows, events);
    else
        take_rows(run, entry, rows, events);
    return self->model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

/* The series takes over the event source's array where no later kind needs it, and is written over
 * what has been read, so that the timed events are in memory once. */
static void move_timed_events(const source_selection *run, event_source_id event_source)
{
    const collect_request *request = &run->self->request;
    __typeof__(run->self->pending.timed_events[0]) *timed_events =
        &run->self->pending.timed_events[event_source];
    unsigned later_kinds = request->kinds & ~(KIND_BIT(run->kind + 1) - 1);
    if (run->series->timed_events.items || !(request->options->key_fields & KEY_EVENT_TIMES) ||
        (event_sources_of_kinds(later_kinds) & SOURCE_BIT(event_source)))
        return;
    run->series->timed_events.items = timed_events->items;
    run->series->timed_events.capacity = timed_events->capacity;
    timed_events->items = NULL;
}

static jfr_status take_event_source(source_selection *run, event_source_id event_source,
                                    jfr_error *err)
{
    profile_timed_event *timed_events = run->self->pending.timed_events[event_source].items;
    JFR_VEC_FOR_EACH (entry, &run->self->pending.entries) {
        int candidate = entry->event_source == event_source ? candidate_of(run, entry) : -1;
        if (candidate < 0)
            continue;
        const process_sources *process = sources_of(run, entry);
        if (run->kind == KIND_LIVE &&
            entry->snapshot_ns != process->of[candidate].latest_snapshot_ns) {
            if (keeps_snapshots(run) && candidate == process->chosen)
                JFR_TRY(take_entry(run, entry, timed_events, err));
            continue;
        }
        bool counts = candidate == process->chosen || process->of[candidate].complements ||
                      run->kind == KIND_EVENT;
        int64_t *samples =
            counts ? &run->outcome->counted[candidate] : &run->outcome->left_out[candidate];
        *samples = add_clamped(*samples, entry->count);
        if (!counts)
            continue;
        run->outcome->counted_types |= entry->listed_types;
        describe_series(run, entry, candidate);
        move_timed_events(run, event_source);
        JFR_TRY(take_entry(run, entry, timed_events, err));
    }
    return JFR_OK;
}

jfr_status select_source(collector *self, profile_kind kind, jfr_error *err)
{
    kind_outcome *outcome = &self->outcomes[kind];
    uint32_t process_count = self->batch.end - self->batch.first;
    list_candidates(&self->request, kind, outcome);
    source_selection run = {
        .self = self, .kind = kind, .series = &self->model->series[kind], .outcome = outcome};
    run.processes = calloc(process_count + 1, sizeof *run.processes);
    coverage *table = calloc(process_count * outcome->candidate_count + 1, sizeof *table);
    if (!run.processes || !table) {
        free(run.processes);
        free(table);
        return jfr_fail_nomem(err);
    }
    for (size_t at = 0; at < process_count; at++)
        run.processes[at].of = table + at * outcome->candidate_count;
    measure_coverage(&run);
    const char *named =
        request_names_source_of(&self->request, kind) ? self->request.options->source : NULL;
    for (process_sources *each = run.processes; each < run.processes + process_count; each++) {
        each->chosen = choose(&run, each, named);
        if (!named)
            find_complements(&run, each);
    }
    if (run.series->samples.count == 0 && !outcome->has_unit && outcome->candidate_count > 0)
        run.series->unit = usual_unit(outcome->candidates[0].source);

    jfr_status status = JFR_OK;
    for (event_source_id event_source = 0; event_source < SOURCE_COUNT && status == JFR_OK;
         event_source++) {
        if (event_sources_of_kinds(KIND_BIT(kind)) & SOURCE_BIT(event_source))
            status = take_event_source(&run, event_source, err);
    }
    outcome->has_samples |= run.series->samples.count > 0;
    free(run.processes);
    free(table);
    return status;
}
