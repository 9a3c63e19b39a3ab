#include "analysis/jvm_watch.h"

static jfr_status find_jvm(void *context, const scan_chunk *chunk, unsigned worker, void **result,
                           jfr_error *err)
{
    (void)context, (void)worker;
    jvm_identity *jvm = *result = malloc(sizeof *jvm);
    if (!jvm)
        return jfr_fail_nomem(err);
    *jvm = jvm_identity_in(chunk->chunk);
    return JFR_OK;
}

static jfr_status note_jvm(void *context, const scan_chunk *chunk, void *result, jfr_error *err)
{
    (void)err;
    stream_table *streams = context;
    const jvm_identity *jvm = result;
    if (jvm->pid || jvm->start_ms || jvm->name[0])
        streams->list.items[chunk->stream].jvm = *jvm;
    return JFR_OK;
}

static void release_jvm(void *context, void *result)
{
    (void)context;
    free(result);
}

scan_visitor jvm_watch(stream_table *streams)
{
    return (scan_visitor){find_jvm, note_jvm, release_jvm, streams};
}
