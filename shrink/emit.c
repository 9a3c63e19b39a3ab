#include "shrink/emit.h"

#include "base/cursor.h"
#include "base/format.h"
#include "base/units.h"
#include "shrink/encode.h"
#include "shrink/type_specs.h"

enum {
    START_STEP_NS = 1000, /* A whole number of ticks at every usual rate. */
};

static jfr_status take_chunk(void *context, const void *chunk, size_t size, jfr_error *err)
{
    chunk_emitter *self = context;
    uint64_t metadata_offset = jfr_load_big_endian((const uint8_t *)chunk + JFR_HEADER_METADATA, 8);
    size_sum_add(&self->sizes->chunks.after, (size_sum){1, size});
    size_sum_add(&self->sizes->metadata.after,
                 (size_sum){1, size - metadata_offset}); /* It is last. */
    return jfr_output_write(self->output, chunk, size)
               ? JFR_OK
               : jfr_fail(err, JFR_END, "the output failed");
}

/* ---- Types ---- */

static int32_t region_number(const jfr_schema *schema, const char *key)
{
    const char *text = jfr_schema_region(schema, key);
    return text ? (int32_t)strtol(text, NULL, 10) : 0;
}

static void run_free(chunk_run *run)
{
    run_types_free(&run->types);
    numbering_free(&run->numbering);
}

static void bring_run_to_front(chunk_emitter *self, const reduced_chunk *reduced)
{
    size_t at = 0;
    while (at < KEPT_RUNS - 1 && self->runs[at].stream != reduced->stream)
        at++;
    chunk_run run = self->runs[at];
    if (run.stream != reduced->stream || !run_types_fit(&run.types, reduced->schema))
        run_free(&run);
    run.stream = reduced->stream;
    memmove(self->runs + 1, self->runs, at * sizeof run);
    self->runs[0] = run;
}

static jfr_status open_writer(chunk_emitter *self, const reduced_chunk *reduced, jfr_error *err)
{
    const jfr_schema *schema = reduced->schema;
    bring_run_to_front(self, reduced);
    self->schema_fingerprint = reduced->schema_fingerprint;
    if (!type_ids_assign(&self->type_ids, &self->runs[0].types, schema, self->prescan->is_merge))
        return jfr_fail_nomem(err);
    jfr_writer_abandon(self->writer);
    jfr_writer_opts opts =
        JFR_WRITER_OPTS(.flags = JFR_WRITER_BARE, .locale = jfr_schema_region(schema, "locale"),
                        .gmt_offset_ms = region_number(schema, "gmtOffset"),
                        .dst_ms = region_number(schema, "dst"));
    JFR_TRY(jfr_writer_open_sink(&self->writer, take_chunk, self, &opts, err));
    return declare_schema(self->writer, schema, self->type_ids.by_index.items, self->prescan, err);
}

/* JDK 17 and 21 read a chunk's clock only when the metadata id changes. For them to show the
 * same times as before, it changes where the input's did, and so the types must not vary between.
 * It is a hash so that it changes also where two outputs are concatenated. */
static void next_metadata_id(chunk_emitter *self, const reduced_chunk *reduced)
{
    uint64_t inputs[] = {self->metadata_id, reduced->schema_fingerprint.low,
                         (uint64_t)reduced->facts.start_ns,
                         jfr_interner_count(&self->prescan->active_types)};
    self->metadata_id =
        fingerprint_of(inputs, sizeof inputs).low >> 37 | 1 << 27; /* Always four bytes. */
}

/* A recording that is still being written may have gained an event type since the prescan. */
static jfr_status add_late_types(chunk_emitter *self, const chunk_batch *batch, bool *found,
                                 jfr_error *err)
{
    JFR_VEC_FOR_EACH (member, &batch->members) {
        const reduced_chunk *reduced = member->reduced;
        for (size_t index = 0; index < jfr_schema_type_count(reduced->schema); index++) {
            const jfr_type *type = jfr_schema_type(reduced->schema, index);
            bool is_active = reduced->types[index].events_kept;
            bool is_named = reduced->nodes.items[FIRST_TYPE_NODE + index].uses;
            jfr_interner *names =
                is_active ? &self->prescan->active_types : &self->prescan->named_types;
            if (!(is_active || is_named) || prescan_has(&self->prescan->active_types, type) ||
                prescan_has(names, type))
                continue;
            *found = true;
            if (!prescan_add(names, type))
                return jfr_fail_nomem(err);
        }
    }
    return JFR_OK;
}

static jfr_status prepare_types(chunk_emitter *self, const chunk_batch *batch, jfr_error *err)
{
    const reduced_chunk *first = batch->members.items[0].reduced;
    bool changes = !self->writer || first->stream != self->runs[0].stream ||
                   !fingerprint_equal(first->schema_fingerprint, self->schema_fingerprint);
    JFR_TRY(add_late_types(self, batch, &changes, err));
    if (changes || first->facts.metadata_id != self->source_metadata_id)
        next_metadata_id(self, first);
    self->source_metadata_id =
        batch->members.items[batch->members.count - 1].reduced->facts.metadata_id;
    return changes ? open_writer(self, first, err) : JFR_OK;
}

/* ---- Chunks ---- */

/* JDK Mission Control drops a chunk that starts when an earlier one did. Moving both the time and
 * the ticks leaves the clock as it is. */
static bool make_start_distinct(chunk_emitter *self, jfr_chunk_facts *facts)
{
    uint32_t steps = jfr_idmap_get(&self->start_times, (uint64_t)facts->start_ns);
    uint64_t wanted = (uint64_t)facts->start_ns, moved_ns = 0;
    if (steps == JFR_ABSENT)
        steps = 0;
    while (jfr_idmap_get(&self->start_times, wanted + moved_ns) != JFR_ABSENT)
        moved_ns = (uint64_t)++steps * START_STEP_NS;
    __uint128_t moved_ticks = (__uint128_t)moved_ns * facts->ticks_per_second / NS_PER_SECOND;
    facts->start_ns = (int64_t)(wanted + moved_ns);
    facts->start_ticks = (int64_t)((uint64_t)facts->start_ticks + (uint64_t)moved_ticks);
    if (facts->duration_ns >= (int64_t)moved_ns)
        facts->duration_ns -= (int64_t)moved_ns;
    return jfr_idmap_put(&self->start_times, wanted + moved_ns, 0) &&
           jfr_idmap_put(&self->start_times, wanted, steps);
}

/* The size report already counts this batch's input, but not yet its output. */
static uint64_t room_for(const chunk_emitter *self, const chunk_batch *batch)
{
    const size_report *sizes = self->sizes;
    uint64_t spent = sizes->chunks.after.bytes + JFR_HEADER_BYTES +
                     batch->members.items[0].reduced->metadata_bytes;
    return sizes->chunks.before.bytes - JFR_MIN(spent, sizes->chunks.before.bytes);
}

static bool encode_and_count(chunk_emitter *self, chunk_batch *batch)
{
    const jfr_schema *schema = batch->members.items[0].reduced->schema;
    size_t type_count = jfr_schema_type_count(schema);
    encode_target target = {self->writer,
                            self->type_ids.by_index.items,
                            &self->runs[0].numbering,
                            self->for_compression,
                            room_for(self, batch),
                            calloc(type_count + 1, sizeof(size_sum))};
    bool fits = target.sizes && encode_batch(batch, &target);
    for (size_t index = 0; fits && index < type_count; index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        if (target.sizes[index].count == 0)
            continue;
        size_line *line = sizes_of_type(self->sizes, jfr_type_name(type), jfr_type_is_event(type));
        if (line)
            size_sum_add(&line->after, target.sizes[index]);
        fits = line;
    }
    free(target.sizes);
    return fits;
}

static jfr_status write_chunk(chunk_emitter *self, chunk_batch *batch, jfr_error *err)
{
    JFR_TRY(prepare_types(self, batch, err));
    jfr_chunk_facts facts = batch->facts;
    facts.metadata_id = self->metadata_id;
    if (!make_start_distinct(self, &facts) || !encode_and_count(self, batch))
        return jfr_fail_nomem(err);
    jfr_writer_describe_chunk(self->writer, &facts);
    JFR_TRY(jfr_writer_rotate(self->writer, 0, err));
    return jfr_writer_status(self->writer, err);
}

jfr_status emit_batch(chunk_emitter *self, chunk_batch *batch, jfr_error *err)
{
    jfr_error cause;
    jfr_status status = write_chunk(self, batch, &cause);
    if (status == JFR_INVALID) /* What the writer refuses came from the input, not from the user. */
        return jfr_fail(err, JFR_CORRUPT, "an input's metadata cannot be written: %s",
                        cause.message);
    return status == JFR_OK ? JFR_OK : jfr_error_copy(err, &cause);
}

void emitter_free(chunk_emitter *self)
{
    jfr_writer_abandon(self->writer);
    type_ids_free(&self->type_ids);
    for (size_t at = 0; at < KEPT_RUNS; at++)
        run_free(&self->runs[at]);
    jfr_idmap_free(&self->start_times);
}
