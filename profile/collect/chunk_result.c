#include "profile/collect/chunk_result.h"

#include "base/workers.h"

typedef struct {
    chunk_digest *digest;
    const jfr_chunk *chunk;
    const event_plan *plan;
    const collect_request *request;
    constant_finder *finder;
    bool marks_cpu_samples;
} digester;

static jfr_value detail_of(const digester *self, const tally *sum)
{
    const planned_event *event = &self->plan->events.items[sum->key.event];
    return jfr_chunk_constant(self->chunk, jfr_field_type(event->fields[COLUMN_DETAIL]),
                              sum->key.detail);
}

static profile_feed feed_of(const digester *self, const tally *sum)
{
    profile_feed feed = self->plan->events.items[sum->key.event].rule->feed;
    if (feed == FEED_PARK &&
        blocker_is_lock(jfr_value_string(jfr_value_get(detail_of(self, sum), "name"))))
        return FEED_LOCK;
    if (feed == FEED_PROFILER_SAMPLE && self->marks_cpu_samples)
        return jfr_string_is(thread_state_name(detail_of(self, sum)), "DEFAULT")
                   ? FEED_PROFILER_CPU
                   : FEED_PROFILER_WALL;
    return feed;
}

static jfr_string state_of(const digester *self, const tally *sum)
{
    const planned_event *event = &self->plan->events.items[sum->key.event];
    if (event->detail == DETAIL_STATE)
        return thread_state_name(detail_of(self, sum));
    /* Of the wall-clock events only the batches of idle samples lack the field. */
    return jfr_string_of(event->rule->feed == FEED_PROFILER_WALL ? "SLEEPING" : NULL);
}

static void classify_rows(const digester *self)
{
    chunk_digest *digest = self->digest;
    int64_t snapshot_ns = digest->table.facts.snapshot_ns;
    for (size_t at = 0; at < digest->table.sums.tallies.count; at++) {
        const tally *sum = &digest->table.sums.tallies.items[at];
        const planned_event *event = &self->plan->events.items[sum->key.event];
        profile_feed feed = feed_of(self, sum);
        jfr_string state = self->request->options->states ? state_of(self, sum) : (jfr_string){0};
        digest->rows[at].feed = (uint8_t)feed;
        digest->rows[at].counts = sum->count > 0 &&
                                  (!state.data || request_wants_state(self->request, state)) &&
                                  (feed != FEED_OLD_OBJECT || sum->key.bucket_ns == snapshot_ns);
        digest->feeds |= FEED_BIT(feed);
        digest->units[feed] = event->unit;
        if (event->rule->value <= VALUE_BATCH)
            digest->interval_feeds |= FEED_BIT(feed);
    }
    if (snapshot_ns != 0 && !(digest->feeds & FEED_BIT(FEED_OLD_OBJECT))) {
        digest->feeds |= FEED_BIT(FEED_OLD_OBJECT);
        digest->units[FEED_OLD_OBJECT] = UNIT_BYTES;
    }
}

/* Where one kind is to be kept and this chunk has CPU samples, the other stacks can be spared. */
static unsigned feeds_worth_resolving(const digester *self)
{
    const collect_request *request = self->request;
    unsigned cpu_feeds = feeds_of_kinds(KIND_BIT(KIND_CPU) & request->kinds);
    bool cpu_wins = request->options->first_kind_only && (self->digest->feeds & cpu_feeds) &&
                    !request->options->states && !request->options->source &&
                    !request->within_spans;
    return (cpu_wins ? cpu_feeds : request->feeds) | FEED_BIT(FEED_PROFILER_SAMPLE);
}

static void resolve_row(const digester *self, const tally *sum, digest_row *row)
{
    const planned_event *event = &self->plan->events.items[sum->key.event];
    constant_finder *finder = self->finder;
    row->stack = row->feed == FEED_CPU_TIME_LOST ? find_named_stack(finder, "[lost]")
                                                 : find_stack(finder, row->stack);
    if (self->request->keeps_threads)
        row->thread = find_thread(finder, event->fields[COLUMN_THREAD], sum->key.thread);
    if (self->request->options->parts & PART_STATE)
        row->state = find_text(finder, state_of(self, sum));
    if (event->detail == DETAIL_LEAF_METHOD)
        row->stack =
            find_stack_with_leaf(finder, row->stack, event->fields[COLUMN_DETAIL], sum->key.detail);
    if (event->detail == DETAIL_CLASS || event->detail == DETAIL_OLD_OBJECT) {
        const char *path = event->detail == DETAIL_CLASS ? "name" : "type.name";
        uint32_t site =
            find_class_site(finder, event->fields[COLUMN_DETAIL], sum->key.detail, path);
        row->object_class = site ? frame_of(site, event->rule->class_type) : NO_FRAME;
    }
    if (sum->key.extra & FIRST_OF_THREAD) {
        /* A virtual thread's samples weigh what its carrier allocated, not its own past. */
        jfr_value thread = jfr_chunk_constant(
            self->chunk, jfr_field_type(event->fields[COLUMN_THREAD]), sum->key.thread);
        row->is_first_sample = !jfr_value_long(jfr_value_get(thread, "virtual"));
    }
}

static void resolve_rows(const digester *self, unsigned jobs)
{
    const tally_table *table = &self->digest->table;
    digest_row *rows = self->digest->rows;
    unsigned feeds = feeds_worth_resolving(self);
    for (size_t at = 0; at < table->sums.tallies.count; at++) {
        const tally_key *key = &table->sums.tallies.items[at].key;
        rows[at].counts &= (feeds & FEED_BIT(rows[at].feed)) != 0;
        if (rows[at].counts)
            rows[at].stack =
                want_stack(self->finder, self->plan->events.items[key->event].fields[COLUMN_STACK],
                           key->stack);
    }
    read_wanted_stacks(self->finder, jobs);
    for (size_t at = 0; at < table->sums.tallies.count; at++) {
        if (rows[at].counts)
            resolve_row(self, &table->sums.tallies.items[at], &rows[at]);
    }
}

static bool is_planned(const event_plan *plan, const jfr_type *type)
{
    JFR_VEC_FOR_EACH (event, &plan->events) {
        if (event->type == type && event->rule)
            return true;
    }
    return false;
}

/* Should the whole selection be empty, the user is told what the recording does hold. */
static bool count_unread(const digester *self)
{
    const event_plan *plan = self->plan;
    uint64_t *counts = calloc(jfr_schema_type_count(plan->schema), sizeof *counts);
    if (!counts)
        return false;
    jfr_chunk_count_records(self->chunk, counts, NULL);
    for (const event_rule *rule = event_rules; rule < event_rules + event_rule_count; rule++) {
        const jfr_type *type = jfr_schema_find_type(plan->schema, rule->event);
        if (type && (rule->producers & PRODUCER_BIT(plan->producer)) && !is_planned(plan, type))
            self->digest->unread[rule->feed] += (int64_t)counts[jfr_type_index(type)];
    }
    free(counts);
    return true;
}

typedef struct {
    const digester *self;
    const walk_chunk *chunk;
    bool tallied;
} first_pass;

/* A worker that is to spare indexes the pools while the events are added up. */
static void tally_or_index(void *context, size_t task, unsigned worker)
{
    (void)worker;
    first_pass *pass = context;
    const digester *self = pass->self;
    if (task == 0)
        pass->tallied = tally_events(&self->digest->table, pass->chunk, self->plan, self->request);
    else
        jfr_chunk_pool(self->chunk, jfr_schema_type(self->plan->schema, 0));
}

jfr_status digest_chunk(chunk_digest *digest, const walk_chunk *chunk, const event_plan *plan,
                        const collect_request *request, jfr_error *err)
{
    digester self = {digest, chunk->chunk, plan, request, NULL, false};
    first_pass pass = {&self, chunk, false};
    jfr_parallel_for(chunk->spare_jobs + 1, 2, tally_or_index, &pass);
    if (!pass.tallied)
        return jfr_fail_nomem(err);
    size_t count = digest->table.sums.tallies.count;
    digest->rows = calloc(count + 1, sizeof *digest->rows);
    self.finder = digest->rows ? finder_new(&digest->constants, chunk->chunk, request) : NULL;
    if (!self.finder)
        return jfr_fail_nomem(err);
    self.marks_cpu_samples =
        count > 0 && plan->producer != PRODUCER_JDK && chunk_marks_cpu_samples(chunk->chunk);
    classify_rows(&self);
    resolve_rows(&self, chunk->spare_jobs + 1);
    JFR_TRY(finder_finish(self.finder, err));
    return (digest->feeds & request->feeds) || count_unread(&self) ? JFR_OK : jfr_fail_nomem(err);
}

void digest_free(chunk_digest *digest)
{
    tally_table_free(&digest->table);
    free(digest->rows);
    chunk_constants_free(&digest->constants);
}
