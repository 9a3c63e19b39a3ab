#include "agent/unwind/java_frames.h"

#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/methods.h"
#include "agent/hotspot/probe_class.h"
#include "agent/unwind/walk.h"

#include <unistd.h>

enum {
    MAX_WALKED_FRAMES = 256, /* They are on the thread's stack. Deeper ones are left to JVMTI. */
    CALLS_TO_COMPILE = 400,
    MAX_WAITS_FOR_COMPILER = 20, /* It may be busy, or turned off. */
};

/* Gives false to stop. */
typedef bool (*frame_visitor)(void *context, uintptr_t method, int32_t bci);

typedef struct {
    const hotspot *vm;
    walk_result stack;
    frame_visitor visit;
    void *context;
    bool is_whole, has_compiled_caller;
} java_walk;

static void visit_frames(void *context)
{
    java_walk *w = context;
    for (uint32_t at = 0; at < w->stack.count; at++) {
        const walk_frame *frame = &w->stack.frames[at];
        inlined_scope scope = {.method = frame->subject, .bci = frame->detail};
        if (frame->kind == WALK_COMPILED)
            scope = nmethod_innermost_scope(w->vm, frame->subject, frame->detail);
        else if (frame->kind != WALK_INTERPRETED)
            return;
        w->has_compiled_caller |= at > 0 && frame->kind == WALK_COMPILED;
        do {
            if (!w->visit(w->context, scope.method, scope.bci))
                return;
        } while (scope_step_out(w->vm, &scope));
    }
    w->is_whole = !w->stack.is_truncated;
}

static java_walk walk_java(const hotspot *vm, frame_visitor visit, void *context)
{
    walk_frame frames[MAX_WALKED_FRAMES + 1];
    java_walk w = {vm,   {.frames = frames, .capacity = MAX_WALKED_FRAMES}, visit, context, false,
                   false};
    walk_stack(vm, AGENT_CSTACK_NO, &(walk_start){0}, &w.stack);
    if (!w.stack.virtual_thread) /* Of those, JVMTI hides some frames. */
        guard_run(visit_frames, &w);
    w.stack.frames = NULL;
    return w;
}

static jlocation location_in(const hotspot *vm, uintptr_t method, int32_t bci)
{
    return bci == 0 && method_is_native(vm, method) ? -1 : bci;
}

typedef struct {
    const hotspot *vm;
    jvmtiFrameInfo *frames;
    int count, capacity;
} collection;

static bool collect(void *context, uintptr_t method, int32_t bci)
{
    collection *c = context;
    jmethodID id = c->count < c->capacity ? method_id(c->vm, method) : NULL;
    if (!id)
        return false;
    jlocation location = location_in(c->vm, method, bci);
    /* Below this one lies the carrier of a virtual thread. */
    if (location < 0 && peek_starts_with(method_names_of(c->vm, method).name.bytes, "enterSpecial"))
        return false;
    c->frames[c->count++] = (jvmtiFrameInfo){id, location};
    return true;
}

int java_frames_get(const hotspot *vm, jvmtiFrameInfo *frames, int capacity)
{
    collection c = {vm, frames, 0, capacity};
    return walk_java(vm, collect, &c).is_whole || c.count == capacity ? c.count : -1;
}

typedef struct {
    hotspot *vm;
    jvmtiEnv *jvmti;
    jvmtiFrameInfo expected[PROBE_FRAMES + 1];
    char *names[PROBE_FRAMES];
    jint expected_count, seen;
    bool agrees, ids_agree, has_seen_compiled;
} comparison;

static bool compare(void *context, uintptr_t method, int32_t bci)
{
    comparison *c = context;
    jint at = c->seen++;
    if (at >= PROBE_FRAMES || !c->names[at] ||
        !peek_starts_with(method_names_of(c->vm, method).name.bytes, c->names[at]))
        return false;
    return location_in(c->vm, method, bci) == c->expected[at].location &&
           (at < PROBE_FRAMES - 1 || method_line(c->vm, method, bci) == PROBE_OUTER_LINE);
}

static bool ids_agree(const comparison *c)
{
    jvmtiFrameInfo frames[PROBE_FRAMES + 1];
    if (!c->vm->method.ids || java_frames_get(c->vm, frames, PROBE_FRAMES + 1) != PROBE_FRAMES)
        return false;
    for (int at = 0; at < PROBE_FRAMES; at++) {
        if (frames[at].method != c->expected[at].method)
            return false;
    }
    return true;
}

static void compare_stacks(JNIEnv *jni, void *context)
{
    (void)jni;
    comparison *c = context;
    jvmtiEnv *jvmti = c->jvmti;
    c->expected_count = c->seen = 0;
    (*jvmti)->GetStackTrace(jvmti, NULL, 0, PROBE_FRAMES + 1, c->expected, &c->expected_count);
    for (int at = 0; at < PROBE_FRAMES && at < c->expected_count; at++)
        (*jvmti)->GetMethodName(jvmti, c->expected[at].method, &c->names[at], NULL, NULL);
    java_walk w = walk_java(c->vm, compare, c);
    c->agrees = w.is_whole && c->seen == PROBE_FRAMES && c->expected_count == PROBE_FRAMES;
    c->has_seen_compiled = w.has_compiled_caller;
    c->ids_agree = c->agrees && ids_agree(c);
    for (int at = 0; at < PROBE_FRAMES; at++) {
        agent_jvmti_free(jvmti, c->names[at]);
        c->names[at] = NULL;
    }
}

jfr_status java_frames_check(hotspot *vm, const agent_jvm *jvm, JNIEnv *jni, jfr_error *err)
{
    comparison c = {.vm = vm, .jvmti = jvm->jvmti};
    for (unsigned excess = 0; excess <= 1 && !c.agrees; excess++) {
        vm->method.number_excess = excess;
        JFR_TRY(probe_class_call(jni, compare_stacks, &c, err));
    }
    for (int calls = 0; calls < CALLS_TO_COMPILE && c.agrees; calls++)
        JFR_TRY(probe_class_call(jni, NULL, NULL, err));
    for (int waits = 0; waits < MAX_WAITS_FOR_COMPILER && c.agrees && !c.has_seen_compiled;
         waits++) {
        usleep(500);
        JFR_TRY(probe_class_call(jni, compare_stacks, &c, err));
    }
    vm->has_usable_method_ids = c.ids_agree;
    if (!c.agrees)
        return jfr_fail(err, JFR_UNSUPPORTED, "the walker and GetStackTrace disagree at frame %d",
                        (int)c.seen);
    return JFR_OK;
}
