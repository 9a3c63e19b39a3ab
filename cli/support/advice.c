#include "cli/support/advice.h"

#include "base/macros.h"
#include "convert/formats/format.h"

#include <stdio.h>
#include <string.h>

/* Each table is in the order of its codes. A diagnostic's subjects stand, as options, in
 * place of a * (a list) or a | (alternatives).
 */
typedef struct {
    const char *code, *advice;
} code_advice;

/* These follow the library's text. */
static const code_advice additions[] = {
    {"diff-input", "--diff writes such files"},
    {"duplicate-chunks", "--keep-duplicates counts every copy"},
    {"filtered-out", "check --include and --exclude"},
    {"idle-parks", "--event jdk.ThreadPark --weight duration shows every park"},
    {"idle-waits", "--event jdk.ThreadPark --weight duration shows every park"},
    {"inverted-input", "--reverse turns them round"},
    {"label-of-span", "--span EVENT makes the fields of an event type labels"},
    {"labels-from-pipe", "give a file, or --by-label"},
    {"large-body", "--split or --otlp-for writes several smaller ones"},
    {"marked-truncated-stacks", "--rejoin infers the roots"},
    {"no-samples", "`jfrkit summary` lists its events"},
    {"no-spans", "--span EVENT takes the events of a type as spans"},
    {"other-kinds", "the input holds samples for *"},
    {"other-parks", "--wait shows the former"},
    {"other-source", "--source chooses otherwise"},
    {"several-types", "give its full name, or use --all"},
    {"sql-memory", "--memory allows more, and --from and --to read less"},
    {"truncated-stacks", "--rejoin infers the roots, and --mark-truncated sets such stacks apart"},
    {"unfiltered-samples", "--sampled-threads filters them by the thread that was sampled"},
};

/* These take its place, where it is all about options. */
static const code_advice replacements[] = {
    {"ignored-for-text",
     "* applies only to recordings; collapsed text and pages count as they are"},
    {"ignored-leak",
     "--leak applies only to --nativemem; --live shows the Java objects that stayed alive"},
    {"ignored-resource", "--service-name and --resource apply only to OTLP"},
    {"ignored-tail", "--tail applies only to --leak"},
    {"normalize-without-diff", "--normalize needs --diff; did you mean --norm?"},
    {"reduced-to-nothing", "nothing is left after --skip and --grain"},
    {"several-kinds", "this format holds one kind of profile: choose |, or write html or otlp"},
    {"split-format", "--otlp-for, --split and --body-limit need -o otlp or -o otlp-json"},
    {"split-without-name", "--split writes several files, so it needs a name"},
    {"timestamps-format", "--timestamps needs -o otlp or -o otlp-json"},
    {"timestamps-of-text", "--timestamps needs recordings: text has no times"},
    {"timestamps-server", "this server takes one value for each sample, so leave out --timestamps"},
    {"timestamps-with-grain", "--timestamps keeps every event, and --grain does not"},
    {"weight-without-event", "--weight needs --event"},
};

/* These take its place too, and end in the names of the formats that have the trait. */
typedef struct {
    const char *code, *advice;
    unsigned trait;
} format_advice;

static const format_advice format_replacements[] = {
    {"diff-format", "--diff writes", FORMAT_DIFF},
    {"ignored-bci", "--bci applies only to", FORMAT_GRAPH},
    {"ignored-limit", "--limit applies only to", FORMAT_TERMINAL},
    {"ignored-minwidth", "--minwidth applies only to", FORMAT_GRAPH},
    {"ignored-reverse", "--reverse applies only to", FORMAT_GRAPH},
};

static const format_advice *find_format_advice(const char *code)
{
    for (size_t at = 0; at < JFR_COUNT_OF(format_replacements); at++) {
        if (strcmp(code, format_replacements[at].code) == 0)
            return &format_replacements[at];
    }
    return NULL;
}

static void put_format_advice(char *out, size_t size, const format_advice *found)
{
    jfr_buffer names = {0};
    put_format_names(&names, found->trait);
    snprintf(out, size, "%s %s", found->advice, jfr_buffer_text(&names));
    jfr_buffer_free(&names);
}

static const char *find(const code_advice *table, size_t count, const char *code)
{
    for (size_t at = 0; at < count; at++) {
        if (strcmp(code, table[at].code) == 0)
            return table[at].advice;
    }
    return NULL;
}

bool advice_replaces_text(const jfr_diagnostic *diagnostic)
{
    return find(replacements, JFR_COUNT_OF(replacements), diagnostic->code) ||
           find_format_advice(diagnostic->code);
}

static void put_advice(char *out, size_t size, const char *advice, const char *names)
{
    size_t before = strcspn(advice, "*|");
    snprintf(out, size, "%.*s", (int)before, advice);
    if (!advice[before])
        return;
    const char *separator = advice[before] == '*' ? ", " : " or ";
    for (const char *name = names; name && *name; name += *name == ',') {
        size_t used = strlen(out), length = strcspn(name, ",");
        snprintf(out + used, size - used, "%s--%.*s", name == names ? "" : separator, (int)length,
                 name);
        name += length;
    }
    snprintf(out + strlen(out), size - strlen(out), "%s", advice + before + 1);
}

void advise_options(void *context, const jfr_diagnostic *diagnostic, char *advice, size_t size)
{
    (void)context;
    const char *found = find(additions, JFR_COUNT_OF(additions), diagnostic->code);
    found = found ? found : find(replacements, JFR_COUNT_OF(replacements), diagnostic->code);
    const format_advice *about_formats = find_format_advice(diagnostic->code);
    if (found)
        put_advice(advice, size, found, diagnostic->subjects);
    else if (about_formats)
        put_format_advice(advice, size, about_formats);
}
