/* How the names of HotSpot's threads look to the kernel, which keeps 15 bytes. */
#ifndef JFRKIT_BASE_THREAD_NAME_H
#define JFRKIT_BASE_THREAD_NAME_H

#include "base/text.h"

#define HOTSPOT_PERIODIC_THREAD "VM Periodic Task Thread"

/* Up to JDK 25 a long name keeps its start. From 26 it keeps 7 bytes, ".." and its last 6
 * (JDK-8368124). */
static inline bool jfr_is_kernel_name_of(jfr_string kernel_name, const char *name)
{
    enum {
        KEPT = 15,
        HEAD = 7,
        TAIL = 6
    };
    size_t size = strlen(name);
    if (jfr_string_equal(kernel_name, (jfr_string){name, size < KEPT ? size : KEPT}))
        return true;
    return size > KEPT && kernel_name.size == KEPT && memcmp(kernel_name.data, name, HEAD) == 0 &&
           memcmp(kernel_name.data + HEAD, "..", 2) == 0 &&
           jfr_string_ends_with(kernel_name, name + size - TAIL);
}

#endif
