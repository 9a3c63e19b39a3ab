/* What the recordings lack, and which setting gives it. */
#include "analysis/leaks/analysis.h"

#define LITTLE_SHARE 0.5

static const char *const FOR_SAMPLES[] = {
    [PRODUCER_JDK] =
        "the JDK writes them when a recording is stopped or dumped after a garbage collection: "
        "record with settings=profile,path-to-gc-roots=true, then run `jcmd PID JFR.dump`",
    [PRODUCER_ASYNC_PROFILER] = "async-profiler writes them with `asprof --alloc 512k --live`",
    [PRODUCER_DATADOG] = "Datadog's profiler writes them with "
                         "-Ddd.profiling.ddprof.liveheap.enabled=true",
    [PRODUCER_JFRKIT] = "the agent writes them with the options live,roots",
};

static const char *const FOR_PATHS[] = {
    [LIVE_AGENT] =
        "the agent's option roots gives them, at each dump and stop, and before the JVM's end",
    [LIVE_DATADOG] = "Datadog's profiler has none; `jfrkit record --live --roots` does",
    [LIVE_ASYNC_PROFILER] = "async-profiler has none; `jfrkit record --live --roots` does",
    [LIVE_JDK] = "`jcmd PID JFR.dump path-to-gc-roots=true` gives them",
};

static const char *const RECORDERS[] = {
    [LIVE_AGENT] = "the agent",
    [LIVE_DATADOG] = "this version of Datadog's profiler",
    [LIVE_ASYNC_PROFILER] = "async-profiler",
    [LIVE_JDK] = "the JDK",
};

void add_note(leak_analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    analysis->text.size = 0;
    jfr_buffer_vprintf(&analysis->text, format, arguments);
    va_end(arguments);
    uint32_t note = leaks_add_string(analysis, jfr_buffer_string(&analysis->text));
    JFR_VEC_FOR_EACH (known, &analysis->notes)
        if (*known == note)
            return;
    analysis->failed |= !jfr_vec_push(&analysis->notes, note);
}

/* The best figure for the live heap that the latest snapshot has; 0 if it has none. */
static int64_t heap_to_explain(const snapshot_mark *mark)
{
    if (mark->search == SEARCH_COMPLETE && mark->search_ns == mark->time_ns)
        return mark->heap_reached;
    return mark->heap_after_gc ? mark->heap_after_gc : mark->heap_used;
}

double explained_share(const leak_analysis *analysis)
{
    double heap = 0, explained = 0;
    JFR_VEC_FOR_EACH (process, &analysis->processes) {
        if (!analysis->weighted || heap_to_explain(&process->latest) == 0)
            return -1;
        heap += (double)heap_to_explain(&process->latest);
    }
    JFR_VEC_FOR_EACH (group, &analysis->groups)
        if (group->kind != HOLDER_DIRECT_BUFFERS && group->reach != REACH_NO_STRONG_PATH)
            explained += group->amount;
    return heap > 0 ? JFR_MIN(explained / heap, 1) : -1;
}

static void advise_on_share(leak_analysis *analysis, const leak_process *process)
{
    double share = explained_share(analysis);
    if (share < 0 || share >= LITTLE_SHARE || process->settings.has_existing)
        return;
    add_note(
        analysis,
        "the samples explain %.0f%% of the used heap. Objects older than the recording are "
        "not sampled: the agent's option existing, or `jfrkit record --existing PID`, adds them",
        100 * share);
}

static void advise_on_search(leak_analysis *analysis, const leak_process *process)
{
    const snapshot_mark *mark = &process->latest;
    const char *loss = process->settings.has_existing
                           ? "some reachable objects have no path or are not counted"
                           : "some reachable objects have no path";
    if (mark->search == SEARCH_FAILED)
        add_note(analysis, "the JVM refused the search for roots, or memory ran out");
    else if (mark->search == SEARCH_OUT_OF_TIME || mark->search == SEARCH_OUT_OF_MEMORY)
        add_note(analysis, "the search for roots ran out of its %s, so %s; raise %s",
                 mark->search == SEARCH_OUT_OF_TIME ? "time" : "memory", loss,
                 mark->search == SEARCH_OUT_OF_TIME
                     ? "rootspause="
                     : "rootsmemory=, which gets at most half of what a container has free");
    if (process->has_paths || mark->search != SEARCH_UNKNOWN)
        return;
    add_note(analysis, "no paths from GC roots, so the holders are unknown: %s",
             process->settings.has_roots
                 ? "the recording ended, or was copied, before a search. `jfrkit record dump PID` "
                   "asks for one"
                 : FOR_PATHS[process->source]);
}

static void advise_on_process(leak_analysis *analysis, uint32_t number)
{
    const leak_process *process = &analysis->processes.items[number];
    const leak_snapshot *latest = latest_snapshot(analysis, number);
    advise_on_share(analysis, process);
    if (latest->samples == 0) {
        add_note(analysis, "the latest snapshot is empty: no sampled object has outlived a garbage "
                           "collection. Record for longer, or sample more often, as with live=16k");
        return;
    }
    if (latest->samples < MIN_SAMPLES_FOR_STABLE && process->source == LIVE_AGENT)
        add_note(analysis, "so few samples cannot rule growth out; sample more often, as with "
                           "live=16k");
    advise_on_search(analysis, process);
    if (process->has_paths && process->searched_ns < latest->time_ns)
        add_note(analysis, "the holders are from an earlier snapshot; newer objects are counted "
                           "with the older ones of their site");
    if (process->snapshot_count == 1)
        add_note(analysis, "with one snapshot, growth is judged by the objects' ages, and a cache "
                           "that replaces its entries can look like a leak; three or more dumps "
                           "of one recording tell them apart");
    if (!process->has_weights)
        add_note(analysis,
                 "%s does not record how many bytes a sample stands for, so groups are "
                 "ranked by samples; `jfrkit record --live` estimates bytes",
                 RECORDERS[process->source]);
}

static const char *why_no_samples(const leak_analysis *analysis, const stream_table *streams,
                                  size_t stream)
{
    leak_settings settings =
        stream < analysis->settings.count ? analysis->settings.items[stream] : (leak_settings){0};
    if (settings.is_shenandoah)
        return "the JDK samples none under Shenandoah; `jfrkit record --existing PID` does";
    if (settings.has_live && settings.has_evidence)
        return "the JVM ended abruptly, or the file was copied, before the agent's first snapshot; "
               "a shorter snapshot= or a lower heapfull= gives an earlier one";
    if (settings.has_live)
        return "the JVM ended abruptly before the agent's first snapshot, as it does under "
               "-XX:+ExitOnOutOfMemoryError or when killed. This agent, with its default for "
               "evidence=, writes one when the heap is nearly full";
    return FOR_SAMPLES[streams->list.items[stream].producer];
}

/* JDK-8356372. */
static void note_biased_sampler(leak_analysis *analysis, const stream_table *streams)
{
    JFR_VEC_FOR_EACH (process, &analysis->processes) {
        long release =
            strtol(jvm_version_number(&streams->processes.items[process->jvm].jvm).data, NULL, 10);
        if (process->source == LIVE_AGENT && release >= 11 && release < 25) {
            add_note(analysis, "before JDK 25 the JVM's sampler can credit some of a large "
                               "object's bytes to a small one that is allocated beside it");
            return;
        }
    }
}

void add_advice(leak_analysis *analysis, const stream_table *streams)
{
    if (analysis->processes.count == 0 && analysis->notes.count == 0)
        for (size_t stream = 0; stream < streams->list.count; stream++)
            add_note(analysis, "no samples of live objects: %s",
                     why_no_samples(analysis, streams, stream));
    bool has_stacks = false;
    JFR_VEC_FOR_EACH (group, &analysis->groups)
        has_stacks |=
            group->stack || group->existing_amount > 0 || group->kind == HOLDER_DIRECT_BUFFERS;
    if (analysis->groups.count > 0 && !has_stacks)
        add_note(analysis, "no stack traces, so the allocation sites are unknown: %s",
                 analysis->processes.items->source == LIVE_JDK
                     ? "record with settings=profile, or jdk.OldObjectSample#stackTrace=true"
                     : "the profiler was ended before it wrote them");
    JFR_VEC_FOR_EACH (mark, &analysis->marks)
        if (mark->roots_cut_short && mark->search == SEARCH_UNKNOWN)
            add_note(analysis, "a search for roots ran out of its time or memory, so some "
                               "reachable objects have no path");
    for (uint32_t number = 0; number < analysis->processes.count; number++)
        advise_on_process(analysis, number);
    if (analysis->groups.count > 0)
        note_biased_sampler(analysis, streams);
}

void leaks_report_notes(const leak_analysis *analysis, const jfr_listener *listener)
{
    JFR_VEC_FOR_EACH (note, &analysis->notes)
        diagnose_note(listener, "leak-advice", "%s", leaks_string(analysis, *note).data);
}
