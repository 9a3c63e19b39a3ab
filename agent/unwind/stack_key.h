/* A number that stands for the calling thread's Java stack: a hash of its frames as they lie in
 * memory. Most of GetStackTrace's time goes into decoding the methods that are inlined into each
 * frame. Equal keys mean equal answers, so it need only be asked once for each key.
 *
 * For a JVMTI callback or a native method, where the JVM could walk every frame itself. Nothing is
 * guessed there and nothing can fault, so once the walker has been checked this needs no guard. */
#ifndef JFRKIT_AGENT_UNWIND_STACK_KEY_H
#define JFRKIT_AGENT_UNWIND_STACK_KEY_H

#include "agent/hotspot/hotspot.h"

/* 0 if there are more than max_frames, or any but ordinary ones: those of a virtual thread, of a
 * foreign function's upcall, or being deoptimized. */
uint64_t stack_key(const hotspot *vm, JNIEnv *jni, int max_frames);

/* Whether that can be used in this JVM, whose description has passed java_frames_check. */
static inline bool stack_key_is_usable(const hotspot *vm)
{
    return vm->has_usable_method_ids && !vm->nmethod.may_extend_frame;
}

#endif
