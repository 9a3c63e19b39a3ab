#include "profile/collect/chunk_result.h"

#include "base/workers.h"
#include "dataset/chunk_sources.h"

typedef JFR_VEC(named_frame) frame_names;

typedef struct {
    chunk_result *partial;
    const jfr_chunk *chunk;
    const event_plan *plan;
    const collect_request *request;
    constant_finder *finder;
    bool marks_cpu_samples;
    frame_names *names; /* Room for one stack. */
} resolver;

static jfr_value detail_of(const resolver *self, const event_group *sum)
{
    const planned_event *event = &self->plan->events.items[sum->key.event];
    return jfr_chunk_constant(self->chunk, jfr_field_type(event->fields[COLUMN_DETAIL]),
                              sum->key.detail);
}

static event_source_id event_source_of(const resolver *self, const event_group *sum)
{
    event_source_id source = self->plan->events.items[sum->key.event].rule->event_source;
    bool depends_on_detail =
        source == SOURCE_PARK || (source == SOURCE_PROFILER_SAMPLE && self->marks_cpu_samples);
    return depends_on_detail ? source_by_detail(source, detail_of(self, sum)) : source;
}

static jfr_string state_of(const resolver *self, const event_group *sum)
{
    const planned_event *event = &self->plan->events.items[sum->key.event];
    if (event->detail == DETAIL_STATE)
        return thread_state_name(detail_of(self, sum));
    /* Of the wall-clock events only the batches of idle samples lack the field. */
    return jfr_string_of(event->rule->event_source == SOURCE_PROFILER_WALL ? "SLEEPING" : NULL);
}

static void classify_rows(const resolver *self)
{
    chunk_result *partial = self->partial;
    int64_t snapshot_ns = partial->table.context.snapshot_ns;
    for (size_t at = 0; at < partial->table.sums.groups.count; at++) {
        const event_group *sum = &partial->table.sums.groups.items[at];
        const planned_event *event = &self->plan->events.items[sum->key.event];
        event_source_id event_source = event_source_of(self, sum);
        jfr_string state = self->request->options->states ? state_of(self, sum) : (jfr_string){0};
        partial->rows[at].event_source = (uint8_t)event_source;
        partial->rows[at].counts =
            sum->count > 0 && (!state.data || request_wants_state(self->request, state)) &&
            (event_source != SOURCE_OLD_OBJECT || self->request->options->every_snapshot ||
             sum->key.bucket_ns == snapshot_ns);
        partial->event_sources |= SOURCE_BIT(event_source);
        partial->units[event_source] = event->unit;
        if (event->rule->value <= VALUE_BATCH)
            partial->interval_event_sources |= SOURCE_BIT(event_source);
    }
    if (snapshot_ns != 0 && !(partial->event_sources & SOURCE_BIT(SOURCE_OLD_OBJECT))) {
        partial->event_sources |= SOURCE_BIT(SOURCE_OLD_OBJECT);
        partial->units[SOURCE_OLD_OBJECT] = UNIT_BYTES;
    }
}

/* Where one kind is to be kept and this chunk has CPU samples, the other stacks can be spared. */
static unsigned event_sources_worth_resolving(const resolver *self)
{
    const collect_request *request = self->request;
    unsigned cpu_event_sources = event_sources_of_kinds(KIND_BIT(KIND_CPU) & request->kinds);
    bool cpu_wins = request->options->first_kind_only &&
                    (self->partial->event_sources & cpu_event_sources) &&
                    !request->options->states && !request->options->source &&
                    !request->within_spans && request->options->labels.count == 0;
    /* The note on the parks that are no locks tells idle threads from others. */
    unsigned parks = request->kinds & KIND_BIT(KIND_LOCK) ? SOURCE_BIT(SOURCE_PARK) : 0;
    return (cpu_wins ? cpu_event_sources : request->event_sources | parks) |
           SOURCE_BIT(SOURCE_PROFILER_SAMPLE);
}

/* By the names as the JVM gave them, which no style has changed yet. */
static bool is_idle(const resolver *self, const kind_definition *kind, const listed_event *listed,
                    jfr_string leaf, uint32_t stack_number)
{
    const chunk_constants *constants = &self->partial->constants;
    local_stack stack = constants->stacks.items[stack_number];
    if (!jfr_vec_reserve(self->names, stack.depth + 1)) {
        self->partial->table.failed = true;
        return false;
    }
    size_t depth = 0;
    profile_frame frame;
    for (local_frames walk = local_frames_of(constants, stack_number);
         next_local_frame(&walk, &frame);) {
        profile_location place = constants->locations.items[frame_location(frame)];
        if (place.class_name)
            self->names->items[depth++] =
                (named_frame){constants->texts.items[place.class_name].text,
                              constants->texts.items[place.method_name].text};
    }
    return kind->is_idle(listed, leaf, (named_stack){self->names->items, depth, stack.truncated});
}

static void resolve_listed(const resolver *self, const planned_event *event, const event_group *sum,
                           resolved_group *row)
{
    jfr_string leaf = {0};
    if (event->detail == DETAIL_LEAF_NAME) {
        leaf = jfr_interner_key(&self->partial->table.leaf_names, (uint32_t)sum->key.detail);
        row->object_class = frame_of(find_named_location(self->finder, leaf), FRAME_PLAIN);
    }
    row->listed_type = (uint16_t)(1u << (event->listed - event->kind->events));
    row->is_idle =
        event->kind->is_idle && is_idle(self, event->kind, event->listed, leaf, row->stack);
}

static void resolve_park(const resolver *self, const event_group *sum, resolved_group *row)
{
    chunk_result *partial = self->partial;
    row->is_idle =
        is_idle(self, &kind_wait, &(listed_event){.leaf = "park"}, (jfr_string){0}, row->stack);
    if (row->is_idle || sum->total <= partial->longest_park_ns)
        return;
    const chunk_constants *constants = &partial->constants;
    profile_frame frame;
    for (local_frames walk = local_frames_of(constants, row->stack);
         next_local_frame(&walk, &frame);) {
        uint32_t location = frame_location(frame);
        uint32_t class_name = constants->locations.items[location].class_name;
        if (class_name && !class_is_of_jdk(constants->texts.items[class_name].text)) {
            partial->longest_park_ns = sum->total;
            partial->longest_park_caller = location;
            return;
        }
    }
}

static void resolve_row(const resolver *self, const event_group *sum, resolved_group *row)
{
    const planned_event *event = &self->plan->events.items[sum->key.event];
    constant_finder *finder = self->finder;
    row->stack = row->event_source == SOURCE_CPU_TIME_LOST ? find_named_stack(finder, "[lost]")
                                                           : find_stack(finder, row->stack);
    if (self->request->keeps_threads)
        row->thread = find_thread(finder, event->fields[COLUMN_THREAD], sum->key.thread);
    if (self->request->options->key_fields & KEY_STATE)
        row->state = find_text(finder, state_of(self, sum));
    if (event->detail == DETAIL_LEAF_METHOD)
        row->stack =
            find_stack_with_leaf(finder, row->stack, event->fields[COLUMN_DETAIL], sum->key.detail);
    if (event->detail == DETAIL_CLASS || event->detail == DETAIL_OLD_OBJECT) {
        const char *path = event->detail == DETAIL_CLASS ? "name" : "type.name";
        uint32_t location =
            find_class_location(finder, event->fields[COLUMN_DETAIL], sum->key.detail, path);
        row->object_class = location ? frame_of(location, event->rule->class_type) : NO_FRAME;
    }
    if (event->listed)
        resolve_listed(self, event, sum, row);
    if (row->event_source == SOURCE_PARK)
        resolve_park(self, sum, row);
    if (sum->key.extra & FIRST_OF_THREAD) {
        /* A virtual thread's samples weigh what its carrier allocated, not its own past. */
        jfr_value thread = jfr_chunk_constant(
            self->chunk, jfr_field_type(event->fields[COLUMN_THREAD]), sum->key.thread);
        row->is_first_sample = !jfr_value_long(jfr_value_get(thread, "virtual"));
    }
}

static void resolve_rows(const resolver *self, unsigned jobs)
{
    const grouped_chunk *table = &self->partial->table;
    resolved_group *rows = self->partial->rows;
    unsigned event_sources = event_sources_worth_resolving(self);
    for (size_t at = 0; at < table->sums.groups.count; at++) {
        const group_key *key = &table->sums.groups.items[at].key;
        rows[at].counts &= (event_sources & SOURCE_BIT(rows[at].event_source)) != 0;
        if (rows[at].counts)
            rows[at].stack = request_stack(
                self->finder, self->plan->events.items[key->event].fields[COLUMN_STACK],
                key->stack);
    }
    decode_requested_stacks(self->finder, jobs);
    for (size_t at = 0; at < table->sums.groups.count; at++) {
        if (rows[at].counts)
            resolve_row(self, &table->sums.groups.items[at], &rows[at]);
    }
}

/* Should the whole selection be empty, the user is told what the recording does hold. */
static jfr_status find_unread_sources(const resolver *self, const jfr_dataset_chunk *chunk,
                                      jfr_error *err)
{
    uint64_t *counts = calloc(jfr_schema_type_count(self->plan->schema) + 1, sizeof *counts);
    if (!counts)
        return jfr_fail_nomem(err);
    jfr_chunk_count_records(chunk->chunk, counts, NULL);
    /* The events that were read have been grouped, within the selected time. */
    JFR_VEC_FOR_EACH (event, &self->plan->events) {
        if (event->rule && event->rule->event)
            counts[jfr_type_index(event->type)] = 0;
    }
    jfr_status status = find_chunk_sources(chunk, counts, &self->partial->unread_sources, err);
    free(counts);
    return status;
}

typedef struct {
    const resolver *self;
    const jfr_dataset_chunk *chunk;
    bool grouped;
} first_pass;

/* A worker that is to spare indexes the pools while the events are added up. */
static void group_or_index(void *context, size_t task, unsigned worker)
{
    (void)worker;
    first_pass *pass = context;
    const resolver *self = pass->self;
    if (task == 0)
        pass->grouped = group_events(&self->partial->table, pass->chunk, self->plan, self->request);
    else
        jfr_chunk_pool(self->chunk, jfr_schema_type(self->plan->schema, 0));
}

jfr_status chunk_result_build(chunk_result *partial, const jfr_dataset_chunk *chunk,
                              const event_plan *plan, const collect_request *request,
                              jfr_error *err)
{
    frame_names names = {0};
    resolver self = {partial, chunk->chunk, plan, request, .names = &names};
    first_pass pass = {&self, chunk, false};
    jfr_parallel_for(chunk->spare_jobs + 1, 2, group_or_index, &pass);
    if (!pass.grouped)
        return jfr_fail_nomem(err);
    if (partial->table.context.spans.count > 0 && !request->fits_spans)
        return JFR_END;
    partial->fits_spans = request->fits_spans;
    size_t count = partial->table.sums.groups.count;
    partial->rows = calloc(count + 1, sizeof *partial->rows);
    self.finder = partial->rows ? finder_new(&partial->constants, chunk->chunk, request) : NULL;
    if (!self.finder)
        return jfr_fail_nomem(err);
    self.marks_cpu_samples =
        count > 0 && plan->producer != PRODUCER_JDK && chunk_marks_cpu_samples(chunk->chunk);
    classify_rows(&self);
    resolve_rows(&self, chunk->spare_jobs + 1);
    JFR_VEC_FOR_EACH (span, &partial->table.context.spans)
        span->thread = find_thread(self.finder, span->thread_field, span->thread);
    jfr_vec_free(&names);
    JFR_TRY(finder_finish(self.finder, err));
    if (partial->table.failed)
        return jfr_fail_nomem(err);
    return (partial->event_sources & request->event_sources)
               ? JFR_OK
               : find_unread_sources(&self, chunk, err);
}

void chunk_result_free(chunk_result *partial)
{
    grouped_chunk_free(&partial->table);
    free(partial->rows);
    chunk_constants_free(&partial->constants);
}
