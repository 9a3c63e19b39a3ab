/* A program that uses the signals, quotas and stacks that the agent uses too. It prints what it
 * saw, and exits with 1 if a call fails. Run it as: neighbor SCENARIO [ARGUMENT] */
#include "burn.h"

#include <jfrkit/agent.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

enum {
    SMALL_STACK_BYTES = 16384,
    IDLE_THREADS = 150,
};

static const char *argument;
static atomic_int handler_calls;
static atomic_bool has_started;
static sem_t go;

static void count_call(int number)
{
    (void)number;
    handler_calls++;
}

static pthread_t spawn(void *(*routine)(void *), const pthread_attr_t *attributes)
{
    pthread_t thread;
    REQUIRE((errno = pthread_create(&thread, attributes, routine, NULL)) == 0);
    return thread;
}

/* The agent is preloaded, with no command. */
static void start_recording(void)
{
    __typeof__(&jfr_agent_execute) execute = dlsym(RTLD_DEFAULT, "jfr_agent_execute");
    REQUIRE(execute && execute(getenv("LATE_COMMAND"), NULL, NULL) == JFR_OK);
}

static int count_lines(const char *path, const char *start)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    int count = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        count += strncmp(line, start, strlen(start)) == 0;
    fclose(file);
    return count;
}

static int count_perf_events(void)
{
    int count = 0;
    for (int fd = 0; fd < 2048; fd++) {
        char path[32], target[64] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        count += readlink(path, target, sizeof target - 1) > 0 && strstr(target, "perf_event");
    }
    return count;
}

static int count_timers(void)
{
    return count_lines("/proc/self/timers", "ID:") + count_perf_events();
}

/* Until the agent has made its timers anew. */
static void await_timers(void)
{
    for (int waits = 0; waits < 3000 && count_timers() < 2; waits++)
        usleep(10000);
}

OWN_FRAME void *afterwards(void *unused)
{
    burn_for(150);
    return unused;
}

static void *burn_with_signals_blocked(void *unused)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    burn_for(30);
    sem_post(&go);
    while (!handler_calls)
        usleep(1000);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return unused;
}

static void handler(void)
{
    pthread_t blocked = spawn(burn_with_signals_blocked, NULL);
    while (sem_wait(&go) != 0) {
    }
    struct sigaction former = {0};
    if (strcmp(argument, "signal") == 0)
        former.sa_handler = signal(SIGURG, count_call);
    else
        REQUIRE(sigaction(SIGURG, &(struct sigaction){.sa_handler = count_call}, &former) == 0);
    raise(SIGURG);
    pthread_join(blocked, NULL);
    await_timers();
    afterwards(NULL);
    printf("calls=%d was_default=%d\n", handler_calls, former.sa_handler == SIG_DFL);
}

/* As a library does that the agent's hooks do not reach. */
static void unhooked_handler(void)
{
    __typeof__(&sigaction) direct = dlsym(RTLD_DEFAULT, "__sigaction");
    REQUIRE(direct(SIGURG, &(struct sigaction){.sa_handler = count_call}, NULL) == 0);
    char on_next_signal[32];
    snprintf(on_next_signal, sizeof on_next_signal, "signal: %d/", SIGWINCH);
    for (int waits = 0; waits < 3000 && count_lines("/proc/self/timers", on_next_signal) < 2;
         waits++)
        usleep(10000);
    handler_calls = 0;
    afterwards(NULL);
    printf("calls=%d\n", handler_calls);
}

static void all_handlers(void)
{
    static const int numbers[] = {SIGURG, SIGWINCH, SIGPROF, SIGVTALRM};
    for (size_t at = 0; at < sizeof numbers / sizeof *numbers; at++) {
        await_timers();
        signal(numbers[at], count_call);
    }
    afterwards(NULL);
    printf("calls=%d\n", handler_calls);
}

static void *sleep_for_good(void *unused)
{
    sem_post(&go);
    for (;;)
        pause();
    return unused;
}

static void spawn_sleeper(void)
{
    spawn(sleep_for_good, NULL);
    while (sem_wait(&go) != 0) {
    }
}

static int take_signal(const sigset_t *set, int fd, bool waits)
{
    if (fd < 0)
        return sigtimedwait(set, NULL, &(struct timespec){.tv_sec = waits ? 30 : 0});
    struct signalfd_siginfo info;
    for (int tries = waits ? 3000 : 1; tries > 0; tries--) {
        if (read(fd, &info, sizeof info) > 0)
            return (int)info.ssi_signo;
        usleep(10000);
    }
    return -1;
}

/* The argument has "signalfd" or "sigwait", and "all" or "one". */
static void waiter(void)
{
    bool is_for_all = strstr(argument, "all");
    int expected = is_for_all ? SIGUSR1 : SIGURG, strays = 0;
    sigset_t set;
    (is_for_all ? sigfillset : sigemptyset)(&set);
    sigaddset(&set, SIGURG);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    spawn_sleeper();
    burn_for(30);
    int fd = strstr(argument, "signalfd") ? signalfd(-1, &set, SFD_NONBLOCK) : -1;
    for (int round = 0; round < 3; round++) {
        strays += take_signal(&set, fd, false) > 0;
        burn_for(20);
    }
    await_timers();
    kill(getpid(), expected);
    usleep(50000); /* For the sleeper to take it, if it does. */
    bool has_arrived = take_signal(&set, fd, true) == expected;
    pthread_join(spawn(afterwards, NULL), NULL);
    printf("strays=%d arrived=%d\n", strays, has_arrived);
}

static void *burn_near_the_end(void *unused)
{
    volatile char used[9000];
    used[0] = 1;
    has_started = true;
    while (sem_wait(&go) != 0) {
    }
    afterwards(NULL);
    return used[0] ? unused : NULL;
}

/* The argument has "own" if the program supplies the stack, and "old" if the agent comes later. */
static void small_stack(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES) == 0);
    if (strstr(argument, "own")) {
        char *guard = mmap(NULL, 4096 + SMALL_STACK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(mprotect(guard, 4096, PROT_NONE) == 0);
        REQUIRE(pthread_attr_setstack(&attributes, guard + 4096, SMALL_STACK_BYTES) == 0);
    }
    pthread_t thread = spawn(burn_near_the_end, &attributes);
    if (strstr(argument, "old")) {
        while (!has_started)
            usleep(1000);
        start_recording();
    }
    sem_post(&go);
    pthread_join(thread, NULL);
}

static void burn_in_handler(int number)
{
    (void)number;
    burn_for(100);
}

/* Its stack for signals holds two of the kernel's frames, and as many bytes as the argument says.
 */
static void alternate_stack(void)
{
    size_t size = 2 * (size_t)getauxval(AT_MINSIGSTKSZ) + (size_t)atoi(argument);
    char *guard =
        mmap(NULL, 4096 + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(guard, 4096, PROT_NONE) == 0);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = guard + 4096, .ss_size = size}, NULL) == 0);
    struct sigaction action = {.sa_handler = burn_in_handler, .sa_flags = SA_ONSTACK};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    raise(SIGUSR1);
    afterwards(NULL);
}

static void *wake_late(void *unused)
{
    sem_post(&go);
    while (!handler_calls)
        usleep(100000);
    /* Until the agent has given it a timer. */
    char own_timer[48];
    snprintf(own_timer, sizeof own_timer, "notify: signal/tid.%d\n", (int)gettid());
    for (int waits = 0; waits < 100 && !count_lines("/proc/self/timers", own_timer); waits++) {
        burn_for(10);
        usleep(100000);
    }
    return afterwards(unused);
}

/* Leaves itself room for 100 queued signals, whatever the user's other processes hold. */
static void many_timers(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    rlim_t limit = 100;
    for (char line[256]; fgets(line, sizeof line, status);)
        limit += strncmp(line, "SigQ:", 5) == 0 ? strtoul(line + 5, NULL, 10) : 0;
    fclose(status);
    REQUIRE(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){limit, limit}) == 0);
    start_recording();
    for (int count = 0; count < IDLE_THREADS; count++)
        spawn_sleeper();
    pthread_t late = spawn(wake_late, NULL);
    while (sem_wait(&go) != 0) {
    }
    printf("limit=%d timers=%d\n", (int)limit, count_timers());
    signal(SIGRTMIN, count_call);
    REQUIRE(raise(SIGRTMIN) == 0);
    pthread_join(late, NULL);
}

/* The argument is how many descriptors it holds, of 200. */
static void many_descriptors(void)
{
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}) == 0);
    while (open("/dev/null", O_RDONLY) + 1 < atoi(argument)) {
    }
    start_recording();
    for (int count = 0; count < IDLE_THREADS; count++)
        spawn_sleeper();
    pthread_join(spawn(afterwards, NULL), NULL);
    printf("perf_events=%d\n", count_perf_events());
}

static void close_all(void)
{
    for (int fd = 3; fd < 2048; fd++) {
        char path[32], target[64] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "perf_event"))
            close(fd);
    }
    await_timers();
    afterwards(NULL);
}

static void *nap(void *unused)
{
    pthread_setname_np(pthread_self(), "napper");
    while (sem_wait(&go) != 0) {
    }
    return unused;
}

static void old_thread(void)
{
    pthread_t thread = spawn(nap, NULL);
    pthread_setname_np(thread, "napper");
    start_recording();
    burn_for(200);
    sem_post(&go);
    pthread_join(thread, NULL);
}

static void fork_children(void)
{
    if (fork() == 0) {
        printf("timers=%d\n", count_timers());
        fflush(stdout);
        signal(SIGURG, count_call);
        burn_for(30);
        _exit(handler_calls);
    }
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
    /* Programs reset handlers between vfork and exec, where they share the parent's memory. */
    if (vfork() == 0) {          /* NOLINT(*vfork) */
        signal(SIGURG, SIG_DFL); /* NOLINT(*Vfork) */
        _exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    printf("parent_timers=%d\n", count_timers());
    afterwards(NULL);
}

/* It has SIGURG for itself, and starts a program while a signal of the agent's is pending. */
static void exec_with_pending(void)
{
    signal(SIGURG, count_call);
    start_recording();
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    burn_for(60);
    execl("/proc/self/exe", "neighbor", "unblock", (char *)NULL);
    REQUIRE(!"exec");
}

static void unblock(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    printf("timers=%d\n", count_timers());
}

int main(int count, char **arguments)
{
#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(handler),     SCENARIO(unhooked_handler), SCENARIO(all_handlers),
        SCENARIO(waiter),      SCENARIO(small_stack),      SCENARIO(alternate_stack),
        SCENARIO(many_timers), SCENARIO(many_descriptors), SCENARIO(close_all),
        SCENARIO(old_thread),  SCENARIO(fork_children),    SCENARIO(exec_with_pending),
        SCENARIO(unblock),
    };
    sem_init(&go, 0, 0);
    argument = count > 2 ? arguments[2] : "";
    for (size_t at = 0; count > 1 && at < sizeof scenarios / sizeof *scenarios; at++) {
        if (strcmp(arguments[1], scenarios[at].name) == 0) {
            scenarios[at].run();
            return 0;
        }
    }
    return 2;
}
