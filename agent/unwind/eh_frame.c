#include "agent/unwind/eh_frame.h"

#include "base/cursor.h"

enum {
    ENCODING_SDATA4 = 0x0b,
    ENCODING_PC_RELATIVE = 0x10,
    ENCODING_TABLE = 0x3b,
    MAX_REMEMBERED_ROWS = 4,
};

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE = 0x2d, /* The return address is signed from here on, or no longer. */
    CFA_GNU_ARGS_SIZE = 0x2e,
    /* These hold an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

enum {
    OP_DEREF = 0x06,
    OP_PLUS_UCONST = 0x23,
    OP_BREG0 = 0x70,
};

typedef struct {
    const uint8_t *data;
    size_t size;
} image_view;

typedef struct {
    uint64_t code_factor, data_factor; /* Unsigned, so that damaged input wraps around. */
    uint8_t pointer_encoding;
    bool has_augmentation_data, is_signal_frame;
    jfr_cursor instructions;
} common_entry;

typedef struct {
    unwind_rule rule;
    enum {
        RETURN_BY_RULE,
        RETURN_NOWHERE,
        RETURN_ELSEWHERE
    } return_address;
} row;

typedef struct {
    const common_entry *common;
    uint64_t location;
    row now;
    row remembered[MAX_REMEMBERED_ROWS];
    size_t remembered_count;
} program;

static uint64_t read_little_endian(jfr_cursor *c, size_t size)
{
    uint64_t value = 0;
    for (size_t at = 0; at < size; at++)
        value |= (uint64_t)jfr_cursor_u8(c) << 8 * at;
    return value;
}

static uint64_t read_signed32(jfr_cursor *c)
{
    return (uint64_t)(int32_t)read_little_endian(c, 4);
}

static uint64_t read_leb(jfr_cursor *c, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = jfr_cursor_u8(c);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && (byte & 0x40) ? value | ~UINT64_C(0x7f) << shift : value;
    }
    jfr_cursor_fail(c);
    return 0;
}

static uint64_t read_uleb(jfr_cursor *c)
{
    return read_leb(c, false);
}

static uint64_t read_sleb(jfr_cursor *c)
{
    return read_leb(c, true);
}

static jfr_cursor join_walk(jfr_cursor *c, uint64_t size)
{
    const uint8_t *start = c->pos;
    jfr_cursor_take(c, size);
    return (jfr_cursor){start, c->pos, c->failed};
}

static jfr_cursor read_block(jfr_cursor *c)
{
    return join_walk(c, read_uleb(c));
}

static jfr_cursor cursor_at(image_view image, uint64_t offset)
{
    jfr_cursor c = jfr_cursor_over(image.data, image.size);
    jfr_cursor_take(&c, offset);
    return c;
}

/* A CIE or an FDE, without its length. */
static jfr_cursor record_at(image_view image, uint64_t offset)
{
    jfr_cursor c = cursor_at(image, offset);
    return join_walk(&c, read_little_endian(&c, 4));
}

static uint64_t read_encoded(jfr_cursor *c, uint8_t encoding)
{
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8};
    if ((encoding & 0x0f) == ENCODING_SDATA4)
        return read_signed32(c);
    return sizes[encoding & 7] ? read_little_endian(c, sizes[encoding & 7]) : read_uleb(c);
}

/* The offset of the last FDE that starts at or before pc, or 0. */
static uint64_t search_table(image_view image, size_t header, uint64_t pc)
{
    jfr_cursor c = cursor_at(image, header);
    uint8_t version = jfr_cursor_u8(&c), pointer_encoding = jfr_cursor_u8(&c);
    uint8_t count_encoding = jfr_cursor_u8(&c), table_encoding = jfr_cursor_u8(&c);
    read_encoded(&c, pointer_encoding);
    uint64_t low = 0, high = read_encoded(&c, count_encoding), found = 0;
    if (c.failed || version != 1 || table_encoding != ENCODING_TABLE ||
        high > jfr_cursor_left(&c) / 8)
        return 0;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        jfr_cursor entry = jfr_cursor_over(c.pos + middle * 8, 8);
        if (header + read_signed32(&entry) <= pc) {
            found = header + read_signed32(&entry);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

static bool read_augmentation(jfr_cursor *c, const uint8_t *letters, common_entry *common)
{
    if (*letters != 'z')
        return *letters == 0;
    common->has_augmentation_data = true;
    jfr_cursor data = read_block(c);
    while (*++letters) {
        if (*letters == 'R')
            common->pointer_encoding = jfr_cursor_u8(&data);
        else if (*letters == 'P')
            read_encoded(&data, jfr_cursor_u8(&data));
        else if (*letters == 'L')
            jfr_cursor_u8(&data);
        else if (*letters == 'S')
            common->is_signal_frame = true;
        else if (*letters != 'B' && *letters != 'G') /* A signing key, and memory tags. */
            return false;
    }
    return !data.failed;
}

static bool read_common_entry(jfr_cursor c, common_entry *common)
{
    uint64_t id = read_little_endian(&c, 4);
    uint8_t version = jfr_cursor_u8(&c);
    const uint8_t *letters = c.pos;
    while (jfr_cursor_u8(&c))
        continue;
    common->code_factor = read_uleb(&c);
    common->data_factor = read_sleb(&c);
    uint64_t return_register = read_uleb(&c);
    if (c.failed || id != 0 || (version != 1 && version != 3) ||
        return_register != DWARF_RETURN_ADDRESS || !read_augmentation(&c, letters, common))
        return false;
    common->instructions = c;
    return (common->pointer_encoding & 0xf0) == ENCODING_PC_RELATIVE;
}

static void save_register(program *p, uint64_t number, uint64_t factored_offset)
{
    int64_t offset = (int64_t)(factored_offset * p->common->data_factor);
    if (number == DWARF_RETURN_ADDRESS) {
        bool is_usual = HAS_LINK_REGISTER ? offset < 0 : offset == -WORD;
        p->now.return_address = is_usual ? RETURN_BY_RULE : RETURN_ELSEWHERE;
        p->now.rule.return_slot = offset;
    }
    if (number == DWARF_FP)
        p->now.rule.fp_slot = offset;
    if (number < DWARF_REGISTERS)
        p->now.rule.saved_registers |= 1u << number;
}

static void restore_register(program *p, uint64_t number)
{
    if (number == DWARF_RETURN_ADDRESS) {
        p->now.return_address = RETURN_BY_RULE;
        p->now.rule.return_slot = HAS_LINK_REGISTER ? UNWIND_RETURN_IN_REGISTER : -WORD;
    }
    if (number == DWARF_FP)
        p->now.rule.fp_slot = UNWIND_FP_UNCHANGED;
}

static void lose_register(program *p, uint64_t number)
{
    if (number == DWARF_RETURN_ADDRESS)
        p->now.return_address = RETURN_ELSEWHERE;
}

static void set_cfa_register(unwind_rule *rule, uint64_t number)
{
    rule->kind = number < DWARF_REGISTERS ? UNWIND_REGISTER : UNWIND_UNKNOWN;
    rule->cfa_register = number % DWARF_REGISTERS;
}

/* Knows the few expressions that compilers, linkers and common assembly code use. */
static void set_cfa_expression(unwind_rule *rule, jfr_cursor expression)
{
    unsigned base = jfr_cursor_u8(&expression) - (unsigned)OP_BREG0;
    rule->cfa_register = base % DWARF_REGISTERS;
    rule->cfa_offset = (int64_t)read_sleb(&expression);
    rule->kind = UNWIND_UNKNOWN;
    uint8_t next = jfr_cursor_u8(&expression);
    if (base == DWARF_SP && next == OP_BREG0 + DWARF_RETURN_ADDRESS)
        rule->kind = UNWIND_PLT;
    else if (base >= DWARF_REGISTERS || next != OP_DEREF)
        return;
    else if (jfr_cursor_left(&expression) == 0)
        rule->kind = UNWIND_STORED;
    else if (jfr_cursor_u8(&expression) == OP_PLUS_UCONST && read_uleb(&expression) == 8)
        rule->kind = UNWIND_STORED_SP;
}

static void set_register_expression(program *p, uint64_t number, jfr_cursor expression)
{
    lose_register(p, number);
    if (number == DWARF_FP && jfr_cursor_u8(&expression) == OP_BREG0 + DWARF_FP &&
        read_sleb(&expression) == 0)
        p->now.rule.fp_slot = UNWIND_FP_AT_FP;
}

/* The instructions whose first operand is a register that they describe. */
static void run_register_instruction(program *p, uint8_t opcode, jfr_cursor *c)
{
    uint64_t number = read_uleb(c);
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        save_register(p, number, read_leb(c, opcode == CFA_OFFSET_EXTENDED_SF));
        break;
    case CFA_RESTORE_EXTENDED:
    case CFA_SAME_VALUE:
        restore_register(p, number);
        break;
    case CFA_UNDEFINED:
        if (number == DWARF_RETURN_ADDRESS)
            p->now.return_address = RETURN_NOWHERE;
        break;
    case CFA_REGISTER:
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        read_uleb(c);
        lose_register(p, number);
        break;
    case CFA_EXPRESSION:
        set_register_expression(p, number, read_block(c));
        break;
    case CFA_VAL_EXPRESSION:
        read_block(c);
        lose_register(p, number);
        break;
    default:
        jfr_cursor_fail(c);
    }
}

static void run_extended_instruction(program *p, uint8_t opcode, jfr_cursor *c)
{
    unwind_rule *rule = &p->now.rule;
    switch (opcode) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        p->location +=
            read_little_endian(c, 1u << (opcode - CFA_ADVANCE_LOC1)) * p->common->code_factor;
        break;
    case CFA_REMEMBER_STATE:
        if (p->remembered_count == MAX_REMEMBERED_ROWS)
            jfr_cursor_fail(c);
        else
            p->remembered[p->remembered_count++] = p->now;
        break;
    case CFA_RESTORE_STATE:
        if (p->remembered_count == 0)
            jfr_cursor_fail(c);
        else
            p->now = p->remembered[--p->remembered_count];
        break;
    case CFA_DEF_CFA:
        set_cfa_register(rule, read_uleb(c));
        rule->cfa_offset = (int64_t)read_uleb(c);
        break;
    case CFA_DEF_CFA_SF:
        set_cfa_register(rule, read_uleb(c));
        rule->cfa_offset = (int64_t)(read_sleb(c) * p->common->data_factor);
        break;
    case CFA_DEF_CFA_REGISTER:
        set_cfa_register(rule, read_uleb(c));
        break;
    case CFA_DEF_CFA_OFFSET:
        rule->cfa_offset = (int64_t)read_uleb(c);
        break;
    case CFA_DEF_CFA_OFFSET_SF:
        rule->cfa_offset = (int64_t)(read_sleb(c) * p->common->data_factor);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        set_cfa_expression(rule, read_block(c));
        break;
    case CFA_GNU_ARGS_SIZE:
        read_uleb(c);
        break;
    default:
        run_register_instruction(p, opcode, c);
    }
}

static bool run_until(program *p, jfr_cursor c, uint64_t pc)
{
    while (jfr_cursor_left(&c) && p->location <= pc) {
        uint8_t opcode = jfr_cursor_u8(&c), operand = opcode & 0x3f;
        if (opcode >= CFA_RESTORE)
            restore_register(p, operand);
        else if (opcode >= CFA_OFFSET)
            save_register(p, operand, read_uleb(&c));
        else if (opcode >= CFA_ADVANCE_LOC)
            p->location += operand * p->common->code_factor;
        else
            run_extended_instruction(p, opcode, &c);
    }
    return !c.failed;
}

unwind_rule eh_frame_find(const uint8_t *image_data, size_t size, size_t header, uint64_t pc)
{
    const unwind_rule unknown = {.kind = UNWIND_UNKNOWN};
    image_view image = {image_data, size};
    uint64_t offset = search_table(image, header, pc);
    if (offset == 0)
        return unknown;
    jfr_cursor c = record_at(image, offset);
    common_entry common = {0};
    if (!read_common_entry(record_at(image, offset + 4 - read_little_endian(&c, 4)), &common))
        return unknown;
    uint64_t start = offset + 8 + read_encoded(&c, common.pointer_encoding);
    if (pc - start >= read_encoded(&c, common.pointer_encoding))
        return unknown;
    if (common.is_signal_frame)
        return (unwind_rule){.kind = UNWIND_SIGNAL, .function_start = start};
    if (common.has_augmentation_data)
        read_block(&c);

    program p = {.common = &common, .location = start, .now.rule.function_start = start};
    restore_register(&p, DWARF_RETURN_ADDRESS);
    if (!run_until(&p, common.instructions, pc) || !run_until(&p, c, pc) ||
        p.now.return_address == RETURN_ELSEWHERE)
        return unknown;
    if (p.now.return_address == RETURN_NOWHERE)
        p.now.rule.kind = UNWIND_OUTERMOST;
    return p.now.rule;
}
