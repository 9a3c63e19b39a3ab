/* The recording thread. It alone touches the file, so a slow disk holds up nobody else. */
#include "agent/engine/gate.h"
#include "agent/recording/state.h"
#include "agent/session/engines.h"
#include "agent/session/jvm_discovery.h"
#include "agent/session/session.h"

#include <inttypes.h>
#include <stdio.h>

#define THREAD_NAME "jfrkit recorder"

typedef struct {
    agent_recording *recording;
    JavaVM *attached_to;
    bool attach_failed; /* It would not have us. */
    int64_t began, ends_at, next_file_at;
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
    jfr_status status = agent_engines_start(r->recording, err);
    JFR_TRY(status == JFR_OK ? agent_recording_open(r->recording, err) : status);
    agent_engines_open(r->recording);
    r->began = agent_now();
    r->ends_at = after(r->began, options->timeout_ns);
    r->next_file_at = after(r->began, options->loop_ns);
    return JFR_OK;
}

static void drain(agent_recording *recording)
{
    agent_engines_drain(recording);
    agent_recording_tend(recording);
}

static void name_file(const recorder *r, agent_outcome *outcome)
{
    memcpy(outcome->file, r->recording->file.path, sizeof outcome->file);
}

static void answer_with_status(const recorder *r)
{
    agent_outcome outcome = {0};
    const agent_recording *recording = r->recording;
    char events[256];
    agent_options_name_events(&recording->options, events, sizeof events);
    name_file(r, &outcome);
    jfr_error_set(&outcome.error, JFR_OK,
                  "recording %s to %s: %" PRId64 " s, %" PRIu64 " bytes so far", events,
                  outcome.file, (agent_now() - r->began) / AGENT_SECOND,
                  jfr_writer_get_totals(recording->writer).written_bytes);
    agent_session_answer(&outcome);
}

/* A failure to copy is the caller's alone: the recording goes on. */
static void report_file(const recorder *r, const agent_options *request, uint64_t bytes,
                        agent_outcome *outcome)
{
    name_file(r, outcome);
    const agent_recording *recording = r->recording;
    if (recording->interruption)
        jfr_error_set(
            &outcome->error, JFR_OK,
            "wrote %s; the first %.1f s are not in it, as the file was %s while recording",
            outcome->file, (double)JFR_MAX(recording->resumed_at - r->began, 0) / AGENT_SECOND,
            agent_file_state_text(recording->interruption));
    else
        jfr_error_set(&outcome->error, JFR_OK, "wrote %s", outcome->file);
    if (request && request->file[0])
        agent_file_copy(outcome->file, bytes, request->file, &outcome->error);
}

static jfr_status dump(recorder *r, const agent_options *request, jfr_error *err)
{
    agent_outcome outcome;
    uint64_t bytes;
    agent_engines_end_chunk(r->recording, AGENT_CHUNK_DUMPED);
    JFR_TRY(agent_recording_rotate(r->recording, &bytes, err));
    report_file(r, request, bytes, &outcome);
    agent_session_answer(&outcome);
    return JFR_OK;
}

/* Before the drain, so that the samples still queued reach the new file. */
static jfr_status keep_file_valid(recorder *r, bool at_once, jfr_error *err)
{
    agent_recording *recording = r->recording;
    agent_file_state state = agent_recording_check_file(recording, at_once);
    if (state == AGENT_FILE_INTACT)
        return JFR_OK;
    char former[PATH_MAX];
    memcpy(former, recording->file.path, sizeof former);
    agent_engines_end_chunk(recording, AGENT_CHUNK_ROTATED);
    JFR_TRY(agent_recording_resume(recording, state, err));
    agent_log("%s was %s; the recording goes on in %s", former, agent_file_state_text(state),
              recording->file.path);
    return JFR_OK;
}

static jfr_status keep_file_current(recorder *r, jfr_error *err)
{
    agent_recording *recording = r->recording;
    int64_t now = agent_now();
    bool next_file = now >= r->next_file_at;
    if (!next_file && !agent_recording_chunk_is_due(recording, now))
        return agent_recording_flush_if_due(recording, now, err);
    agent_engines_end_chunk(recording, AGENT_CHUNK_ROTATED);
    if (!next_file)
        return agent_recording_rotate(recording, NULL, err);
    jfr_status status = agent_recording_next_file(recording, err);
    /* From now, so that no two files get the same time in their names. */
    r->next_file_at = agent_now() + recording->options.loop_ns;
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
        const agent_options *request = agent_session_request();
        welcome_late_jvm(r);
        bool ends = (request && request->action == AGENT_ACTION_STOP) || agent_now() >= r->ends_at;
        JFR_TRY(keep_file_valid(r, request || ends, err));
        if (ends)
            return JFR_OK;
        drain(r->recording);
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
    drain(r->recording);
    agent_engines_end_chunk(r->recording, AGENT_CHUNK_STOPPED);
    JFR_TRY(agent_recording_close(r->recording, &outcome->error));
    const agent_options *request = agent_session_request();
    bool asked = request && request->action == AGENT_ACTION_STOP;
    report_file(r, asked ? request : NULL, UINT64_MAX, outcome);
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
    if (status == JFR_OK && finish_file(r, outcome) != JFR_OK && !agent_session_request())
        agent_log("%s", outcome->error.message);
    if (emptied) {
        agent_engines_release(r->recording);
    } else {
        agent_file_release(&r->recording->file);
        r->recording = NULL;
    }
}

void *agent_recorder_main(void *unused)
{
    recorder r = {0};
    agent_outcome outcome = {0};
    pthread_setname_np(pthread_self(), THREAD_NAME);
    agent_set_recording_thread(true);
    if (agent_recording_new(&r.recording, agent_session_request(), &outcome.error) == JFR_OK &&
        look_for_jvm(&r, &outcome.error) == JFR_OK)
        record(&r, &outcome);
    if (r.recording)
        agent_recording_free(r.recording);
    if (r.attached_to)
        (*r.attached_to)->DetachCurrentThread(r.attached_to);
    agent_set_recording_thread(false);
    agent_session_ended(&outcome);
    return unused;
}
