#include "dataset/streams.h"

#include "base/text.h"

#include <math.h>
/* Producers begin a chunk as they end the last; async-profiler reads its clock twice for that. */
static const double SEAM_NS = 50e6;

static bool is_known(const jvm_identity *jvm)
{
    return jvm->pid != 0 || jvm->start_ms != 0;
}

static bool clock_carries_on(const stream_info *stream, const jfr_chunk_info *info, bool same_file)
{
    double rate = (double)stream->ticks_per_second;
    double by_wall = (double)info->start_ns - (double)stream->latest_start_ns;
    double by_ticks = ((double)info->start_ticks - (double)stream->latest_start_ticks) * 1e9 / rate;
    double gap = (double)info->start_ns - (double)stream->end_ns;
    if (by_wall <= 0 || by_ticks < 0 || gap < -SEAM_NS ||
        fabs((double)info->ticks_per_second - rate) > rate / 100)
        return false;
    /* Some JVMs state a wrong tick rate, so adjacent chunks' clocks need only roughly agree. */
    if (gap <= SEAM_NS)
        return by_ticks < 2 * by_wall + SEAM_NS && by_wall < 2 * by_ticks + SEAM_NS;
    return same_file && fabs(by_wall - by_ticks) <= SEAM_NS + by_wall / 100;
}

static bool continues(const stream_info *stream, const stream_info *next,
                      const jfr_chunk_info *info)
{
    bool other_jvm =
        is_known(&stream->jvm) && is_known(&next->jvm) &&
        (stream->jvm.pid != next->jvm.pid || stream->jvm.start_ms != next->jvm.start_ms);
    return stream->producer == next->producer && stream->thread_type_id == next->thread_type_id &&
           !other_jvm && clock_carries_on(stream, info, stream->last_file == next->last_file);
}

void streams_resume(stream_table *streams, uint32_t stream, size_t file)
{
    size_t at = 0;
    while (at < streams->open_count && streams->open[at] != stream)
        at++;
    if (at == streams->open_count && at < OPEN_STREAMS)
        streams->open_count++;
    memmove(streams->open + 1, streams->open, JFR_MIN(at, OPEN_STREAMS - 1) * sizeof stream);
    streams->open[0] = stream;
    streams->list.items[stream].last_file = file;
}

uint32_t streams_place(stream_table *streams, const jfr_dataset_chunk *chunk)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk->chunk);
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    const jvm_identity *jvm = &chunk_context_of(chunk)->jvm;
    size_t file = chunk->file;
    stream_info next = {
        .producer = producer_of(schema),
        .start_ns = info->start_ns,
        .end_ns = info->start_ns,
        .jvm = *jvm,
        .first_file = file,
        .last_file = file,
        .thread_type_id = jfr_type_id(jfr_schema_find_type(schema, "java.lang.Thread")),
    };
    uint32_t index = (uint32_t)streams->list.count;
    for (size_t at = streams->open_count; at-- > 0;) {
        const stream_info *open = &streams->list.items[streams->open[at]];
        /* The same chunk again, in a longer form, is of the same stream. */
        bool is_its_latest = open->latest_start_ns == info->start_ns &&
                             open->latest_start_ticks == info->start_ticks &&
                             open->producer == next.producer;
        if (is_its_latest || continues(open, &next, info))
            index = streams->open[at];
    }
    if (index == streams->list.count && !jfr_vec_push(&streams->list, next))
        return UINT32_MAX;

    stream_info *stream = &streams->list.items[index];
    stream->end_ns = JFR_MAX(stream->end_ns, chunk->end_ns);
    stream->latest_start_ns = info->start_ns;
    stream->latest_start_ticks = info->start_ticks;
    stream->ticks_per_second = info->ticks_per_second;
    if (is_known(jvm) || jvm->name[0])
        stream->jvm = *jvm;
    settings_update(&stream->settings, chunk);
    streams_resume(streams, index, file);
    return index;
}

/* Streams in an order that puts those which may be one process side by side. */
typedef struct {
    int64_t group, order;
    uint32_t stream;
} neighbour;

static int compare_neighbours(const void *left, const void *right)
{
    const neighbour *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return a->stream < b->stream ? -1 : 1;
}

/* Union-find: until the processes are numbered, `process` links to an earlier stream of the same
 * process. */
static uint32_t first_of_process(stream_info *list, uint32_t stream)
{
    while (list[stream].process != stream)
        stream = list[stream].process = list[list[stream].process].process;
    return stream;
}

static void unite(stream_info *list, uint32_t one, uint32_t other)
{
    uint32_t a = first_of_process(list, one), b = first_of_process(list, other);
    stream_info *first = &list[JFR_MIN(a, b)], *later = &list[JFR_MAX(a, b)];
    if (first->jvm.pid && later->jvm.pid && first->jvm.pid != later->jvm.pid)
        return;
    later->process = first->process;
    if (!is_known(&first->jvm))
        first->jvm = later->jvm;
}

static void unite_same_jvms(stream_info *list, neighbour *sorted, uint32_t count)
{
    for (uint32_t at = 0; at < count; at++)
        sorted[at] = (neighbour){list[at].jvm.start_ms, list[at].jvm.pid, at};
    qsort(sorted, count, sizeof *sorted, compare_neighbours);
    for (uint32_t at = 1; at < count; at++) {
        if (sorted[at].group != 0 && sorted[at].group == sorted[at - 1].group &&
            sorted[at].order == sorted[at - 1].order)
            unite(list, sorted[at - 1].stream, sorted[at].stream);
    }
}

static void unite_overlapping(stream_info *list, neighbour *sorted, uint32_t count, bool by_last)
{
    for (uint32_t at = 0; at < count; at++) {
        size_t file = by_last ? list[at].last_file : list[at].first_file;
        sorted[at] = (neighbour){(int64_t)file, list[at].start_ns, at};
    }
    qsort(sorted, count, sizeof *sorted, compare_neighbours);
    for (uint32_t at = 1, longest = 0; at < count; at++) {
        int64_t reach_ns = list[sorted[longest].stream].end_ns;
        bool same_file = sorted[at].group == sorted[longest].group;
        if (same_file && sorted[at].order < reach_ns)
            unite(list, sorted[longest].stream, sorted[at].stream);
        if (!same_file || list[sorted[at].stream].end_ns > reach_ns)
            longest = at;
    }
}

static void add_to_process(process_info *process, const stream_info *stream)
{
    if (!process->jvm.name[0] && stream->jvm.name[0])
        process->jvm = stream->jvm;
    process->start_ns = JFR_MIN(process->start_ns, stream->start_ns);
    process->end_ns = JFR_MAX(process->end_ns, stream->end_ns);
    process->producers |= PRODUCER_BIT(stream->producer);
}

bool streams_find_processes(stream_table *streams)
{
    stream_info *list = streams->list.items;
    uint32_t count = (uint32_t)streams->list.count;
    neighbour *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return false;
    for (uint32_t at = 0; at < count; at++)
        list[at].process = at;
    unite_same_jvms(list, sorted, count);
    unite_overlapping(list, sorted, count, false);
    unite_overlapping(list, sorted, count, true);
    free(sorted);
    /* Every link leads to an earlier stream, which has its number by then. */
    for (uint32_t at = 0; at < count; at++) {
        bool is_first = list[at].process == at;
        list[at].process =
            is_first ? (uint32_t)streams->processes.count : list[list[at].process].process;
        if (is_first && !jfr_vec_push(&streams->processes,
                                      (process_info){list[at].jvm, INT64_MAX, INT64_MIN, 0}))
            return false;
        add_to_process(&streams->processes.items[list[at].process], &list[at]);
    }
    return true;
}

void streams_free(stream_table *streams)
{
    jfr_vec_free(&streams->list);
    jfr_vec_free(&streams->processes);
    *streams = (stream_table){0};
}
