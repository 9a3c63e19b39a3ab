/* A library whose first call of each allocation function leaks. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void work(void);
void leak_directly(void);
void leak_through_dlsym(void);
void *other_hook(size_t size);

static void *volatile kept;

void leak_directly(void)
{
    void *aligned;
    kept = malloc(1);
    kept = calloc(2, 5);
    kept = realloc(kept = malloc(7), 100);
    kept = posix_memalign(&aligned, 64, 1000) == 0 ? aligned : NULL;
    kept = memalign(64, 10000);
    kept = aligned_alloc(32, 100000);
    free(kept = malloc(1 << 20));
}

void leak_through_dlsym(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    kept = ((void *(*)(size_t))dlsym(program, "malloc"))(5000);
    ((void (*)(void *))dlsym(program, "free"))(kept = malloc(300));
}

void work(void)
{
    leak_directly();
    leak_through_dlsym();
}

/* Stands for another profiler's hook. */
void *other_hook(size_t size)
{
    return calloc(1, size);
}
