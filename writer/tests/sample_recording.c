/* Writes a small profile for other parsers to judge: sample_recording FILE close|kill|empty.
 * Chunk n has 10 samples of "work<n>" on the thread "worker-<n>", flushed in two parts, and the
 * second part brings a new event type. */
#include <jfrkit/writer.h>

#include <signal.h>
#include <stdio.h>

#define REFERENCE(field, target)                                                                   \
    {                                                                                              \
        .name = (field), .type = (target), .flags = JFR_FIELD_CONSTANT                             \
    }

enum {
    SAMPLE,
    SETTING,
    ORDER,
    POINT,
    TYPE_COUNT
};

static const jfr_type_spec SPECS[TYPE_COUNT] = {
    [SAMPLE] = {.name = "jdk.ExecutionSample",
                .flags = JFR_TYPE_EVENT,
                .category = "Java Virtual Machine/Profiling",
                JFR_FIELDS(JFR_FIELD_START_TIME, REFERENCE("sampledThread", "java.lang.Thread"),
                           JFR_FIELD_STACK_TRACE, REFERENCE("state", "jdk.types.ThreadState"))},
    [SETTING] = {.name = "jdk.ActiveSetting",
                 .flags = JFR_TYPE_EVENT,
                 JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION, JFR_FIELD_EVENT_THREAD,
                            {.name = "id", .type = "long"},
                            {.name = "name", .type = "java.lang.String"},
                            {.name = "value", .type = "java.lang.String"})},
    [ORDER] = {.name = "shop.Order",
               .flags = JFR_TYPE_EVENT,
               .label = "Order",
               .description = "Something was sold",
               .category = "Shop/Sales",
               JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_DURATION,
                          {.name = "size", .type = "long", .unit = JFR_UNIT_BYTES},
                          {.name = "share", .type = "float", .unit = JFR_UNIT_FRACTION},
                          {.name = "note", .type = "java.lang.String"},
                          {.name = "place", .type = "shop.Point"})},
    [POINT] = {.name = "shop.Point",
               JFR_FIELDS({.name = "x", .type = "int"}, {.name = "y", .type = "short"})},
};

static uint64_t method(jfr_writer *writer, const char *class_name, const char *name)
{
    uint64_t type =
        jfr_writer_intern(writer, JFR_CLASS,
                          JFR_ARGS(jfr_arg_id(0), jfr_arg_id(jfr_writer_symbol(writer, class_name)),
                                   jfr_arg_id(0), jfr_arg_long(1), jfr_arg_long(false)));
    return jfr_writer_intern(writer, JFR_METHOD,
                             JFR_ARGS(jfr_arg_id(type), jfr_arg_id(jfr_writer_symbol(writer, name)),
                                      jfr_arg_id(jfr_writer_symbol(writer, "()V")), jfr_arg_long(1),
                                      jfr_arg_long(false)));
}

static void write_samples(jfr_writer *writer, jfr_writer_type sample, int chunk, int64_t ticks)
{
    char work[16], name[16];
    snprintf(work, sizeof work, "work%d", chunk);
    snprintf(name, sizeof name, "worker-%d", chunk);
    jfr_writer_define(writer, JFR_THREAD, 100 + chunk,
                      JFR_ARGS(jfr_arg_text(name), jfr_arg_long(100 + chunk), jfr_arg_text(name),
                               jfr_arg_long(1 + chunk), jfr_arg_id(0), jfr_arg_long(false)));
    uint64_t stack = jfr_writer_intern(
        writer, JFR_STACK_TRACE,
        JFR_ARGS(jfr_arg_long(false), jfr_arg_count(2), jfr_arg_id(method(writer, "", work)),
                 jfr_arg_long(-1), jfr_arg_long(0), jfr_arg_id(JFR_FRAME_NATIVE),
                 jfr_arg_id(method(writer, "shop/Main", "main")), jfr_arg_long(7), jfr_arg_long(3),
                 jfr_arg_id(JFR_FRAME_INTERPRETED)));
    for (int count = 0; count < 5; count++)
        jfr_writer_event(writer, sample,
                         JFR_ARGS(jfr_arg_long(ticks + count), jfr_arg_id(100 + chunk),
                                  jfr_arg_id(stack), jfr_arg_id(JFR_THREAD_STATE_DEFAULT)));
}

static void write_chunk(jfr_writer *writer, const jfr_writer_type *types, int chunk, int64_t ticks)
{
    jfr_writer_event(writer, types[SETTING],
                     JFR_ARGS(jfr_arg_long(ticks), jfr_arg_long(0), jfr_arg_id(0),
                              jfr_arg_long(types[SAMPLE]), jfr_arg_text("interval"),
                              jfr_arg_text("10000000")));
    write_samples(writer, types[SAMPLE], chunk, ticks);
    jfr_writer_flush(writer, ticks + 500, NULL);
    write_samples(writer, types[SAMPLE], chunk, ticks + 500);
    if (chunk != 1)
        jfr_writer_event(writer, types[ORDER],
                         JFR_ARGS(jfr_arg_long(ticks + 600), jfr_arg_long(250), jfr_arg_long(2048),
                                  jfr_arg_double(0.25), jfr_arg_text("\xed\xa0\xbd\xed\xb8\x80"),
                                  jfr_arg_long(-3), jfr_arg_long(-4)));
    jfr_writer_flush(writer, ticks + 1000, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    jfr_writer *writer;
    jfr_writer_type types[TYPE_COUNT];
    jfr_error err;
    jfr_writer_opts opts =
        JFR_WRITER_OPTS(.start_ns = 1700000000000000000, .ticks_per_second = 1000);
    if (jfr_writer_open(&writer, argv[1], &opts, &err) == JFR_OK) {
        jfr_writer_declare(writer, SPECS, TYPE_COUNT, types, NULL);
        for (int chunk = 0; chunk < 3 && strcmp(argv[2], "empty") != 0; chunk++) {
            jfr_writer_rotate(writer, 1000 * chunk, NULL);
            write_chunk(writer, types, chunk, 1000 * chunk);
        }
        if (strcmp(argv[2], "kill") == 0) {
            write_samples(writer, types[SAMPLE], 3, 3000);
            raise(SIGKILL);
        }
        if (jfr_writer_close(writer, 3000, &err) == JFR_OK)
            return 0;
    }
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
