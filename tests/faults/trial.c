#include "trial.h"

#include "inject.h"
#include "io/deflate.h"

#include <dirent.h>

static uint32_t notes;

void note(const void *bytes, size_t size)
{
    if (size > 0)
        notes = gi_crc32(notes, bytes, size);
}

void note_image(const gpuimg_image *image)
{
    for (size_t y = 0; y < image->layout.height; y++)
        note((const char *)image->data + y * image->stride, gi_row_bytes(&image->layout));
    const gpuimg_metadata *metadata = image->metadata;
    if (!metadata)
        return;
    note(&metadata->resolution.x, sizeof metadata->resolution.x);
    note(metadata->profile, metadata->profile_size);
    note(metadata->description, metadata->description ? strlen(metadata->description) : 0);
}

size_t count_files(const char *folder)
{
    DIR *entries = opendir(folder);
    size_t count = 0;
    for (const struct dirent *entry = NULL; entries && (entry = readdir(entries));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    assert_true(entries && closedir(entries) == 0);
    return count;
}

typedef struct outcome {
    gpuimg_status status;
    uint32_t notes;
    size_t descriptors;
    long objects;
} outcome;

static outcome run(const trial *what, campaign *faults)
{
    notes = 0;
    error = (gpuimg_error){0};
    if (faults)
        faults_begin_run(faults);
    const gpuimg_status status = what->work(what->subject);
    faults_end_run();
    if (what->inspect)
        what->inspect(what->subject, status);
    return (outcome){status, notes, count_files("/proc/self/fd"), opencl_objects()};
}

static bool names_the_fault(fault_kind kind, gpuimg_status status)
{
    if (kind == FAULT_DEVICE)
        return status == GPUIMG_ERROR_DEVICE;
    if (kind == FAULT_DISK)
        return status == GPUIMG_ERROR_INPUT && strstr(error.message, "No space");
    return (status == GPUIMG_ERROR_INPUT || status == GPUIMG_ERROR_DEVICE) &&
           strstr(error.message, "memory");
}

/* NULL if nothing is wrong. */
static const char *judge(fault_kind kind, outcome got, outcome sound)
{
    if (got.descriptors != sound.descriptors)
        return "a descriptor is left open";
    if (got.objects != sound.objects)
        return "an OpenCL object is left";
    if (got.status == GPUIMG_OK)
        return got.notes == sound.notes ? NULL : "the result is wrong";
    if (error.status != got.status || !error.message[0] || strchr(error.message, '\n'))
        return "the message is not one line with that status";
    return names_the_fault(kind, got.status) ? NULL : "something else gets the blame";
}

/* Returns how many runs met a fault. */
static size_t exhaust(const trial *what, campaign *faults, outcome sound)
{
    for (size_t count = 0;; count++) {
        const outcome got = run(what, faults);
        if (!faults->call[0]) {
            assert_ok(got.status);
            assert_int_equal(got.notes, sound.notes);
            return count;
        }
        const char *wrong = judge(faults->kind, got, sound);
        if (wrong)
            fail_msg("%s: when %s fails %s, %s (status %d: %s)", what->name, faults->call,
                     faults->lasts ? "for good" : "once", wrong, got.status, error.message);
    }
}

void try_faults(const trial *what)
{
    /* The trials of a program share these, so that each tries only what the others have not. */
    static campaign campaigns[2 * FAULT_KINDS];

    const outcome sound = run(what, NULL);
    assert_ok(sound.status);
    size_t count = 0;
    for (uint32_t i = 0; i < GI_COUNT(campaigns); i++) {
        campaign *faults = &campaigns[i];
        faults->kind = i / 2;
        faults->lasts = i % 2;
        faults->callers = MOST_CALLERS;
        faults->visits = what->visits;
        count += exhaust(what, faults, sound);
    }
    print_message("%s: %zu faults\n", what->name, count);
}
