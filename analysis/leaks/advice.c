/* What the recordings lack, and which setting gives it. */
#include "analysis/leaks/analysis.h"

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
    [LIVE_AGENT] = "the agent's option roots gives them, at each dump and stop",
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

static void advise_on_process(leak_analysis *analysis, uint32_t number)
{
    const leak_process *process = &analysis->processes.items[number];
    const leak_snapshot *latest = latest_snapshot(analysis, number);
    if (latest->samples == 0) {
        add_note(analysis, "the latest snapshot is empty: no sampled object has outlived a garbage "
                           "collection. Record for longer, or sample more often, as with live=16k");
        return;
    }
    if (!process->has_paths)
        add_note(analysis, "no paths from GC roots, so the holders are unknown: %s",
                 FOR_PATHS[process->source]);
    else if (process->searched_ns < latest->time_ns)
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

void add_advice(leak_analysis *analysis, const stream_table *streams)
{
    if (analysis->processes.count == 0 && analysis->notes.count == 0)
        JFR_VEC_FOR_EACH (stream, &streams->list)
            add_note(analysis, "no samples of live objects: %s", FOR_SAMPLES[stream->producer]);
    bool has_stacks = false;
    JFR_VEC_FOR_EACH (group, &analysis->groups)
        has_stacks |= group->stack != 0;
    if (analysis->groups.count > 0 && !has_stacks)
        add_note(analysis, "no stack traces, so the allocation sites are unknown: %s",
                 analysis->processes.items->source == LIVE_JDK
                     ? "record with settings=profile, or jdk.OldObjectSample#stackTrace=true"
                     : "the profiler was ended before it wrote them");
    JFR_VEC_FOR_EACH (mark, &analysis->marks)
        if (mark->roots_cut_short)
            add_note(analysis, "a search for roots ran out of its time or memory, so some "
                               "reachable objects have no path");
    for (uint32_t number = 0; number < analysis->processes.count; number++)
        advise_on_process(analysis, number);
}

void leaks_report_notes(const leak_analysis *analysis, const jfr_listener *listener)
{
    JFR_VEC_FOR_EACH (note, &analysis->notes)
        diagnose_note(listener, "leak-advice", "%s", leaks_string(analysis, *note).data);
}
