/* What the JDK demands of the names of types. */
#ifndef JFRKIT_BASE_JAVA_NAME_H
#define JFRKIT_BASE_JAVA_NAME_H

#include <jfrkit/common.h>

/* JDK 25 fails on a file in which a part of a type's name is one of these. */
bool jfr_is_java_keyword(jfr_string word);

#endif
