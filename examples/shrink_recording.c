/* Makes a small copy of a recording, without its secrets:
 *
 *     cc shrink_recording.c $(pkg-config --cflags --libs jfrkit) -o shrink_recording
 *     ./shrink_recording app.jfr for-support.jfr.zst
 */
#include <jfrkit/shrink.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: shrink_recording RECORDING OUTPUT\n", stderr);
        return 2;
    }
    jfr_input input = {.path = argv[1]};
    jfr_shrink_totals totals;
    jfr_error err;
    if (jfr_shrink(&JFR_DATASET_OPTS(.inputs = &input, .input_count = 1),
                   &JFR_SHRINK_OPTS(.flags = JFR_SHRINK_REDACT), argv[2], &totals,
                   &err) != JFR_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    printf("%" PRIu64 " events in %" PRIu64 " bytes\n", totals.events_after, totals.file_bytes);
    return 0;
}
