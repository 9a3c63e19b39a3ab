#include "agent/session/session.h"

#include "agent/engine/gate.h"
#include "agent/os/descriptors.h"
#include "agent/os/write_signals.h"
#include "agent/recording/copy.h"
#include "agent/session/engines.h"
#include "agent/session/jfrsync.h"
#include "agent/session/jvm_discovery.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

/* An exit waits this long for the file, besides the time that a search for roots may take. */
#define EXIT_PATIENCE_NS (30 * AGENT_SECOND)
/* A JVM that exits without announcing its death may never let the recording thread run again. */
#define ABRUPT_EXIT_PATIENCE_NS (3 * AGENT_SECOND)

/* A caller may give up waiting, so nothing of a request lives on its stack. */
typedef struct {
    pthread_mutex_t turn; /* Held through a whole command. */
    pthread_mutex_t lock; /* For the rest. */
    pthread_cond_t changed;
    bool running, asked, answered;
    bool ended_unseen; /* By itself, and no stop has heard of it. */
    agent_options request, started_with;
    agent_outcome answer, ending;
} session_state;

static session_state session = {
    .turn = PTHREAD_MUTEX_INITIALIZER,
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .changed = PTHREAD_COND_INITIALIZER,
};

static const agent_options *current_request(void)
{
    pthread_mutex_lock(&session.lock);
    bool asked = session.asked;
    pthread_mutex_unlock(&session.lock);
    return asked ? &session.request : NULL;
}

static void answer(const agent_outcome *outcome)
{
    pthread_mutex_lock(&session.lock);
    session.answer = *outcome;
    session.asked = false;
    session.answered = true;
    pthread_cond_broadcast(&session.changed);
    pthread_mutex_unlock(&session.lock);
}

static void ended(const agent_outcome *outcome)
{
    pthread_mutex_lock(&session.lock);
    agent_action action = session.asked ? session.request.action : AGENT_ACTION_NONE;
    session.answered |= action == AGENT_ACTION_START || action == AGENT_ACTION_STOP;
    if (session.asked)
        session.answer = *outcome;
    session.ended_unseen = !session.asked || !session.answered;
    session.ending = *outcome;
    session.running = session.asked = false;
    pthread_cond_broadcast(&session.changed);
    pthread_mutex_unlock(&session.lock);
}

/* With the lock. False if the deadline, which may be NULL, passes. */
static bool await_answer(const struct timespec *deadline)
{
    while (session.asked) {
        if (!deadline)
            pthread_cond_wait(&session.changed, &session.lock);
        else if (pthread_cond_timedwait(&session.changed, &session.lock, deadline) != 0)
            return false;
    }
    return true;
}

/* With the turn and the lock. False if no recording answers. */
static bool ask(const agent_options *options, const struct timespec *deadline)
{
    if (!await_answer(deadline) || !session.running)
        return false;
    session.request = *options;
    session.asked = true;
    session.answered = false;
    agent_wake();
    return await_answer(deadline) && session.answered;
}

static void stop_within(int64_t patience_ns, bool jvm_dies)
{
    static const agent_options stop = {.action = AGENT_ACTION_STOP};
    struct timespec deadline = agent_timespec(agent_read_clock(CLOCK_REALTIME) + patience_ns);
    agent_jfrsync_on_exit();
    bool has_turn =
        !agent_is_recording_thread() && pthread_mutex_timedlock(&session.turn, &deadline) == 0;
    if (has_turn) {
        pthread_mutex_lock(&session.lock);
        if (session.started_with.roots && jvm_dies)
            deadline.tv_sec += 2 * session.started_with.roots_pause_ns / AGENT_SECOND;
        if (ask(&stop, &deadline) && session.answer.error.status != JFR_OK)
            agent_log("%s", session.answer.error.message);
        pthread_mutex_unlock(&session.lock);
    }
    if (jvm_dies)
        agent_jvm_forget();
    if (has_turn)
        pthread_mutex_unlock(&session.turn);
}

/* Stops the recording, and keeps later ones away from this JVM. */
static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    stop_within(EXIT_PATIENCE_NS, true);
}

static void stop_at_exit(void)
{
    if (agent_jvm_get())
        agent_jvm_note_abrupt_exit();
    stop_within(agent_jvm_get() ? ABRUPT_EXIT_PATIENCE_NS : EXIT_PATIENCE_NS, false);
}

static void forget_in_child(void)
{
    session.turn = session.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    session.changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    session.running = session.asked = session.ended_unseen = false;
    agent_gate_forked();
    agent_jvm_forked();
    agent_engines_forked();
    agent_descriptors_forked();
}

/* Callbacks and hooks point into the library for as long as the process lives. */
static void init_once(void)
{
    Dl_info self;
    if (dladdr(&session, &self))
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    jvmtiEventCallbacks *callbacks = agent_jvm_callbacks();
    callbacks->VMDeath = on_vm_death;
    callbacks->ThreadStart = agent_on_thread_start;
    callbacks->ThreadEnd = agent_on_thread_end;
    atexit(stop_at_exit);
    pthread_atfork(NULL, NULL, forget_in_child);
}

/* The program's signals are not ours to take. Blocked, SIGPIPE and SIGXFSZ become errors. */
static int spawn_recorder(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS};
    static agent_commands commands = {.request = current_request, .answer = answer, .ended = ended};
    sigset_t blocked, former;
    sigfillset(&blocked);
    for (size_t at = 0; at < JFR_COUNT_OF(faults); at++)
        sigdelset(&blocked, faults[at]);
    pthread_sigmask(SIG_SETMASK, &blocked, &former);
    commands.callers_signals = former;
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, agent_recorder_main, &commands);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return failure ? failure : pthread_detach(thread);
}

static void start(const agent_options *options, agent_outcome *outcome)
{
    static const agent_options status = {.action = AGENT_ACTION_STATUS};
    if (ask(&status, NULL)) {
        *outcome = session.answer;
        (void)jfr_fail(&outcome->error, JFR_INVALID,
                       "already recording to %s; dump that recording, or stop it first",
                       session.answer.file);
        return;
    }
    session.request = session.started_with = *options;
    session.running = session.asked = true;
    session.ended_unseen = false;
    /* A hook on pthread_create may ask about the session. */
    pthread_mutex_unlock(&session.lock);
    int failure = spawn_recorder();
    pthread_mutex_lock(&session.lock);
    if (failure) {
        session.running = session.asked = false;
        (void)jfr_fail_os(&outcome->error, failure, "cannot start the recording thread");
        return;
    }
    await_answer(NULL);
    *outcome = session.answer;
}

static void answer_while_idle(const agent_options *options, agent_outcome *outcome)
{
    agent_action action = options->action;
    if (action == AGENT_ACTION_STOP && session.ended_unseen) {
        *outcome = session.ending;
        session.ended_unseen = false;
        if (outcome->error.status == JFR_OK && options->file[0]) {
            agent_write_signals signals = agent_write_signals_block();
            agent_copy_file(outcome->file, options->file, &outcome->error);
            agent_write_signals_restore(&signals);
        }
        return;
    }
    if (session.ended_unseen)
        memcpy(outcome->file, session.ending.file, sizeof outcome->file);
    jfr_status status = action == AGENT_ACTION_STATUS ? JFR_OK : JFR_INVALID;
    if (session.ended_unseen)
        jfr_error_set(&outcome->error, status, "not recording; %s", session.ending.error.message);
    else
        jfr_error_set(&outcome->error, status, "not recording");
}

void agent_session_init_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_once);
}

void agent_session_execute(const agent_options *options, agent_outcome *outcome)
{
    *outcome = (agent_outcome){0};
    if (options->action == AGENT_ACTION_NONE)
        return;
    agent_session_init_once();
    pthread_mutex_lock(&session.turn);
    pthread_mutex_lock(&session.lock);
    if (options->action == AGENT_ACTION_START)
        start(options, outcome);
    else if (ask(options, NULL))
        *outcome = session.answer;
    else
        answer_while_idle(options, outcome);
    pthread_mutex_unlock(&session.lock);
    pthread_mutex_unlock(&session.turn);
}

void agent_session_on_vm_init(void)
{
    static const agent_options look = {.action = AGENT_ACTION_NONE};
    pthread_mutex_lock(&session.turn);
    pthread_mutex_lock(&session.lock);
    ask(&look, NULL);
    pthread_mutex_unlock(&session.lock);
    pthread_mutex_unlock(&session.turn);
}

bool agent_session_is_running(void)
{
    pthread_mutex_lock(&session.lock);
    bool running = session.running;
    pthread_mutex_unlock(&session.lock);
    return running;
}
