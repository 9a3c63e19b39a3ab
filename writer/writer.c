/* The public functions: each checks its arguments, hands the work on, and records any failure. */
#include "writer/state.h"

/* ---- Outcomes ---- */

#define refuse(writer, ...)                                                                        \
    (jfr_writer_note(writer, jfr_fail(&(writer)->last, JFR_INVALID, __VA_ARGS__)), JFR_INVALID)

static jfr_status fail_nomem(jfr_writer *writer)
{
    return jfr_writer_note_failure(writer, jfr_fail_nomem(&writer->last));
}

jfr_status jfr_writer_status(const jfr_writer *writer, jfr_error *err)
{
    return jfr_error_copy(err, writer->failure.status ? &writer->failure : &writer->refusal);
}

/* ---- Output ---- */

static jfr_status may_write(jfr_writer *writer, jfr_error *err)
{
    JFR_TRY(jfr_error_copy(err, &writer->failure));
    if (!writer->is_resolving)
        return JFR_OK;
    (void)refuse(writer, "a resolver may not flush, rotate, switch or close");
    return jfr_error_copy(err, &writer->last);
}

jfr_status jfr_writer_flush(jfr_writer *writer, int64_t now_ticks, jfr_error *err)
{
    JFR_TRY(may_write(writer, err));
    jfr_writer_note_failure(writer, jfr_writer_flush_chunk(writer, now_ticks));
    return jfr_error_copy(err, &writer->failure);
}

jfr_status jfr_writer_rotate(jfr_writer *writer, int64_t now_ticks, jfr_error *err)
{
    if (!writer->chunk.has_events)
        return jfr_writer_flush(writer, now_ticks, err);
    JFR_TRY(may_write(writer, err));
    jfr_writer_note_failure(writer, jfr_writer_finish_chunk(writer, now_ticks));
    return jfr_error_copy(err, &writer->failure);
}

static void end_file(jfr_writer *writer, int64_t now_ticks)
{
    if (writer->failure.status == JFR_OK)
        jfr_writer_note_failure(writer, jfr_writer_finish_chunk(writer, now_ticks));
    jfr_writer_note_failure(writer, jfr_destination_close(&writer->destination, &writer->last));
}

jfr_status jfr_writer_switch(jfr_writer *writer, const char *path, int64_t now_ticks,
                             jfr_error *err)
{
    JFR_TRY(may_write(writer, err));
    jfr_destination next;
    JFR_TRY(jfr_destination_open(&next, path, err));
    end_file(writer, now_ticks);
    writer->destination = next;
    if (writer->failure.status == JFR_OK)
        jfr_writer_note_failure(writer, jfr_destination_empty(&writer->destination, &writer->last));
    return jfr_error_copy(err, &writer->failure);
}

jfr_status jfr_writer_close(jfr_writer *writer, int64_t now_ticks, jfr_error *err)
{
    if (!writer)
        return JFR_OK;
    if (writer->is_resolving)
        return may_write(writer, err);
    end_file(writer, now_ticks);
    jfr_status status = jfr_writer_status(writer, err);
    jfr_writer_abandon(writer);
    return status;
}

void jfr_writer_abandon(jfr_writer *writer)
{
    if (!writer)
        return;
    jfr_destination_close(&writer->destination, NULL);
    jfr_constants_free(&writer->constants);
    jfr_catalog_free(&writer->catalog);
    jfr_buffer_free(&writer->encoding.bytes);
    jfr_vec_free(&writer->encoding.references);
    jfr_buffer_free(&writer->records);
    free(writer);
}

jfr_writer_totals jfr_writer_get_totals(const jfr_writer *writer)
{
    return (jfr_writer_totals){
        .chunk_index = writer->chunk_index,
        .chunk_bytes =
            writer->chunk.sent_bytes + writer->records.size + writer->constants.entry_bytes,
        .pending_bytes = writer->chunk.pending_bytes,
        .written_bytes = writer->destination.written_bytes,
        .memory_bytes = sizeof *writer + writer->catalog.arena.total_bytes +
                        writer->records.capacity + writer->encoding.bytes.capacity +
                        jfr_constants_memory(&writer->constants),
    };
}

/* ---- Types ---- */

jfr_status jfr_writer_declare(jfr_writer *writer, const jfr_type_spec *specs, size_t count,
                              jfr_writer_type *types, jfr_error *err)
{
    JFR_TRY(jfr_error_copy(err, &writer->failure));
    jfr_status status = jfr_catalog_declare(&writer->catalog, specs, count, types, &writer->last);
    if (status == JFR_OK && !jfr_constants_fit(&writer->constants, &writer->catalog))
        status = jfr_fail_nomem(&writer->last);
    return jfr_writer_note(writer, status) == JFR_OK ? JFR_OK : jfr_error_copy(err, &writer->last);
}

jfr_writer_type jfr_writer_find_type(const jfr_writer *writer, const char *name)
{
    const catalog_type *type = jfr_catalog_find(&writer->catalog, name);
    return type ? type->id : 0;
}

static jfr_status get_type(jfr_writer *writer, jfr_writer_type id, bool for_event,
                           catalog_type **type)
{
    JFR_TRY(writer->failure.status);
    *type = jfr_catalog_get(&writer->catalog, id);
    if (!*type)
        return refuse(writer, "no type has the id %u", id);
    if (for_event != (bool)((*type)->flags & JFR_TYPE_EVENT))
        return refuse(writer, "%s is %s event type", (*type)->name, for_event ? "no" : "an");
    return JFR_OK;
}

/* Into writer->encoding. */
static jfr_status encode(jfr_writer *writer, jfr_writer_type id, bool for_event,
                         const jfr_arg *args, size_t count, catalog_type **type)
{
    JFR_TRY(get_type(writer, id, for_event, type));
    return jfr_writer_note(writer, jfr_values_encode(&writer->encoding, &writer->catalog, *type,
                                                     args, count, &writer->last));
}

/* ---- Events ---- */

static jfr_status count_events(jfr_writer *writer, size_t former_size)
{
    writer->chunk.has_events |= writer->records.size > former_size;
    writer->chunk.pending_bytes += writer->records.size - former_size;
    return jfr_writer_note_failure(writer, jfr_writer_check_records(writer));
}

jfr_status jfr_writer_event(jfr_writer *writer, jfr_writer_type id, const jfr_arg *args,
                            size_t count)
{
    catalog_type *type;
    JFR_TRY(encode(writer, id, true, args, count, &type));
    if (!jfr_constants_reach(&writer->constants, &writer->encoding.references))
        return fail_nomem(writer);
    jfr_catalog_need(&writer->catalog, type);
    if (writer->encoding.named_type)
        jfr_catalog_need(&writer->catalog, writer->encoding.named_type);
    size_t former_size = writer->records.size;
    jfr_writer_put_record(writer, id, &writer->encoding.bytes);
    return count_events(writer, former_size);
}

jfr_status jfr_writer_append_events(jfr_writer *writer, const void *records, size_t size)
{
    JFR_TRY(writer->failure.status);
    size_t former_size = writer->records.size;
    jfr_buffer_put(&writer->records, records, size);
    return count_events(writer, former_size);
}

void jfr_writer_describe_chunk(jfr_writer *writer, const jfr_chunk_facts *facts)
{
    writer->chunk.is_described = writer->chunk.has_events = true;
    writer->chunk.facts = *facts;
    writer->catalog.needs_grew = true;
}

/* ---- Constants ---- */

uint64_t jfr_writer_intern(jfr_writer *writer, jfr_writer_type type_id, const jfr_arg *args,
                           size_t count)
{
    catalog_type *type;
    uint64_t id = 0;
    if (encode(writer, type_id, false, args, count, &type) != JFR_OK)
        return 0;
    jfr_status status =
        jfr_constants_intern(&writer->constants, type, &writer->encoding.bytes, &id, &writer->last);
    return jfr_writer_note(writer, status) == JFR_OK ? id : 0;
}

uint64_t jfr_writer_symbol(jfr_writer *writer, const char *text)
{
    return text ? jfr_writer_intern(writer, JFR_SYMBOL, JFR_ARGS(jfr_arg_text(text))) : 0;
}

uint64_t jfr_writer_new_id(jfr_writer *writer, jfr_writer_type type_id)
{
    catalog_type *type;
    uint64_t id = 0;
    if (get_type(writer, type_id, false, &type) == JFR_OK)
        jfr_writer_note(writer, jfr_constants_new_id(&writer->constants, type, &id, &writer->last));
    return id;
}

jfr_status jfr_writer_define(jfr_writer *writer, jfr_writer_type type_id, uint64_t id,
                             const jfr_arg *args, size_t count)
{
    catalog_type *type;
    JFR_TRY(encode(writer, type_id, false, args, count, &type));
    return jfr_writer_note(writer, jfr_constants_define(&writer->constants, type, id,
                                                        &writer->encoding.bytes, &writer->last));
}

bool jfr_writer_has(const jfr_writer *writer, jfr_writer_type type_id, uint64_t id)
{
    const catalog_type *type = jfr_catalog_get(&writer->catalog, type_id);
    return type && writer->failure.status == JFR_OK &&
           jfr_constants_find(&writer->constants, type, id);
}

jfr_status jfr_writer_retain(jfr_writer *writer, jfr_writer_type type_id, uint64_t id)
{
    catalog_type *type;
    JFR_TRY(get_type(writer, type_id, false, &type));
    constant *found = jfr_constants_find(&writer->constants, type, id);
    if (!found)
        return refuse(writer, "%s: an id that is not defined cannot be retained", type->name);
    found->retains++;
    return JFR_OK;
}

jfr_status jfr_writer_release(jfr_writer *writer, jfr_writer_type type_id, uint64_t id)
{
    catalog_type *type;
    JFR_TRY(get_type(writer, type_id, false, &type));
    constant *found = jfr_constants_find(&writer->constants, type, id);
    if (!found || found->retains == 0)
        return refuse(writer, "%s: an id that is not retained cannot be released", type->name);
    found->retains--;
    return JFR_OK;
}

jfr_status jfr_writer_append_pool(jfr_writer *writer, jfr_writer_type type_id, size_t count,
                                  const void *entries, size_t size)
{
    catalog_type *type;
    JFR_TRY(get_type(writer, type_id, false, &type));
    if (count)
        jfr_catalog_need(&writer->catalog, type);
    return jfr_constants_append(&writer->constants, type, count, entries, size)
               ? JFR_OK
               : fail_nomem(writer);
}
