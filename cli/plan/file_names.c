#include "plan/file_names.h"

#include "args/commands.h"
#include "util/failure.h"
#include "util/path.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Extensions of data that gpuimg does not write, and may or may not read. */
static const char *const other_images[] = {
    "apng", "arw",  "avif", "btf",  "cr2", "cr3", "czi",  "dcm", "dicom",    "dng", "exr", "fits",
    "gif",  "hdr",  "heic", "heif", "ims", "j2k", "jfif", "jp2", "jpeg2000", "jxl", "lif", "lsm",
    "nd2",  "ndpi", "nef",  "psd",  "stk", "svg", "svs",  "tga", "webp",     NULL,
};
static const char *const volumes[] = {
    "ccp4", "chgcar", "cub",  "cube", "dx",  "h5",   "hdf5", "mha", "mhd",
    "mrc",  "mrcs",   "nhdr", "nii",  "npz", "nrrd", "raw",  "xsf", NULL,
};
static const char *const other_meshes[] = {
    "3dm",  "3ds", "3dxml", "3mf", "blend", "collada", "dae", "fbx",
    "gltf", "off", "usdz",  "vtk", "vtp",   "wrl",     "x3d", NULL,
};
static const char *const videos[] = {
    "3g2", "3gp", "avi", "mkv", "mov", "mp4", "mpeg", "mpg", "webm", NULL,
};

static bool is_among(const char *extension, const char *const *list)
{
    while (*list && strcasecmp(*list, extension) != 0)
        list++;
    return *list != NULL;
}

static const char *extension_of(const char *path)
{
    const char *suffix = path_suffix(path);
    return *suffix ? suffix + 1 : suffix;
}

/* What a file of this name is, such as "an image"; NULL if its extension does not tell. */
static const char *kind_of(const char *path)
{
    const char *extension = extension_of(path);
    if (gpuimg_format_find(extension) || is_among(extension, other_images))
        return "an image";
    if (gpuimg_mesh_format_find(extension) || is_among(extension, other_meshes))
        return "a mesh";
    if (is_among(extension, volumes))
        return "a volume";
    return is_among(extension, videos) ? "a video" : NULL;
}

/* The caller frees the result. */
static char *without_gz(const char *path)
{
    const bool is_gzip = strcasecmp(extension_of(path), "gz") == 0;
    return new_text("%.*s", is_gzip ? (int)(path_suffix(path) - path) : INT_MAX, path);
}

static const char *kind_within_gzip(const char *path)
{
    char *inner = without_gz(path);
    const char *kind = kind_of(inner);
    free(inner);
    return kind;
}

static const gpuimg_format *names_format(const char *path)
{
    return gpuimg_format_find(extension_of(path));
}

const gpuimg_format *names_output_format(const char *path)
{
    char *inner = without_gz(path);
    const gpuimg_format *format = gpuimg_volume_format_find(extension_of(inner));
    free(inner);
    return holds_only_volumes(format) ? format : names_format(path);
}

bool names_is_volume(const char *path)
{
    char *inner = without_gz(path);
    const bool is_volume = holds_only_volumes(names_output_format(path)) ||
                           strcasecmp(extension_of(inner), "nhdr") == 0;
    free(inner);
    return is_volume;
}

bool names_is_slice(const char *name)
{
    char *inner = without_gz(name);
    const bool is_slice = name[0] != '.' && names_format(inner);
    free(inner);
    return is_slice;
}

const gpuimg_format *names_peek_format(const char *path)
{
    gpuimg_reader *reader = NULL;
    if (path_is_stdin(path) || !path_is_regular(path) ||
        gpuimg_reader_open(path, NULL, &reader, NULL) != GPUIMG_OK)
        return NULL;
    const gpuimg_format *format = gpuimg_reader_format(reader);
    gpuimg_reader_close(reader);
    return format;
}

/* Most extensions are short. The dots in "frame.0001" and "r2.5um" begin none. */
static bool asks_for_format(const char *path)
{
    const char *extension = extension_of(path);
    if (!*extension || strlen(extension) > 4)
        return kind_of(path) != NULL;
    if (!isdigit((unsigned char)*extension))
        return isalpha((unsigned char)*extension);
    const bool is_fraction = isdigit((unsigned char)extension[-2]);
    return kind_of(path) || (!is_fraction && isalpha((unsigned char)extension[1]));
}

gpuimg_status names_check_unknown(const char *path, bool may_be_mesh, gpuimg_error *error)
{
    if (!asks_for_format(path))
        return GPUIMG_OK;
    if (is_among(extension_of(path), videos))
        return MISUSE(error,
                      "no format has the extension %s; for a video, pipe the frames on: "
                      "gpuimg ... -f pnm | ffmpeg -f image2pipe -i - VIDEO",
                      path_suffix(path));
    return MISUSE(
        error, "no format has the extension %s; use %s or another in gpuimg-formats(5), or give -f",
        path_suffix(path), may_be_mesh ? ".glb, .ply, .obj, .stl, .png" : ".png, .pgm, .tif, .npy");
}

gpuimg_status names_check_text(const char *path, const char *content, const char *extension,
                               gpuimg_error *error)
{
    if (path_is_stream(path))
        return GPUIMG_OK;
    char *target = path_resolve(path);
    const char *kind = kind_within_gzip(path);
    if (!kind)
        kind = names_peek_format(target) ? "an image" : kind_within_gzip(target);
    free(target);
    if (kind)
        return MISUSE(error, "this output is %s, not %s; name a %s file", content, kind, extension);
    return GPUIMG_OK;
}
