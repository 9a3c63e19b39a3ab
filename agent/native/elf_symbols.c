#include "agent/native/elf_symbols.h"

#include "agent/arch/arch.h"
#include <elf.h>

enum {
    MAX_NAME_BYTES = 4096,
    MAX_TOTAL_NAME_BYTES = 256 << 20,
    PLT_ENTRY_BYTES = 16,
    /* How far a symbol without a size, as assembly code has them, is taken to reach. */
    UNSIZED_REACH = 1024,
};

static elf_bytes part_of(elf_bytes whole, uint64_t offset, uint64_t size)
{
    if (!whole.data || offset > whole.size || size > whole.size - offset)
        return (elf_bytes){0};
    return (elf_bytes){whole.data + offset, size};
}

/* Copies, since nothing says that the bytes are aligned. */
static bool read_item(elf_bytes array, uint64_t index, void *item, size_t size)
{
    if (!array.data || index >= array.size / size)
        return false;
    memcpy(item, array.data + index * size, size);
    return true;
}

static const char *string_at(elf_bytes strings, uint64_t offset)
{
    if (offset >= strings.size ||
        !memchr(strings.data + offset, 0, JFR_MIN(strings.size - offset, (size_t)MAX_NAME_BYTES)))
        return "";
    return (const char *)strings.data + offset;
}

static bool read_header(elf_bytes file, Elf64_Ehdr *header)
{
    return read_item(file, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
           header->e_shentsize == sizeof(Elf64_Shdr);
}

static bool read_section(elf_bytes file, uint64_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    return read_header(file, &header) &&
           read_item(part_of(file, header.e_shoff, header.e_shnum * sizeof *section), index,
                     section, sizeof *section);
}

static elf_bytes contents(elf_bytes file, const Elf64_Shdr *section)
{
    if (section->sh_type == SHT_NOBITS)
        return (elf_bytes){0};
    return part_of(file, section->sh_offset, section->sh_size);
}

static elf_bytes contents_at(elf_bytes file, uint64_t index)
{
    Elf64_Shdr section;
    return read_section(file, index, &section) ? contents(file, &section) : (elf_bytes){0};
}

static bool find_section(elf_bytes file, const char *name, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    if (!read_header(file, &header))
        return false;
    elf_bytes names = contents_at(file, header.e_shstrndx);
    for (uint64_t index = 0; read_section(file, index, section); index++) {
        if (strcmp(string_at(names, section->sh_name), name) == 0)
            return true;
    }
    return false;
}

elf_bytes elf_section_named(elf_bytes file, const char *name)
{
    Elf64_Shdr section;
    return find_section(file, name, &section) ? contents(file, &section) : (elf_bytes){0};
}

bool elf_load_parts(elf_bytes file, bool (*load)(elf_bytes part, void *context), void *context)
{
    static const char *const names[] = {".symtab",           ".strtab",   ".dynsym",
                                        ".dynstr",           ".rela.plt", ".gnu_debuglink",
                                        ".note.gnu.build-id"};
    Elf64_Ehdr header;
    elf_bytes part = part_of(file, 0, sizeof header);
    if (!part.size || !load(part, context) || !read_header(file, &header))
        return false;
    part = part_of(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    if (!part.size || !load(part, context))
        return false;
    part = contents_at(file, header.e_shstrndx);
    if (!part.size || !load(part, context))
        return false;
    for (size_t at = 0; at < sizeof names / sizeof *names; at++) {
        part = elf_section_named(file, names[at]);
        if (part.size && !load(part, context))
            return false;
    }
    return true;
}

elf_bytes elf_build_id(elf_bytes notes)
{
    Elf64_Nhdr note;
    while (read_item(notes, 0, &note, sizeof note)) {
        uint64_t value_at = sizeof note + ((note.n_namesz + UINT64_C(3)) & ~UINT64_C(3));
        uint64_t next = value_at + ((note.n_descsz + UINT64_C(3)) & ~UINT64_C(3));
        elf_bytes owner = part_of(notes, sizeof note, note.n_namesz);
        if (note.n_type == NT_GNU_BUILD_ID && owner.size == 4 && memcmp(owner.data, "GNU", 4) == 0)
            return part_of(notes, value_at, note.n_descsz);
        notes = part_of(notes, next, notes.size - next);
    }
    return (elf_bytes){0};
}

static void add_symbol(elf_symbols *table, uint64_t address, uint64_t size, const char *name,
                       const char *suffix)
{
    size_t name_at = table->names.size;
    if (!*name || name_at > MAX_TOTAL_NAME_BYTES)
        return;
    jfr_buffer_put(&table->names, name, strcspn(name, "@")); /* Without the symbol's version. */
    jfr_buffer_put(&table->names, suffix, strlen(suffix) + 1);
    if (!table->names.failed)
        (void)jfr_vec_push(&table->symbols,
                           (elf_symbol){address, (uint32_t)size, (uint32_t)name_at});
}

void elf_symbols_add_table(elf_symbols *table, elf_bytes symbols, elf_bytes strings)
{
    Elf64_Sym symbol;
    for (uint64_t index = 0; read_item(symbols, index, &symbol, sizeof symbol); index++) {
        unsigned type = ELF64_ST_TYPE(symbol.st_info);
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF)
            add_symbol(table, symbol.st_value, symbol.st_size, string_at(strings, symbol.st_name),
                       "");
    }
}

static bool add_section(elf_symbols *table, elf_bytes file, const char *name)
{
    Elf64_Shdr section;
    if (!find_section(file, name, &section) || !contents(file, &section).size)
        return false;
    elf_symbols_add_table(table, contents(file, &section), contents_at(file, section.sh_link));
    return true;
}

/* The PLT has an entry for each of these slots, in the order of their addresses. Those of .plt come
 * after a header; with indirect branch tracking, calls go through .plt.sec instead. */
static void add_plt(elf_symbols *table, elf_bytes file)
{
    Elf64_Shdr plt, relocations, symbols;
    bool is_second = find_section(file, ".plt.sec", &plt);
    if ((!is_second && !find_section(file, ".plt", &plt)) ||
        !find_section(file, ".rela.plt", &relocations) ||
        !read_section(file, relocations.sh_link, &symbols))
        return;
    elf_bytes slots = contents(file, &relocations), strings = contents_at(file, symbols.sh_link);
    /* Entries that authenticate their slots are longer, and go without names. */
    if (plt.sh_size > PLT_HEADER_BYTES + (slots.size / sizeof(Elf64_Rela) + 2) * PLT_ENTRY_BYTES)
        return;
    uint64_t first_entry = plt.sh_addr + (is_second ? 0 : PLT_HEADER_BYTES),
             first_slot = UINT64_MAX;
    Elf64_Rela slot;
    for (uint64_t index = 0; read_item(slots, index, &slot, sizeof slot); index++)
        first_slot = JFR_MIN(first_slot, slot.r_offset);
    for (uint64_t index = 0; read_item(slots, index, &slot, sizeof slot); index++) {
        Elf64_Sym symbol;
        uint64_t position = (slot.r_offset - first_slot) / sizeof(Elf64_Addr);
        if (ELF64_R_TYPE(slot.r_info) == RELOCATION_JUMP_SLOT &&
            read_item(contents(file, &symbols), ELF64_R_SYM(slot.r_info), &symbol, sizeof symbol))
            add_symbol(table, first_entry + position * PLT_ENTRY_BYTES, PLT_ENTRY_BYTES,
                       string_at(strings, symbol.st_name), "@plt");
    }
}

bool elf_symbols_add_file(elf_symbols *table, elf_bytes file)
{
    add_plt(table, file);
    if (add_section(table, file, ".symtab"))
        return true;
    add_section(table, file, ".dynsym");
    return false;
}

static int compare_addresses(const void *left, const void *right)
{
    const elf_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

static const char *name_of(const elf_symbols *table, const elf_symbol *symbol)
{
    return (const char *)table->names.data + symbol->name;
}

/* Prefers malloc to __libc_malloc, and free to cfree. */
static bool is_plainer(const char *name, const char *other)
{
    size_t underscores = strspn(name, "_"), other_underscores = strspn(other, "_");
    if (underscores != other_underscores)
        return underscores < other_underscores;
    return strlen(name) < strlen(other);
}

void elf_symbols_sort(elf_symbols *table)
{
    jfr_vec_sort(&table->symbols, compare_addresses);
    elf_symbol *items = table->symbols.items;
    size_t kept = 0;
    for (size_t at = 0; at < table->symbols.count; at++) {
        if (kept == 0 || items[kept - 1].address != items[at].address) {
            items[kept++] = items[at];
            continue;
        }
        elf_symbol *alias = &items[kept - 1];
        alias->size = JFR_MAX(alias->size, items[at].size);
        if (is_plainer(name_of(table, &items[at]), name_of(table, alias)))
            alias->name = items[at].name;
    }
    table->symbols.count = kept;
}

const char *elf_symbols_find(const elf_symbols *table, uint64_t address)
{
    size_t low = 0, high = table->symbols.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    const elf_symbol *symbol = &table->symbols.items[low - 1];
    uint64_t reach = symbol->size ? symbol->size : UNSIZED_REACH;
    return address - symbol->address < reach ? name_of(table, symbol) : NULL;
}

void elf_symbols_free(elf_symbols *table)
{
    jfr_vec_free(&table->symbols);
    jfr_buffer_free(&table->names);
    *table = (elf_symbols){0};
}
