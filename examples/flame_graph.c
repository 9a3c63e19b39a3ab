/* Writes the bytes that a recording's last minute allocated, in the format that OUTPUT's name says:
 *
 *     cc flame_graph.c $(pkg-config --cflags --libs jfrkit) -o flame_graph
 *     ./flame_graph app.jfr alloc.html
 */
#include <jfrkit/convert.h>

#include <stdio.h>

static void print_diagnostic(void *context, const jfr_diagnostic *diagnostic)
{
    fprintf(context, "%s: %s\n", diagnostic->code, diagnostic->text);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: flame_graph RECORDING OUTPUT\n", stderr);
        return 2;
    }
    jfr_listener listener = {.diagnostic = print_diagnostic, .context = stderr};
    jfr_input input = {.path = argv[1]};
    jfr_dataset_opts inputs =
        JFR_DATASET_OPTS(.inputs = &input, .input_count = 1, .from = "-1m", .listener = &listener);
    jfr_convert_opts opts = JFR_CONVERT_OPTS(.kinds = "alloc", .flags = JFR_CONVERT_TOTAL);
    jfr_error err;
    if (jfr_convert(&inputs, &opts, argv[2], &err) == JFR_OK)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
