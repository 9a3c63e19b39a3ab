/* Counts the events and the JVMs in a file or a directory. A chunk that several dumps hold counts
 * once:
 *
 *     cc count_events.c $(pkg-config --cflags --libs jfrkit) -o count_events
 *     ./count_events recordings/
 */
#include <jfrkit/dataset.h>

#include <stdio.h>

static jfr_status count(void *total, const jfr_dataset_chunk *chunk, void *result, jfr_error *err)
{
    (void)result, (void)err;
    jfr_event event;
    for (jfr_events events = chunk->events; jfr_events_next(&events, &event);)
        ++*(size_t *)total;
    return JFR_OK;
}

int main(int argc, char **argv)
{
    jfr_input input = {.path = argc > 1 ? argv[1] : "."};
    size_t total = 0;
    jfr_dataset *dataset;
    jfr_error err;
    jfr_status status =
        jfr_dataset_open(&dataset, &JFR_DATASET_OPTS(.inputs = &input, .input_count = 1), &err);
    if (status == JFR_OK)
        status =
            jfr_dataset_scan(dataset, &(jfr_visitor){.merge = count, .context = &total}, 1, &err);
    if (status == JFR_OK)
        printf("%zu events of %zu JVMs\n", total, jfr_dataset_process_count(dataset));
    else
        fprintf(stderr, "%s\n", err.message);
    jfr_dataset_close(dataset);
    return status != JFR_OK;
}
