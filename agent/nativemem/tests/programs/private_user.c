/* Linked with private.c. Prints how many of its calls arrived there, and what dlsym finds. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void work(void);

extern int private_calls;
int JNI_CreateJavaVM(void *vm, void *jni, void *arguments);

static void *volatile block;

/* Binds malloc before the agent sees the library, and leaves free unbound. */
__attribute__((constructor)) static void allocate_early(void)
{
    block = malloc(100);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static const char *owner_of(void *function)
{
    Dl_info where;
    return dladdr(function, &where) ? basename(where.dli_fname) : "none";
}

void work(void)
{
    pthread_t thread;
    free(block);
    for (int round = 0; round < 2; round++) {
        free(block = malloc(777));
        pthread_create(&thread, NULL, do_nothing, NULL);
        JNI_CreateJavaVM(NULL, NULL, NULL);
    }
    dprintf(1, "%d %s %s\n", private_calls, owner_of(dlsym(RTLD_NEXT, "malloc")),
            owner_of(dlsym(RTLD_DEFAULT, "malloc")));
}
