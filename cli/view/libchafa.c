#include "view/libchafa.h"

#include "util/failure.h"

#if HAVE_CHAFA

#include <chafa.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#define LIBRARY_NAME "libchafa.0.dylib"
#else
#define LIBRARY_NAME "libchafa.so.0"
#endif

#define FUNCTIONS(X)                                 \
    X(chafa_term_db_get_default)                     \
    X(chafa_term_db_detect)                          \
    X(chafa_term_db_get_fallback_info)               \
    X(chafa_term_info_have_seq)                      \
    X(chafa_term_info_supplement)                    \
    X(chafa_canvas_config_new)                       \
    X(chafa_canvas_config_unref)                     \
    X(chafa_canvas_config_set_geometry)              \
    X(chafa_canvas_config_set_cell_geometry)         \
    X(chafa_canvas_config_set_canvas_mode)           \
    X(chafa_canvas_config_set_pixel_mode)            \
    X(chafa_canvas_config_set_work_factor)           \
    X(chafa_canvas_config_set_preprocessing_enabled) \
    X(chafa_canvas_config_set_optimizations)         \
    X(chafa_canvas_new)                              \
    X(chafa_canvas_unref)                            \
    X(chafa_canvas_draw_all_pixels)                  \
    X(chafa_canvas_print)                            \
    X(g_string_free)

#undef g_string_free

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that is declared */
#define DECLARE(name) __typeof__(name) *name;
#define DESCRIBE(name) {#name, &library.name},

static struct {
    FUNCTIONS(DECLARE)
    ChafaTermInfo *terminal;
    bool has_direct_colour;
} library;

static bool find_functions(void *handle)
{
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {FUNCTIONS(DESCRIBE)};
    for (size_t i = 0; i < COUNT(functions); i++) {
        void *address = dlsym(handle, functions[i].name);
        if (!address)
            return false;
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return true;
}

static bool knows(ChafaTermSeq sequence)
{
    return library.chafa_term_info_have_seq(library.terminal, sequence);
}

gpuimg_status libchafa_load(const char *option, enum protocol *promised, gpuimg_error *error)
{
    void *handle = dlopen(LIBRARY_NAME, RTLD_LAZY);
    if (!handle || !find_functions(handle))
        return MISUSE(error, "--%s needs libchafa 1.8 or later; install it (%s)", option,
                      dlerror());
    ChafaTermDb *database = library.chafa_term_db_get_default();
    library.terminal = library.chafa_term_db_detect(database, environ);
    library.has_direct_colour = knows(CHAFA_TERM_SEQ_SET_COLOR_FGBG_DIRECT);
    *promised = knows(CHAFA_TERM_SEQ_BEGIN_KITTY_IMMEDIATE_IMAGE_V1) ? PROTOCOL_KITTY
                : knows(CHAFA_TERM_SEQ_BEGIN_ITERM2_IMAGE)           ? PROTOCOL_ITERM
                : knows(CHAFA_TERM_SEQ_BEGIN_SIXELS)                 ? PROTOCOL_SIXEL
                                                                     : PROTOCOL_BLOCKS;
    library.chafa_term_info_supplement(library.terminal,
                                       library.chafa_term_db_get_fallback_info(database));
    return GPUIMG_OK;
}

char *libchafa_encode(const struct picture *picture, struct area area, enum protocol protocol,
                      bool is_draft)
{
    static const ChafaPixelMode modes[] = {
        [PROTOCOL_BLOCKS] = CHAFA_PIXEL_MODE_SYMBOLS,
        [PROTOCOL_SIXEL] = CHAFA_PIXEL_MODE_SIXELS,
        [PROTOCOL_KITTY] = CHAFA_PIXEL_MODE_KITTY,
        [PROTOCOL_ITERM] = CHAFA_PIXEL_MODE_ITERM2,
    };
    ChafaCanvasConfig *config = library.chafa_canvas_config_new();
    library.chafa_canvas_config_set_geometry(config, area.columns, area.rows);

    /* These terminals stretch a picture over its cells, so a draft needs a quarter of the bytes. */
    const int halve = is_draft && (protocol == PROTOCOL_KITTY || protocol == PROTOCOL_ITERM);
    library.chafa_canvas_config_set_cell_geometry(config,
                                                  ((int)area.width / area.columns + halve) >> halve,
                                                  ((int)area.height / area.rows + halve) >> halve);
    library.chafa_canvas_config_set_pixel_mode(config, modes[protocol]);
    library.chafa_canvas_config_set_canvas_mode(config, protocol != PROTOCOL_BLOCKS ||
                                                                library.has_direct_colour
                                                            ? CHAFA_CANVAS_MODE_TRUECOLOR
                                                            : CHAFA_CANVAS_MODE_INDEXED_240);
    library.chafa_canvas_config_set_work_factor(config, is_draft ? 0 : 0.5F);
    library.chafa_canvas_config_set_preprocessing_enabled(config, FALSE);
    library.chafa_canvas_config_set_optimizations(config, CHAFA_OPTIMIZATION_REUSE_ATTRIBUTES);

    ChafaCanvas *canvas = library.chafa_canvas_new(config);
    library.chafa_canvas_draw_all_pixels(canvas, CHAFA_PIXEL_RGB8, picture->pixels,
                                         (int)picture->width, (int)picture->height,
                                         (int)picture->width * 3);
    GString *printed = library.chafa_canvas_print(canvas, library.terminal);
    char *text = new_text("%s", printed->str);
    library.g_string_free(printed, TRUE);
    library.chafa_canvas_unref(canvas);
    library.chafa_canvas_config_unref(config);
    return text;
}

#else

gpuimg_status libchafa_load(const char *option, enum protocol *promised, gpuimg_error *error)
{
    *promised = PROTOCOL_BLOCKS;
    return MISUSE(error, "this build of gpuimg has no --%s; build it with libchafa", option);
}

char *libchafa_encode(const struct picture *picture, struct area area, enum protocol protocol,
                      bool is_draft)
{
    (void)picture, (void)area, (void)protocol, (void)is_draft;
    return NULL;
}

#endif
