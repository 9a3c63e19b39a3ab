/* Finds in .eh_frame how to get from a pc to its caller. It allocates nothing and reads
 * only inside the image, so it serves signal handlers and damaged input alike. */
#ifndef JFRKIT_AGENT_UNWIND_EH_FRAME_H
#define JFRKIT_AGENT_UNWIND_EH_FRAME_H

#include "agent/arch/arch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The canonical frame address (CFA) is the caller's sp. */
typedef enum {
    UNWIND_UNKNOWN,   /* No description, or one that we cannot follow. */
    UNWIND_OUTERMOST, /* The thread starts here. */
    UNWIND_REGISTER,  /* CFA = register + offset */
    UNWIND_STORED,    /* CFA = *(register + offset), as after realigning the stack. */
    UNWIND_STORED_SP, /* CFA = *(register + offset) + 8 */
    UNWIND_PLT,
    UNWIND_SIGNAL, /* A ucontext lies above sp. */
} unwind_kind;

enum {
    UNWIND_FP_UNCHANGED = 0,
    UNWIND_FP_AT_FP = WORD,
    UNWIND_RETURN_IN_REGISTER = 0,
};

typedef struct {
    unwind_kind kind;
    unsigned cfa_register;
    int64_t cfa_offset;
    int64_t fp_slot; /* The caller's fp is at this offset from the CFA, or an UNWIND_FP_ value. */
    int64_t return_slot;      /* The same for the return address, or UNWIND_RETURN_IN_REGISTER. */
    uint32_t saved_registers; /* A bit for each that the function has stored so far. */
    uint64_t function_start;
} unwind_rule;

/* image[0..size) is a library as it is mapped. header (that of .eh_frame_hdr), pc and the rule's
 * function_start are offsets in it. For a return address, pass pc - 1. */
unwind_rule eh_frame_find(const uint8_t *image, size_t size, size_t header, uint64_t pc);

#endif
