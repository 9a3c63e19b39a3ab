/* Lines and words of text, however an editor saved it. */
#ifndef JFRKIT_CONVERT_TEXT_LINES_H
#define JFRKIT_CONVERT_TEXT_LINES_H

#include "base/text.h"

/* Cuts the prefix off the text, if it is there. */
static inline bool skip_text(jfr_string *text, const char *prefix)
{
    if (!jfr_string_starts_with(*text, prefix))
        return false;
    *text = (jfr_string){text->data + strlen(prefix), text->size - strlen(prefix)};
    return true;
}

/* Cuts the next line off the text. It ends in LF, CR LF or CR. */
jfr_string take_line(jfr_string *text);

/* Without the blanks, line ends and byte order marks around it. */
jfr_string trim_blanks(jfr_string text);

/* Cuts the last word, and the blanks before it, off a trimmed line. */
jfr_string take_last_word(jfr_string *line);

#endif
