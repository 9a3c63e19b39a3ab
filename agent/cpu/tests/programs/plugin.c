/* A library that is loaded while a recording runs. */
#include "burn.h"

#include <stdlib.h>

__attribute__((visibility("default"))) void plugin_work(int cpu_ms);

void plugin_work(int cpu_ms)
{
    void *volatile block = malloc(1 << 16);
    burn(20000);
    if (cpu_ms)
        burn_for(cpu_ms);
    free(block);
}
