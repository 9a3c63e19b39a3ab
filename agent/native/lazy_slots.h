/* Import slots that the loader has yet to bind. Which definition one gets depends on RTLD_DEEPBIND,
 * symbol versions and the order of loading, so its first call is left to the loader. */
#ifndef JFRKIT_AGENT_NATIVE_LAZY_SLOTS_H
#define JFRKIT_AGENT_NATIVE_LAZY_SLOTS_H

#include "agent/native/imports.h"

struct native_lazy_slot {
    const native_import *import;
    _Atomic uintptr_t *slot;
    uintptr_t stub; /* The PLT's code that has the loader bind the slot, and then makes the call. */
};

/* Makes the call through the loader. If that has bound the slot to the import's `real`, hooks it
 * and returns true. Until then, other threads' calls through the slot pass no hook. */
bool native_lazy_call(const native_lazy_slot *lazy, const uintptr_t arguments[4],
                      uintptr_t *result);

/* Code that enters the import's first_call for this slot, or 0. One caller at a time. */
uintptr_t native_lazy_thunk(native_lazy_slot lazy);
bool native_is_lazy_thunk(uintptr_t code);

#endif
