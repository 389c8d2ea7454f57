#include "sampler/counts/survey.h"

#include <string.h>

#include "common/base/bounds.h"
#include "sampler/counts/operation.h"
#include "sampler/unwind/cfi.h"

#define SHORT_REACH 130 /* of a jump of two bytes, from its start */
#define SCANNED_AT_ONCE MIB

static bool decode_at(const struct file_image *image, uintptr_t address,
                      struct code_operation *operation)
{
    return operation_decode(image_code_at(image, address), address, operation);
}

static uint32_t bits_between(const struct site *site, uintptr_t from, uintptr_t to)
{
    uint64_t below_to = (1ULL << lesser(to - site->entry, SITE_BYTES)) - 1;

    return (uint32_t)(below_to & -(1ULL << lesser(from - site->entry, SITE_BYTES)));
}

static void note_entered(struct site *site, uintptr_t address)
{
    if (address - site->entry < SITE_BYTES)
        site->entered |= 1U << (address - site->entry);
}

/* Where only a return address is on the stack, as the stub expects and as a cold part has it not.
 */
static bool find_extent(const struct file_image *image, struct site *site)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    struct reader code = image_code_at(image, site->entry);
    struct fde fde;
    struct row row;

    if (!eh_frame_find(&image->eh_frame, site->entry, &fde) || fde.start != site->entry
        || fde.signal_frame || fde.end - fde.start > (size_t)(code.end - code.at)
        || !cfi_find_row(&fde, site->entry, &row) || row.rules.cfa_register != REGISTER_SP
        || row.rules.cfa_value != -RETURN_ADDRESS_OFFSET
        || row.rules.kind[REGISTER_PC] != RULE_AT_OFFSET)
        return false;
    site->start = site->entry;
    site->end = fde.end;
    if (fde.end - fde.start > sizeof endbr64 && memcmp(code.at, endbr64, sizeof endbr64) == 0)
        site->start += sizeof endbr64;
    return true;
}

/* As by a debugger's breakpoint, or by another tool like ours. */
static bool is_changed(const struct file_image *image, const struct site *site)
{
    struct reader code = image_code_at(image, site->entry);
    size_t size = lesser(greater(site->end, site->start + JUMP_BYTES) - site->entry,
                         lesser(SITE_BYTES, (size_t)(code.end - code.at)));

    return image->relocates_code || memcmp(code.at, (const void *)site->entry, size) != 0;
}

/* A jump table may lead anywhere, except to before the making of the frame, which is in no loop. */
static void note_computed_jump(const struct file_image *image, struct site *site)
{
    uintptr_t last_safe = site->start;
    struct code_operation operation;

    for (uintptr_t at = site->start;
         at < site->end && decode_at(image, at, &operation) && operation.flow == FLOW_ON;
         at += operation.length) {
        if (operation.makes_frame)
            last_safe = at;
    }
    site->entered |= bits_between(site, last_safe + 1, site->entry + SITE_BYTES);
}

struct body {
    bool has_computed_jump;
    bool reads_table;
    bool names_label;
    bool branches;
};

/* To jump to a label of its own it must read a table or name the label, which code at a fixed
 * address can do by any constant. Without that, the jump is a tail call. */
static bool may_jump_into_itself(const struct file_image *image, const struct body *body)
{
    return body->has_computed_jump
           && (body->reads_table || body->names_label || (image->file.bias == 0 && body->branches));
}

/* Returns the end of what could be decoded. */
static uintptr_t survey_range(const struct file_image *image, struct site *site,
                              struct address_range range, struct body *body)
{
    struct code_operation operation;
    uintptr_t at = range.start;

    for (; at < range.end && decode_at(image, at, &operation); at += operation.length) {
        bool names_function = operation.target == site->entry
                              && (operation.flow == FLOW_CALL || operation.relative_at);

        if (operation.target && !names_function)
            note_entered(site, operation.target);
        body->branches |= operation.flow == FLOW_BRANCH;
        body->has_computed_jump |= operation.flow == FLOW_COMPUTED_JUMP;
        body->reads_table |= operation.is_indexed;
        body->names_label |= operation.relative_at && address_range_holds(range, operation.target);
    }
    return at;
}

/* A branch that leaves the function leads to its cold part, which may jump back. */
static bool survey_body(const struct file_image *image, struct site *site)
{
    struct address_range own = {site->entry, site->end};
    struct address_range cold = {0};
    struct body body = {0};
    struct code_operation operation;
    struct fde fde;

    if (survey_range(image, site, own, &body) != own.end)
        return false;
    for (uintptr_t at = own.start; at < own.end && decode_at(image, at, &operation);
         at += operation.length) {
        if (operation.flow != FLOW_BRANCH || address_range_holds(own, operation.target)
            || address_range_holds(cold, operation.target)
            || !eh_frame_find(&image->eh_frame, operation.target, &fde))
            continue;
        cold = (struct address_range){fde.start, fde.end};
        if (survey_range(image, site, cold, &body) != cold.end)
            return false;
    }
    if (may_jump_into_itself(image, &body))
        note_computed_jump(image, site);
    return true;
}

/* Whether the byte at `place` belongs to an instruction that leads to `target`. Where that cannot
 * be told, it may. */
static bool may_lead_to(const struct file_image *image, uintptr_t place, uintptr_t target)
{
    struct code_operation operation;
    struct fde fde;

    if (!eh_frame_find(&image->eh_frame, place, &fde))
        return true;
    for (uintptr_t at = fde.start; decode_at(image, at, &operation); at += operation.length) {
        if (at + operation.length > place)
            return operation.target == target;
    }
    return true;
}

static void consider_jump(const struct file_image *image, struct site *site, uintptr_t place,
                          uintptr_t target)
{
    if (target > site->start && target - site->entry < SITE_BYTES
        && may_lead_to(image, place, target))
        note_entered(site, target);
}

/* Code that is written by hand jumps into its neighbours. */
static void scan_for_short_jumps(const struct file_image *image, struct site *site)
{
    for (uintptr_t at = site->entry - SHORT_REACH; at < site->entry + SITE_BYTES + SHORT_REACH;
         at++) {
        struct reader code = image_code_at(image, at);
        uint8_t opcode = (uint8_t)read_unsigned(&code, 1);
        int8_t distance = (int8_t)read_unsigned(&code, 1);
        bool is_jump = opcode >> 4 == 7 || opcode == 0xeb || opcode >> 2 == 0xe0 >> 2;

        if (is_jump && !code.failed && (at < site->entry || at >= site->end))
            consider_jump(image, site, at, at + 2 + (uintptr_t)(intptr_t)distance);
    }
}

static void consider_far_jump(const struct file_image *image, struct sites sites, uintptr_t place,
                              uintptr_t target)
{
    for (size_t i = sites_first_near(sites, target);
         i < sites.count && sites.items[i].entry < target; i++) {
        if (!site_is_refused(&sites.items[i]))
            consider_jump(image, &sites.items[i], place, target);
    }
}

/* Any byte that could begin a call or a jump of 32 bits is tried, so no decoding can go astray. Few
 * lead among the sites, which is why that is asked first. */
static void scan_for_far_jumps(const struct file_image *image, struct sites sites,
                               const Elf64_Phdr *segment)
{
    const uint8_t *code = image->bytes + segment->p_offset;
    uintptr_t start = image->file.bias + segment->p_vaddr;
    uintptr_t lowest = sites.items[0].entry;
    uintptr_t span = sites.items[sites.count - 1].entry + SITE_BYTES - lowest;
    size_t size = excess(segment->p_filesz, JUMP_BYTES - 1);

    for (size_t from = 0; from < size; from += SCANNED_AT_ONCE) {
        for (size_t at = from, end = lesser(size, from + SCANNED_AT_ONCE); at < end; at++) {
            uintptr_t target;
            int32_t distance;

            __builtin_memcpy(&distance, code + at + 1, sizeof distance);
            target = start + at + JUMP_BYTES + (uintptr_t)(intptr_t)distance;
            if (target - lowest < span
                && (code[at] >> 1 == 0xe8 >> 1
                    || (code[at] >> 4 == 8 && at > 0 && code[at - 1] == 0x0f)))
                consider_far_jump(image, sites, start + at, target);
        }
        image_forget_pages(image);
    }
}

/* A function of under five bytes may have the room that aligns the next one. */
static bool is_padding(const struct file_image *image, uintptr_t from, uintptr_t to)
{
    struct code_operation operation;
    struct fde fde;

    for (uintptr_t at = from; at < to; at += operation.length) {
        if (!decode_at(image, at, &operation) || !operation.is_filler
            || eh_frame_find(&image->eh_frame, at, &fde))
            return false;
    }
    return true;
}

static enum doubt plan_jump(const struct file_image *image, struct site *site)
{
    uintptr_t patch_end = site->start + JUMP_BYTES;
    struct code_operation operation = {0};
    uintptr_t at = site->start;

    for (; at < patch_end && at < site->end && operation_goes_on(&operation);
         at += operation.length) {
        if (!decode_at(image, at, &operation) || operation.flow == FLOW_PINNED
            || operation.flow == FLOW_CALL || operation.flow == FLOW_CALL_BY_SLOT)
            return DOUBT_UNMOVABLE;
    }
    if (at < patch_end
        && (at < site->end || operation_goes_on(&operation) || !is_padding(image, at, patch_end)))
        return DOUBT_TOO_SHORT;
    if (site->entered & bits_between(site, site->start + 1, patch_end))
        return DOUBT_JUMPED_INTO;
    site->patch = site->start;
    site->moved_size = (uint8_t)(at - site->start);
    return DOUBT_NONE;
}

/* The call must be made once for each entry: nothing before it may branch, or be jumped to. */
static bool plan_call(const struct file_image *image, struct site *site)
{
    struct code_operation operation;
    uintptr_t at = site->start;

    while (at < site->end && decode_at(image, at, &operation) && operation.flow == FLOW_ON)
        at += operation.length;
    if (at >= site->end || !decode_at(image, at, &operation)
        || at + operation.length > site->entry + SITE_BYTES
        || site->entered & bits_between(site, site->start + 1, at + operation.length)
        || !((operation.flow == FLOW_CALL && operation.length == JUMP_BYTES)
             || (operation.flow == FLOW_CALL_BY_SLOT && operation.length == JUMP_BYTES + 1)))
        return false;
    site->patch = at;
    site->sizes = (struct size_arguments){0};
    return true;
}

static enum doubt examine(const struct file_image *image, struct site *site)
{
    if (!find_extent(image, site))
        return DOUBT_NO_UNWIND_DATA;
    if (is_changed(image, site))
        return DOUBT_CODE_CHANGED;
    if (!survey_body(image, site))
        return DOUBT_UNMOVABLE;
    if (site->entered & bits_between(site, site->entry, site->start + 1))
        return DOUBT_LOOP_AT_ENTRY;
    scan_for_short_jumps(image, site);
    return DOUBT_NONE;
}

void survey_sites(const struct file_image *image, struct sites sites)
{
    bool any = false;

    for (struct site *site = sites.items; site < sites.items + sites.count; site++) {
        if (!site_is_refused(site))
            site_doubt(site, examine(image, site));
        any |= !site_is_refused(site);
    }
    for (size_t i = 0; any && i < image->file.header_count; i++) {
        if (image_is_code(&image->file.headers[i]))
            scan_for_far_jumps(image, sites, &image->file.headers[i]);
    }
    for (struct site *site = sites.items; site < sites.items + sites.count; site++) {
        enum doubt doubt = site_is_refused(site) ? DOUBT_NONE : plan_jump(image, site);

        if (doubt != DOUBT_NONE && !plan_call(image, site))
            site_doubt(site, doubt);
    }
}
