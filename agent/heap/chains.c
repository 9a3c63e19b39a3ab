#include "agent/heap/chains.h"

#include "agent/heap/fields.h"

enum {
    LINKS_PER_END = 100 /* Of a longer chain the middle is left out. */
};

/* JVMTI tells no addresses. These only tell objects apart, within a snapshot. */
#define SAMPLE_ADDRESS(id) ((int64_t)(id)*16)
#define HOLDER_ADDRESS(node) ((int64_t)(node)*16 + 8)

static void describe_class(const heap_search *search, uint32_t node, jfr_buffer *text)
{
    char *signature = NULL;
    (*search->jvmti)->GetClassSignature(search->jvmti, search->classes[node - 1], &signature, NULL);
    if (!signature)
        return;
    size_t wrapping = signature[0] == 'L';
    jfr_buffer_put_text(text, "Class Name: ");
    for (size_t at = wrapping, end = strlen(signature) - wrapping; at < end; at++)
        jfr_buffer_put_u8(text, signature[at] == '/' ? '.' : (uint8_t)signature[at]);
    agent_jvmti_free(search->jvmti, signature);
}

static void describe_thread(const heap_search *search, uint32_t node, jfr_buffer *text)
{
    jvmtiThreadInfo info;
    jthread thread = search->threads[node - (uint32_t)search->class_count - 1];
    if ((*search->jvmti)->GetThreadInfo(search->jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return;
    jfr_buffer_printf(text, "Thread Name: %s", info.name ? info.name : "");
    agent_jvmti_free(search->jvmti, info.name);
    (*search->jni)->DeleteLocalRef(search->jni, info.thread_group);
    (*search->jni)->DeleteLocalRef(search->jni, info.context_class_loader);
}

/* Null unless it is a class or a thread. The result points into `text`. */
static jfr_arg describe(const heap_search *search, uint32_t node, jfr_buffer *text)
{
    if (heap_node_is_class(search, node))
        describe_class(search, node, text);
    else if (heap_node_is_thread(search, node))
        describe_thread(search, node, text);
    return jfr_arg_string((const char *)text->data, text->size);
}

static uint64_t write_object(const heap_search *search, agent_recording *recording, uint32_t node,
                             int64_t address, agent_class *type, uint64_t referrer)
{
    jfr_buffer text = {0};
    uint64_t id = agent_intern(recording, AGENT_OLD_OBJECT, jfr_arg_long(address),
                               jfr_arg_id(agent_class_id(recording, type)),
                               describe(search, node, &text), jfr_arg_id(referrer));
    jfr_buffer_free(&text);
    return id;
}

static uint64_t write_holder(const heap_search *search, agent_recording *recording, uint32_t node,
                             uint64_t referrer)
{
    uint32_t type_node = search->nodes[node].type;
    agent_class *type =
        type_node ? agent_class_of(recording, search->jni, search->classes[type_node - 1]) : NULL;
    uint64_t id = write_object(search, recording, node, HOLDER_ADDRESS(node), type, referrer);
    agent_entry_release(type);
    return id;
}

static uint64_t write_named_field(agent_recording *recording, const char *name, jint modifiers)
{
    return agent_intern(recording, AGENT_OLD_OBJECT_FIELD, jfr_arg_text(name),
                        jfr_arg_long(modifiers));
}

static uint64_t write_field(heap_search *search, agent_recording *recording, uint32_t type_node,
                            int32_t number)
{
    uint64_t key = (uint64_t)type_node << 32 | (uint32_t)number;
    uint32_t id = jfr_idmap_get(&search->written_fields, key);
    if (id != JFR_ABSENT)
        return id;
    jint modifiers = 0;
    char *name = NULL;
    if (heap_node_is_class(search, type_node))
        name = heap_field_name(search->jvmti, search->jni, search->classes[type_node - 1], number,
                               &modifiers);
    id = name ? (uint32_t)write_named_field(recording, name, modifiers) : 0;
    agent_jvmti_free(search->jvmti, name);
    jfr_idmap_put(&search->written_fields, key, id);
    return id;
}

/* The JVM's own links, which are no fields in Java. */
static const char *link_name(jvmtiHeapReferenceKind kind)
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
    default:
        return "<unknown>";
    }
}

static uint64_t write_reference(heap_search *search, agent_recording *recording, uint32_t node,
                                uint64_t holder_id)
{
    const heap_node *held = &search->nodes[node], *holder = &search->nodes[held->holder];
    uint64_t array = 0, field = 0;
    if (held->kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
        array = agent_intern(recording, AGENT_OLD_OBJECT_ARRAY, jfr_arg_long(holder->length),
                             jfr_arg_long(held->place));
    else if (held->kind == JVMTI_HEAP_REFERENCE_FIELD)
        field = write_field(search, recording, holder->type, held->place);
    else if (held->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        field = write_field(search, recording, held->holder, held->place);
    else
        field = write_named_field(recording, link_name(held->kind), 0);
    return agent_intern(recording, AGENT_REFERENCE, jfr_arg_id(array), jfr_arg_id(field),
                        jfr_arg_id(holder_id), jfr_arg_long(0));
}

static uint64_t write_gap(agent_recording *recording, uint64_t holder_id, size_t skipped)
{
    return agent_intern(recording, AGENT_REFERENCE, jfr_arg_id(0), jfr_arg_id(0),
                        jfr_arg_id(holder_id), jfr_arg_long((int64_t)skipped));
}

static uint64_t write_root(const heap_search *search, agent_recording *recording, uint32_t node)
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
    const heap_node *top = &search->nodes[node];
    size_t at = 0;
    while (at + 1 < JFR_COUNT_OF(names) && names[at].kind != top->kind)
        at++;
    uint32_t thread = heap_node_is_thread(search, node) ? node : (uint32_t)top->place;
    jfr_buffer text = {0};
    uint64_t id = agent_intern(
        recording, AGENT_GC_ROOT, describe(search, thread, &text),
        jfr_arg_id(agent_intern(recording, AGENT_ROOT_SYSTEM, jfr_arg_text(names[at].system))),
        jfr_arg_id(agent_intern(recording, AGENT_ROOT_TYPE, jfr_arg_text(names[at].type))));
    jfr_buffer_free(&text);
    return id;
}

/* From the survivor up. Past the first half, `nodes` is a ring that keeps the last ones. */
typedef struct {
    uint32_t nodes[2 * LINKS_PER_END];
    size_t length;
} path;

static uint32_t *step_of(path *p, size_t step)
{
    return &p->nodes[step < LINKS_PER_END ? step : LINKS_PER_END + step % LINKS_PER_END];
}

heap_chain heap_write_chain(heap_search *search, agent_recording *recording,
                            const heap_candidate *survivor, size_t index)
{
    uint32_t target = search->targets ? search->targets[index] : 0;
    path p = {.length = 0};
    if (target && search->nodes[target].depth != HEAP_UNREACHED) {
        for (uint32_t node = target; node; node = search->nodes[node].holder)
            *step_of(&p, p.length++) = node;
    }
    size_t left_out = p.length > 2 * LINKS_PER_END ? p.length - 2 * LINKS_PER_END : 0;
    uint64_t referrer = 0;
    for (size_t step = p.length ? p.length - 1 : 0; step > 0;) {
        uint64_t holder = write_holder(search, recording, *step_of(&p, step), referrer);
        size_t skipped = step == LINKS_PER_END + left_out ? left_out : 0;
        step -= 1 + skipped;
        referrer = skipped ? write_gap(recording, holder, skipped)
                           : write_reference(search, recording, *step_of(&p, step), holder);
    }
    return (heap_chain){write_object(search, recording, target, SAMPLE_ADDRESS(survivor->id),
                                     survivor->site.type, referrer),
                        p.length ? write_root(search, recording, *step_of(&p, p.length - 1)) : 0};
}
