#include "cli/record/perf_data.h"

/* Offsets in the file's header, and in an entry. Numbers are in the machine's byte order. */
enum {
    HEADER_FIRST_ENTRY = 24,
    HEADER_BYTES = 32,
    ENTRY_SIZE = 0,
    ENTRY_NAME = 4,
    ENTRY_VALUE = 16,
    ENTRY_BYTES = 20,
};

static size_t number_at(const char *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* The bytes from the counter's value to the end of its entry, or none. */
static jfr_string find_counter(jfr_string file, const char *name)
{
    if (file.size < HEADER_BYTES || !jfr_string_starts_with(file, "\xca\xfe\xc0\xc0"))
        return (jfr_string){0};
    size_t name_size = strlen(name) + 1;
    for (size_t at = number_at(file.data + HEADER_FIRST_ENTRY); at + ENTRY_BYTES <= file.size;) {
        const char *entry = file.data + at;
        size_t size = number_at(entry + ENTRY_SIZE), name_at = number_at(entry + ENTRY_NAME),
               value_at = number_at(entry + ENTRY_VALUE);
        if (size < ENTRY_BYTES || size > file.size - at)
            break;
        if (name_at + name_size <= size && value_at < size &&
            memcmp(entry + name_at, name, name_size) == 0)
            return (jfr_string){entry + value_at, size - value_at};
        at += size;
    }
    return (jfr_string){0};
}

perf_data perf_data_parse(jfr_string file)
{
    static const char zero[sizeof(int64_t)];
    jfr_string started = find_counter(file, "sun.rt.createVmEndTime");
    /* A digit for each capability, and attaching comes first. */
    jfr_string capabilities = find_counter(file, "sun.rt.jvmCapabilities");
    jfr_string command = find_counter(file, "sun.rt.javaCommand");
    return (perf_data){
        .command = {command.data, command.size ? strnlen(command.data, command.size) : 0},
        .is_starting = started.size >= sizeof zero && memcmp(started.data, zero, sizeof zero) == 0,
        .allows_attach = jfr_string_starts_with(capabilities, "1"),
        .forbids_attach = jfr_string_starts_with(capabilities, "0"),
    };
}
