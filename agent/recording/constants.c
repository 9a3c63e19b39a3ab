/* Classes, methods and stack traces as constants of the current chunk. */
#include "agent/recording/state.h"

enum {
    MODIFIER_NATIVE = 0x100
};

static uint64_t symbol(jfr_writer *writer, jfr_string text)
{
    return jfr_writer_intern(writer, JFR_SYMBOL,
                             JFR_ARGS(jfr_arg_string(text.data ? text.data : "", text.size)));
}

static uint64_t package_of(jfr_writer *writer, jfr_string class_name)
{
    const char *slash = class_name.size ? memrchr(class_name.data, '/', class_name.size) : NULL;
    if (!slash || class_name.data[0] == '[')
        return 0;
    jfr_string name = {class_name.data, (size_t)(slash - class_name.data)};
    return jfr_writer_intern(writer, JFR_PACKAGE,
                             JFR_ARGS(jfr_arg_id(symbol(writer, name)), jfr_arg_long(false)));
}

static uint64_t class_named(jfr_writer *writer, uint64_t loader, jfr_string name)
{
    return jfr_writer_intern(writer, JFR_CLASS,
                             JFR_ARGS(jfr_arg_id(loader), jfr_arg_id(symbol(writer, name)),
                                      jfr_arg_id(package_of(writer, name)), jfr_arg_long(0),
                                      jfr_arg_long(false)));
}

static uint64_t loader_of(jfr_writer *writer, const agent_method *method)
{
    if (!method->loader_class[0])
        return 0;
    uint64_t type = class_named(writer, 0, jfr_string_of(method->loader_class));
    uint64_t name = jfr_writer_symbol(writer, method->loader_name[0] ? method->loader_name : NULL);
    return jfr_writer_intern(writer, JFR_CLASS_LOADER,
                             JFR_ARGS(jfr_arg_id(type), jfr_arg_id(name)));
}

static agent_id out_of_memory(agent_recording *recording)
{
    (void)jfr_fail_nomem(&recording->failure);
    return 0;
}

static agent_id method_named(agent_recording *recording, uint64_t loader, jfr_string class_name,
                             jfr_string name, jfr_string descriptor, int32_t modifiers)
{
    jfr_writer *writer = recording->writer;
    uint64_t type = class_named(writer, loader, class_name);
    uint64_t name_id = symbol(writer, name), descriptor_id = symbol(writer, descriptor);
    return (agent_id)jfr_writer_intern(writer, JFR_METHOD,
                                       JFR_ARGS(jfr_arg_id(type), jfr_arg_id(name_id),
                                                jfr_arg_id(descriptor_id), jfr_arg_long(modifiers),
                                                jfr_arg_long(false)));
}

agent_id agent_class_id(agent_recording *recording, agent_class *type)
{
    if (!type)
        return 0;
    if (type->entry.chunk == recording->chunk)
        return type->entry.id;
    return agent_remember(recording, &type->entry,
                          class_named(recording->writer, 0, jfr_string_of(type->name)));
}

static agent_frame frame_in(agent_recording *recording, agent_method *method, int32_t bci,
                            agent_frame_type type)
{
    if (method->entry.chunk != recording->chunk)
        agent_remember(recording, &method->entry,
                       method_named(recording, loader_of(recording->writer, method),
                                    jfr_string_of(method->class_name), jfr_string_of(method->name),
                                    jfr_string_of(method->descriptor), method->modifiers));
    /* A native method's bci is -1, which would take five bytes. */
    return (agent_frame){method->entry.id, agent_method_line(method, bci), JFR_MAX(bci, 0), type};
}

static agent_id cached_method(agent_recording *recording, jfr_string class_name, jfr_string name,
                              jfr_string descriptor, int32_t modifiers)
{
    uint64_t key = jfr_hash_bytes(class_name.data, class_name.size, recording->seed);
    key = jfr_hash_bytes(name.data, name.size, key);
    key = jfr_hash_bytes(descriptor.data, descriptor.size, key);
    agent_id id = jfr_idmap_get(&recording->methods_by_name, key);
    if (id == JFR_ABSENT) {
        id = method_named(recording, 0, class_name, name, descriptor, modifiers);
        jfr_idmap_put(&recording->methods_by_name, key, id);
    }
    return id;
}

agent_frame agent_named_frame(agent_recording *recording, jfr_string class_name, jfr_string name,
                              jfr_string descriptor, int32_t line, int32_t bci,
                              agent_frame_type type)
{
    return (agent_frame){cached_method(recording, class_name, name, descriptor, 0), line,
                         JFR_MAX(bci, 0), type};
}

agent_frame agent_native_frame(agent_recording *recording, const char *library, const char *name,
                               agent_frame_type type)
{
    /* The descriptor by which readers know async-profiler's frames that are not Java. */
    agent_id method = cached_method(recording, jfr_string_of(library), jfr_string_of(name),
                                    jfr_string_of("()L;"), MODIFIER_NATIVE);
    return (agent_frame){.method = method, .type = type};
}

agent_id agent_stack_id(agent_recording *recording, const agent_frame *frames, size_t count,
                        bool truncated)
{
    if (!jfr_vec_reserve(&recording->args, 2 + 4 * count))
        return out_of_memory(recording);
    jfr_arg *arg = recording->args.items;
    *arg++ = jfr_arg_long(truncated);
    *arg++ = jfr_arg_count(count);
    for (size_t at = 0; at < count; at++) {
        *arg++ = jfr_arg_id(frames[at].method);
        *arg++ = jfr_arg_long(frames[at].line);
        *arg++ = jfr_arg_long(frames[at].bci);
        *arg++ = jfr_arg_id(frames[at].type);
    }
    return (agent_id)jfr_writer_intern(recording->writer, JFR_STACK_TRACE, recording->args.items,
                                       2 + 4 * count);
}

agent_id agent_trace_id(agent_recording *recording, agent_trace *trace)
{
    if (trace->entry.chunk == recording->chunk)
        return trace->entry.id;
    size_t count = JFR_MAX(trace->count, 1);
    if (!jfr_vec_reserve(&recording->frames, count))
        return out_of_memory(recording);
    agent_frame *frames = recording->frames.items;
    if (trace->count == 0)
        frames[0] = agent_native_frame(recording, "", "[no Java frames]", AGENT_FRAME_C);
    /* JVMTI does not tell how a frame runs. */
    for (uint32_t at = 0; at < trace->count; at++)
        frames[at] = frame_in(recording, trace->frames[at].method, trace->frames[at].bci,
                              AGENT_FRAME_COMPILED);
    return agent_remember(recording, &trace->entry,
                          agent_stack_id(recording, frames, count, trace->truncated));
}
