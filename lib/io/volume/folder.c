/* The images of a folder, in the order in which a person would count them. */
#include "io/bytes.h"
#include "io/volume/volume.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Notes and thumbnails' indexes lie beside slices, and macOS leaves a hidden twin of each. */
static int is_slice(const struct dirent *entry)
{
    char name[sizeof entry->d_name];
    snprintf(name, sizeof name, "%s", entry->d_name);
    char *dot = strrchr(name, '.');
    if (dot && gi_is_spelling_of(dot, ".gz")) {
        *dot = '\0';
        dot = strrchr(name, '.');
    }
    return dot && name[0] != '.' && entry->d_type != DT_DIR && gpuimg_format_find(dot + 1);
}

/* Runs of digits compare as numbers, however they are padded, and letters in either case. */
static int compare_naturally(const char *a, const char *b)
{
    while (*a || *b) {
        size_t length = 1;
        int order = gi_to_lower((unsigned char)*a) - gi_to_lower((unsigned char)*b);
        if (gi_is_digit(*a) && gi_is_digit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            order = (int)length - (int)strspn(b, DIGITS);
            order = order ? order : strncmp(a, b, length);
        }
        if (order)
            return order;
        a += length;
        b += length;
    }
    return 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    const int order = compare_naturally((*a)->d_name, (*b)->d_name);
    return order ? order : strcmp((*a)->d_name, (*b)->d_name);
}

static gpuimg_status read_entries(const char *folder, struct dirent *const *entries, size_t count,
                                  const gpuimg_read_params *params, gpuimg_host_volume *volume,
                                  gpuimg_error *error)
{
    if (count == 0)
        return GI_BAD_FILE(error, "the folder holds no images; name the slices with extensions "
                                  "such as .png or .tif, or give a volume's file");
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char **paths = calloc(count, sizeof *paths);
    size_t made = 0;
    while (paths && made < count &&
           asprintf(&paths[made], "%s%s%s", folder, slash, entries[made]->d_name) >= 0)
        made++;
    const gpuimg_status status =
        made < count ? GI_NO_MEMORY(error)
                     : gi_stack_read_files((const char **)paths, count, params, volume, error);
    while (made > 0)
        free(paths[--made]);
    free(paths);
    return status;
}

gpuimg_status gi_stack_read_folder(const char *path, const gpuimg_read_params *params,
                                   gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_slice, compare_entries);
    if (count < 0)
        return GI_BAD_FILE(error, "cannot open: %s", strerror(errno));
    const gpuimg_status status = read_entries(path, entries, (size_t)count, params, volume, error);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}
