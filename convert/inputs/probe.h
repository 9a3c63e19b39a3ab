/* What a path holds, found without using up any of it. */
#ifndef JFRKIT_CONVERT_INPUTS_PROBE_H
#define JFRKIT_CONVERT_INPUTS_PROBE_H

#include "convert/formats/text_input.h"

/* A file, a pipe or "-". Where the content says nothing or cannot be seen, the name decides. */
content_kind probe_input(const char *path);

/* By content alone. Anything but a regular file is CONTENT_OTHER. */
content_kind probe_file(const char *path);

#endif
