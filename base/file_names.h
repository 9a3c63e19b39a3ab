/* What the name of a file says. */
#ifndef JFRKIT_BASE_FILE_NAMES_H
#define JFRKIT_BASE_FILE_NAMES_H

#include "base/text.h"

/* Takes the ending off the name, if it is there in any case. */
bool cut_ending(jfr_string *name, const char *ending);

/* The same for .gz, .zip and the like. */
void cut_compression(jfr_string *name);

/* .jfr, perhaps compressed, or the .part that a JDK 11 is writing. */
bool has_recording_name(const char *path);

/* What follows the last slash that is not at the end. */
jfr_string base_name_of(const char *path);

/* An input's name without its directory, its compression's extension and its own. */
jfr_string stem_of(const char *path);

bool is_directory(const char *path);

#endif
