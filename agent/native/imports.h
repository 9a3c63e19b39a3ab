/* Sends other objects' calls of a function to a hook, by rewriting their import slots. Hooks stay
 * for good, since a thread may be inside one at any time. The agent's own calls are left alone. */
#ifndef JFRKIT_AGENT_NATIVE_IMPORTS_H
#define JFRKIT_AGENT_NATIVE_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>

typedef void (*native_function)(void);

typedef struct {
    const char *name;
    native_function hook;
    native_function real; /* Filled in by native_imports_hook, before any call can come. */
} native_import;

/* Patches every loaded object, and later ones as they are noticed. A function that nothing defines
 * is skipped. `imports` must be static; passing it again does no harm. One caller at a time. */
void native_imports_hook(native_import *imports, size_t count);

/* Catches up with the dynamic loader: the table of libraries, then their imports. */
void native_imports_refresh(void);

#endif
