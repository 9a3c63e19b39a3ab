/* Sends other objects' calls of a function to a hook, by rewriting their import slots. A slot is
 * only hooked if it leads to the function that the hook calls, so every call still reaches what it
 * would have. Hooks stay for good, since a thread may be inside one at any time. The agent's own
 * calls are left alone, and so are the namespaces that dlmopen makes. */
#ifndef JFRKIT_AGENT_NATIVE_IMPORTS_H
#define JFRKIT_AGENT_NATIVE_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void (*native_function)(void);
typedef struct native_lazy_slot native_lazy_slot;

typedef struct {
    const char *name;
    native_function hook;
    native_function real; /* Filled in by native_imports_hook, before any call can come. */

    /* Where several libraries define the name, only the loader knows which one a lazy slot will
     * get. This takes the slot's first call, with up to four arguments, and passes it to
     * native_lazy_call. If it is NULL, the slot is hooked soon after that call instead. */
    uintptr_t (*first_call)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, const native_lazy_slot *);
    bool is_given_by_dlsym; /* In place of `real`. */
    bool spares_definer;    /* The object that defines `real` keeps its own slots. */
} native_import;

/* Patches every loaded object, and later ones as they are noticed. A function that nothing defines
 * is skipped. `imports` must be static; passing it again does no harm. One caller at a time. */
void native_imports_hook(native_import *imports, size_t count);

/* Catches up with the dynamic loader: the table of libraries, then their imports. */
void native_imports_refresh(void);

/* Counts the slots of these functions that another tool has hooked, and gives the address of one
 * of its hooks. The functions need not be hooked by us. */
size_t native_imports_taken(const native_import *imports, size_t count, uintptr_t *other_hook);

/* For a hook on dlsym: refreshes, and gives what should take the call, or NULL for dlsym itself. */
native_function native_imports_before_dlsym(void *library, const char *name);

#endif
