/* Loads from addresses that may be wrong, for work under os/guard.h. */
#ifndef JFRKIT_AGENT_ARCH_PEEK_H
#define JFRKIT_AGENT_ARCH_PEEK_H

#include <stdbool.h>
#include <stdint.h>

/* Sanitizers stay out: other threads' and dead frames' memory is fair. */
#define DEFINE_PEEK(name, type)                                                                    \
    __attribute__((no_sanitize("address", "thread", "undefined"))) static inline type name(        \
        uintptr_t address)                                                                         \
    {                                                                                              \
        typedef type unaligned __attribute__((aligned(1), may_alias));                             \
        return *(const volatile unaligned *)address;                                               \
    }

/* NOLINTBEGIN(clang-analyzer-core.NullDereference): the fault handler catches it. */
DEFINE_PEEK(peek8, uint8_t)
DEFINE_PEEK(peek16, uint16_t)
DEFINE_PEEK(peek32, uint32_t)
DEFINE_PEEK(peek, uintptr_t)
/* NOLINTEND(clang-analyzer-core.NullDereference) */

static inline uintptr_t peek_slot(uintptr_t base, intptr_t slot)
{
    return peek(base + (uintptr_t)slot * sizeof(uintptr_t));
}

static inline bool peek_starts_with(uintptr_t address, const char *prefix)
{
    while (*prefix && peek8(address++) == (uint8_t)*prefix)
        prefix++;
    return !*prefix;
}

#endif
