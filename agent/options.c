#include "agent/options.h"

#include "agent/async_profiler.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <stdio.h>

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)
#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define HOUR (3600 * SECOND)
#define LONGEST (HOUR * 24 * 3650)
#define NEEDS_VALUE (-1)
#define SAME_AS_ALLOC (-2)

/* What a number means. The last two differ in what a number without a unit is. */
typedef enum {
    IN_COUNT,
    IN_BYTES,
    IN_NANOSECONDS,
    IN_SECONDS,
} number_unit;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads. */
typedef struct {
    const char *name;
    size_t offset;
    number_unit units;
    int64_t bare; /* What the name means with no value. */
    int64_t min, max;
    bool zero_too;
    const char *takes;
} number_option;

#define AT(field) offsetof(agent_options, field)
#define SAMPLE_SIZE "a size from 0 to 1g, such as 512k"
#define PERIOD "a time from 10us to 1h, such as 10ms"

static const number_option number_options[] = {
    {"alloc", AT(alloc_bytes), IN_BYTES, 512 * KIB, 0, GIB, false, SAMPLE_SIZE},
    {"live", AT(live_bytes), IN_BYTES, SAME_AS_ALLOC, 0, GIB, false, SAMPLE_SIZE},
    {"nativemem", AT(nativemem_bytes), IN_BYTES, 512 * KIB, 0, GIB, false, SAMPLE_SIZE},
    {"interval", AT(interval_ns), IN_NANOSECONDS, NEEDS_VALUE, 10 * MICROSECOND, HOUR, false,
     PERIOD},
    {"wall", AT(wall_ns), IN_NANOSECONDS, 50 * MILLISECOND, 10 * MICROSECOND, HOUR, false, PERIOD},
    {"lock", AT(lock_ns), IN_NANOSECONDS, 10 * MICROSECOND, 0, HOUR, false,
     "a time from 0 to 1h, such as 10us"},
    {"jstackdepth", AT(stack_depth), IN_COUNT, NEEDS_VALUE, 1, 65536, false,
     "a number from 1 to 65536"},
    {"oldobjects", AT(old_objects), IN_COUNT, NEEDS_VALUE, 1, 262144, false,
     "a number from 1 to 262144"},
    {"snapshot", AT(snapshot_ns), IN_SECONDS, NEEDS_VALUE, 100 * MILLISECOND, LONGEST, true,
     "0 or a time from 100ms, such as 60s"},
    {"rootspause", AT(roots_pause_ns), IN_SECONDS, NEEDS_VALUE, MILLISECOND, HOUR, false,
     "a time from 1ms to 1h, such as 3s"},
    {"rootsmemory", AT(roots_bytes), IN_BYTES, NEEDS_VALUE, MIB, 256 * GIB, false,
     "a size from 1m to 256g, such as 256m"},
    {"heapfull", AT(heap_full_percent), IN_COUNT, NEEDS_VALUE, 10, 98, false,
     "a percentage from 10 to 98, such as 80"},
    {"chunksize", AT(chunk_bytes), IN_BYTES, NEEDS_VALUE, 16 * KIB, GIB, false,
     "a size from 16k to 1g, such as 100m"},
    {"chunktime", AT(chunk_ns), IN_SECONDS, NEEDS_VALUE, 100 * MILLISECOND, LONGEST, false,
     "a time from 100ms, such as 1h"},
    {"timeout", AT(timeout_ns), IN_SECONDS, NEEDS_VALUE, MILLISECOND, LONGEST, true,
     "a time, such as 30s"},
    {"loop", AT(loop_ns), IN_SECONDS, NEEDS_VALUE, SECOND, LONGEST, false,
     "a time from 1s, such as 1h"},
    {"maxage", AT(max_age_ns), IN_SECONDS, NEEDS_VALUE, SECOND, LONGEST, false,
     "a time from 1s, such as 6h"},
    {"maxsize", AT(max_bytes), IN_BYTES, NEEDS_VALUE, 64 * KIB, INT64_MAX, false,
     "a size from 64k, such as 1g"},
    {"last", AT(last_ns), IN_SECONDS, NEEDS_VALUE, MILLISECOND, LONGEST, false,
     "a time, such as 5m"},
};

static const char *const action_names[] = {
    [AGENT_ACTION_NONE] = "",     [AGENT_ACTION_START] = "start",   [AGENT_ACTION_STOP] = "stop",
    [AGENT_ACTION_DUMP] = "dump", [AGENT_ACTION_STATUS] = "status",
};

/* By their bits in agent_evidence. */
static const char *const evidence_names[] = {"heap", "oom", "direct", "container", "signal"};

static const char *const cstack_names[] = {
    [AGENT_CSTACK_VM] = "vm", [AGENT_CSTACK_VMX] = "vmx", [AGENT_CSTACK_DWARF] = "dwarf",
    [AGENT_CSTACK_FP] = "fp", [AGENT_CSTACK_NO] = "no",
};

typedef struct {
    agent_options *options;
    jfr_string interval;        /* Its meaning depends on event=, which may come later. */
    const number_option *event; /* The option that event= names, if it is not a CPU event. */
    bool tunes_live;
} parser;

const char *agent_cstack_name(agent_cstack cstack)
{
    return cstack_names[cstack];
}

static int find_name(const char *const *names, size_t count, jfr_string name)
{
    for (size_t at = 0; at < count; at++) {
        if (jfr_string_is(name, names[at]))
            return (int)at;
    }
    return -1;
}

static const number_option *find_number_option(jfr_string name)
{
    for (size_t at = 0; at < JFR_COUNT_OF(number_options); at++) {
        if (jfr_string_is(name, number_options[at].name))
            return &number_options[at];
    }
    return NULL;
}

static int64_t *field_of(agent_options *options, const number_option *option)
{
    return (int64_t *)((char *)options + option->offset);
}

static bool parse_number(jfr_string text, number_unit units, int64_t *value)
{
    if (units == IN_COUNT)
        return jfr_parse_count(text, value);
    if (units == IN_BYTES)
        return jfr_parse_size(text, value);
    return jfr_parse_duration(text, units == IN_SECONDS ? NS_PER_SECOND : 1, value);
}

/* Shortened, and with nothing in it that would break the line. */
static const char *shown(jfr_string text, char copy[static 64])
{
    size_t size = JFR_MIN(text.size, 63);
    for (size_t at = 0; at < size; at++)
        copy[at] = iscntrl((unsigned char)text.data[at]) ? '?' : text.data[at];
    copy[size] = '\0';
    return copy;
}

static jfr_status refuse_value(const char *name, const char *takes, jfr_string value,
                               jfr_error *err)
{
    char copy[64];
    if (value.size == 0)
        return jfr_fail(err, JFR_INVALID, "%s= needs %s", name, takes);
    return jfr_fail(err, JFR_INVALID, "%s= takes %s, not '%s'", name, takes, shown(value, copy));
}

static jfr_status set_number(agent_options *options, const number_option *option, jfr_string value,
                             jfr_error *err)
{
    int64_t number = option->bare;
    if (value.data || number == NEEDS_VALUE) {
        if (!value.data || !parse_number(value, option->units, &number) || number > option->max ||
            (number < option->min && !(number == 0 && option->zero_too)))
            return refuse_value(option->name, option->takes, value, err);
    }
    *field_of(options, option) = number;
    return JFR_OK;
}

static jfr_status set_path(char path[static PATH_MAX], const char *name, jfr_string value,
                           jfr_error *err)
{
    bool plain = value.size > 0 && value.size < PATH_MAX;
    for (size_t at = 0; plain && at < value.size; at++)
        plain = !iscntrl((unsigned char)value.data[at]);
    if (!plain)
        return refuse_value(name, "a file's name", value, err);
    memcpy(path, value.data, value.size);
    path[value.size] = '\0';
    return JFR_OK;
}

static jfr_status set_event(parser *p, jfr_string value, jfr_error *err)
{
    static const char *const timers[] = {"cpu", "ctimer", "itimer"};
    static const char *const others[] = {"wall", "alloc", "lock", "nativemem"};
    if (find_name(timers, JFR_COUNT_OF(timers), value) >= 0) {
        p->options->cpu = AGENT_CPU_TIMER;
    } else if (jfr_string_is(value, "cpu-clock")) {
        p->options->cpu = AGENT_CPU_PERF;
    } else if (find_name(others, JFR_COUNT_OF(others), value) >= 0) {
        p->event = find_number_option(value);
        if (*field_of(p->options, p->event) == AGENT_OFF)
            *field_of(p->options, p->event) = p->event->bare;
    } else {
        return refuse_value("event", "cpu, cpu-clock, wall, alloc, lock or nativemem", value, err);
    }
    return JFR_OK;
}

static jfr_status refuse_name(jfr_string name, jfr_error *err)
{
    char copy[64];
    const char *nearest = agent_nearest_to_async_profilers(name);
    if (!nearest)
        return jfr_fail(err, JFR_INVALID, "unknown option '%s'", shown(name, copy));
    return jfr_fail(err, JFR_INVALID, "async-profiler's option '%s' is not supported; %s",
                    shown(name, copy), nearest);
}

/* Events that have an option of their own keep what that says. */
static void turn_all_on(agent_options *options)
{
    static const char *const names[] = {"wall", "alloc", "live", "lock", "nativemem"};
    if (options->cpu == AGENT_CPU_OFF)
        options->cpu = AGENT_CPU_TIMER;
    for (size_t at = 0; at < JFR_COUNT_OF(names); at++) {
        const number_option *option = find_number_option(jfr_string_of(names[at]));
        if (*field_of(options, option) == AGENT_OFF)
            *field_of(options, option) = option->bare;
    }
}

static jfr_status set_evidence(parser *p, jfr_string value, jfr_error *err)
{
    p->tunes_live = true;
    p->options->evidence = 0;
    if (jfr_string_is(value, "none"))
        return JFR_OK;
    size_t at = 0;
    do {
        size_t end = at;
        while (end < value.size && value.data[end] != '+')
            end++;
        int bit = end > at ? find_name(evidence_names, JFR_COUNT_OF(evidence_names),
                                       (jfr_string){value.data + at, end - at})
                           : -1;
        if (bit < 0)
            return refuse_value("evidence", "none, or some of heap+oom+direct+container+signal",
                                value, err);
        p->options->evidence |= 1u << bit;
        at = end + 1;
    } while (at <= value.size);
    return JFR_OK;
}

const char *agent_evidence_text(unsigned evidence, char text[static AGENT_EVIDENCE_TEXT_BYTES])
{
    char *end = text;
    for (size_t bit = 0; bit < JFR_COUNT_OF(evidence_names); bit++) {
        if (evidence & 1u << bit)
            end = stpcpy(stpcpy(end, end > text ? "+" : ""), evidence_names[bit]);
    }
    return evidence ? text : "none";
}

static jfr_status set_flag(parser *p, jfr_string name, jfr_string value, jfr_error *err)
{
    char copy[64];
    int action = find_name(action_names, JFR_COUNT_OF(action_names), name);
    bool existing = jfr_string_is(name, "existing"),
         roots = existing || jfr_string_is(name, "roots");
    if (action <= 0 && !roots && !jfr_string_is(name, "jfr"))
        return refuse_name(name, err);
    if (value.data)
        return jfr_fail(err, JFR_INVALID, "%s takes no value", shown(name, copy));
    agent_action earlier = p->options->action;
    if (action > 0 && earlier != AGENT_ACTION_NONE && earlier != (agent_action)action)
        return jfr_fail(err, JFR_INVALID, "%s and %s do not go together", action_names[earlier],
                        action_names[action]);
    if (action > 0)
        p->options->action = (agent_action)action;
    p->options->roots |= roots;
    p->options->existing |= existing;
    return JFR_OK;
}

static jfr_status set_option(parser *p, jfr_string name, jfr_string value, jfr_error *err)
{
    if (jfr_string_is(name, "file"))
        return set_path(p->options->file, "file", value, err);
    if (jfr_string_is(name, "reply"))
        return set_path(p->options->reply, "reply", value, err);
    if (jfr_string_is(name, "jfrsync"))
        return set_path(p->options->jfrsync, "jfrsync",
                        value.data ? value : jfr_string_of("default"), err);
    if (jfr_string_is(name, "all") && !value.data) {
        turn_all_on(p->options);
        return JFR_OK;
    }
    if (jfr_string_is(name, "append") && !value.data) {
        p->options->append = true;
        return JFR_OK;
    }
    if (jfr_string_is(name, "event"))
        return set_event(p, value, err);
    if (jfr_string_is(name, "evidence"))
        return set_evidence(p, value, err);
    if (jfr_string_is(name, "interval") && value.data) {
        p->interval = value;
        return JFR_OK;
    }
    if (jfr_string_is(name, "cstack")) {
        int cstack = find_name(cstack_names, JFR_COUNT_OF(cstack_names), value);
        if (cstack < 0)
            return refuse_value("cstack", "vm, vmx, dwarf, fp or no", value, err);
        p->options->cstack = (agent_cstack)cstack;
        return JFR_OK;
    }
    p->tunes_live |= jfr_string_starts_with(name, "roots") || jfr_string_is(name, "oldobjects") ||
                     jfr_string_is(name, "snapshot") || jfr_string_is(name, "heapfull");
    const number_option *number = find_number_option(name);
    return number ? set_number(p->options, number, value, err) : set_flag(p, name, value, err);
}

static jfr_status check_file(const agent_options *options, jfr_error *err)
{
    bool varies = false;
    for (const char *at = options->file; (at = strchr(at, '%')); at += 2) {
        if (!at[1] || !strchr("ptn%", at[1]))
            return jfr_fail(err, JFR_INVALID, "in file=, %% must be followed by p, t, n or %%");
        varies |= at[1] == 't' || at[1] == 'n';
    }
    if (options->loop_ns && !varies)
        return jfr_fail(err, JFR_INVALID,
                        "loop= needs %%t or %%n in file=, or each file would replace the last");
    if (jfr_string_ends_with(jfr_string_of(options->file), ".html"))
        return jfr_fail(err, JFR_INVALID,
                        "the agent writes JFR: record to a .jfr file and run jfr2flame on it");
    return JFR_OK;
}

static jfr_status finish_start(parser *p, jfr_error *err)
{
    agent_options *o = p->options;
    if (o->existing && o->live_bytes == AGENT_OFF)
        o->live_bytes = SAME_AS_ALLOC;
    if (o->cpu == AGENT_CPU_OFF && o->wall_ns == AGENT_OFF && o->lock_ns == AGENT_OFF &&
        o->nativemem_bytes == AGENT_OFF && o->alloc_bytes == AGENT_OFF &&
        o->live_bytes == AGENT_OFF)
        o->cpu = AGENT_CPU_TIMER;
    if (p->interval.data) {
        const number_option *meant =
            o->cpu == AGENT_CPU_OFF ? p->event : find_number_option(jfr_string_of("interval"));
        if (!meant)
            return jfr_fail(err, JFR_INVALID, "interval= needs event=, such as event=cpu");
        number_option renamed = *meant;
        renamed.name = "interval";
        JFR_TRY(set_number(o, &renamed, p->interval, err));
    }
    if (o->live_bytes == SAME_AS_ALLOC)
        o->live_bytes = o->alloc_bytes == AGENT_OFF ? 512 * KIB : o->alloc_bytes;
    if (p->tunes_live && o->live_bytes == AGENT_OFF)
        return jfr_fail(err, JFR_INVALID,
                        "roots, oldobjects=, snapshot=, evidence= and heapfull= need live");
    if (agent_options_are_ring(o) && !o->loop_ns)
        return jfr_fail(err, JFR_INVALID, "maxage= and maxsize= need loop=, such as loop=10m");
    /* A dump of the recent past takes whole chunks, so those of a ring are short. */
    if (!o->chunk_ns)
        o->chunk_ns = agent_options_are_ring(o) ? 60 * SECOND : HOUR;
    if (!o->file[0])
        strcpy(o->file, "jfrkit-%p-%t.jfr");
    return JFR_OK;
}

jfr_status agent_options_parse(agent_options *options, const char *text, jfr_error *err)
{
    *options = (agent_options){
        .interval_ns = 10 * MILLISECOND,
        .wall_ns = AGENT_OFF,
        .lock_ns = AGENT_OFF,
        .nativemem_bytes = AGENT_OFF,
        .stack_depth = 2048,
        .alloc_bytes = AGENT_OFF,
        .live_bytes = AGENT_OFF,
        .old_objects = 1024,
        .snapshot_ns = 60 * SECOND,
        .roots_pause_ns = 3 * SECOND,
        .roots_bytes = 256 * MIB,
        .evidence = AGENT_EVIDENCE_ALL,
        .heap_full_percent = 80,
        .chunk_bytes = 100 * MIB,
    };
    parser p = {.options = options};
    jfr_status status = JFR_OK;
    bool any = false;
    for (const char *at = text ? text : ""; *at; at += *at == ',') {
        size_t size = strcspn(at, ","), name_size = strcspn(at, ",=");
        jfr_string value = {0};
        if (name_size < size)
            value = (jfr_string){at + name_size + 1, size - name_size - 1};
        if (size > 0) {
            /* It reads on after a failure, to learn where the reply goes. */
            jfr_status one =
                set_option(&p, (jfr_string){at, name_size}, value, status == JFR_OK ? err : NULL);
            status = status == JFR_OK ? one : status;
            any = true;
        }
        at += size;
    }
    JFR_TRY(status);
    if (any && options->action == AGENT_ACTION_NONE)
        return jfr_fail(err, JFR_INVALID, "the options need one of start, stop, dump and status");
    if (options->last_ns && (options->action != AGENT_ACTION_DUMP || !options->file[0]))
        return jfr_fail(err, JFR_INVALID, "last= goes with dump and file=");
    if (options->action == AGENT_ACTION_START)
        JFR_TRY(finish_start(&p, err));
    return check_file(options, err);
}

typedef struct {
    const char *suffix;
    int64_t factor;
} written_unit;

static const written_unit size_units[] = {{"g", GIB}, {"m", MIB}, {"k", KIB}, {"", 1}};
static const written_unit time_units[] = {{"h", HOUR},         {"m", 60 * SECOND},  {"s", SECOND},
                                          {"ms", MILLISECOND}, {"us", MICROSECOND}, {"", 1}};

/* In the largest unit that divides it. */
static void put_event(jfr_buffer *text, const agent_options *options, const char *name)
{
    const number_option *option = find_number_option(jfr_string_of(name));
    int64_t value = *(const int64_t *)((const char *)options + option->offset);
    if (value == AGENT_OFF)
        return;
    const written_unit *unit = option->units == IN_BYTES ? size_units : time_units;
    while (unit->factor > 1 && (value <= 0 || value % unit->factor != 0))
        unit++;
    jfr_buffer_printf(text, "%s%s=%lld%s", text->size ? "," : "", name,
                      (long long)(value / unit->factor), unit->suffix);
}

void agent_options_name_events(const agent_options *options, char *text, size_t size)
{
    static const char *const names[] = {"wall", "lock", "nativemem", "alloc", "live"};
    jfr_buffer events = {0};
    if (options->cpu != AGENT_CPU_OFF) {
        jfr_buffer_put_text(&events,
                            options->cpu == AGENT_CPU_PERF ? "event=cpu-clock" : "event=cpu");
        put_event(&events, options, "interval");
    }
    for (size_t at = 0; at < JFR_COUNT_OF(names); at++)
        put_event(&events, options, names[at]);
    snprintf(text, size, "%s%s%s", jfr_buffer_text(&events),
             options->existing ? ",existing"
             : options->roots  ? ",roots"
                               : "",
             options->jfrsync[0] ? ",jfrsync" : "");
    jfr_buffer_free(&events);
}
