/* The frames that a virtual thread has left in the heap.
 *
 * A yield copies the thread's frames into a StackChunk object ("freezes" them). When it goes on,
 * only the youngest may be copied back ("thawed"), and the oldest of those returns to a stub, the
 * return barrier, which thaws more. In a chunk, frames lie as on a stack, except that an
 * interpreted frame's pointers into the stack are distances in words. Guarded work. */
#ifndef JFRKIT_AGENT_UNWIND_FROZEN_FRAMES_H
#define JFRKIT_AGENT_UNWIND_FROZEN_FRAMES_H

#include "agent/arch/arch.h"
#include "agent/hotspot/virtual_threads.h"

typedef struct {
    const hotspot *vm;
    object_reader reader;
    uintptr_t carrier, first_chunk;
    stack_chunk chunk;       /* Its sp is just above the next frame's return address. */
    uintptr_t unextended_sp; /* Where that frame begins, if it is compiled. */
    uintptr_t last_method;
} frozen_frames;

typedef struct {
    frame_registers at;
    uintptr_t nmethod; /* 0 if it is interpreted. */
} frozen_frame;

frozen_frames frozen_frames_begin(const hotspot *vm, uintptr_t carrier);

/* Youngest first. False at the end, and at anything that is not a Java method making a call. */
bool frozen_frames_next(frozen_frames *frames, frozen_frame *frame);

/* Whether the last one was the first that the thread ever had. */
bool frozen_frames_reached_root(const frozen_frames *frames);

/* Whether the collector has left them alone since the beginning. */
bool frozen_frames_are_sure(frozen_frames *frames);

#endif
