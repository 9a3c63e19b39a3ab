/* Writes a recording with an event type of its own, which any JFR tool opens:
 *
 *     cc write_events.c $(pkg-config --cflags --libs jfrkit) -o write_events
 *     ./write_events shop.jfr && jfrkit print shop.jfr
 */
#include <jfrkit/writer.h>

#include <stdio.h>

static const jfr_type_spec order_spec = {
    .name = "shop.Order",
    .flags = JFR_TYPE_EVENT,
    .label = "Order",
    .category = "Shop",
    JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_EVENT_THREAD,
               {.name = "item", .type = "java.lang.String", .label = "Item"},
               {.name = "size", .type = "long", .unit = JFR_UNIT_BYTES, .label = "Size"}),
};

/* No call here needs a check: the writer keeps its first failure for jfr_writer_close(). */
static void write_orders(jfr_writer *writer)
{
    jfr_writer_type order = 0;
    jfr_writer_declare(writer, &order_spec, 1, &order, NULL);

    /* osName, osThreadId, javaName, javaThreadId, group, virtual */
    uint64_t clerk =
        jfr_writer_intern(writer, JFR_THREAD,
                          JFR_ARGS(jfr_arg_text("clerk"), jfr_arg_long(1), jfr_arg_text("clerk"),
                                   jfr_arg_long(1), jfr_arg_id(0), jfr_arg_long(false)));

    const char *const items[] = {"atlas", "novel", "poem"};
    for (int at = 0; at < 3; at++) {
        jfr_writer_event(writer, order,
                         JFR_ARGS(jfr_arg_long(jfr_writer_now(writer)), jfr_arg_id(clerk),
                                  jfr_arg_text(items[at]), jfr_arg_long(4096 >> at)));
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: write_events RECORDING\n", stderr);
        return 2;
    }
    jfr_error err;
    jfr_writer *writer;
    jfr_status status = jfr_writer_open(&writer, argv[1], NULL, &err);
    if (status == JFR_OK) {
        write_orders(writer);
        status = jfr_writer_close(writer, jfr_writer_now(writer), &err);
    }
    if (status != JFR_OK)
        fprintf(stderr, "%s\n", err.message);
    return status != JFR_OK;
}
