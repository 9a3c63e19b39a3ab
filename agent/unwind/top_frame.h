/* The JVM vouches for its frames only at calls that it knows of. Anywhere else a frame may be half
 * built, half gone, or have extra words on it. These find its caller by what the instructions
 * suggest, and accept it only if it looks like a frame in its turn. Guarded work. */
#ifndef JFRKIT_AGENT_UNWIND_TOP_FRAME_H
#define JFRKIT_AGENT_UNWIND_TOP_FRAME_H

#include "agent/unwind/walk.h"

bool is_interpreted_frame(const hotspot *vm, frame_registers at);

/* Whether these registers look like those of a Java frame that has made a call. */
bool is_java_caller(const hotspot *vm, frame_registers at);

/* A compiled method calls an interpreted one through a stub at the end of its own code. The stub is
 * no frame: *caller is the method itself, at the call. */
bool is_in_own_call_stub(const hotspot *vm, uintptr_t nmethod, const walk_start *frame,
                         frame_registers *caller);

bool find_caller_of_method(const hotspot *vm, uintptr_t nmethod, const walk_start *frame,
                           frame_registers *caller);

bool find_caller_of_stub(const hotspot *vm, uintptr_t blob, const walk_start *frame,
                         frame_registers *caller);

typedef enum {
    INTERPRETER_IN_METHOD, /* fp is the method's frame. */
    INTERPRETER_ENTERING,  /* The Method is in its register, and *caller is set. */
    INTERPRETER_LEAVING,   /* *caller is set. */
    INTERPRETER_LOST,
} interpreter_phase;

/* For an interrupted frame. */
interpreter_phase find_interpreter_phase(const hotspot *vm, const walk_start *frame,
                                         frame_registers *caller);

#endif
