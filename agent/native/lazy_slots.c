#include "agent/native/lazy_slots.h"

#include <stdatomic.h>
#include <string.h>

#define MAX_LAZY_SLOTS 2048
#define THUNK_BYTES 16
#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

enum {
    PUSH_IMMEDIATE = 0x68
};

/* An entry never changes, since a thread may be on its way into the thunk at any time. */
static native_lazy_slot lazy_slots[MAX_LAZY_SLOTS];
static _Atomic size_t lazy_count;

/* Each thunk passes its index as the fifth argument. */
extern const char native_thunks[] __attribute__((visibility("hidden")));
/* clang-format off */
__asm__(".pushsection .text\n.balign " TEXT(THUNK_BYTES) "\n"
        ".globl native_thunks\n.hidden native_thunks\n.type native_thunks, @function\n"
        "native_thunks:\n.cfi_startproc\n"
        ".set .Lthunk_index, 0\n"
        ".rept " TEXT(MAX_LAZY_SLOTS) "\n"
        "endbr64\n"
        "mov $.Lthunk_index, %r8d\n"
        "jmp 1f\n"
        ".balign " TEXT(THUNK_BYTES) "\n"
        ".set .Lthunk_index, .Lthunk_index + 1\n"
        ".endr\n"
        "1: push %rdi\n.cfi_adjust_cfa_offset 8\n"
        "push %rsi\n.cfi_adjust_cfa_offset 8\n"
        "push %rdx\n.cfi_adjust_cfa_offset 8\n"
        "push %rcx\n.cfi_adjust_cfa_offset 8\n"
        "push %r8\n.cfi_adjust_cfa_offset 8\n"
        "mov %r8, %rdi\n"
        "call native_thunk_target\n" /* Returns the function in rax, and the slot in rdx. */
        "pop %r8\n.cfi_adjust_cfa_offset -8\n"
        "mov %rdx, %r8\n"
        "pop %rcx\n.cfi_adjust_cfa_offset -8\n"
        "pop %rdx\n.cfi_adjust_cfa_offset -8\n"
        "pop %rsi\n.cfi_adjust_cfa_offset -8\n"
        "pop %rdi\n.cfi_adjust_cfa_offset -8\n"
        "jmp *%rax\n"
        ".cfi_endproc\n.size native_thunks, . - native_thunks\n.popsection");
/* clang-format on */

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
    *result = ((uintptr_t(*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))lazy->stub)(
        arguments[0], arguments[1], arguments[2], arguments[3]);
    uintptr_t bound = (uintptr_t)lazy->import->real, hook = (uintptr_t)lazy->import->hook;
    return atomic_compare_exchange_strong(lazy->slot, &bound, hook) || bound == hook;
}

static const uint8_t *after_endbr64(uintptr_t code)
{
    return (const uint8_t *)code + (memcmp((void *)code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0);
}

/* A stub pushes the slot's number: a constant, or r11 in what mold links. */
bool native_is_lazy_stub(uintptr_t code)
{
    const uint8_t *push = after_endbr64(code);
    return *push == PUSH_IMMEDIATE || memcmp(push, "\x41\x53", 2) == 0;
}

uintptr_t native_lazy_thunk(native_lazy_slot lazy)
{
    /* r11 would not survive the way through first_call. */
    if (!lazy.import->first_call || *after_endbr64(lazy.stub) != PUSH_IMMEDIATE)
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
