#include "page/page.h"
#include "page/page_reader.h"
#include "page/sections.h"

#include <ctype.h>

enum {
    VERSION_SEARCH_BYTES = 1024,
    VERSION_DIGITS = 6,
    FREE_FRAMES = 1 << 28,
    FRAMES_PER_BYTE = 2048,
};

/* The version of the payload, or 0 if the text is not one of our pages. */
static unsigned stored_version(jfr_string text)
{
    static const char mark[] = "<meta name=\"jfrkit-page\" content=\"";
    size_t size = JFR_MIN(text.size, VERSION_SEARCH_BYTES);
    const char *found = size > 0 ? memmem(text.data, size, mark, strlen(mark)) : NULL;
    if (!found)
        return 0;
    unsigned version = 0;
    size_t at = (size_t)(found - text.data) + strlen(mark);
    for (size_t end = JFR_MIN(size, at + VERSION_DIGITS);
         at < end && isdigit((unsigned char)text.data[at]); at++)
        version = 10 * version + (unsigned)(text.data[at] - '0');
    return version;
}

bool is_own_html(jfr_string text)
{
    return stored_version(text) != 0;
}

typedef struct {
    jfr_string rest;
    packed_section section;
    jfr_buffer data;
    size_t number; /* Of the current section, from 1. */
} section_source;

static jfr_status advance(section_source *source)
{
    source->number++;
    return next_section(&source->rest, &source->section) ? JFR_OK : JFR_TRUNCATED;
}

static jfr_status read_section(page_reader *page, section_source *source, section_reader *read)
{
    JFR_TRY(unpack_section(&source->section, &source->data));
    jfr_cursor in = jfr_cursor_over(source->data.data, source->data.size);
    read(page, &in);
    if (page->model->failed)
        return JFR_NOMEM;
    return in.failed ? JFR_CORRUPT : JFR_OK;
}

static jfr_status read_version_1(page_reader *page, section_source *source)
{
    JFR_TRY(advance(source));
    JFR_TRY(read_section(page, source, read_version_1_head));
    while (expects_block(page)) {
        JFR_TRY(advance(source));
        JFR_TRY(read_section(page, source, read_block));
    }
    return JFR_OK;
}

static jfr_status read_tagged_sections(page_reader *page, section_source *source)
{
    for (;;) {
        JFR_TRY(advance(source));
        jfr_string tag = source->section.tag;
        if (jfr_string_is(tag, "end"))
            return expects_block(page) ? JFR_TRUNCATED : JFR_OK;
        section_reader *read = reader_of_section(tag);
        if (read)
            JFR_TRY(read_section(page, source, read));
        for (page_report report = 0; report < REPORT_COUNT; report++) {
            if (!jfr_string_is(tag, report_tag(report)))
                continue;
            JFR_TRY(unpack_section(&source->section, &source->data));
            keep_report(page, report, jfr_buffer_string(&source->data));
        }
    }
}

/* The leaks describe the live objects, and the other reports all of an input. */
static void choose_reports(page_reader *page)
{
    bool is_first_input = true;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        is_first_input &= page->model->series[kind].samples.count == 0;
    page->is_first_input = is_first_input;
    page->keeps_report[REPORT_LEAKS] = page->model->series[KIND_LIVE].samples.count == 0;
    page->keeps_report[REPORT_FINDINGS] = page->keeps_report[REPORT_CHARTS] = is_first_input;
    page->reports->json[REPORT_FINDINGS].size = page->reports->json[REPORT_CHARTS].size = 0;
}

jfr_status read_own_html(profile *model, page_reports *reports, jfr_string text, const char *name,
                         const jfr_listener *listener, jfr_error *err)
{
    unsigned version = stored_version(text);
    if (version == 0)
        return jfr_fail(err, JFR_UNSUPPORTED, "%s: not a page that jfr2flame wrote", name);
    if (version > PAGE_VERSION)
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "%s: the page is of version %u, and this release reads up to version %d",
                        name, version, PAGE_VERSION);
    page_reader page = {.model = model,
                        .reports = reports,
                        .name = name,
                        .listener = listener,
                        .frames_allowed = FREE_FRAMES + (uint64_t)text.size * FRAMES_PER_BYTE};
    choose_reports(&page);
    section_source source = {.rest = text};
    jfr_status status =
        version == 1 ? read_version_1(&page, &source) : read_tagged_sections(&page, &source);
    jfr_buffer_free(&source.data);
    jfr_vec_free(&page.series);
    jfr_vec_free(&page.snapshots);
    jfr_idmap_free(&page.label_sets);
    jfr_idmap_free(&page.locations);
    jfr_idmap_free(&page.threads);
    if (status == JFR_OK)
        return JFR_OK;
    if (status == JFR_NOMEM)
        return jfr_fail_nomem(err);
    if (page.is_too_large)
        return jfr_fail(err, JFR_LIMIT, "%s: its stacks hold over %d frames per byte of the page",
                        name, FRAMES_PER_BYTE);
    return jfr_fail(err, status, "%s: part %zu of the page's data is %s", name, source.number,
                    status == JFR_TRUNCATED ? "cut short or missing" : "damaged");
}
