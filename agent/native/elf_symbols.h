/* The functions of a 64-bit little-endian ELF file, by address. Any bytes may be passed in. */
#ifndef JFRKIT_AGENT_NATIVE_ELF_SYMBOLS_H
#define JFRKIT_AGENT_NATIVE_ELF_SYMBOLS_H

#include "base/buffer.h"
#include "base/vec.h"

typedef struct {
    const uint8_t *data; /* NULL for none. */
    size_t size;
} elf_bytes;

typedef struct {
    uint64_t address;
    uint32_t size, name;
} elf_symbol;

/* Zeroed means empty. Names are copied. What does not fit in memory is left out. */
typedef struct {
    JFR_VEC(elf_symbol) symbols;
    jfr_buffer names;
} elf_symbols;

/* Adds .symtab, or else .dynsym, and the PLT's entries as "name@plt". True if there is a .symtab.
 */
bool elf_symbols_add_file(elf_symbols *table, elf_bytes file);

/* Adds an array of Elf64_Sym with its string table. */
void elf_symbols_add_table(elf_symbols *table, elf_bytes symbols, elf_bytes strings);

/* Call after adding and before finding. Of several names for an address, the plainest stays. */
void elf_symbols_sort(elf_symbols *table);

/* The function that holds this address of the file, or NULL. */
const char *elf_symbols_find(const elf_symbols *table, uint64_t address);

void elf_symbols_free(elf_symbols *table);

/* For a file that starts as zeros: asks `load` to fill in the headers, the tables of symbols, the
 * notes and the debug link. False if `load` fails, or this is no ELF file. */
bool elf_load_parts(elf_bytes file, bool (*load)(elf_bytes part, void *context), void *context);

elf_bytes elf_section_named(elf_bytes file, const char *name);

/* The GNU build id among some ELF notes. */
elf_bytes elf_build_id(elf_bytes notes);

#endif
