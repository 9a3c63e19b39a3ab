#include "agent/walker/threads.h"

#include "agent/native/imports.h"
#include "agent/session/engine.h"
#include "agent/walker/java_threads.h"
#include "agent/walker/sampler.h"

#include <stdlib.h>
#include <sys/prctl.h>

typedef struct {
    void *(*routine)(void *);
    void *argument;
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

static void announce(bool has_started)
{
    agent_recording *recording = agent_enter();
    if (!recording)
        return;
    char name[16] = "";
    if (!has_started && !java_thread_has_ended_here() && prctl(PR_GET_NAME, name) == 0)
        agent_note_os_thread(recording, sampler_thread_id(), name);
    sigset_t sampling;
    sigemptyset(&sampling);
    if (has_started && signal_to_unblock && sigaddset(&sampling, signal_to_unblock) == 0)
        pthread_sigmask(SIG_UNBLOCK, &sampling, NULL);
    thread_listener current = listener;
    if (current)
        current(sampler_thread_id(), has_started);
    agent_leave();
}

static void on_exit_of_thread(void *unused)
{
    (void)unused;
    announce(false);
}

static __attribute__((noinline)) thread_start begin_thread(void *context)
{
    thread_start start = *(thread_start *)context;
    free(context);
    pthread_setspecific(exit_key, &exit_key);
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
    *start = (thread_start){routine, argument};
    int result = create(thread, attributes, run_thread, start);
    if (result != 0)
        free(start);
    return result;
}

void threads_watch(void)
{
    if (create_import.real || pthread_key_create(&exit_key, on_exit_of_thread) == 0)
        native_imports_hook(&create_import, 1);
}

void threads_after_fork(void)
{
    listener = NULL;
}
