#include "agent/heap/chains.h"

/* Made-up numbers, which only tell objects apart within a snapshot. */
#define SAMPLE_ADDRESS(id) ((int64_t)(id)*16)
#define HOLDER_ADDRESS(number) ((int64_t)(number)*16 + 8)

static jfr_arg text_at(const heap_paths *paths, uint32_t offset)
{
    return jfr_arg_text(offset ? (const char *)paths->texts.data + offset : NULL);
}

static uint64_t write_object(const heap_paths *paths, agent_recording *recording,
                             const heap_step *step, int64_t address, agent_class *type)
{
    return agent_intern(recording, AGENT_OLD_OBJECT, jfr_arg_long(address),
                        jfr_arg_id(agent_class_id(recording, type)),
                        text_at(paths, step->description), jfr_arg_id(step->referrer));
}

/* The JVM's own links, which are no fields in Java. */
static const char *link_name(uint8_t kind)
{
    switch (kind) {
    case JVMTI_HEAP_REFERENCE_CLASS:
        return "<class>";
    case JVMTI_HEAP_REFERENCE_CLASS_LOADER:
        return "<classLoader>";
    case JVMTI_HEAP_REFERENCE_SIGNERS:
        return "<signers>";
    case JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN:
        return "<protectionDomain>";
    case JVMTI_HEAP_REFERENCE_INTERFACE:
        return "<interface>";
    case JVMTI_HEAP_REFERENCE_CONSTANT_POOL:
        return "<constantPool>";
    case JVMTI_HEAP_REFERENCE_SUPERCLASS:
        return "<superclass>";
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        return "<local>";
    default:
        return "<unknown>";
    }
}

static uint64_t write_reference(const heap_paths *paths, agent_recording *recording,
                                const heap_step *step, const heap_step *holder)
{
    uint64_t array = 0, field = 0;
    int32_t left_out = step->kind ? 0 : step->place;
    if (step->kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
        array = agent_intern(recording, AGENT_OLD_OBJECT_ARRAY, jfr_arg_long(holder->length),
                             jfr_arg_long(step->place));
    else if (step->detail)
        field = agent_intern(recording, AGENT_OLD_OBJECT_FIELD, text_at(paths, step->detail),
                             jfr_arg_long(step->place));
    else if (!left_out)
        field = agent_intern(recording, AGENT_OLD_OBJECT_FIELD, jfr_arg_text(link_name(step->kind)),
                             jfr_arg_long(0));
    uint64_t object =
        write_object(paths, recording, holder, HOLDER_ADDRESS(holder->number), holder->type);
    return agent_intern(recording, AGENT_REFERENCE, jfr_arg_id(array), jfr_arg_id(field),
                        jfr_arg_id(object), jfr_arg_long(left_out));
}

static uint64_t write_root(const heap_paths *paths, agent_recording *recording,
                           const heap_step *step)
{
    static const struct {
        jvmtiHeapReferenceKind kind;
        const char *system, *type;
    } names[] = {
        {JVMTI_HEAP_REFERENCE_JNI_GLOBAL, "JNI Global", "Global JNI Handle"},
        {JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, "Class Loader Data", "<unknown>"},
        {JVMTI_HEAP_REFERENCE_MONITOR, "Object Monitor", "<unknown>"},
        {JVMTI_HEAP_REFERENCE_STACK_LOCAL, "Threads", "Stack Variable"},
        {JVMTI_HEAP_REFERENCE_JNI_LOCAL, "Threads", "Local JNI Handle"},
        {JVMTI_HEAP_REFERENCE_THREAD, "Threads", "<unknown>"},
        {JVMTI_HEAP_REFERENCE_OTHER, "VM Global", "<unknown>"},
    };
    size_t at = 0;
    while (at + 1 < JFR_COUNT_OF(names) && names[at].kind != step->kind)
        at++;
    return agent_intern(
        recording, AGENT_GC_ROOT, text_at(paths, step->detail),
        jfr_arg_id(agent_intern(recording, AGENT_ROOT_SYSTEM, jfr_arg_text(names[at].system))),
        jfr_arg_id(agent_intern(recording, AGENT_ROOT_TYPE, jfr_arg_text(names[at].type))));
}

/* NOLINTNEXTLINE(misc-no-recursion): a path has some hundred steps at most. */
static const heap_step *write_steps(heap_paths *paths, agent_recording *recording, uint32_t last)
{
    heap_step *step = &paths->steps.items[last];
    if (step->chunk == recording->chunk)
        return step;
    step->chunk = recording->chunk;
    if (step->holder) {
        const heap_step *holder = write_steps(paths, recording, step->holder);
        step->referrer = (agent_id)write_reference(paths, recording, step, holder);
        step->root = holder->root;
    } else {
        step->root = (agent_id)write_root(paths, recording, step);
    }
    return step;
}

heap_chain heap_write_chain(heap_paths *paths, agent_recording *recording,
                            const heap_candidate *sample)
{
    static const heap_step none;
    const heap_step *step = sample->path ? write_steps(paths, recording, sample->path) : &none;
    return (heap_chain){
        write_object(paths, recording, step, SAMPLE_ADDRESS(sample->id), sample->site.type),
        step->root};
}
