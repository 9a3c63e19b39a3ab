/* jfr2flame: recordings to flame graphs and other formats of profiles. */
#include "cli/jfr2flame/conversion.h"
#include "cli/jfr2flame/fleet.h"
#include "cli/support/heap.h"

static jfr_status run(settings *s, cli_words arguments, destination *to, jfr_error *err)
{
    JFR_TRY(find_destination(to, s, arguments, err));
    JFR_TRY(settings_complete(s, err));
    if (to->is_directory)
        return convert_fleet(s, to, err);
    conversion c = {s, to->inputs, to->output, s->input.jobs, .messages = *console_sink()};
    JFR_TRY(convert(&c, err));
    if (to->own_name.size > 0)
        say(console_sink(), MESSAGE_NOTE, "wrote %s", to->output);
    return JFR_OK;
}

int main(int argc, char **argv)
{
    prepare_heap();
    settings s;
    cli_words arguments;
    int exit_status;
    if (settings_parse(&s, argc, argv, &arguments, &exit_status)) {
        jfr_error err;
        destination to;
        exit_status = console_finish(run(&s, arguments, &to, &err), &err);
        jfr_buffer_free(&to.own_name);
    }
    settings_free(&s);
    return exit_status;
}
