#include "agent/unwind/stack_key.h"

#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/methods.h"
#include "base/hash.h"

typedef struct {
    const hotspot *vm;
    frame_registers at;
    uint64_t key;
    bool has_seen_java;
} key_walk;

static void add(key_walk *w, uint64_t place, uint64_t identity)
{
    w->key = jfr_hash_u64(place, jfr_hash_u64(identity, w->key));
    w->has_seen_java = true;
}

/* Another Method can take this one's address once its class is unloaded, but not its id. */
static bool step_interpreted(key_walk *w)
{
    uintptr_t fp = w->at.fp;
    uintptr_t id = method_listed_id(w->vm, peek_slot(fp, SLOT_METHOD));
    add(w, peek_slot(fp, w->vm->interpreter.bytecode_slot), id);
    w->at = linked_caller(fp);
    w->at.sp = peek_slot(fp, SLOT_SENDER_SP);
    return id;
}

static bool step_blob(key_walk *w)
{
    const hotspot *vm = w->vm;
    uintptr_t blob = blob_at(vm, w->at.pc), size = blob ? blob_frame_size(vm, blob) : 0;
    if (!size)
        return false;
    if (!blob_is_method(vm, blob)) {
        if (w->has_seen_java)
            return false;
    } else if (blob_is_native_method(vm, blob)) {
        if (method_is(vm, peek(blob + vm->nmethod.method), CONTINUATION_CLASS, "enterSpecial"))
            return false;
        add(w, w->at.pc, vm_unsigned(blob, vm->nmethod.compile_id));
    } else if (w->at.pc < blob + vm_unsigned(blob, vm->nmethod.stubs)) {
        add(w, w->at.pc, vm_unsigned(blob, vm->nmethod.compile_id));
    } else {
        return false;
    }
    w->at = linked_caller(w->at.sp + size - 2 * WORD);
    return true;
}

/* Where native code has called Java. A stub may come next, as at the top. */
static bool step_entry(key_walk *w)
{
    uintptr_t wrapper = peek_slot(w->at.fp, w->vm->thread.wrapper_slot);
    w->at = anchored_frame(w->vm, wrapper + w->vm->thread.wrapper_anchor);
    w->has_seen_java = false;
    return true;
}

static bool step(key_walk *w)
{
    if (is_interpreter_code(w->vm, w->at.pc))
        return step_interpreted(w);
    return w->at.pc == w->vm->code.call_stub_return ? step_entry(w) : step_blob(w);
}

uint64_t stack_key(const hotspot *vm, JNIEnv *jni, int max_frames)
{
    uintptr_t thread = (uintptr_t)jni - vm->thread.jni;
    key_walk w = {.vm = vm, .at = anchored_frame(vm, thread + vm->thread.anchor)};
    if (peek(thread + vm->thread.deoptimization))
        return 0;
    while (w.at.sp) {
        if (max_frames-- == 0 || !step(&w))
            return 0;
    }
    return w.key;
}
