/* --classify. Each distinct frame gets a clue from a table of names, or else from its type, and a
 * stack's category follows from its frames' clues. docs/converting.md states the rules. */
#include "profile/transform/stack_map.h"
#include "profile/transform/transform.h"

#include <fnmatch.h>

typedef enum {
    CATEGORY_NONE,
    CATEGORY_ADAPTER,
    CATEGORY_C1,
    CATEGORY_C2,
    CATEGORY_CLASS_INIT,
    CATEGORY_CLASS_LOAD,
    CATEGORY_CLASS_RESOLVE,
    CATEGORY_CLASS_VERIFY,
    CATEGORY_DISPATCH,
    CATEGORY_GC,
    CATEGORY_INTERPRETER,
    CATEGORY_JIT,
    CATEGORY_LAMBDA_INIT,
    CATEGORY_NATIVE,
    CATEGORY_VM,
    CATEGORY_COUNT,
} category;

/* The type gives a category's frame its color and its suffix. */
static const struct {
    const char *name;
    frame_type type;
} labels[CATEGORY_COUNT] = {
    [CATEGORY_ADAPTER] = {"[c2i_adapter]", FRAME_INLINED},
    [CATEGORY_C1] = {"[c1_comp]", FRAME_C1},
    [CATEGORY_C2] = {"[c2_comp]", FRAME_INLINED},
    [CATEGORY_CLASS_INIT] = {"[class_init]", FRAME_CPP},
    [CATEGORY_CLASS_LOAD] = {"[class_load]", FRAME_CPP},
    [CATEGORY_CLASS_RESOLVE] = {"[class_resolve]", FRAME_CPP},
    [CATEGORY_CLASS_VERIFY] = {"[class_verify]", FRAME_CPP},
    [CATEGORY_DISPATCH] = {"[vtable_stubs]", FRAME_NATIVE},
    [CATEGORY_GC] = {"[gc]", FRAME_CPP},
    [CATEGORY_INTERPRETER] = {"[Interpreter]", FRAME_NATIVE},
    [CATEGORY_JIT] = {"[jit]", FRAME_CPP},
    [CATEGORY_LAMBDA_INIT] = {"[lambda_init]", FRAME_CPP},
    [CATEGORY_NATIVE] = {"[native]", FRAME_NATIVE},
    [CATEGORY_VM] = {"[vm]", FRAME_CPP},
};

/* What one frame says about its stack: a category for each question, or CATEGORY_NONE. */
typedef struct {
    uint8_t thread; /* Whose thread is it, if this is among the C and C++ frames at the root? */
    uint8_t work;   /* What is everything that this frame calls done for? */
    uint8_t code;   /* What runs here, until the next Java frame or entry to the VM? */
    bool is_transparent; /* A C function of the VM's, whose time is its Java caller's. */
    bool is_known;
} clue;

#define ANY_TYPE (~0u)
#define ONLY(type) (1u << (type))

/* The first row that matches counts. The names are HotSpot's and the JDK's, apart from the two
 * that profilers give to a Java stack which they could not scan. */
static const struct {
    const char *pattern;
    unsigned types;
    clue clue;
} rules[] = {
    {"java_start", ANY_TYPE, {.thread = CATEGORY_VM}}, /* JDK 8. */
    {"thread_native_entry", ANY_TYPE, {.thread = CATEGORY_VM}},
    {"CompileBroker::compiler_thread_loop", ANY_TYPE, {.thread = CATEGORY_JIT}},
    {"GCTaskThread::run", ANY_TYPE, {.thread = CATEGORY_GC}},
    {"WorkerThread::run", ANY_TYPE, {.thread = CATEGORY_GC}},

    {"*ClassLoader.loadClass", ANY_TYPE, {.work = CATEGORY_CLASS_LOAD}},
    {"*LambdaMetafactory.altMetafactory", ANY_TYPE, {.work = CATEGORY_LAMBDA_INIT}},
    {"*LambdaMetafactory.metafactory", ANY_TYPE, {.work = CATEGORY_LAMBDA_INIT}},
    {"I2C/C2I adapters*", ANY_TYPE, {.work = CATEGORY_ADAPTER}},
    {"InstanceKlass::initialize*", ANY_TYPE, {.work = CATEGORY_CLASS_INIT}},
    {"Interpreter", ANY_TYPE, {.work = CATEGORY_INTERPRETER}},
    {"InterpreterRuntime::resolve*", ANY_TYPE, {.work = CATEGORY_CLASS_RESOLVE}},
    {"LinkResolver::*", ANY_TYPE, {.work = CATEGORY_CLASS_RESOLVE}},
    {"SystemDictionary::resolve*", ANY_TYPE, {.work = CATEGORY_CLASS_RESOLVE}},
    {"Verifier::verify", ANY_TYPE, {.work = CATEGORY_CLASS_VERIFY}},
    {"[iv]table stub", ANY_TYPE, {.work = CATEGORY_DISPATCH}},

    {"InlineCacheBuffer", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"JVM_*", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"MHN_*", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"Unsafe_*", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"call_stub", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"jni_*", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"not_walkable_Java", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"unknown_Java", ONLY(FRAME_NATIVE), {.code = CATEGORY_VM}},
    {"Runtime1::*", ONLY(FRAME_CPP), {.code = CATEGORY_C1}},

    {"*_arraycopy", ONLY(FRAME_NATIVE), {.is_transparent = true}},
    {"*pthread_cond*", ONLY(FRAME_NATIVE), {.is_transparent = true}},
};

static const uint8_t tiers[FRAME_TYPE_MASK + 1] = {
    [FRAME_INTERPRETED] = CATEGORY_INTERPRETER,
    [FRAME_C1] = CATEGORY_C1,
    [FRAME_COMPILED] = CATEGORY_C2,
};

typedef struct {
    profile *model;
    clue *clues; /* By frame. */
    profile_frame label_frames[CATEGORY_COUNT];
    jfr_buffer name;
} classifier;

/* Without the line or bytecode index, which text has as part of the name. NULL without memory. */
static const char *plain_name(classifier *self, profile_frame frame)
{
    jfr_buffer *name = &self->name;
    name->size = 0;
    put_location_name(name, self->model, frame_location(frame));
    for (size_t end = name->size; end > 0;) {
        uint8_t last = name->data[--end];
        if ((last == ':' || last == '@') && end + 1 < name->size)
            name->size = end;
        else if (last < '0' || last > '9')
            break;
    }
    jfr_buffer_put_u8(name, 0);
    return name->failed ? NULL : (const char *)name->data;
}

static clue clue_of(classifier *self, profile_frame frame)
{
    clue *found = &self->clues[frame];
    if (found->is_known)
        return *found;
    frame_type type = frame_type_of(frame);
    const char *name = plain_name(self, frame);
    for (size_t at = 0; name && at < JFR_COUNT_OF(rules); at++) {
        if ((rules[at].types & ONLY(type)) && fnmatch(rules[at].pattern, name, 0) == 0) {
            *found = rules[at].clue;
            break;
        }
    }
    if (tiers[type])
        found->code = tiers[type];
    found->is_known = true;
    return *found;
}

/* Every thread of the VM has the same entry, so what that entry calls says more. */
static category thread_category(classifier *self, profile_stack stack)
{
    category found = CATEGORY_NONE;
    for (uint32_t at = 0; at < stack.depth && (!found || found == CATEGORY_VM); at++) {
        frame_type type = frame_type_of(stack.frames[at]);
        if (type != FRAME_NATIVE && type != FRAME_CPP)
            break;
        category thread = clue_of(self, stack.frames[at]).thread;
        found = thread ? thread : found;
    }
    return found;
}

/* One pass from the root, in which each frame overrides what its callers said. */
static category activity_category(classifier *self, profile_stack stack)
{
    category work = CATEGORY_NONE, code = CATEGORY_NATIVE;
    bool may_be_native_call = false;
    frame_type caller = FRAME_PLAIN;
    for (uint32_t at = 0; at < stack.depth; at++) {
        frame_type type = frame_type_of(stack.frames[at]);
        clue here = clue_of(self, stack.frames[at]);
        /* The interpreter uses an adapter's other half, to call compiled code. */
        if (here.work == CATEGORY_ADAPTER && caller == FRAME_INTERPRETED)
            work = CATEGORY_INTERPRETER;
        else if (here.work)
            work = here.work;

        if (here.code) {
            code = here.code;
            may_be_native_call = tiers[type];
        } else if (type == FRAME_INLINED) {
            /* A native method has a frame of its own, so a call from here is an intrinsic's. */
            may_be_native_call = false;
        } else if (may_be_native_call && type == FRAME_NATIVE && !here.is_transparent) {
            code = CATEGORY_NATIVE;
        }
        caller = type;
    }
    return work ? work : code;
}

static profile_frame label_frame(classifier *self, category which)
{
    if (self->label_frames[which] == NO_FRAME)
        self->label_frames[which] = profile_add_named_frame(
            self->model, jfr_string_of(labels[which].name), labels[which].type);
    return self->label_frames[which];
}

static uint32_t put_under_category(void *context, profile_stack old, profile_frame *frames)
{
    classifier *self = context;
    category thread = thread_category(self, old);
    frames[0] = label_frame(self, thread ? thread : activity_category(self, old));
    memcpy(frames + 1, old.frames, old.depth * sizeof *frames);
    return old.depth + 1;
}

void classify_stacks(profile *model)
{
    classifier self = {.model = model};
    self.clues =
        calloc((size_t)jfr_interner_count(&model->locations) << FRAME_TYPE_BITS, sizeof(clue));
    if (self.clues)
        map_stacks(model, put_under_category, &self);
    model->failed |= !self.clues || self.name.failed;
    free(self.clues);
    jfr_buffer_free(&self.name);
}
