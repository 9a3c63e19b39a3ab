#include "agent/session/jfrsync.h"

#include "agent/hotspot/jdk_recorder.h"
#include "agent/hotspot/jvm.h"
#include "agent/os/log.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#define THREAD_NAME "jfrkit jfrsync"
#define PATIENCE_NS (30 * AGENT_SECOND)
#define POLL_NS (20 * AGENT_MILLISECOND)

typedef enum {
    JOB_START,
    JOB_DUMP,
    JOB_STOP,
    JOB_CLOSE,
} job;

/* While `is_busy`, the members after it are the worker's. */
struct agent_jfrsync {
    JavaVM *vm;
    sigset_t signals;
    char settings[PATH_MAX];
    const char *unwanted[16];
    char folder[PATH_MAX], dump_path[PATH_MAX + 16], last_path[PATH_MAX + 16];
    sem_t asked, done;
    bool has_worker, has_warned;
    bool is_busy;
    job job;
    jfr_error outcome;
    jdk_recording jdk;
};

static atomic_bool is_exiting;

void agent_jfrsync_on_exit(void)
{
    is_exiting = true;
}

/* The JDK's events that measure what we sample. They are turned off, and also removed from its
 * chunks, since the JDK writes whatever any of its recordings asks for into all of them. */
static void list_unwanted(const agent_options *options, const char **names)
{
    if (options->cpu != AGENT_CPU_OFF || options->wall_ns != AGENT_OFF) {
        *names++ = "jdk.ExecutionSample";
        *names++ = "jdk.NativeMethodSample";
    }
    if (options->cpu != AGENT_CPU_OFF) {
        *names++ = "jdk.CPUTimeSample";
        *names++ = "jdk.CPUTimeSamplesLost";
    }
    if (options->alloc_bytes != AGENT_OFF) {
        *names++ = "jdk.ObjectAllocationSample";
        *names++ = "jdk.ObjectAllocationInNewTLAB";
        *names++ = "jdk.ObjectAllocationOutsideTLAB";
    }
    if (options->live_bytes != AGENT_OFF)
        *names++ = "jdk.OldObjectSample";
    if (options->lock_ns != AGENT_OFF) {
        *names++ = "jdk.JavaMonitorEnter";
        *names++ = "jdk.ThreadPark";
    }
}

static jfr_status do_job(agent_jfrsync *sync, JNIEnv *jni, jfr_error *err)
{
    switch (sync->job) {
    case JOB_START:
        return jdk_recording_start(&sync->jdk, jni, sync->settings, sync->unwanted, sync->last_path,
                                   err);
    case JOB_DUMP:
        return jdk_recording_dump(&sync->jdk, jni, sync->dump_path, err);
    case JOB_STOP:
        return jdk_recording_stop(&sync->jdk, jni, err);
    case JOB_CLOSE:
        jdk_recording_close(&sync->jdk, jni);
    }
    return JFR_OK;
}

static void *work(void *context)
{
    agent_jfrsync *sync = context;
    JavaVM *vm = sync->vm;
    JavaVMAttachArgs arguments = {.version = JNI_VERSION_1_6, .name = THREAD_NAME};
    JNIEnv *jni = NULL;
    pthread_setname_np(pthread_self(), THREAD_NAME);
    pthread_sigmask(SIG_SETMASK, &sync->signals, NULL);
    bool is_attached = (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &arguments) == JNI_OK;
    for (bool goes_on = true; goes_on; sem_post(&sync->done)) {
        TEMP_FAILURE_RETRY(sem_wait(&sync->asked));
        goes_on = sync->job != JOB_CLOSE;
        sync->outcome = (jfr_error){0};
        if (is_attached)
            do_job(sync, jni, &sync->outcome);
        else
            (void)jfr_fail(&sync->outcome, JFR_UNSUPPORTED, "the JVM refuses a thread");
        if (is_attached && !goes_on)
            (*vm)->DetachCurrentThread(vm);
    }
    return NULL;
}

static bool await_worker(agent_jfrsync *sync, int64_t patience_ns, agent_meanwhile meanwhile)
{
    for (int64_t began = agent_now(); sync->is_busy && !is_exiting;) {
        struct timespec until = agent_timespec(agent_read_clock(CLOCK_REALTIME) + POLL_NS);
        sync->is_busy = sem_timedwait(&sync->done, &until) != 0;
        if (meanwhile.call)
            meanwhile.call(meanwhile.context);
        if (agent_now() - began >= patience_ns)
            break;
    }
    return !sync->is_busy && !is_exiting;
}

/* JFR_END if the worker has not answered. One that is stuck in an earlier job is not waited for. */
static jfr_status run_job(agent_jfrsync *sync, job next, agent_meanwhile meanwhile, jfr_error *err)
{
    if (await_worker(sync, 0, meanwhile)) {
        sync->job = next;
        sync->is_busy = true;
        sem_post(&sync->asked);
        if (await_worker(sync, PATIENCE_NS, meanwhile) || !sync->is_busy)
            return jfr_error_copy(err, &sync->outcome);
    }
    return jfr_fail(err, JFR_END, "the JDK's recorder does not answer");
}

/* Beside the JDK's own repository. */
static jfr_status make_folder(agent_jfrsync *sync, const agent_jvm *jvm, jfr_error *err)
{
    char *parent = NULL;
    (*jvm->jvmti)->GetSystemProperty(jvm->jvmti, "java.io.tmpdir", &parent);
    char *absolute = parent ? realpath(parent, NULL) : NULL;
    snprintf(sync->folder, sizeof sync->folder, "%s/jfrkit-jfrsync-XXXXXX",
             absolute ? absolute : "/tmp");
    free(absolute);
    agent_jvmti_free(jvm->jvmti, parent);
    if (!mkdtemp(sync->folder))
        return jfr_fail_os(err, errno, "cannot make %s", sync->folder);
    snprintf(sync->dump_path, sizeof sync->dump_path, "%s/dump.jfr", sync->folder);
    snprintf(sync->last_path, sizeof sync->last_path, "%s/last.jfr", sync->folder);
    return JFR_OK;
}

static jfr_status start(agent_jfrsync *sync, agent_recording *recording, jfr_error *err)
{
    const agent_jvm *jvm = agent_jvm_get();
    if (!jvm)
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "there is no JVM yet: load the agent by -agentpath, or attach");
    sync->vm = jvm->vm;
    memcpy(sync->settings, recording->options.jfrsync, sizeof sync->settings);
    list_unwanted(&recording->options, sync->unwanted);
    JFR_TRY(make_folder(sync, jvm, err));
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, work, sync);
    if (failure)
        return jfr_fail_os(err, failure, "cannot start a thread");
    pthread_detach(thread);
    sync->has_worker = true;
    JFR_TRY(run_job(sync, JOB_START, (agent_meanwhile){0}, err));
    const jdk_recording *jdk = &sync->jdk;
    recording->clock = (agent_tick_clock){jdk->time, jdk->ticks, jdk->ticks_per_second};
    recording->jdk_chunks.has_own_old_objects = recording->options.live_bytes != AGENT_OFF;
    for (size_t at = 0; at < jdk->disabled_count; at++) {
        if (!jfr_vec_push(&recording->jdk_chunks.unwanted_types, jdk->disabled_types[at]))
            return jfr_fail_nomem(err);
    }
    return JFR_OK;
}

jfr_status agent_jfrsync_start(agent_jfrsync **out, agent_recording *recording,
                               const sigset_t *signals, jfr_error *err)
{
    agent_jfrsync *sync = *out = calloc(1, sizeof *sync);
    if (!sync)
        return jfr_fail_nomem(err);
    sync->signals = *signals;
    sem_init(&sync->asked, 0, 0);
    sem_init(&sync->done, 0, 0);
    jfr_status status = start(sync, recording, err);
    if (status != JFR_OK)
        jfr_error_prefix(err, "jfrsync");
    return status == JFR_END ? (err->status = JFR_IO) : status;
}

/* False if the file is missing or empty. */
static bool take_file(agent_descriptor *chunks, const char *path)
{
    struct stat facts;
    errno = ENOENT;
    if (stat(path, &facts) != 0 || facts.st_size == 0)
        return false;
    *chunks = agent_descriptor_open(path, O_RDONLY | O_NOFOLLOW);
    return *chunks >= 0;
}

void agent_jfrsync_collect(agent_jfrsync *sync, bool is_last, agent_descriptor *chunks,
                           agent_meanwhile meanwhile)
{
    if (!sync)
        return;
    jfr_error err;
    /* Programs that clean /tmp go by the time of the last change. */
    utimensat(AT_FDCWD, sync->last_path, NULL, AT_SYMLINK_NOFOLLOW);
    jfr_status status = run_job(sync, is_last ? JOB_STOP : JOB_DUMP, meanwhile, &err);
    if (is_last) {
        /* At exit the JDK's shutdown hook has written this file, unless the JVM was halted. */
        if (!take_file(chunks, sync->last_path))
            agent_count_lost("jfrsync", "the JDK did not write its last chunk", 1);
    } else if (status == JFR_OK) {
        if (!take_file(chunks, sync->dump_path) && errno != ENOENT)
            agent_count_lost("jfrsync", "cannot open the JDK's chunk", 1);
        unlink(sync->dump_path);
    } else if (!is_exiting && !sync->has_warned) {
        sync->has_warned = true;
        agent_log("jfrsync: %s", err.message);
    }
}

void agent_jfrsync_free(agent_jfrsync *sync)
{
    if (!sync)
        return;
    bool is_in_use =
        sync->has_worker && run_job(sync, JOB_CLOSE, (agent_meanwhile){0}, NULL) == JFR_END;
    if (sync->last_path[0]) {
        unlink(sync->dump_path);
        unlink(sync->last_path);
        rmdir(sync->folder);
    }
    if (!is_in_use)
        free(sync);
}
