#include "agent/session/recorder.h"

#include "agent/engine/gate.h"
#include "agent/recording/lifecycle.h"
#include "agent/session/engines.h"
#include "agent/session/jfrsync.h"
#include "agent/session/jvm_discovery.h"

#include <inttypes.h>
#include <stdio.h>

#define THREAD_NAME "jfrkit recorder"

typedef struct {
    const agent_commands *commands;
    agent_recording *recording;
    agent_jfrsync *jfrsync; /* Or NULL. */
    JavaVM *attached_to;
    bool attach_failed; /* So it is not tried again. */
    bool is_paused;     /* And that has been reported. */
    bool is_stuck;      /* The loop could not make its next file, and tries again each second. */
    int64_t began, ends_at, next_file_at, drained_at;
} recorder;

static jfr_status attach(recorder *r, JavaVM *vm, jfr_error *err)
{
    JavaVMAttachArgs arguments = {.version = JNI_VERSION_1_6, .name = THREAD_NAME};
    JNIEnv *jni;
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &arguments) != JNI_OK)
        return jfr_fail(err, JFR_UNSUPPORTED, "the JVM refuses the recording thread");
    r->attached_to = vm;
    JFR_TRY(agent_jvm_adopt(vm, err));
    r->recording->jni = jni;
    return JFR_OK;
}

static jfr_status look_for_jvm(recorder *r, jfr_error *err)
{
    const agent_jvm *known = agent_jvm_get();
    JavaVM *vm = known ? known->vm : agent_jvm_discover();
    return vm ? attach(r, vm, err) : JFR_OK;
}

static void welcome_late_jvm(recorder *r)
{
    jfr_error err;
    if (r->recording->jni || r->attach_failed)
        return;
    r->attach_failed = look_for_jvm(r, &err) != JFR_OK;
    if (r->attach_failed)
        agent_log("%s", err.message);
    else if (r->recording->jni)
        agent_engines_jvm_arrived(r->recording);
}

static int64_t after(int64_t now, int64_t duration_ns)
{
    return duration_ns ? now + duration_ns : AGENT_NEVER;
}

static jfr_status start(recorder *r, jfr_error *err)
{
    const agent_options *options = &r->recording->options;
    agent_engines_reset();
    if (options->jfrsync[0])
        JFR_TRY(agent_jfrsync_start(&r->jfrsync, r->recording, &r->commands->callers_signals, err));
    agent_jfrsync_collect(r->jfrsync, false, &r->recording->jdk_chunks.lead, (agent_meanwhile){0});
    int64_t sampling_began = agent_now();
    JFR_TRY(agent_engines_start(r->recording, err));
    JFR_TRY(agent_recording_open(r->recording, sampling_began, err));
    agent_engines_open(r->recording);
    r->began = agent_now();
    r->ends_at = after(r->began, options->timeout_ns);
    r->next_file_at = after(r->began, options->loop_ns);
    return JFR_OK;
}

static void drain(recorder *r)
{
    r->drained_at = agent_now();
    agent_engines_drain(r->recording);
    agent_recording_tend(r->recording);
}

/* A failure to flush stays with the writer, for the main loop to find. */
static void drain_if_due(void *context)
{
    recorder *r = context;
    if (agent_now() - r->drained_at < AGENT_DRAIN_NS)
        return;
    drain(r);
    agent_recording_flush_if_due(r->recording, agent_now(), NULL);
}

static agent_meanwhile draining(recorder *r)
{
    return (agent_meanwhile){drain_if_due, r};
}

/* Before a rotation or a switch: lets the JDK and the engines put the rest into this chunk. */
static void prepare_chunk_end(recorder *r, agent_chunk_end why, bool ends_file)
{
    agent_jdk_chunks *jdk = &r->recording->jdk_chunks;
    if (r->jfrsync) {
        agent_jfrsync_collect(r->jfrsync, false, &jdk->source, draining(r));
        if (ends_file)
            agent_jfrsync_collect(r->jfrsync, false, &jdk->lead, draining(r));
        drain(r);
    }
    agent_engines_end_chunk(r->recording, why);
}

static void name_file(const recorder *r, agent_outcome *outcome)
{
    memcpy(outcome->file, r->recording->destination.file.path, sizeof outcome->file);
}

static double seconds_in(int64_t duration_ns)
{
    return (double)JFR_MAX(duration_ns, 0) / AGENT_SECOND;
}

static void answer_with_status(const recorder *r)
{
    agent_outcome outcome = {0};
    const agent_options *options = &r->recording->options;
    const agent_destination *to = &r->recording->destination;
    char events[256], ring[96] = "";
    agent_options_name_events(options, events, sizeof events);
    if (agent_options_are_ring(options))
        snprintf(ring, sizeof ring, ", and %" PRIu64 " in %zu earlier files", to->history.bytes,
                 to->history.files.count);
    name_file(r, &outcome);
    jfr_error_set(&outcome.error, JFR_OK,
                  "recording %s to %s: %" PRId64 " s, %" PRIu64 " bytes so far%s%s", events,
                  outcome.file, (agent_now() - r->began) / AGENT_SECOND, to->file.size, ring,
                  agent_destination_is_full(to) ? "; paused, as the disk is full" : "");
    r->commands->answer(&outcome);
}

/* "wrote FILE", and after "; " what the file lacks. jfrkit record goes by that form. */
static void say_written(const recorder *r, agent_outcome *outcome)
{
    const agent_destination *to = &r->recording->destination;
    if (agent_destination_is_full(to))
        jfr_error_set(&outcome->error, JFR_OK,
                      "wrote %s; the last %.1f s are not in it, as the disk is full", outcome->file,
                      seconds_in(agent_now() - to->written_at));
    else if (to->interruption)
        jfr_error_set(
            &outcome->error, JFR_OK,
            "wrote %s; the first %.1f s are not in it, as the file was %s while recording",
            outcome->file, seconds_in(to->resumed_at - r->began),
            agent_file_state_text(to->interruption));
    else
        jfr_error_set(&outcome->error, JFR_OK, "wrote %s", outcome->file);
}

static void copy_recent_past(recorder *r, const agent_options *request, agent_outcome *outcome)
{
    agent_destination *to = &r->recording->destination;
    int64_t now = agent_now(), since = now - request->last_ns;
    if (agent_file_expand(request->file, 0, outcome->file, &outcome->error) != JFR_OK ||
        agent_destination_copy_since(to, &since, outcome->file, draining(r), &outcome->error) !=
            JFR_OK)
        return;
    if (agent_destination_is_full(to))
        say_written(r, outcome);
    else
        jfr_error_set(&outcome->error, JFR_OK, "wrote %s, with the last %.1f s", outcome->file,
                      seconds_in(now - since));
}

/* A failure to copy is the caller's alone: the recording goes on. */
static jfr_status dump(recorder *r, const agent_options *request, jfr_error *err)
{
    const agent_destination *to = &r->recording->destination;
    agent_outcome outcome = {0};
    prepare_chunk_end(r, AGENT_CHUNK_DUMPED, false);
    JFR_TRY(agent_recording_rotate(r->recording, err));
    name_file(r, &outcome);
    say_written(r, &outcome);
    if (request->last_ns)
        copy_recent_past(r, request, &outcome);
    else if (request->file[0])
        agent_copy_range((agent_file_range){to->file.path, 0, to->finished_bytes}, request->file,
                         draining(r), &outcome.error);
    r->commands->answer(&outcome);
    return JFR_OK;
}

static jfr_status resume_if_there_is_room(recorder *r, jfr_error *err)
{
    agent_destination *to = &r->recording->destination;
    if (!r->is_paused)
        agent_log("cannot write %s: %s; the recording pauses until there is room", to->file.path,
                  strerror(to->file.full_error));
    r->is_paused = true;
    agent_next_file next;
    jfr_status status = agent_destination_claim_next(to, AGENT_FILE_FULL, &next, err);
    if (status != JFR_OK)
        return status == JFR_END ? JFR_OK : status;
    agent_engines_end_chunk(r->recording, AGENT_CHUNK_ROTATED);
    JFR_TRY(agent_recording_switch(r->recording, &next, err));
    r->next_file_at = agent_now() + r->recording->options.loop_ns;
    r->is_stuck = false;
    r->is_paused = agent_destination_is_full(to);
    if (!r->is_paused)
        agent_log("the recording goes on in %s", to->file.path);
    return JFR_OK;
}

/* Ends the chunk, and goes on in another file if there can be one. */
static jfr_status go_to_next_file(recorder *r, agent_file_state state, jfr_error *err)
{
    agent_next_file next;
    jfr_status status = agent_destination_claim_next(&r->recording->destination, state, &next, err);
    if (status == JFR_END)
        return agent_recording_rotate(r->recording, err);
    return status == JFR_OK ? agent_recording_switch(r->recording, &next, err) : status;
}

/* Before the drain, so that the samples still queued reach the new file. */
static jfr_status keep_file_valid(recorder *r, bool at_once, jfr_error *err)
{
    agent_destination *to = &r->recording->destination;
    agent_file_state state = agent_destination_check(to, at_once);
    if (state == AGENT_FILE_INTACT)
        return JFR_OK;
    if (state == AGENT_FILE_FULL)
        return resume_if_there_is_room(r, err);
    char former[PATH_MAX];
    memcpy(former, to->file.path, sizeof former);
    agent_engines_end_chunk(r->recording, AGENT_CHUNK_ROTATED);
    JFR_TRY(go_to_next_file(r, state, err));
    agent_log("%s was %s; the recording goes on in %s", former, agent_file_state_text(state),
              to->file.path);
    return JFR_OK;
}

static jfr_status keep_file_current(recorder *r, jfr_error *err)
{
    agent_recording *recording = r->recording;
    const agent_destination *to = &recording->destination;
    int64_t now = agent_now();
    if (agent_destination_is_full(to))
        r->next_file_at = now + recording->options.loop_ns;
    bool next_file =
        !agent_destination_is_full(to) &&
        (now >= r->next_file_at || (agent_destination_is_outgrown(to) && !r->is_stuck));
    if (!next_file && !agent_recording_chunk_is_due(recording, now))
        return agent_recording_flush_if_due(recording, now, err);
    prepare_chunk_end(r, AGENT_CHUNK_ROTATED, next_file);
    if (!next_file)
        return agent_recording_rotate(recording, err);
    unsigned number = to->file.number;
    jfr_status status = go_to_next_file(r, AGENT_FILE_INTACT, err);
    r->is_stuck = to->file.number == number;
    /* From now, so that no two files get the same time in their names. */
    r->next_file_at = agent_now() + (r->is_stuck ? AGENT_SECOND : recording->options.loop_ns);
    return status;
}

/* Waking costs as much as several samples. Without a JVM it is worth that, to notice one arrive,
 * and because native programs reset their signals and load libraries unannounced. */
static void sleep_until_needed(const recorder *r)
{
    int64_t now = agent_now(), until = agent_recording_next_duty(r->recording, now);
    if (!r->recording->jni || !agent_engines_run_without_polling() ||
        agent_threads_are_being_renamed(r->recording))
        until = JFR_MIN(until, now + AGENT_DRAIN_NS);
    until = JFR_MIN(until, JFR_MIN(r->ends_at, r->next_file_at));
    agent_sleep(until - now);
}

/* Until a stop is asked for, the time is up or the file fails. */
static jfr_status run(recorder *r, jfr_error *err)
{
    for (;;) {
        sleep_until_needed(r);
        const agent_options *request = r->commands->request();
        welcome_late_jvm(r);
        bool ends = (request && request->action == AGENT_ACTION_STOP) || agent_now() >= r->ends_at;
        JFR_TRY(keep_file_valid(r, request || ends, err));
        if (ends)
            return JFR_OK;
        drain(r);
        if (request && request->action == AGENT_ACTION_DUMP) {
            JFR_TRY(dump(r, request, err));
            continue;
        }
        JFR_TRY(keep_file_current(r, err));
        if (request)
            answer_with_status(r);
    }
}

static jfr_status finish_file(recorder *r, agent_outcome *outcome)
{
    drain(r);
    agent_jfrsync_collect(r->jfrsync, true, &r->recording->jdk_chunks.source, (agent_meanwhile){0});
    agent_engines_end_chunk(r->recording, AGENT_CHUNK_STOPPED);
    JFR_TRY(agent_recording_close(r->recording, &outcome->error));
    const agent_options *request = r->commands->request();
    name_file(r, outcome);
    say_written(r, outcome);
    if (request && request->action == AGENT_ACTION_STOP && request->file[0])
        agent_copy_file(outcome->file, request->file, &outcome->error);
    return JFR_OK;
}

static void record(recorder *r, agent_outcome *outcome)
{
    jfr_status status = start(r, &outcome->error);
    if (status == JFR_OK) {
        answer_with_status(r);
        status = run(r, &outcome->error);
        if (status != JFR_OK) {
            jfr_error_prefix(&outcome->error, "the recording has ended");
            agent_log("%s", outcome->error.message);
            name_file(r, outcome);
        }
    }
    agent_engines_stop(r->recording);
    bool emptied = agent_gate_close();
    if (status == JFR_OK && finish_file(r, outcome) != JFR_OK && !r->commands->request())
        agent_log("%s", outcome->error.message);
    agent_jfrsync_free(r->jfrsync);
    if (emptied) {
        agent_engines_release(r->recording);
    } else {
        agent_file_release(&r->recording->destination.file);
        r->recording = NULL;
    }
}

void *agent_recorder_main(void *commands)
{
    recorder r = {.commands = commands};
    agent_outcome outcome = {0};
    pthread_setname_np(pthread_self(), THREAD_NAME);
    agent_set_recording_thread(true);
    if (agent_recording_new(&r.recording, r.commands->request(), &outcome.error) == JFR_OK &&
        look_for_jvm(&r, &outcome.error) == JFR_OK)
        record(&r, &outcome);
    if (r.recording)
        agent_recording_free(r.recording);
    if (r.attached_to)
        (*r.attached_to)->DetachCurrentThread(r.attached_to);
    agent_set_recording_thread(false);
    r.commands->ended(&outcome);
    return NULL;
}
