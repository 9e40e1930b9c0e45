/*
 * Loads libtiff only when a TIFF turns up. With the codecs that it brings along, loading it takes
 * nearly half of the program's start. These functions stand in for its own, so the linker leaves it
 * out; should the library call one that is missing here, it is simply linked as usual again.
 */
#include "console.h"
#include "failure.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <tiffio.h>

static void *library;

static void load(void)
{
    library = dlopen(TIFF_LIBRARY, RTLD_LAZY);
}

/* Fails as the program would have at its start, had it been linked as usual. */
static void *find(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    void *function = library ? dlsym(library, name) : NULL;
    if (function)
        return function;
    gpuimg_error error;
    describe(&error, GPUIMG_ERROR_INPUT, "TIFF files need %s; install it", TIFF_LIBRARY);
    console_error(&error);
    _Exit((int)error.status);
}

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#define REAL(name) (__extension__(__typeof__(name) *) find(#name))

#define FUNCTION(type, name, parameters, ...) \
    type name parameters                      \
    {                                         \
        return REAL(name)(__VA_ARGS__);       \
    }

#define PROCEDURE(name, parameters, ...) \
    void name parameters                 \
    {                                    \
        REAL(name)(__VA_ARGS__);         \
    }

#define VARIADIC(name, with_list)                           \
    int name(TIFF *t, uint32_t tag, ...)                    \
    {                                                       \
        va_list values;                                     \
        va_start(values, tag);                              \
        const int result = REAL(with_list)(t, tag, values); \
        va_end(values);                                     \
        return result;                                      \
    }

/* clang-format off */
FUNCTION(TIFFOpenOptions *, TIFFOpenOptionsAlloc, (void), )
PROCEDURE(TIFFOpenOptionsFree, (TIFFOpenOptions *o), o)
PROCEDURE(TIFFOpenOptionsSetErrorHandlerExtR,
          (TIFFOpenOptions *o, TIFFErrorHandlerExtR handler, void *user), o, handler, user)
PROCEDURE(TIFFOpenOptionsSetWarningHandlerExtR,
          (TIFFOpenOptions *o, TIFFErrorHandlerExtR handler, void *user), o, handler, user)
FUNCTION(TIFF *, TIFFClientOpenExt,
         (const char *name, const char *mode, thandle_t user, TIFFReadWriteProc read,
          TIFFReadWriteProc write, TIFFSeekProc seek, TIFFCloseProc close, TIFFSizeProc size,
          TIFFMapFileProc map, TIFFUnmapFileProc unmap, TIFFOpenOptions *o),
         name, mode, user, read, write, seek, close, size, map, unmap, o)
PROCEDURE(TIFFClose, (TIFF *t), t)

VARIADIC(TIFFGetField, TIFFVGetField)
VARIADIC(TIFFSetField, TIFFVSetField)
FUNCTION(int, TIFFUnsetField, (TIFF *t, uint32_t tag), t, tag)
FUNCTION(int, TIFFIsBigTIFF, (TIFF *t), t)
FUNCTION(int, TIFFIsCODECConfigured, (uint16_t codec), codec)
FUNCTION(int, TIFFIsTiled, (TIFF *t), t)

FUNCTION(tdir_t, TIFFNumberOfDirectories, (TIFF *t), t)
FUNCTION(int, TIFFLastDirectory, (TIFF *t), t)
FUNCTION(int, TIFFReadDirectory, (TIFF *t), t)
FUNCTION(int, TIFFRewriteDirectory, (TIFF *t), t)
FUNCTION(int, TIFFWriteDirectory, (TIFF *t), t)

FUNCTION(uint32_t, TIFFComputeStrip, (TIFF *t, uint32_t y, uint16_t s), t, y, s)
FUNCTION(uint32_t, TIFFComputeTile, (TIFF *t, uint32_t x, uint32_t y, uint32_t z, uint16_t s),
         t, x, y, z, s)
FUNCTION(tmsize_t, TIFFReadEncodedStrip, (TIFF *t, uint32_t i, void *p, tmsize_t n), t, i, p, n)
FUNCTION(tmsize_t, TIFFReadEncodedTile, (TIFF *t, uint32_t i, void *p, tmsize_t n), t, i, p, n)
FUNCTION(tmsize_t, TIFFWriteEncodedStrip, (TIFF *t, uint32_t i, void *p, tmsize_t n), t, i, p, n)
FUNCTION(int, TIFFRGBAImageOK, (TIFF *t, char why[1024]), t, why)
FUNCTION(int, TIFFReadRGBAImageOriented,
         (TIFF *t, uint32_t w, uint32_t h, uint32_t *p, int way, int stops), t, w, h, p, way, stops)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
