/* Loads the library of its second argument in the way that its first names, and calls its `work`.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *path;
static char **arguments;
static void *volatile kept;

static void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "%s failed\n", what);
        exit(1);
    }
}

static void *work_in(void *library)
{
    require(library != NULL, path);
    ((void (*)(void))dlsym(library, "work"))();
    return library;
}

static void load_lazily(void)
{
    work_in(dlopen(path, RTLD_LAZY));
}

static void load_now(void)
{
    work_in(dlopen(path, RTLD_NOW));
}

static void load_deeply(void)
{
    work_in(dlopen(path, RTLD_LAZY | RTLD_DEEPBIND));
}

static void load_apart(void)
{
    work_in(dlmopen(LM_ID_NEWLM, path, RTLD_LAZY));
}

/* The path then leads to a copy, which can change without harm to the loaded library. */
static void load_and_replace(void)
{
    void *library = dlopen(path, RTLD_LAZY);
    require(rename(arguments[3], path) == 0, "rename");
    work_in(library);
}

/* The threads race to load and hook, but not to call: see native_lazy_call(). */
static void *reload(void *unused)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    for (int round = 0; round < 100; round++) {
        void *library = dlopen(path, round % 2 ? RTLD_LAZY : RTLD_NOW);
        require(library != NULL, path);
        void (*work)(void) = (void (*)(void))dlsym(library, "work");
        pthread_mutex_lock(&one_at_a_time);
        work();
        pthread_mutex_unlock(&one_at_a_time);
        dlclose(library);
    }
    return unused;
}

static void reload_in_two_threads(void)
{
    pthread_t other;
    require(pthread_create(&other, NULL, reload, NULL) == 0, "pthread_create");
    reload(NULL);
    pthread_join(other, NULL);
}

static void *look_up_for_ever(void *unused)
{
    for (;;)
        free(kept = malloc(dlsym(RTLD_NEXT, "free") ? 100 : 1));
    return unused;
}

/* Each child uses every hook, of which another thread was inside one at the fork. */
static void fork_beside_a_busy_thread(void)
{
    pthread_t other;
    require(pthread_create(&other, NULL, look_up_for_ever, NULL) == 0, "pthread_create");
    for (int round = 0; round < 20; round++) {
        pid_t child = fork();
        if (child == 0) {
            load_lazily();
            _exit(pthread_create(&other, NULL, look_up_for_ever, NULL));
        }
        int status;
        require(waitpid(child, &status, 0) == child && status == 0, "child");
    }
}

static int command(const char *library, const char *text)
{
    int (*execute)(const char *, void *, size_t, void *) =
        dlsym(dlopen(library, RTLD_LAZY), "jfr_agent_execute");
    require(execute != NULL, library);
    return execute(text, NULL, 0, NULL);
}

static void start_agent(void)
{
    require(command(arguments[3], "start,nativemem=0,file=out.jfr") == 0, "start");
}

/* As `cp` does before it writes. The program has no more use for the library. */
static void truncate_loaded_library(void)
{
    int (*execute)(const char *, void *, size_t, void *) =
        dlsym(dlopen(arguments[3], RTLD_LAZY), "jfr_agent_execute");
    require(execute("start,nativemem=0,file=out.jfr", NULL, 0, NULL) == 0, "start");
    load_lazily();
    require(truncate(path, 0) == 0, "truncate");
    _exit(execute("stop", NULL, 0, NULL)); /* exit would run the library's destructors. */
}

static void **malloc_slot(void)
{
    void **slot;
#ifdef __aarch64__
    const uint32_t *load; /* Only a load can be given the slot's place in its page. */
    __asm__("adrp %0, :got:malloc\n"
            "1: ldr %1, [%0, :got_lo12:malloc]\n"
            "adr %1, 1b"
            : "=&r"(slot), "=&r"(load));
    slot += *load >> 10 & 0xfff;
#else
    __asm__("lea malloc@GOTPCREL(%%rip), %0" : "=r"(slot));
#endif
    return slot;
}

static void unseal_slot(void)
{
    require(mprotect((void *)((uintptr_t)malloc_slot() & -(uintptr_t)getpagesize()), 1,
                     PROT_READ | PROT_WRITE) == 0,
            "mprotect");
}

static void keep_and_print_protection(void)
{
    kept = malloc(4321);
    int zeros = open("/dev/zero", O_RDONLY);
    /* The top byte of an address is 0 already. */
    puts(read(zeros, (char *)malloc_slot() + 7, 1) == 1 ? "writable" : "read-only");
}

static void start_sealed(void)
{
    start_agent();
    keep_and_print_protection();
}

/* As other profilers leave the pages that they have patched. */
static void start_unsealed(void)
{
    unseal_slot();
    start_sealed();
}

static void take_slot(void)
{
    unseal_slot();
    *malloc_slot() = dlsym(dlopen(path, RTLD_LAZY), "other_hook");
}

static void lose_slot(void)
{
    start_agent();
    take_slot();
}

static void start_second_copy(void)
{
    start_agent();
    puts(command(arguments[4], "start,nativemem=0,file=second.jfr") == 0 ? "started" : "refused");
    load_lazily();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"lazy", load_lazily},
                 {"now", load_now},
                 {"deep", load_deeply},
                 {"apart", load_apart},
                 {"replace", load_and_replace},
                 {"reload", reload_in_two_threads},
                 {"fork", fork_beside_a_busy_thread},
                 {"truncate", truncate_loaded_library},
                 {"sealed", start_sealed},
                 {"unsealed", start_unsealed},
                 {"lose", lose_slot},
                 {"second", start_second_copy}};
    require(argc > 2, "usage");
    arguments = argv;
    path = argv[2];
    for (size_t at = 0; at < sizeof modes / sizeof *modes; at++) {
        if (strcmp(argv[1], modes[at].name) == 0) {
            modes[at].run();
            return 0;
        }
    }
    return 2;
}
