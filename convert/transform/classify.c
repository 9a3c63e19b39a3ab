/* --classify. The categories are jfrconv's; docs/converting.md has the rules. */
#include "convert/transform/stack_map.h"
#include "convert/transform/transform.h"

typedef enum {
    NO_CATEGORY,
    GC,
    JIT,
    VM,
    NATIVE,
    INTERPRETER,
    C1_CODE,
    C2_CODE,
    DISPATCH_STUB,
    ADAPTER,
    CLASS_INIT,
    CLASS_LOAD,
    CLASS_RESOLVE,
    CLASS_VERIFY,
    LAMBDA_INIT,
    CATEGORY_COUNT,
} category;

static const struct {
    const char *name;
    frame_type type;
} category_frames[CATEGORY_COUNT] = {
    [GC] = {"[gc]", FRAME_CPP},
    [JIT] = {"[jit]", FRAME_CPP},
    [VM] = {"[vm]", FRAME_CPP},
    [NATIVE] = {"[native]", FRAME_NATIVE},
    [INTERPRETER] = {"[Interpreter]", FRAME_NATIVE},
    [C1_CODE] = {"[c1_comp]", FRAME_C1},
    [C2_CODE] = {"[c2_comp]", FRAME_INLINED},
    [DISPATCH_STUB] = {"[vtable_stubs]", FRAME_NATIVE},
    [ADAPTER] = {"[c2i_adapter]", FRAME_INLINED},
    [CLASS_INIT] = {"[class_init]", FRAME_CPP},
    [CLASS_LOAD] = {"[class_load]", FRAME_CPP},
    [CLASS_RESOLVE] = {"[class_resolve]", FRAME_CPP},
    [CLASS_VERIFY] = {"[class_verify]", FRAME_CPP},
    [LAMBDA_INIT] = {"[lambda_init]", FRAME_CPP},
};

typedef enum {
    NO_ROLE,
    THREAD_ENTRY, /* Counts among the C frames that a thread begins with. */
    ACTIVITY,     /* Counts wherever it is. */
    RUNTIME,      /* Counts above the innermost Java frame. */
    HELPER,       /* Native code that belongs to its caller. */
} role;

typedef struct {
    const char *name; /* A * at either end matches any text. */
    role role;
    category category;
    frame_type only_type; /* FRAME_PLAIN for any. */
} rule;

static const rule rules[] = {
    {"CompileBroker::compiler_thread_loop", THREAD_ENTRY, JIT, FRAME_PLAIN},
    {"GCTaskThread::run", THREAD_ENTRY, GC, FRAME_PLAIN},
    {"WorkerThread::run", THREAD_ENTRY, GC, FRAME_PLAIN},
    {"java_start", THREAD_ENTRY, VM, FRAME_PLAIN},
    {"thread_native_entry", THREAD_ENTRY, VM, FRAME_PLAIN},
    {"*ClassLoader.loadClass", ACTIVITY, CLASS_LOAD, FRAME_PLAIN},
    {"*LambdaMetafactory.metafactory", ACTIVITY, LAMBDA_INIT, FRAME_PLAIN},
    {"*LambdaMetafactory.altMetafactory", ACTIVITY, LAMBDA_INIT, FRAME_PLAIN},
    {"InstanceKlass::initialize*", ACTIVITY, CLASS_INIT, FRAME_PLAIN},
    {"LinkResolver::*", ACTIVITY, CLASS_RESOLVE, FRAME_PLAIN},
    {"SystemDictionary::resolve*", ACTIVITY, CLASS_RESOLVE, FRAME_PLAIN},
    {"InterpreterRuntime::resolve*", ACTIVITY, CLASS_RESOLVE, FRAME_PLAIN},
    {"Verifier::verify", ACTIVITY, CLASS_VERIFY, FRAME_PLAIN},
    {"vtable stub", ACTIVITY, DISPATCH_STUB, FRAME_PLAIN},
    {"itable stub", ACTIVITY, DISPATCH_STUB, FRAME_PLAIN},
    {"I2C/C2I adapters*", ACTIVITY, ADAPTER, FRAME_PLAIN},
    {"Interpreter", ACTIVITY, INTERPRETER, FRAME_PLAIN},
    {"Runtime1::*", RUNTIME, C1_CODE, FRAME_CPP},
    {"JVM_*", RUNTIME, VM, FRAME_NATIVE},
    {"jni_*", RUNTIME, VM, FRAME_NATIVE},
    {"Unsafe_*", RUNTIME, VM, FRAME_NATIVE},
    {"MHN_*", RUNTIME, VM, FRAME_NATIVE},
    {"InlineCacheBuffer", RUNTIME, VM, FRAME_NATIVE},
    {"call_stub", RUNTIME, VM, FRAME_NATIVE},
    {"unknown_Java", RUNTIME, VM, FRAME_NATIVE},
    {"not_walkable_Java", RUNTIME, VM, FRAME_NATIVE},
    {"deoptimization", RUNTIME, VM, FRAME_NATIVE},
    {"*_arraycopy", HELPER, NO_CATEGORY, FRAME_NATIVE},
    {"*pthread_cond*", HELPER, NO_CATEGORY, FRAME_NATIVE},
    {"*", NO_ROLE, NO_CATEGORY, FRAME_PLAIN},
};

typedef struct {
    profile *model;
    uint8_t *rule_numbers; /* By frame, from 1; 0 until known. */
    jfr_buffer name;
} classifier;

static bool name_fits(jfr_string name, const char *glob)
{
    bool any_start = *glob == '*';
    jfr_string core = jfr_string_of(glob + any_start);
    bool any_end = jfr_string_ends_with(core, "*");
    core.size -= any_end;
    if (core.size > name.size)
        return false;
    if (any_start && any_end)
        return memmem(name.data, name.size, core.data, core.size) != NULL;
    const char *from = any_start ? name.data + name.size - core.size : name.data;
    return (any_start || any_end || core.size == name.size) && !memcmp(from, core.data, core.size);
}

static const rule *rule_of(classifier *c, profile_frame frame)
{
    if (!c->rule_numbers[frame]) {
        profile_site site = *profile_site_at(c->model, frame_site(frame));
        site.line = site.bci = 0;
        c->name.size = 0;
        put_site_name(&c->name, c->model, profile_add_site(c->model, site));
        const rule *found = rules;
        while ((found->only_type != FRAME_PLAIN && found->only_type != frame_type_of(frame)) ||
               !name_fits(jfr_buffer_string(&c->name), found->name))
            found++;
        c->rule_numbers[frame] = (uint8_t)(found - rules + 1);
    }
    return &rules[c->rule_numbers[frame] - 1];
}

static category by_thread_entry(classifier *c, profile_stack stack)
{
    category found = NO_CATEGORY;
    for (uint32_t at = 0; at < stack.depth && (found == NO_CATEGORY || found == VM); at++) {
        frame_type type = frame_type_of(stack.frames[at]);
        if (type != FRAME_NATIVE && type != FRAME_CPP)
            break;
        if (rule_of(c, stack.frames[at])->role == THREAD_ENTRY)
            found = rule_of(c, stack.frames[at])->category;
    }
    return found;
}

static category by_activity(classifier *c, profile_stack stack)
{
    for (uint32_t at = stack.depth; at-- > 0;) {
        const rule *found = rule_of(c, stack.frames[at]);
        if (found->role != ACTIVITY)
            continue;
        bool from_interpreter = at > 0 && frame_type_of(stack.frames[at - 1]) == FRAME_INTERPRETED;
        return found->category == ADAPTER && from_interpreter ? INTERPRETER : found->category;
    }
    return NO_CATEGORY;
}

static category by_running_code(classifier *c, profile_stack stack)
{
    bool is_native = false;
    for (uint32_t at = stack.depth; at-- > 0;) {
        const rule *found = rule_of(c, stack.frames[at]);
        if (found->role == RUNTIME)
            return found->category;
        switch (frame_type_of(stack.frames[at])) {
        case FRAME_INTERPRETED:
            return is_native ? NATIVE : INTERPRETER;
        case FRAME_C1:
            return is_native ? NATIVE : C1_CODE;
        case FRAME_COMPILED:
            return is_native ? NATIVE : C2_CODE;
        case FRAME_INLINED:
            is_native = false;
            break;
        case FRAME_NATIVE:
            is_native |= found->role != HELPER;
            break;
        default:
            break;
        }
    }
    return NATIVE;
}

static uint32_t put_under_category(void *context, profile_stack old, profile_frame *frames)
{
    classifier *c = context;
    category found = by_thread_entry(c, old);
    if (found == NO_CATEGORY)
        found = by_activity(c, old);
    if (found == NO_CATEGORY)
        found = by_running_code(c, old);
    frames[0] = profile_add_named_frame(c->model, jfr_string_of(category_frames[found].name),
                                        category_frames[found].type);
    memcpy(frames + 1, old.frames, old.depth * sizeof *frames);
    return old.depth + 1;
}

void classify_stacks(profile *model)
{
    classifier c = {.model = model};
    c.rule_numbers = calloc(jfr_interner_count(&model->sites), 1 << FRAME_TYPE_BITS);
    if (c.rule_numbers)
        map_stacks(model, put_under_category, &c);
    model->failed |= !c.rule_numbers || c.name.failed;
    free(c.rule_numbers);
    jfr_buffer_free(&c.name);
}
