#include "agent/walker/short_ids.h"

#include "agent/recording/state.h"

enum {
    SHORT_IDS = 127,
    FIRST_PRICE = 32,
};

static agent_id reserved[SHORT_IDS];
static size_t reserved_count, used_count;
static uint64_t name_hashes[SHORT_IDS];

void short_ids_reserve(agent_recording *recording)
{
    while (reserved_count < SHORT_IDS)
        reserved[reserved_count++] = (agent_id)jfr_writer_new_id(recording->writer, JFR_METHOD);
}

static jfr_arg symbol_of(jfr_writer *writer, jfr_string text)
{
    return jfr_arg_id(
        jfr_writer_intern(writer, JFR_SYMBOL, JFR_ARGS(jfr_arg_string(text.data, text.size))));
}

static void define_method(agent_recording *recording, agent_id id, const jfr_string names[3])
{
    jfr_writer *writer = recording->writer;
    agent_class *type = calloc(1, sizeof *type + names[0].size + 1);
    if (!type) {
        (void)jfr_fail_nomem(&recording->failure);
        return;
    }
    memcpy(type->name, names[0].data, names[0].size);
    jfr_writer_define(writer, JFR_METHOD, id,
                      JFR_ARGS(jfr_arg_id(agent_class_id(recording, type)),
                               symbol_of(writer, names[1]), symbol_of(writer, names[2]),
                               jfr_arg_long(0), jfr_arg_long(false)));
    jfr_writer_retain(writer, JFR_METHOD, id); /* An id can never mean another method. */
    free(type);
}

agent_id short_id_of(agent_recording *recording, const jfr_string names[3], uint32_t uses)
{
    uint64_t key = recording->seed;
    for (size_t which = 0; which < 3; which++)
        key = jfr_hash_bytes(names[which].data, names[which].size, key);
    for (size_t at = 0; at < used_count; at++) {
        if (name_hashes[at] == key)
            return reserved[at];
    }
    /* The price rises, or a program's start would take them all. */
    if (uses < FIRST_PRICE + used_count || used_count == reserved_count)
        return 0;
    name_hashes[used_count] = key;
    define_method(recording, reserved[used_count], names);
    return reserved[used_count++];
}

void short_ids_forget(void)
{
    reserved_count = used_count = 0;
}
