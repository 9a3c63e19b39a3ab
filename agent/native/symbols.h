/* Names for native code. A library's symbols are read when the first of its addresses is named,
 * and kept while it is loaded. For one thread at a time. */
#ifndef JFRKIT_AGENT_NATIVE_SYMBOLS_H
#define JFRKIT_AGENT_NATIVE_SYMBOLS_H

#include "base/buffer.h"

typedef struct {
    const char *library; /* The file's name without its folder, or "". */
    const char *symbol;  /* The library's name again where no symbol covers the address. */
    bool is_cpp;
} native_name;

/* offset counts from the library's first byte. The symbol may be in `text`, which is overwritten.
 */
native_name native_name_of(uint32_t library_serial, uint64_t offset, jfr_buffer *text);

/* Replaces `text` with a C++ or Rust name, without its parameters. False if it is neither. */
bool native_demangle(const char *symbol, jfr_buffer *text);

/* Starts afresh without freeing, for the child of a fork. */
void native_symbols_abandon(void);

#endif
