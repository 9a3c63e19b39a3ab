/* jfr2flame: recordings to flame graphs and other formats of profiles. */
#include "analysis/sql/sql.h"
#include "cli/jfr2flame/each_file.h"
#include "cli/jfr2flame/outputs.h"
#include "cli/support/heap.h"

static jfr_status run(settings *s, cli_words arguments, destination *to, jfr_error *err)
{
    JFR_TRY(find_destination(to, s, arguments, err));
    JFR_TRY(cli_set_inputs(&s->input, to->inputs, err));
    conversion c;
    JFR_TRY(conversion_init(&c, &s->input, &s->convert, to->output, err));
    if (to->is_directory)
        return convert_each_file(&c, to, err);
    sql_promise_one_engine();
    JFR_TRY(convert_checked(&c, to->inputs, to->output, &(bool){false}, err));
    if (to->own_name.size > 0)
        diagnose_note(console_listener(), "wrote", "wrote %s", to->output);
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
