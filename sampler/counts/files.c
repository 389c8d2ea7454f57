#include "sampler/counts/files.h"

#include "sampler/counts/choice.h"
#include "sampler/counts/listing.h"
#include "sampler/counts/sharing.h"
#include "sampler/counts/stubs.h"
#include "sampler/counts/survey.h"
#include "sampler/counts/tally.h"

/* Leaves out those that find no room. */
static void add_to_listing(const struct file_image *image, struct sites *sites)
{
    struct module module;
    size_t listed = 0;
    int file;

    image_describe(image, &module);
    file = listing_add_file(&module);
    for (; file >= 0 && listed < sites->count; listed++) {
        struct site *site = &sites->items[listed];
        struct counted_function function = {.address = site->entry - image->file.bias,
                                            .file = (uint16_t)file,
                                            .doubt = (uint8_t)site->doubt,
                                            .flags = (uint8_t)site->flags};
        int index = listing_add_function(function, site->symbol);

        if (index < 0)
            break;
        site->index = (uint32_t)index;
        site->gate = gate_for_counting(site->sizes);
        if (site->sizes.count > 0)
            sharing_want_shapes();
    }
    sites->count = listed;
}

/* A library that is loaded again may be refused only then. */
static void note_refusals(struct sites sites)
{
    for (size_t i = 0; i < sites.count; i++) {
        if (site_is_refused(&sites.items[i]))
            listing.functions[sites.items[i].index].doubt = (uint8_t)sites.items[i].doubt;
    }
}

static void count_sites(const struct file_image *image, struct sites sites, enum file_stage stage)
{
    for (size_t i = 0; stage == FILE_IN_USE && i < sites.count; i++)
        site_doubt(&sites.items[i], DOUBT_THREADS_RUNNING);
    survey_sites(image, sites);
    add_to_listing(image, &sites);
    tally_call_locked(sharing_update);
    if (sites.count > 0)
        stubs_install(image, sites);
    note_refusals(sites);
}

void files_count_functions(const struct linked_file *file, enum file_stage stage)
{
    struct file_image image;
    struct sites sites;

    if (!image_open(&image, file)) {
        listing.head.doubt_of_missing = DOUBT_NOT_SEARCHED;
        return;
    }
    sites = choice_make(&image, stage != FILE_MAPPED);
    if (sites.count > 0) {
        count_sites(&image, sites, stage);
        choice_release();
    }
    image_close(&image);
}

bool files_hook_loader(const struct linked_file *file, uintptr_t entry)
{
    struct site site = {.entry = entry, .gate = gate_loader};
    struct file_image image;

    if (!image_open(&image, file))
        return false;
    survey_sites(&image, (struct sites){&site, 1});
    stubs_install(&image, (struct sites){&site, 1});
    image_close(&image);
    return !site_is_refused(&site);
}
