/* Which of the loaded objects define a function. */
#ifndef JFRKIT_AGENT_NATIVE_DEFINITIONS_H
#define JFRKIT_AGENT_NATIVE_DEFINITIONS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    NATIVE_MAX_DEFINITIONS = 8
};

/* In any scope and of any version. Zeroed means none. */
typedef struct {
    uintptr_t addresses[NATIVE_MAX_DEFINITIONS];
    size_t count;
    uintptr_t plt_entry; /* Its address in a program that is not position-independent. */
    bool has_more;       /* There are too many, or one is an indirect function. */
} native_definitions;

/* Adds those of an object that is being visited. It takes no lock of the loader. */
void native_definitions_add(native_definitions *found, const struct dl_phdr_info *object,
                            const char *name);

bool native_definitions_hold(const native_definitions *found, uintptr_t address);

/* The definition in the program's global scope, or NULL. It waits for any dlopen to end. */
void *native_global_definition(const char *name);

#endif
