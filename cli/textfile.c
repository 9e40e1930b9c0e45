/*
 * Lines gather in a file that has no name, and are copied into place at the end. A batch may run
 * for hours, and this way nothing is left behind however it is stopped.
 */
#include "textfile.h"

#include "failure.h"
#include "path.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char *temporary_name(const char *target)
{
    return new_text("%.*s.gpuimg-%ld-%.0f", (int)(path_name(target) - target), target,
                    (long)getpid(), now_ms() * 1e3);
}

static gpuimg_status open_nameless(struct text_file *file, gpuimg_error *error)
{
    char *name = temporary_name(file->target);
    file->stream = fopen(name, "w+xe");
    const gpuimg_status status = file->stream ? GPUIMG_OK : SYSTEM_FAILURE(error, "create it");
    if (file->stream)
        unlink(name);
    free(name);
    return status;
}

gpuimg_status text_file_open(struct text_file *file, const char *path, gpuimg_error *error)
{
    *file = (struct text_file){0};
    if (path_is_folder(path))
        return FAIL(error, GPUIMG_ERROR_INPUT, "is a folder; name a file");
    if (!path_is_stream(path)) {
        file->target = path_resolve(path);
        const gpuimg_status status = open_nameless(file, error);
        if (status != GPUIMG_OK)
            text_file_close(file);
        return status;
    }
    file->stream = path_is_stdout(path) ? stdout : fopen(path, "ae");
    return file->stream ? GPUIMG_OK : SYSTEM_FAILURE(error, "open it");
}

gpuimg_status text_file_flush(struct text_file *file, gpuimg_error *error)
{
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return SYSTEM_FAILURE(error, "write");
    return GPUIMG_OK;
}

/* Closes `copy`, which takes the permissions of the file that it will replace. */
static bool fill_copy(const struct text_file *file, FILE *copy)
{
    struct stat old;
    bool ok = fseek(file->stream, 0, SEEK_SET) == 0;
    if (stat(file->target, &old) == 0)
        fchmod(fileno(copy), old.st_mode & 0777);
    while (ok && !feof(file->stream)) {
        char block[BUFSIZ];
        const size_t size = fread(block, 1, sizeof block, file->stream);
        ok = !ferror(file->stream) && fwrite(block, 1, size, copy) == size;
    }
    return fclose(copy) == 0 && ok;
}

gpuimg_status text_file_commit(struct text_file *file, gpuimg_error *error)
{
    TRY(text_file_flush(file, error));
    if (!file->target)
        return GPUIMG_OK;

    char *name = temporary_name(file->target);
    FILE *copy = fopen(name, "wxe");
    gpuimg_status status = GPUIMG_OK;
    if (!copy || !fill_copy(file, copy) || rename(name, file->target) != 0) {
        status = SYSTEM_FAILURE(error, "write");
        unlink(name);
    }
    free(name);
    return status;
}

void text_file_close(struct text_file *file)
{
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    free(file->target);
    *file = (struct text_file){0};
}
