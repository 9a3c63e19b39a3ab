/* What a directory gives as an input. */
#ifndef JFRKIT_CONVERT_INPUTS_DIRECTORY_H
#define JFRKIT_CONVERT_INPUTS_DIRECTORY_H

#include "base/file_names.h"
#include "convert/formats/text_input.h"

/* CONTENT_RECORDING if there is one in or below the directory, else the first text's kind. */
content_kind probe_directory(const char *path);

/* Whether the file is a page, collapsed text or another of our formats. */
bool is_converted(const char *file);

/* As jfr_list_files(), for a directory that has recordings. Converted files beside them are likely
 * made from them, so those are passed over, with a note. */
jfr_status list_recordings(const char *path, jfr_status (*visit)(void *context, const char *file),
                           void *context, const jfr_listener *listener);

#endif
