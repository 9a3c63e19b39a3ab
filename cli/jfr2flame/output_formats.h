/* The formats that jfr2flame writes, and the file names that go with them. */
#ifndef JFRKIT_CLI_OUTPUT_FORMATS_H
#define JFRKIT_CLI_OUTPUT_FORMATS_H

#include "base/text.h"
#include "cli/support/options.h"

typedef enum {
    WRITER_HTML,
    WRITER_COLLAPSED,
    WRITER_PPROF,
    WRITER_OTLP,
} writer_kind;

typedef struct {
    const char *name;
    const char *extensions[5]; /* The first is the one that it gives. */
    writer_kind writer;
    bool is_heatmap, is_json, is_gzipped;
} output_format;

/* Reads -o into a `const output_format *`. */
option_reader read_format;

/* By the name's extension, with or without a .gz after it. NULL if it has no known one, or path is
 * NULL. */
const output_format *format_of_path(const char *path);
const output_format *default_format(void);

/* Whether its extension is one that files of any program may have, such as .txt. */
bool has_common_extension(const char *path);

/* .jfr, perhaps compressed. */
bool has_recording_name(const char *path);

/* An input's name without its directory, its compression's extension and its own. */
jfr_string stem_of(const char *path);

/* What follows the last slash that is not at the end. */
jfr_string base_name_of(const char *path);

#endif
