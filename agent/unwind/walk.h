/* Walks a stack of native and Java frames. Signal-safe; the guard must be in place. */
#ifndef JFRKIT_AGENT_UNWIND_WALK_H
#define JFRKIT_AGENT_UNWIND_WALK_H

#include "agent/arch/arch.h"
#include "agent/hotspot/hotspot.h"
#include "agent/options.h"

typedef enum {
    WALK_INTERPRETED, /* subject: the Method; detail: the bci */
    WALK_COMPILED,    /* subject: the nmethod; detail: a position in it, or NO_POSITION */
    WALK_STUB,        /* subject: the blob; detail: the pc, from the code cache's start */
    WALK_NATIVE,      /* subject: the pc, from its library's start; detail: the library's serial */
    WALK_NOTE,        /* detail: a walk_note */
    WALK_LOCATION,    /* Any of the first three, once it has been described: see locations.h. */
} walk_frame_kind;

typedef struct {
    uint64_t subject;
    int32_t detail;
    uint32_t kind;
} walk_frame;

typedef enum {
    NOTE_NONE,
    /* These stand for frames that cannot be told, in a stack that goes on. */
    NOTE_UNKNOWN_CODE,
    NOTE_NATIVE_GAP,
    NOTE_DEOPTIMIZING,
    NOTE_NO_JAVA_FRAMES,
    NOTE_THREAD_ENDED,
    /* These end a stack that could not be finished. */
    NOTE_FIRST_ERROR,
    ERROR_NATIVE_FRAME = NOTE_FIRST_ERROR,
    ERROR_INTERPRETED_FRAME,
    ERROR_COMPILED_FRAME,
    ERROR_STUB_FRAME,
    ERROR_RETURN_ADDRESS,
    ERROR_VIRTUAL_THREAD,
    ERROR_FAULT,
    ERROR_NO_GUARD,
    NOTE_COUNT,
} walk_note;

typedef struct {
    frame_registers at;
    uintptr_t context;  /* The ucontext, if `at` was interrupted; else its pc follows a call. */
    bool fp_is_unknown; /* As in a thread that sleeps in the kernel. */
    bool sp_is_too_low; /* After a step by fp, where that need not lie at its frame's top. */
    bool is_elsewhere;  /* Not the calling thread, so java_thread must be given. */
    uintptr_t java_thread;
} walk_start;

/* Whether the frame's caller may have this sp. Only an interrupted frame can be empty. */
static inline bool is_above(const walk_start *frame, uintptr_t sp)
{
    return sp > frame->at.sp || (HAS_LINK_REGISTER && frame->context && sp == frame->at.sp);
}

typedef struct {
    walk_frame *frames; /* Leaf first. An error's note may take one more than `capacity`. */
    uint32_t capacity, count;
    bool is_truncated, has_unknown_code;
    walk_note error;
    int64_t virtual_thread; /* The id of the one whose stack this is, or 0. */
    uintptr_t carrier;      /* And the JavaThread that runs it. */
} walk_result;

/* vm is NULL where there is no JVM. With a pc of 0 it starts at the thread's last Java frame. */
void walk_stack(const hotspot *vm, agent_cstack mode, const walk_start *start, walk_result *result);

/* Ends the result with this error's note. */
void walk_fail(walk_result *result, walk_note error);

#endif
