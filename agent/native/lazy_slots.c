#include "agent/native/lazy_slots.h"

#include "agent/arch/arch.h"

#include <stdatomic.h>
#include <string.h>

#define MAX_LAZY_SLOTS 2048

/* An entry never changes, since a thread may be on its way into the thunk at any time. */
static native_lazy_slot lazy_slots[MAX_LAZY_SLOTS];
static _Atomic size_t lazy_count;

DEFINE_THUNKS(native_thunks, MAX_LAZY_SLOTS, native_thunk_target);

typedef struct {
    native_function function;
    const native_lazy_slot *lazy;
} thunk_target;

__attribute__((visibility("hidden"))) thunk_target native_thunk_target(size_t index);

__attribute__((used)) thunk_target native_thunk_target(size_t index)
{
    (void)atomic_load(&lazy_count); /* Orders this after the entry's writing. */
    return (thunk_target){(native_function)lazy_slots[index].import->first_call,
                          &lazy_slots[index]};
}

bool native_lazy_call(const native_lazy_slot *lazy, const uintptr_t arguments[4], uintptr_t *result)
{
    *result = call_lazy_stub(lazy->stub, (uintptr_t)lazy->slot, arguments);
    uintptr_t bound = (uintptr_t)lazy->import->real, hook = (uintptr_t)lazy->import->hook;
    return atomic_compare_exchange_strong(lazy->slot, &bound, hook) || bound == hook;
}

uintptr_t native_lazy_thunk(native_lazy_slot lazy)
{
    if (!lazy.import->first_call || !can_call_lazy_stub(lazy.stub))
        return 0;
    /* A library that is loaded again usually gets its old address, and so its old entries. */
    size_t index = 0, count = lazy_count;
    while (index < count && memcmp(&lazy_slots[index], &lazy, sizeof lazy) != 0)
        index++;
    if (index == MAX_LAZY_SLOTS)
        return 0;
    if (index == count) {
        lazy_slots[index] = lazy;
        lazy_count++;
    }
    return (uintptr_t)native_thunks + index * THUNK_BYTES;
}

bool native_is_lazy_thunk(uintptr_t code)
{
    return code - (uintptr_t)native_thunks < (uintptr_t)MAX_LAZY_SLOTS * THUNK_BYTES;
}
