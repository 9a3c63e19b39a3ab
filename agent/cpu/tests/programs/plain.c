/* A C program with no JVM. Its first argument names what it does. */
#include "burn.h"

#include <dlfcn.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;
static void *volatile kept;
static sigjmp_buf recovery;

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(1);
    }
}

static void print_cpu_ms(void)
{
    printf("%d\n", (int)milliseconds_of(CLOCK_THREAD_CPUTIME_ID));
}

OWN_FRAME void *worker(void *milliseconds)
{
    pthread_setname_np(pthread_self(), "worker");
    burn_for((int)(intptr_t)milliseconds);
    print_cpu_ms();
    return NULL;
}

static void run_thread(void *(*routine)(void *), intptr_t argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, routine, (void *)argument) == 0, "pthread_create");
    pthread_join(thread, NULL);
}

OWN_FRAME void on_user_signal(int number)
{
    (void)number;
    burn_for(100);
}

OWN_FRAME void with_aligned_stack(int size)
{
    _Alignas(128) volatile char aligned[128];
    volatile char *dynamic = __builtin_alloca((size_t)size);
    aligned[0] = dynamic[0] = 1;
    burn_for(100 * aligned[0]);
}

OWN_FRAME void spin(void)
{
    with_aligned_stack(100);
    signal(SIGUSR1, on_user_signal);
    raise(SIGUSR1);
    run_thread(worker, 200);
}

OWN_FRAME void short_threads(void)
{
    for (int count = 0; count < 30; count++)
        run_thread(worker, 20);
}

/* None of these calls is restarted after a signal. One may come just as the thread falls asleep, so
 * each call has a second try. */
OWN_FRAME void doze(void)
{
    struct epoll_event event;
    int epoll = epoll_create1(0);
    const struct timespec time = {.tv_nsec = 400000000};
    for (int tries = 1; poll(NULL, 0, 400) != 0; tries++)
        require(tries < 2, "poll");
    for (int tries = 1; epoll_wait(epoll, &event, 1, 400) != 0; tries++)
        require(tries < 2, "epoll_wait");
    for (int tries = 1; nanosleep(&time, NULL) != 0; tries++)
        require(tries < 2, "nanosleep");
}

OWN_FRAME void keep_blocks(void)
{
    void *aligned;
    kept = malloc(1001);
    kept = calloc(2, 501);
    kept = realloc(malloc(10), 1003);
    kept = posix_memalign(&aligned, 64, 1004) == 0 ? aligned : NULL;
    kept = aligned_alloc(64, 1024);
    kept = memalign(64, 1006);
    kept = strdup("the C library's own call");
}

OWN_FRAME void many_blocks(size_t size, size_t total)
{
    /* In a program that is not position-independent, this makes the PLT entry free's address. */
    void (*volatile release)(void *) = free;
    for (size_t done = 0; done < total; done += size)
        release(kept = malloc(size));
}

OWN_FRAME void small_blocks(void)
{
    many_blocks(100, 64 << 20);
}

OWN_FRAME void large_blocks(void)
{
    many_blocks(16 << 10, 64 << 20);
}

OWN_FRAME void allocate(void)
{
    small_blocks();
    large_blocks();
}

OWN_FRAME void in_child(void)
{
    burn_for(50);
    many_blocks(1 << 20, 16 << 20);
}

static void await_success(pid_t child)
{
    int status;
    require(waitpid(child, &status, 0) == child, "waitpid");
    if (status != 0) {
        fprintf(stderr, "a child's status is %#x\n", (unsigned)status);
        exit(1);
    }
}

OWN_FRAME void after_children(void)
{
    burn_for(100);
}

OWN_FRAME void before_children(void)
{
    burn_for(100);
}

OWN_FRAME void have_children(void)
{
    before_children();
    pid_t child = fork();
    if (child == 0) {
        in_child();
        exit(0);
    }
    await_success(child);
    child = fork();
    if (child == 0)
        _exit(execl("/proc/self/exe", "plain", "child", NULL));
    await_success(child);
    printf("%d\n", (int)child);
    after_children();
}

OWN_FRAME void use_deleted_plugin(void)
{
    void *library = dlopen(arguments[2], RTLD_LAZY);
    require(library && unlink(arguments[2]) == 0, "plugin");
    ((void (*)(int))dlsym(library, "plugin_work"))(200);
    usleep(200000);
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

OWN_FRAME void crash(void)
{
    burn_for(20);
    *(volatile int *)kept = 1;
}

OWN_FRAME void handle_own_faults(void)
{
    signal(SIGSEGV, recover);
    for (volatile int faults = 0; faults < 15; faults++) {
        if (sigsetjmp(recovery, 1) == 0)
            crash();
    }
}

#ifdef __aarch64__
#define COUNT_DOWN ".cfi_offset 30, -8\nmov w0, 0x18000000\n1: subs w0, w0, 1\nb.ne 1b\n"
#else
#define COUNT_DOWN "mov $400000000, %eax\n1: dec %eax\njnz 1b\n"
#endif

/* The frame claims a size that puts its caller outside the address space. */
void with_false_unwind_rule(void);
__asm__(".pushsection .text\n.type with_false_unwind_rule, @function\nwith_false_unwind_rule:\n"
        ".cfi_startproc\n.cfi_def_cfa_offset 0x7000000000000\n" COUNT_DOWN "ret\n.cfi_endproc\n"
        ".size with_false_unwind_rule, . - with_false_unwind_rule\n.popsection");

OWN_FRAME void mislead(void)
{
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigprocmask(SIG_BLOCK, &faults, NULL);
    with_false_unwind_rule();
}

OWN_FRAME void reset_signals(void)
{
    for (int number = 1; number < 32; number++)
        signal(number, SIG_DFL);
    struct sigaction action = {.sa_handler = SIG_DFL};
    while (sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        burn(100000);
    burn_for(200);
}

static void *burn_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    burn_for(300);
    print_cpu_ms();
    return unused;
}

static void block_signals(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, burn_with_signals_blocked, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"spin", spin},          {"threads", short_threads},
                 {"doze", doze},          {"keep", keep_blocks},
                 {"allocate", allocate},  {"children", have_children},
                 {"child", in_child},     {"plugin", use_deleted_plugin},
                 {"crash", crash},        {"faults", handle_own_faults},
                 {"mislead", mislead},    {"reset", reset_signals},
                 {"block", block_signals}};
    arguments = argv;
    for (size_t at = 0; argc > 1 && at < sizeof modes / sizeof *modes; at++) {
        if (strcmp(argv[1], modes[at].name) == 0) {
            modes[at].run();
            return 0;
        }
    }
    return 2;
}
