/* One step from a native frame to its caller. Guarded work. */
#ifndef JFRKIT_AGENT_UNWIND_NATIVE_STEP_H
#define JFRKIT_AGENT_UNWIND_NATIVE_STEP_H

#include "agent/native/libraries.h"
#include "agent/unwind/walk.h"

typedef enum {
    STEP_TAKEN,
    STEP_AT_BOTTOM,
    STEP_FAILED,
} step_outcome;

/* By .eh_frame; without a description or a library, by what the stack looks like. */
step_outcome native_step(const hotspot *vm, const native_library *library, walk_start *frame);

step_outcome native_step_by_fp(const hotspot *vm, walk_start *frame);

bool is_native_return_address(uintptr_t pc);

#endif
