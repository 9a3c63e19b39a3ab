/* Sorts the samples into processes and snapshots, so that each object counts once. */
#include "analysis/leaks/analysis.h"

#define AFTERMATH_NS INT64_C(60000000000)

typedef struct {
    bool present, has_paths, has_stacks, has_sizes, has_weights;
} source_facts;

typedef struct {
    source_facts sources[LIVE_SOURCE_COUNT];
    live_source best;
    uint32_t number; /* Among the analysis's processes, or JFR_ABSENT. */
} process_facts;

typedef struct {
    uint32_t process;
    leak_snapshot snapshot;
} process_snapshot;

typedef JFR_VEC(process_snapshot) process_snapshots;

static int worth_of(const process_facts *process, live_source source)
{
    const source_facts *facts = &process->sources[source];
    return facts->present ? 1 + facts->has_stacks + 2 * facts->has_paths : 0;
}

static bool is_better(const process_facts *process, live_source source, live_source other)
{
    int order = ORDER_OF(worth_of(process, source), worth_of(process, other));
    return order ? order > 0 : live_source_ranks_above(source, other);
}

static void choose_source(leak_analysis *analysis, process_facts *process, bool *left_out)
{
    for (live_source source = 0; source < LIVE_SOURCE_COUNT; source++)
        if (is_better(process, source, process->best))
            process->best = source;
    for (live_source source = 0; source < LIVE_SOURCE_COUNT; source++)
        left_out[source] |= process->sources[source].present && source != process->best;
    const source_facts *best = &process->sources[process->best];
    process->number = best->present ? (uint32_t)analysis->processes.count : JFR_ABSENT;
    if (!best->present)
        return;
    bool is_agent = process->best == LIVE_AGENT; /* Its snapshots may all be empty. */
    leak_process added = {.start_ns = INT64_MAX,
                          .source = process->best,
                          .has_paths = best->has_paths,
                          .has_weights = best->has_weights || is_agent};
    analysis->weighted &= added.has_weights;
    analysis->sized &= best->has_sizes || is_agent;
    analysis->failed |= !jfr_vec_push(&analysis->processes, added);
}

static void drop_outside(leak_analysis *analysis, int64_t from_ns, int64_t to_ns)
{
    size_t samples = 0, marks = 0;
    JFR_VEC_FOR_EACH (sample, &analysis->samples)
        if (sample->snapshot_ns >= from_ns && sample->snapshot_ns <= to_ns)
            analysis->samples.items[samples++] = *sample;
    JFR_VEC_FOR_EACH (mark, &analysis->marks)
        if (mark->time_ns >= from_ns && mark->time_ns <= to_ns)
            analysis->marks.items[marks++] = *mark;
    if (samples + marks == 0 && analysis->samples.count + analysis->marks.count > 0)
        add_note(analysis, "every snapshot of live objects lies outside the time range");
    analysis->samples.count = samples;
    analysis->marks.count = marks;
}

static void list_processes(leak_analysis *analysis, const stream_table *streams,
                           process_facts *facts)
{
    const stream_info *list = streams->list.items;
    JFR_VEC_FOR_EACH (sample, &analysis->samples) {
        source_facts *source = &facts[list[sample->stream].process].sources[sample->source];
        source->present = true;
        source->has_paths |= sample->path != 0;
        source->has_stacks |= sample->stack != 0;
        source->has_sizes |= sample->size != 0;
        source->has_weights |= sample->weight != 0;
    }
    JFR_VEC_FOR_EACH (mark, &analysis->marks)
        facts[list[mark->stream].process].sources[LIVE_AGENT].present = true;
    bool left_out[LIVE_SOURCE_COUNT] = {0};
    analysis->weighted = analysis->sized = true;
    for (uint32_t at = 0; at < streams->processes.count; at++)
        choose_source(analysis, &facts[at], left_out);
    for (live_source source = 0; source < LIVE_SOURCE_COUNT; source++)
        if (left_out[source])
            add_note(analysis, "%s is left out where a JVM has a second source of live objects",
                     source == LIVE_JDK ? "the JDK's jdk.OldObjectSample"
                                        : live_source_name(source));
    for (uint32_t at = 0; at < streams->processes.count && !analysis->failed; at++) {
        if (facts[at].number == JFR_ABSENT)
            continue;
        leak_process *process = &analysis->processes.items[facts[at].number];
        process->start_ns = JFR_MAX(streams->processes.items[at].start_ns, 0);
        process->jvm = at;
        process->judged_ns = INT64_MAX;
        process->pid = streams->processes.items[at].jvm.pid;
    }
}

static int compare_objects(const leak_sample *a, const leak_sample *b)
{
    int order = ORDER_OF(a->process, b->process);
    for (size_t at = 0; at < JFR_COUNT_OF(a->identity) && !order; at++)
        order = ORDER_OF(a->identity[at], b->identity[at]);
    return order ? order : ORDER_OF(a->class_name, b->class_name);
}

static int by_object_then_time(const void *left, const void *right)
{
    const leak_sample *a = left, *b = right;
    int order = compare_objects(a, b);
    order = order ? order : ORDER_OF(a->snapshot_ns, b->snapshot_ns);
    return order ? order : ORDER_OF(a->chunk, b->chunk);
}

static void keep_best_sources(leak_analysis *analysis, const stream_table *streams,
                              const process_facts *facts)
{
    size_t kept = 0;
    JFR_VEC_FOR_EACH (sample, &analysis->samples) {
        const process_facts *process = &facts[streams->list.items[sample->stream].process];
        sample->process = process->number;
        if (sample->source == process->best)
            analysis->samples.items[kept++] = *sample;
    }
    analysis->samples.count = kept;
    jfr_vec_sort(&analysis->samples, by_object_then_time);
}

/* NULL unless the mark belongs to the source that counts. */
static leak_process *process_of(leak_analysis *analysis, const stream_table *streams,
                                const process_facts *facts, const snapshot_mark *mark)
{
    const process_facts *process = &facts[streams->list.items[mark->stream].process];
    return process->best == LIVE_AGENT ? &analysis->processes.items[process->number] : NULL;
}

static int by_time(const void *left, const void *right)
{
    return ORDER_OF(((const snapshot_mark *)left)->time_ns,
                    ((const snapshot_mark *)right)->time_ns);
}

/* After a signal the shutdown hooks let objects go, and after an OutOfMemoryError the unwinding
 * does. So if the recording ends soon after either, that snapshot is the one to judge. */
static void find_last_evidence(leak_analysis *analysis, const stream_table *streams,
                               const process_facts *facts)
{
    jfr_vec_sort(&analysis->marks, by_time);
    JFR_VEC_FOR_EACH (mark, &analysis->marks) {
        leak_process *process = process_of(analysis, streams, facts, mark);
        jfr_string reason = leaks_string(analysis, mark->reason);
        if (!process)
            continue;
        bool is_evidence = jfr_string_is(reason, "signal") || jfr_string_is(reason, "exhaustion");
        bool is_aftermath =
            process->judged_ns < INT64_MAX && mark->time_ns - process->judged_ns < AFTERMATH_NS;
        if (!is_aftermath)
            process->judged_ns = is_evidence ? mark->time_ns : INT64_MAX;
    }
    JFR_VEC_FOR_EACH (mark, &analysis->marks) {
        leak_process *process = process_of(analysis, streams, facts, mark);
        if (!process || mark->time_ns > process->judged_ns)
            continue;
        process->latest = *mark;
        if (mark->search_ns == mark->time_ns)
            process->direct_at_search = mark->direct_used;
        if (mark->stream < analysis->settings.count)
            process->settings = analysis->settings.items[mark->stream];
    }
}

static void inherit(const leak_analysis *analysis, leak_sample *sample, const leak_sample *earlier)
{
    const snapshot_mark *latest = &analysis->processes.items[sample->process].latest;
    bool is_released =
        latest->search == SEARCH_COMPLETE && sample->snapshot_ns >= latest->search_ns;
    sample->object = earlier->object;
    sample->stack = sample->stack ? sample->stack : earlier->stack;
    if (sample->path || is_released)
        return;
    sample->path = earlier->path;
    sample->holder = earlier->holder;
    sample->holder_step = earlier->holder_step;
    sample->kind = earlier->kind;
}

/* A snapshot that two chunks hold counts once, and an object keeps the path and the stack that an
 * earlier snapshot gave it. */
static void join_sightings(leak_analysis *analysis)
{
    size_t kept = 0;
    JFR_VEC_FOR_EACH (sample, &analysis->samples) {
        const leak_sample *earlier = kept ? &analysis->samples.items[kept - 1] : NULL;
        leak_process *process = &analysis->processes.items[sample->process];
        if (sample->snapshot_ns > process->judged_ns)
            continue;
        if (process->latest.search != SEARCH_UNKNOWN)
            process->searched_ns = process->latest.search_ns;
        else if (sample->path)
            process->searched_ns = JFR_MAX(process->searched_ns, sample->snapshot_ns);
        sample->object = (uint32_t)kept;
        if (earlier && compare_objects(earlier, sample) == 0) {
            if (earlier->snapshot_ns == sample->snapshot_ns && earlier->chunk != sample->chunk)
                continue;
            if (earlier->snapshot_ns < sample->snapshot_ns)
                inherit(analysis, sample, earlier);
        }
        analysis->samples.items[kept++] = *sample;
    }
    analysis->samples.count = kept;
}

static int by_process_then_time(const void *left, const void *right)
{
    const process_snapshot *a = left, *b = right;
    int order = ORDER_OF(a->process, b->process);
    return order ? order : ORDER_OF(a->snapshot.time_ns, b->snapshot.time_ns);
}

static leak_snapshot *find_snapshot(leak_analysis *analysis, jfr_interner *keys,
                                    process_snapshots *found, uint32_t process, int64_t time_ns)
{
    int64_t key[] = {process, time_ns};
    uint32_t index = leaks_intern(analysis, keys, key, sizeof key);
    analysis->failed |= !jfr_vec_reserve(found, found->count + 1);
    if (analysis->failed || !found->items)
        return NULL;
    if (index == found->count)
        found->items[found->count++] = (process_snapshot){process, {.time_ns = time_ns}};
    return &found->items[index].snapshot;
}

/* Of very many, an even choice that has the first and the latest. */
static void add_snapshots(leak_analysis *analysis, const process_snapshot *first, size_t count)
{
    leak_process *process = &analysis->processes.items[first->process];
    process->first_snapshot = analysis->snapshots.count;
    process->snapshot_count = JFR_MIN(count, MAX_SNAPSHOTS);
    process->snapshots_taken = count;
    for (size_t at = 0; at < process->snapshot_count; at++) {
        size_t chosen = count > MAX_SNAPSHOTS ? at * (count - 1) / (MAX_SNAPSHOTS - 1) : at;
        analysis->failed |= !jfr_vec_push(&analysis->snapshots, first[chosen].snapshot);
    }
    analysis->sample_count += first[count - 1].snapshot.samples;
}

static void list_snapshots(leak_analysis *analysis, const stream_table *streams,
                           const process_facts *facts)
{
    jfr_interner keys = {0};
    process_snapshots found = {0};
    JFR_VEC_FOR_EACH (mark, &analysis->marks) {
        const process_facts *process = &facts[streams->list.items[mark->stream].process];
        if (process->best != LIVE_AGENT ||
            mark->time_ns > analysis->processes.items[process->number].judged_ns)
            continue;
        leak_snapshot *snapshot =
            find_snapshot(analysis, &keys, &found, process->number, mark->time_ns);
        if (!snapshot)
            break;
        snapshot->direct_used = mark->direct_used;
        snapshot->has_search = mark->search_ns == mark->time_ns;
    }
    JFR_VEC_FOR_EACH (sample, &analysis->samples) {
        leak_snapshot *snapshot =
            find_snapshot(analysis, &keys, &found, sample->process, sample->snapshot_ns);
        if (!snapshot)
            break;
        leak_process *process = &analysis->processes.items[sample->process];
        if (sample->is_direct) {
            if (sample->snapshot_ns == process->latest.time_ns)
                process->direct_amount += amount_of(analysis, sample);
            continue;
        }
        snapshot->samples++;
        snapshot->amount += amount_of(analysis, sample);
        process->start_ns = JFR_MIN(process->start_ns, sample->allocated_ns);
        process->youngest_ns = JFR_MAX(process->youngest_ns, sample->allocated_ns);
    }
    jfr_vec_sort(&found, by_process_then_time);
    for (size_t first = 0, end = 0; first < found.count; first = end) {
        while (end < found.count && found.items[end].process == found.items[first].process)
            end++;
        add_snapshots(analysis, &found.items[first], end - first);
    }
    jfr_interner_free(&keys);
    jfr_vec_free(&found);
}

void choose_snapshots(leak_analysis *analysis, const stream_table *streams, int64_t from_ns,
                      int64_t to_ns)
{
    drop_outside(analysis, from_ns, to_ns);
    process_facts *facts = calloc(streams->processes.count + 1, sizeof *facts);
    if (!facts) {
        analysis->failed = true;
        return;
    }
    list_processes(analysis, streams, facts);
    if (!analysis->failed) {
        keep_best_sources(analysis, streams, facts);
        find_last_evidence(analysis, streams, facts);
        join_sightings(analysis);
        list_snapshots(analysis, streams, facts);
    }
    analysis->weighted &= analysis->processes.count > 0;
    free(facts);
}
