/* Prints one field of every event of one type:
 *
 *     cc read_events.c $(pkg-config --cflags --libs jfrkit) -o read_events
 *     ./read_events app.jfr jdk.ThreadPark eventThread.javaName
 */
#include <jfrkit/reader.h>

#include <inttypes.h>
#include <stdio.h>

/* Times come in nanoseconds, and other numbers as they are. */
static void print_value(jfr_value value)
{
    jfr_string text = jfr_value_string(value);
    if (text.data)
        printf("%.*s\n", (int)text.size, text.data);
    else if (value.kind == JFR_KIND_FLOAT || value.kind == JFR_KIND_DOUBLE)
        printf("%g\n", jfr_value_double(value));
    else if (value.kind >= JFR_KIND_BOOLEAN && value.kind <= JFR_KIND_LONG)
        printf("%" PRId64 "\n", jfr_value_ns(value));
    else
        puts("-");
}

static jfr_status print_chunk(const jfr_chunk *chunk, const char *type_name, const char *field,
                              jfr_error *err)
{
    const jfr_type *type = jfr_schema_find_type(jfr_chunk_schema(chunk), type_name);
    jfr_event event;
    for (jfr_events events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);) {
        if (event.type == type)
            print_value(jfr_event_get(&event, field));
    }
    return jfr_chunk_damage(chunk, err);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("Usage: read_events RECORDING EVENT FIELD\n", stderr);
        return 2;
    }
    jfr_error err;
    jfr_reader *reader;
    if (jfr_reader_open(&reader, argv[1], NULL, &err) != JFR_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    int exit_status = 0;
    jfr_chunk *chunk;
    while (jfr_reader_next(reader, &chunk, &err) != JFR_END) {
        /* Damage does not end the reading: the next chunk may be whole. */
        if (!chunk || print_chunk(chunk, argv[2], argv[3], &err) != JFR_OK) {
            fprintf(stderr, "%s\n", err.message);
            exit_status = 1;
        }
        jfr_chunk_free(chunk);
    }
    jfr_reader_close(reader);
    return exit_status;
}
