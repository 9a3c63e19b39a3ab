#include "base/java_name.h"

#include "base/text.h"

static const char *const KEYWORDS[] = {
    "_",       "abstract",  "assert",       "boolean",  "break",      "byte",    "case",
    "catch",   "char",      "class",        "const",    "continue",   "default", "do",
    "double",  "else",      "enum",         "extends",  "false",      "final",   "finally",
    "float",   "for",       "goto",         "if",       "implements", "import",  "instanceof",
    "int",     "interface", "long",         "native",   "new",        "null",    "package",
    "private", "protected", "public",       "return",   "short",      "static",  "strictfp",
    "super",   "switch",    "synchronized", "this",     "throw",      "throws",  "transient",
    "true",    "try",       "void",         "volatile", "while",
};

bool jfr_is_java_keyword(jfr_string word)
{
    for (size_t at = 0; at < JFR_COUNT_OF(KEYWORDS); at++) {
        if (jfr_string_is(word, KEYWORDS[at]))
            return true;
    }
    return false;
}
