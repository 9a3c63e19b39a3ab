#include "agent/sampling/threads.h"

#include "agent/engine/engine.h"
#include "agent/native/imports.h"
#include "agent/os/tasks.h"
#include "agent/sampling/this_thread.h"
#include "agent/sampling/thread_stacks.h"

#include <stdlib.h>
#include <sys/prctl.h>

typedef struct {
    void *(*routine)(void *);
    void *argument;
    stack_plan stack;
    uint32_t unblocked; /* A new thread inherits its creator's signal mask. */
} thread_start;

typedef int (*create_function)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static _Atomic thread_listener listener;
static _Atomic int signal_to_unblock;
static pthread_key_t exit_key;

void threads_set_listener(thread_listener new_listener)
{
    listener = new_listener;
}

void threads_unblock_in_new(int signal_number)
{
    signal_to_unblock = signal_number;
}

bool threads_has_unblocked_here(int signal_number)
{
    return this_thread.unblocked_signals >> signal_number & 1;
}

static void unblock(int signal_number)
{
    sigset_t sampling, before;
    sigemptyset(&sampling);
    sigaddset(&sampling, signal_number);
    if (pthread_sigmask(SIG_UNBLOCK, &sampling, &before) == 0 &&
        sigismember(&before, signal_number))
        this_thread.unblocked_signals |= 1u << signal_number;
}

static void announce(bool has_started)
{
    agent_recording *recording = agent_enter();
    if (!recording)
        return;
    char name[16] = "";
    if (!has_started && !this_thread.was_java_thread && prctl(PR_GET_NAME, name) == 0)
        agent_note_os_thread(recording, this_thread_id(), name);
    int signal_number = signal_to_unblock;
    if (has_started && signal_number)
        unblock(signal_number);
    thread_listener current = listener;
    if (current)
        current(this_thread_id(), has_started);
    agent_leave();
}

static void on_exit_of_thread(void *unused)
{
    (void)unused;
    announce(false);
    thread_stack_end();
}

static __attribute__((noinline)) thread_start begin_thread(void *context)
{
    thread_start start = *(thread_start *)context;
    free(context);
    pthread_setspecific(exit_key, &exit_key);
    this_thread.unblocked_signals = start.unblocked;
    thread_stack_begin(start.stack);
    announce(true);
    return start;
}

/* Ends in a tail call, so that it leaves no frame in the thread's stacks. */
static void *run_thread(void *context)
{
    thread_start start = begin_thread(context);
    return start.routine(start.argument);
}

static int create_hook(pthread_t *thread, const pthread_attr_t *attributes,
                       void *(*routine)(void *), void *argument);

static native_import create_import = {.name = "pthread_create",
                                      .hook = (native_function)create_hook};

static int create_hook(pthread_t *thread, const pthread_attr_t *attributes,
                       void *(*routine)(void *), void *argument)
{
    create_function create = (create_function)create_import.real;
    thread_start *start = malloc(sizeof *start);
    if (!start)
        return create(thread, attributes, routine, argument);
    pthread_attr_t enlarged;
    stack_plan stack = thread_stack_plan(attributes, &enlarged);
    if (stack == STACK_ENLARGED && !signal_to_unblock)
        stack = STACK_UNKNOWN;
    *start = (thread_start){routine, argument, stack, this_thread.unblocked_signals};
    int result =
        create(thread, stack == STACK_ENLARGED ? &enlarged : attributes, run_thread, start);
    if (result != 0)
        free(start);
    return result;
}

void threads_watch(void)
{
    if (create_import.real || pthread_key_create(&exit_key, on_exit_of_thread) == 0)
        native_imports_hook(&create_import, 1);
}

void threads_name_existing(agent_recording *recording)
{
    task_ids tids = {0};
    tasks_list(&tids);
    JFR_VEC_FOR_EACH (tid, &tids)
        agent_learn_os_thread(recording, *tid);
    jfr_vec_free(&tids);
}

void threads_after_fork(void)
{
    thread_stacks_after_fork();
    signal_to_unblock = 0;
    listener = NULL;
}
