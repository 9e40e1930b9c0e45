/* Tells a file's type from its name, and refuses outputs that do not match theirs. */
#ifndef CLI_PLAN_FILE_NAMES_H
#define CLI_PLAN_FILE_NAMES_H

#include <gpuimg/io.h>

/* The format of images or volumes that the extension stands for, or NULL. */
const gpuimg_format *names_output_format(const char *path);

/* Whether the extension is that of a format that holds only volumes. */
bool names_is_volume(const char *path);

/* Whether a file of this name counts when its folder is read as a volume. */
bool names_is_slice(const char *name);

/* The format of the images in a regular file. NULL for anything else, which stays unread. */
const gpuimg_format *names_peek_format(const char *path);

/*
 * For a name whose extension no format has: "out.webp" asks for one that does not exist here, and
 * is refused, while "tmp.h3Tq9ZkX1c" asks for none.
 */
gpuimg_status names_check_unknown(const char *path, bool may_be_mesh, gpuimg_error *error);

/*
 * Refuses to write text under the name of an image, a volume or a mesh, or over an image of any
 * name. `content` and its usual `extension` are for the message.
 */
gpuimg_status names_check_text(const char *path, const char *content, const char *extension,
                               gpuimg_error *error);

#endif
