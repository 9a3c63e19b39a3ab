/* What each chunk says about the recording and the process, so that it can be read alone. */
#include "agent/hotspot/heap_flags.h"
#include "agent/os/start_time.h"
#include "agent/recording/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void write_text(agent_recording *recording, agent_type event, const char *name,
                       const char *value)
{
    agent_write(recording, AGENT_ACTIVE_SETTING, jfr_arg_long(recording->chunk_began),
                jfr_arg_long(0), jfr_arg_id(0), jfr_arg_long(recording->types[event]),
                jfr_arg_text(name), jfr_arg_text(value));
}

static void write_number(agent_recording *recording, agent_type event, const char *name,
                         int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    if (value != AGENT_OFF)
        write_text(recording, event, name, text);
}

static void write_live_settings(agent_recording *recording)
{
    const agent_options *options = &recording->options;
    const agent_type event = AGENT_OLD_OBJECT_SAMPLE;
    hotspot_heap_flags flags = hotspot_read_heap_flags(agent_jvm_get());
    char evidence[AGENT_EVIDENCE_TEXT_BYTES];
    write_number(recording, event, "live", options->live_bytes);
    write_number(recording, event, "oldobjects", options->old_objects);
    write_text(recording, event, "roots", options->roots ? "true" : "false");
    write_text(recording, event, "existing", options->existing ? "true" : "false");
    write_number(recording, event, "snapshot", options->snapshot_ns);
    write_number(recording, event, "rootspause", options->roots_pause_ns);
    write_number(recording, event, "rootsmemory", options->roots_bytes);
    write_text(recording, event, "evidence", agent_evidence_text(options->evidence, evidence));
    write_number(recording, event, "heapfull", options->heap_full_percent);
    write_text(recording, event, "collector", flags.collector);
    write_text(recording, event, "onOutOfMemoryError", flags.on_out_of_memory);
}

/* Names and units are async-profiler's, so that the tools made for it find them. */
void agent_write_settings(agent_recording *recording)
{
    const agent_options *options = &recording->options;
    char version[48];
    snprintf(version, sizeof version, "jfrkit %s", jfr_version());
    write_text(recording, AGENT_ACTIVE_SETTING, "version", version);
    write_number(recording, AGENT_ACTIVE_SETTING, "jstackdepth", options->stack_depth);
    if (options->cpu != AGENT_CPU_OFF) {
        bool perf = options->cpu == AGENT_CPU_PERF;
        write_text(recording, AGENT_EXECUTION_SAMPLE, "event", perf ? "cpu-clock" : "cpu");
        write_text(recording, AGENT_EXECUTION_SAMPLE, "engine", perf ? "perf_events" : "ctimer");
        write_number(recording, AGENT_EXECUTION_SAMPLE, "interval", options->interval_ns);
    }
    if (agent_options_walk_natively(options))
        write_text(recording, AGENT_ACTIVE_SETTING, "cstack", agent_cstack_name(options->cstack));
    write_number(recording, AGENT_WALL_CLOCK_SAMPLE, "wall", options->wall_ns);
    write_number(recording, AGENT_MONITOR_ENTER, "lock", options->lock_ns);
    write_number(recording, AGENT_MALLOC, "nativemem", options->nativemem_bytes);
    write_number(recording, AGENT_ALLOCATION_SAMPLE, "alloc", options->alloc_bytes);
    if (options->live_bytes != AGENT_OFF)
        write_live_settings(recording);
}

void agent_describe_process(agent_recording *recording, bool last_chance)
{
    const agent_jvm *jvm = agent_jvm_get();
    if (recording->described >= (jvm ? AGENT_DESCRIBED_JVM : AGENT_DESCRIBED_PROCESS))
        return;
    int64_t start_ms = jvm ? agent_jvm_start_epoch_ms() : 0;
    if (jvm && start_ms == 0 && !last_chance)
        return;
    jfr_arg none = jfr_arg_text(NULL);
    agent_write(recording, AGENT_JVM_INFORMATION, jfr_arg_long(agent_now()),
                jfr_arg_text(jvm ? jvm->name : NULL), jfr_arg_text(jvm ? jvm->version : NULL), none,
                none, none, jfr_arg_long(start_ms > 0 ? start_ms : agent_process_start_epoch_ms()),
                jfr_arg_long(getpid()));
    recording->described = jvm ? AGENT_DESCRIBED_JVM : AGENT_DESCRIBED_PROCESS;
}
