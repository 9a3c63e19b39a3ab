#include "convert/inputs/directory.h"

#include "convert/formats/format.h"
#include "convert/inputs/probe.h"

#include <jfrkit/reader.h>

#include <stdio.h>

static jfr_status note_content(void *context, const char *file)
{
    content_kind *found = context, content = probe_input(file);
    if (*found == CONTENT_OTHER || content == CONTENT_RECORDING)
        *found = content;
    return *found == CONTENT_RECORDING ? JFR_END : JFR_OK;
}

content_kind probe_directory(const char *path)
{
    content_kind found = CONTENT_OTHER;
    jfr_list_files(path, note_content, &found, NULL);
    return found;
}

/* The name must agree, since an app.jfr that holds a server's error page is a lost recording. */
bool is_converted(const char *file)
{
    if (!format_of_path(file))
        return false;
    content_kind content = probe_file(file);
    return content == CONTENT_OTHER ? !has_common_extension(file) : content != CONTENT_RECORDING;
}

typedef struct {
    jfr_status (*visit)(void *context, const char *file);
    void *context;
    size_t passed_over;
    char first_passed_over[256];
} listing;

static jfr_status visit_unless_converted(void *context, const char *file)
{
    listing *list = context;
    if (!is_converted(file))
        return list->visit(list->context, file);
    if (list->passed_over++ == 0)
        snprintf(list->first_passed_over, sizeof list->first_passed_over, "%s", file);
    return JFR_OK;
}

jfr_status list_recordings(const char *path, jfr_status (*visit)(void *context, const char *file),
                           void *context, const jfr_listener *listener)
{
    listing list = {.visit = visit, .context = context};
    JFR_TRY(jfr_list_files(path, visit_unless_converted, &list, NULL));
    char others[48] = "";
    if (list.passed_over > 1)
        snprintf(others, sizeof others, " and %zu more", list.passed_over - 1);
    if (list.passed_over > 0)
        diagnose_note(listener, "passed-over",
                      "passed over %s%s: a directory with recordings gives only those",
                      list.first_passed_over, others);
    return JFR_OK;
}
