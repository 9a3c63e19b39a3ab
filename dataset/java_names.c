#include "dataset/java_names.h"

#include "dataset/stacks.h"

#include <ctype.h>

static const char *primitive_name(char descriptor)
{
    static const char *const names[128] = {
        ['B'] = "byte", ['C'] = "char", ['D'] = "double", ['F'] = "float",
        ['I'] = "int",  ['J'] = "long", ['S'] = "short",  ['Z'] = "boolean"};
    return (unsigned char)descriptor < JFR_COUNT_OF(names) ? names[(unsigned char)descriptor]
                                                           : NULL;
}

/* Turns an array's descriptor into its element's name. Gives the number of dimensions. */
static size_t unwrap_array(jfr_string *name)
{
    size_t dimensions = 0;
    while (dimensions < name->size && name->data[dimensions] == '[')
        dimensions++;
    if (dimensions == 0 || dimensions == name->size)
        return 0;
    jfr_string element = {name->data + dimensions, name->size - dimensions};
    if (element.size == 1 && primitive_name(element.data[0]))
        *name = jfr_string_of(primitive_name(element.data[0]));
    else if (element.data[0] == 'L' && jfr_string_ends_with(element, ";"))
        *name = (jfr_string){element.data + 1, element.size - 2};
    else
        return 0;
    return dimensions;
}

/* Where the name ends without its last number, if one of the separators comes before that. */
static size_t without_number(jfr_string name, const char *separators)
{
    size_t start = name.size;
    while (start > 0 &&
           (isxdigit((unsigned char)name.data[start - 1]) || name.data[start - 1] == 'x'))
        start--;
    bool is_number = start > 1 && start < name.size && isdigit((unsigned char)name.data[start]);
    return is_number && name.data[start - 1] && strchr(separators, name.data[start - 1])
               ? start - 1
               : name.size;
}

/* A hidden class ends in /123, /0x7f00, .0x7f00 or +0x7f00/123, by JDK and producer. */
static jfr_string without_hidden_suffix(jfr_string name)
{
    name.size = without_number(name, "/.");
    name.size = without_number(name, "+");
    return name;
}

/* Code generators number their classes, or give them a hash, after one of these. */
static jfr_string without_counter(jfr_string name)
{
    static const char *const before_anything[] = {
        "$$Lambda",           "$$EnhancerByCGLIB",        "$$EnhancerBySpringCGLIB",
        "$$FastClassByCGLIB", "$$FastClassBySpringCGLIB", "$$EnhancerByGuice",
        "$$FastClassByGuice", "$HibernateProxy",          "$MockitoMock",
        "$ByteBuddy"};
    static const char *const before_digits[] = {"$Proxy", "GeneratedMethodAccessor",
                                                "GeneratedConstructorAccessor",
                                                "GeneratedSerializationConstructorAccessor"};
    for (size_t at = 0; at < JFR_COUNT_OF(before_anything); at++) {
        size_t size = strlen(before_anything[at]);
        const char *found = memmem(name.data, name.size, before_anything[at], size);
        size_t end = found ? (size_t)(found - name.data) + size : name.size;
        if (end < name.size && strchr("$/.+", name.data[end]))
            return (jfr_string){name.data, end};
    }
    jfr_string stem = name;
    while (stem.size > 0 && isdigit((unsigned char)stem.data[stem.size - 1]))
        stem.size--;
    for (size_t at = 0; at < JFR_COUNT_OF(before_digits); at++) {
        size_t size = strlen(before_digits[at]);
        if (jfr_string_ends_with(stem, before_digits[at]) &&
            (stem.size == size || strchr("/.", stem.data[stem.size - size - 1])))
            return stem;
    }
    return name;
}

static jfr_string without_package(jfr_string name)
{
    size_t start = without_hidden_suffix(name).size;
    while (start > 0 && name.data[start - 1] != '/' && name.data[start - 1] != '.')
        start--;
    return (jfr_string){name.data + start, name.size - start};
}

void put_class_name(jfr_buffer *out, jfr_string name, name_style style)
{
    if (name.size == 0)
        return;
    size_t dimensions = unwrap_array(&name);
    if (style.norm)
        name = without_counter(without_hidden_suffix(name));
    if (style.simple)
        name = without_package(name);
    size_t start = out->size;
    /* The JDK also numbers the packages of proxies: jdk/proxy2/$Proxy11. */
    size_t stem = strlen("jdk/proxy");
    if (style.norm &&
        (jfr_string_starts_with(name, "jdk/proxy") || jfr_string_starts_with(name, "jdk.proxy"))) {
        jfr_buffer_put(out, name.data, stem);
        while (stem < name.size && isdigit((unsigned char)name.data[stem]))
            stem++;
        name = (jfr_string){name.data + stem, name.size - stem};
    }
    jfr_buffer_put_string(out, name);
    for (size_t at = start; style.dot && at < out->size; at++) {
        if (out->data[at] == '/')
            out->data[at] = '.';
    }
    while (dimensions-- > 0)
        jfr_buffer_put_text(out, "[]");
}

bool class_is_of_jdk(jfr_string name)
{
    static const char *const packages[] = {"java/", "jdk/", "sun/", "com/sun/",
                                           "java.", "jdk.", "sun.", "com.sun."};
    for (size_t at = 0; at < JFR_COUNT_OF(packages); at++) {
        if (jfr_string_starts_with(name, packages[at]))
            return true;
    }
    return false;
}

type_role role_of(const jfr_type *type)
{
    static const char *const names[] = {
        [ROLE_THREAD] = "java.lang.Thread",
        [ROLE_CLASS] = "java.lang.Class",
        [ROLE_CLASS_LOADER] = "jdk.types.ClassLoader",
        [ROLE_METHOD] = "jdk.types.Method",
        [ROLE_STACK_TRACE] = "jdk.types.StackTrace",
        [ROLE_FRAME] = "jdk.types.StackFrame",
        [ROLE_OLD_OBJECT] = "jdk.types.OldObject",
    };
    for (size_t role = ROLE_OTHER + 1; type && role < JFR_COUNT_OF(names); role++)
        if (strcmp(jfr_type_modern_name(type), names[role]) == 0)
            return (type_role)role;
    return ROLE_OTHER;
}

jfr_string thread_name(jfr_value thread)
{
    jfr_string java = jfr_value_string(jfr_value_get(thread, "javaName"));
    if (java.size > 0)
        return java;
    jfr_string system = jfr_value_string(jfr_value_get(thread, "osName"));
    return system.data ? system : java;
}

void put_class(jfr_buffer *out, jfr_value type)
{
    put_class_name(out, jfr_value_string(jfr_value_get(type, "name")), (name_style){.dot = true});
}

static bool is_java_method(jfr_value method)
{
    return !is_native_descriptor(jfr_value_get(method, "descriptor")) &&
           jfr_value_string(jfr_value_get(method, "type.name")).size > 0;
}

size_t put_method(jfr_buffer *out, jfr_value method)
{
    size_t start = out->size, class_size = 0;
    if (is_java_method(method)) {
        put_class(out, jfr_value_get(method, "type"));
        class_size = out->size - start;
        jfr_buffer_put_u8(out, '.');
    }
    jfr_string name = jfr_value_string(jfr_value_get(method, "name"));
    jfr_buffer_put_string(out, name.data ? name : jfr_string_of("[unknown]"));
    return class_size;
}

bool is_runtime_class(jfr_string name)
{
    static const char *const packages[] = {
        "java.",           "javax.",       "jdk.",           "sun.",
        "com.sun.crypto.", "com.sun.jmx.", "com.sun.jndi.",  "com.sun.management.",
        "com.sun.net.",    "com.sun.org.", "com.sun.proxy.", "kotlin.",
        "kotlinx.",        "scala.",       "groovy.",        "org.codehaus.groovy.",
        "clojure.lang."};
    for (size_t at = 0; at < JFR_COUNT_OF(packages); at++) {
        const char *rest = packages[at];
        for (size_t size = 0; *rest && size < name.size; size++, rest++) {
            if (*rest != (name.data[size] == '/' ? '.' : name.data[size]))
                break;
        }
        if (!*rest)
            return true;
    }
    return false;
}

void put_parameters(jfr_buffer *out, jfr_string descriptor)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    jfr_buffer_put_u8(out, '(');
    size_t dimensions = 0, count = 0;
    for (size_t at = 1; at < descriptor.size && descriptor.data[at] != ')'; at++) {
        if (descriptor.data[at] == '[') {
            dimensions++;
            continue;
        }
        jfr_buffer_put_text(out, count++ ? ", " : "");
        const char *letter = memchr(letters, descriptor.data[at], sizeof letters - 1);
        if (letter) {
            jfr_buffer_put_text(out, primitives[letter - letters]);
        } else {
            size_t start = at + 1;
            for (; at < descriptor.size && descriptor.data[at] != ';'; at++)
                if (descriptor.data[at] == '/')
                    start = at + 1;
            if (at > start)
                jfr_buffer_put(out, descriptor.data + start, at - start);
        }
        for (; dimensions > 0; dimensions--)
            jfr_buffer_put_text(out, "[]");
    }
    jfr_buffer_put_u8(out, ')');
}
