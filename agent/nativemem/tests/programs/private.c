/* A library with its own version of functions that the agent hooks. */
#include <stddef.h>

void *malloc(size_t size);
void free(void *block);
int pthread_create(void);
int JNI_CreateJavaVM(void);

int private_calls;

static _Alignas(16) char arena[1 << 12];

void *malloc(size_t size)
{
    private_calls++;
    return size < sizeof arena / 2 ? arena + sizeof arena / 2 : NULL;
}

void free(void *block)
{
    private_calls += block == arena + sizeof arena / 2;
}

int pthread_create(void)
{
    return ++private_calls;
}

int JNI_CreateJavaVM(void)
{
    return ++private_calls;
}
