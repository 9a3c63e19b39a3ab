/* The events that engines write on the recording thread. */
#include "agent/recording/state.h"

#define ORIGIN_ARGS(origin)                                                                        \
    jfr_arg_long((origin).time), jfr_arg_id((origin).thread), jfr_arg_id((origin).stack)

_Static_assert((int)AGENT_STATE_SLEEPING == JFR_THREAD_STATE_SLEEPING &&
                   (int)AGENT_FRAME_C1 == JFR_FRAME_C1_COMPILED,
               "the writer defines these constants");

static int64_t ticks_in(const agent_recording *recording, int64_t duration_ns)
{
    return (int64_t)((__int128_t)duration_ns * recording->clock.ticks_per_second / AGENT_SECOND);
}

int64_t agent_ticks_at(const agent_recording *recording, int64_t time)
{
    const agent_tick_clock *clock = &recording->clock;
    return clock->ticks_per_second ? clock->ticks + ticks_in(recording, time - clock->time) : time;
}

void agent_write_event(agent_recording *recording, agent_type type, const jfr_arg *args,
                       size_t count)
{
    const jfr_type_spec *spec = &agent_schema[type];
    recording->unsaved[type]++;
    if (recording->clock.ticks_per_second) {
        if (!jfr_vec_reserve(&recording->args, count)) {
            (void)jfr_fail_nomem(&recording->failure);
            return;
        }
        jfr_arg *converted = memcpy(recording->args.items, args, count * sizeof *args);
        /* Values and fields correspond up to the first array. */
        for (size_t at = 0; at < spec->field_count && args[at].kind != JFR_ARG_COUNT; at++) {
            if (spec->fields[at].unit == JFR_UNIT_TIMESTAMP_TICKS)
                converted[at].as.integer = agent_ticks_at(recording, args[at].as.integer);
            else if (spec->fields[at].unit == JFR_UNIT_TIMESPAN_TICKS)
                converted[at].as.integer = ticks_in(recording, args[at].as.integer);
        }
        args = converted;
    }
    jfr_writer_event(recording->writer, recording->types[type], args, count);
}

void agent_write_cpu_sample(agent_recording *recording, agent_origin origin)
{
    agent_write(recording, AGENT_EXECUTION_SAMPLE, ORIGIN_ARGS(origin),
                jfr_arg_id(AGENT_STATE_DEFAULT));
}

void agent_write_wall_sample(agent_recording *recording, agent_origin origin,
                             agent_thread_state state, uint32_t samples, int64_t span_ns)
{
    agent_write(recording, AGENT_WALL_CLOCK_SAMPLE, ORIGIN_ARGS(origin), jfr_arg_id(state),
                jfr_arg_long(samples), jfr_arg_long(span_ns));
    recording->unsaved[AGENT_WALL_CLOCK_SAMPLE] += (uint64_t)samples - 1;
}

void agent_write_malloc(agent_recording *recording, agent_origin origin, uint64_t address,
                        uint64_t weighted_bytes)
{
    agent_write(recording, AGENT_MALLOC, ORIGIN_ARGS(origin), jfr_arg_long((int64_t)address),
                jfr_arg_long((int64_t)weighted_bytes));
}

void agent_write_free(agent_recording *recording, agent_origin origin, uint64_t address)
{
    agent_write(recording, AGENT_FREE, ORIGIN_ARGS(origin), jfr_arg_long((int64_t)address));
}

void agent_write_labels(agent_recording *recording, agent_origin origin, int64_t duration_ns,
                        const uint16_t *units, uint16_t length)
{
    if (length == LABELS_OVERFLOWED) {
        agent_count_lost("label", "a thread's labels are too long", 1);
        return;
    }
    jfr_buffer *text = &recording->label_text;
    for (label_text rest = {units, length}, key, value; labels_next(&rest, &key, &value);) {
        text->size = 0;
        jfr_buffer_put_utf16_text(text, key.units, key.length);
        size_t key_size = text->size;
        jfr_buffer_put_utf16_text(text, value.units, value.length);
        if (text->failed) {
            (void)jfr_fail_nomem(&recording->failure);
            return;
        }
        const char *bytes = (const char *)text->data;
        agent_write(recording, AGENT_LABEL, jfr_arg_long(origin.time), jfr_arg_long(duration_ns),
                    jfr_arg_id(origin.thread), jfr_arg_string(bytes, key_size),
                    jfr_arg_string(bytes + key_size, text->size - key_size));
    }
}

void agent_write_lost(agent_recording *recording, const char *kind, const char *reason,
                      uint64_t count)
{
    if (count > 0)
        agent_write(recording, AGENT_LOST, jfr_arg_long(agent_now()), jfr_arg_text(kind),
                    jfr_arg_text(reason), jfr_arg_long((int64_t)count));
}

void agent_write_backoff(agent_recording *recording, int64_t since, const char *kind,
                         uint32_t factor)
{
    agent_write(recording, AGENT_BACKOFF, jfr_arg_long(since), jfr_arg_long(agent_now() - since),
                jfr_arg_text(kind), jfr_arg_long(factor));
}

void agent_write_cpu_check(agent_recording *recording, agent_cpu_check check)
{
    int64_t interval_ns = recording->options.interval_ns;
    agent_write(recording, AGENT_CPU_CHECK, jfr_arg_long(check.time),
                jfr_arg_long(agent_now() - check.time), jfr_arg_long(check.process_ns),
                jfr_arg_long(check.agent_ns), jfr_arg_long(check.samples * interval_ns),
                jfr_arg_long(interval_ns));
}

static void write_loss(void *recording, const char *kind, const char *reason, uint64_t count)
{
    agent_write_lost(recording, kind, reason, count);
}

void agent_write_losses(agent_recording *recording)
{
    /* During a pause the counts wait for a file that can take them. */
    if (!agent_destination_is_full(&recording->destination))
        agent_take_lost(write_loss, recording);
}

void agent_write_discarded(agent_recording *recording)
{
    static const char *const kinds[AGENT_TYPE_COUNT] = {
        [AGENT_EXECUTION_SAMPLE] = "cpu",    [AGENT_WALL_CLOCK_SAMPLE] = "wall",
        [AGENT_ALLOCATION_SAMPLE] = "alloc", [AGENT_MONITOR_ENTER] = "lock",
        [AGENT_THREAD_PARK] = "lock",        [AGENT_MALLOC] = "nativemem",
        [AGENT_FREE] = "nativemem",
    };
    for (size_t type = 0; type < AGENT_TYPE_COUNT; type++) {
        if (kinds[type])
            agent_write_lost(recording, kinds[type], "disk full", recording->discarded[type]);
    }
}
