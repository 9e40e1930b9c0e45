#include "damage.h"

#include <stdio.h>

static char warnings[4096];

static void collect(void *user, const char *message)
{
    (void)user;
    const size_t length = strlen(warnings);
    snprintf(warnings + length, sizeof warnings - length, "%s\n", message);
}

const gpuimg_read_params *collecting(void)
{
    static const gpuimg_read_params params = {.size = sizeof params, .warnings = {collect}};
    *warnings = '\0';
    return &params;
}

void assert_collected(const char *words)
{
    if (words)
        assert_contains(warnings, words);
    else
        assert_string_equal(warnings, "");
}

void assert_reads_as(blob content, const gpuimg_image *expected, const char *words)
{
    gpuimg_image image;
    assert_ok(gpuimg_read_image(save("damaged", content), collecting(), &image, &error));
    assert_images_equal(&image, expected);
    assert_collected(words);
    gpuimg_image_free(&image);
}

blob spliced(blob content, size_t offset, size_t removed, blob inserted)
{
    static uint8_t copy[1 << 18];
    const size_t rest = content.size - offset - removed;
    assert_in_range(offset + inserted.size + rest, 0, sizeof copy);
    memmove(copy + offset + inserted.size, (const uint8_t *)content.bytes + offset + removed, rest);
    memmove(copy, content.bytes, offset);
    memcpy(copy + offset, inserted.bytes, inserted.size);
    return (blob){copy, offset + inserted.size + rest};
}

blob load_blob(const char *path)
{
    blob content = {0};
    content.bytes = load(path, &content.size);
    return content;
}

void free_blob(blob content)
{
    free((void *)content.bytes);
}

size_t offset_of(blob content, blob wanted)
{
    const uint8_t *found = memmem(content.bytes, content.size, wanted.bytes, wanted.size);
    assert_non_null(found);
    return (size_t)(found - (const uint8_t *)content.bytes);
}
