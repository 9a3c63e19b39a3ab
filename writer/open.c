/* Opens a writer, and starts its clock. */
#include "writer/state.h"

#include "base/units.h"

#include <time.h>

static int64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t jfr_writer_now(const jfr_writer *writer)
{
    const writer_clock *clock = &writer->clock;
    int64_t elapsed = read_clock_ns(CLOCK_MONOTONIC) - clock->monotonic_start_ns;
    if (clock->ticks_per_second != NS_PER_SECOND)
        elapsed = (int64_t)((__int128_t)elapsed * clock->ticks_per_second / NS_PER_SECOND);
    return (int64_t)((uint64_t)clock->start_ticks + (uint64_t)elapsed);
}

static jfr_status set_up(jfr_writer *writer, const jfr_writer_opts *opts)
{
    bool bare = opts->flags & JFR_WRITER_BARE;
    writer->clock = (writer_clock){
        .start_ns = opts->start_ns ? opts->start_ns : read_clock_ns(CLOCK_REALTIME),
        .start_ticks = opts->start_ticks,
        .ticks_per_second = opts->ticks_per_second ? opts->ticks_per_second : NS_PER_SECOND,
        .monotonic_start_ns = read_clock_ns(CLOCK_MONOTONIC),
    };
    writer->resolve = opts->resolve;
    writer->resolve_context = opts->resolve_context;
    writer->catalog.lenient = bare;
    const char *locale = opts->locale ? opts->locale : "en_US";
    writer->region =
        (catalog_region){jfr_arena_copy(&writer->catalog.arena, locale, strlen(locale)),
                         opts->gmt_offset_ms, opts->dst_ms};
    jfr_writer_begin_chunk(writer, opts->start_ticks);
    if (!writer->region.locale || writer->records.failed)
        return jfr_writer_note(writer, jfr_fail_nomem(&writer->last));
    return bare ? JFR_OK : jfr_writer_add_builtins(writer);
}

static jfr_status create(jfr_writer **out, const jfr_writer_opts *given, jfr_error *err)
{
    *out = NULL;
    jfr_writer_opts opts;
    JFR_TRY(jfr_options_copy(&opts, sizeof opts, given, err));
    if (opts.flags & ~(uint64_t)JFR_WRITER_BARE)
        return jfr_fail(err, JFR_UNSUPPORTED, "a flag needs a later jfrkit than %s", jfr_version());
    if (opts.ticks_per_second < 0)
        return jfr_fail(err, JFR_INVALID, "ticks_per_second is negative");
    jfr_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return jfr_fail_nomem(err);
    jfr_status status = set_up(writer, &opts);
    if (status == JFR_OK) {
        *out = writer;
    } else {
        jfr_writer_status(writer, err);
        jfr_writer_abandon(writer);
    }
    return status;
}

jfr_status jfr_writer_open(jfr_writer **out, const char *path, const jfr_writer_opts *opts,
                           jfr_error *err)
{
    JFR_TRY(create(out, opts, err));
    jfr_status status = jfr_destination_open(&(*out)->destination, path, err);
    if (status == JFR_OK)
        status = jfr_destination_empty(&(*out)->destination, err);
    if (status != JFR_OK) {
        jfr_writer_abandon(*out);
        *out = NULL;
    }
    return status;
}

jfr_status jfr_writer_open_sink(jfr_writer **out, jfr_sink sink, void *context,
                                const jfr_writer_opts *opts, jfr_error *err)
{
    *out = NULL;
    if (!sink)
        return jfr_fail(err, JFR_INVALID, "the sink is NULL");
    JFR_TRY(create(out, opts, err));
    (*out)->destination = (jfr_destination){.sink = sink, .context = context};
    return JFR_OK;
}
