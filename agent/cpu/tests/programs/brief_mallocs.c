/* For 5 s of CPU time, starts threads that each call malloc a few times. Prints how many calls. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    CALLS = 40,
    DEPTH = 200,
};

static void *volatile block;

static __attribute__((noinline)) void allocate_deep(int depth)
{
    if (depth > 0)
        allocate_deep(depth - 1);
    for (int call = 0; depth == 0 && call < CALLS; call++) {
        block = malloc(64);
        free(block);
    }
    block = NULL;
}

static void *run(void *unused)
{
    allocate_deep(DEPTH);
    return unused;
}

int main(void)
{
    long calls = 0;
    for (pthread_t thread; clock() < 5 * CLOCKS_PER_SEC; calls += CALLS) {
        if (pthread_create(&thread, NULL, run, NULL) != 0)
            return 1;
        pthread_join(thread, NULL);
    }
    printf("%ld\n", calls);
    return 0;
}
