#include "reader/input/sniff.h"

#include "base/decompress.h"
#include "base/macros.h"

#include <jfrkit/reader.h>

#include <string.h>

#define AT(offset, literal) offset, sizeof(literal) - 1, literal

static const struct {
    size_t offset, size;
    const char *bytes;
    jfr_content content;
    const char *description;
} signatures[] = {
    {AT(0, "FLR\0"), JFR_CONTENT_CHUNKS, NULL},
    {AT(0, "PK\7\10PK\3\4"), JFR_CONTENT_ZIP, NULL}, /* From zip -s, in one part. */
    {AT(0, "PK00PK\3\4"), JFR_CONTENT_ZIP, NULL},
    {AT(0, "PK\3\4"), JFR_CONTENT_ZIP, NULL},
    {AT(0, "PK\5\6"), JFR_CONTENT_ZIP, NULL},
    {AT(0, "JAVA PROFILE"), JFR_CONTENT_FOREIGN, "a heap dump (HPROF)"},
    {AT(0, "version https://git-lfs"), JFR_CONTENT_FOREIGN,
     "a Git LFS pointer; `git lfs pull` fetches the file"},
    {AT(257, "ustar"), JFR_CONTENT_TAR, NULL},
    {AT(0, "\xff\xfe"
           "F\0L\0R\0"),
     JFR_CONTENT_FOREIGN,
     "a recording mangled into UTF-16 text, as PowerShell's > does; copy it again as binary"},
    {AT(0, "\xef\xbb\xbf"
           "FLR"),
     JFR_CONTENT_FOREIGN, "a recording mangled by being saved as text; copy it again as binary"},
    {AT(0, "FLR "), JFR_CONTENT_FOREIGN,
     "a recording mangled by being saved as text; copy it again as binary"},
    {AT(0, "RkxSAA"), JFR_CONTENT_FOREIGN, "a recording in base64; `base64 -d` decodes it"},
    {AT(0, "7z\xbc\xaf"), JFR_CONTENT_FOREIGN, "a 7-Zip archive; unpack it first"},
    {AT(0, "\x02\x21\x4c\x18"), JFR_CONTENT_FOREIGN, "legacy LZ4 data; pipe it through lz4cat"},
    {AT(0, "\x7f"
           "ELF"),
     JFR_CONTENT_FOREIGN, "a program or a core dump (ELF)"},
    {AT(0, "\xca\xfe\xba\xbe"), JFR_CONTENT_FOREIGN, "a Java class file"},
    {AT(0, "PERFILE2"), JFR_CONTENT_FOREIGN, "a Linux perf recording"},
    {AT(0, "<!DOCTYPE"), JFR_CONTENT_FOREIGN, "an HTML page"},
    {AT(0, "<!doctype"), JFR_CONTENT_FOREIGN, "an HTML page"},
    {AT(0, "<html"), JFR_CONTENT_FOREIGN, "an HTML page"},
    {AT(0, "<?xml"), JFR_CONTENT_FOREIGN, "XML text, such as a .jfc settings file"},
};

static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        if (bytes[at] < ' ' && (bytes[at] < '\t' || bytes[at] > '\r') && bytes[at] != '\033')
            return false;
    }
    return true;
}

jfr_content jfr_sniff(const uint8_t *start, size_t size, const char **description)
{
    for (size_t at = 0; at < JFR_COUNT_OF(signatures); at++) {
        if (size >= signatures[at].offset + signatures[at].size &&
            memcmp(start + signatures[at].offset, signatures[at].bytes, signatures[at].size) == 0) {
            *description = signatures[at].description;
            return signatures[at].content;
        }
    }
    size = JFR_MIN(size, JFR_SNIFF_BYTES);
    if (size == 0)
        *description = "empty";
    else if (size < 4 && memcmp(start, "FLR", size) == 0)
        *description = "cut off after its first bytes";
    else if (start[0] == 0 && memcmp(start, start + 1, size - 1) == 0)
        *description = "filled with zeros";
    else
        *description = is_text(start, size) ? "text" : "binary data of an unknown kind";
    return JFR_CONTENT_UNKNOWN;
}

bool jfr_is_recording(const void *start, size_t size)
{
    const char *description;
    return jfr_codec_of_content(start, size) != JFR_CODEC_NONE ||
           jfr_sniff(start, size, &description) < JFR_CONTENT_FOREIGN;
}

const char *jfr_text_mode_damage(const uint8_t *bytes, size_t size)
{
    enum {
        ENOUGH_EVIDENCE = 8
    };
    size_t line_feeds = 0, after_return = 0, returns = 0, replacements = 0, high_bytes = 0;
    for (size_t at = 2; at < size; at++) {
        line_feeds += bytes[at] == '\n';
        returns += bytes[at] == '\r';
        after_return += bytes[at] == '\n' && bytes[at - 1] == '\r';
        replacements += bytes[at] == 0xbd && bytes[at - 1] == 0xbf && bytes[at - 2] == 0xef;
        high_bytes += bytes[at] >= 0x80;
    }
    if (line_feeds >= ENOUGH_EVIDENCE && after_return == line_feeds)
        return "every line feed follows a carriage return";
    if (line_feeds >= 64 * ENOUGH_EVIDENCE && returns == 0)
        return "every carriage return is gone";
    if (replacements >= ENOUGH_EVIDENCE && replacements * 3 * 2 > high_bytes)
        return "bytes have been replaced by U+FFFD";
    return NULL;
}
