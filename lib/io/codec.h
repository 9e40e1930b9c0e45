/* The interface of a file format (a codec), and the reader and writer that call it. */
#ifndef GI_IO_CODEC_H
#define GI_IO_CODEC_H

#include "base/metadata.h"
#include "base/status.h"
#include "io/output.h"
#include "io/source.h"

#include <gpuimg/io.h>

/* Sets of channel counts. */
enum {
    GI_GREY = 1 << 1,
    GI_GREY_ALPHA = 1 << 2,
    GI_RGB = 1 << 3,
    GI_RGB_ALPHA = 1 << 4,
    GI_ANY_CHANNELS = GI_GREY | GI_GREY_ALPHA | GI_RGB | GI_RGB_ALPHA,
};

/* Initialises a format's name and its extensions. */
#define GI_FORMAT_NAMES(main, ...)                      \
    .name = (main), .extensions = (const char *const[]) \
    {                                                   \
        __VA_ARGS__, NULL                               \
    }

struct gi_sink;

typedef struct gi_codec {
    gpuimg_format format; /* first, so that the public pointer leads back to the codec */

    /* What the format holds. The writer converts each image to fit before `write` sees it. */
    unsigned channels;
    unsigned integer_bits;     /* the widest integer sample, up to 16 */
    unsigned packed_grey_bits; /* grey may also have 1, 2 or 4 bits, up to this many */
    bool holds_maxval;
    bool holds_any_type;   /* and bands of data too */
    uint32_t longest_side; /* 0 for no limit */

    bool ignores_trailer; /* what follows an image is no error, unless it is another one */

    /* Reads the image at the source's position. On failure, the reader frees what it left. */
    gpuimg_status (*read)(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);
    gpuimg_status (*write)(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);

    /* For a format that keeps a `state` between the images of a file. */
    gpuimg_status (*finish)(gpuimg_writer *writer, gpuimg_error *error);
    void (*free_read_state)(void *state);
    void (*free_write_state)(void *state);

    /* A format that has this but no `write` holds nothing but a volume. */
    gpuimg_status (*write_volume)(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                  gpuimg_error *error);

    /* All that a format of meshes has. Without `holds_mesh`, their size has no limit. */
    bool (*holds_mesh)(const gpuimg_host_mesh *mesh);
    void (*write_mesh)(struct gi_sink *sink, const gpuimg_host_mesh *mesh);
} gi_codec;

struct gpuimg_reader {
    gi_source source;
    bool owns_fd;
    char *path; /* owned; NULL for a stream */
    gpuimg_read_params params;
    const gi_codec *codec;
    void *state;         /* while set, the codec finds the next image itself */
    size_t images;       /* read so far */
    bool ended;          /* set by a codec that knows it has read the last image */
    bool may_be_mangled; /* by a transfer as text, which leaves pixels over after the image */

    gpuimg_image held; /* an image that was read ahead, and is the next to be given */
    /* Set in a reader of volumes. It leaves the samples NULL after the last. */
    gpuimg_status (*read_volume)(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                 gpuimg_error *error);
    size_t volumes;        /* read so far; SIZE_MAX after the last, or a failure */
    gi_shared *hyperstack; /* see volume/hyperstack.h */
    gi_shared *times;      /* the format's own state, while further volumes follow */
};

/* The time points that a writer of volumes has been given. */
typedef struct gi_time_series {
    bool is_open;         /* the first volume was one of several time points */
    size_t last;          /* the index in its source of the latest */
    double interval;      /* in seconds; 0 if not known */
    gpuimg_layout layout; /* of each */
    size_t slices;
    gi_shared *stack; /* for TIFF */
} gi_time_series;

struct gpuimg_writer {
    gi_output output;
    gpuimg_write_params params;
    const gi_codec *codec;
    void *state;
    size_t images;         /* written so far */
    bool ended;            /* committed, or spoilt by a failed write */
    bool is_gzip;          /* the name of a volume's file asks for it */
    gi_shared *hyperstack; /* see volume/hyperstack.h */
    gi_time_series times;
};

static inline const gi_codec *gi_codec_of(const gpuimg_format *format)
{
    return (const gi_codec *)format;
}

/* Finds a format in a table by one of its extensions. */
const gpuimg_format *gi_format_among(const gi_codec *table, size_t count, const char *name);

/* The codec for the bytes at the source's position, which stays; NULL if there is none. */
const gi_codec *gi_codec_recognise(gi_source *source);

/* Explains why gi_codec_recognise found none. The source is of no use afterwards. */
gpuimg_status gi_codec_unrecognised(gi_source *source, gpuimg_error *error);

/* The kind of PNM that holds this layout with the least change. */
const gi_codec *gi_codec_for_pnm(const gpuimg_layout *layout);

/* Refuses a format that this build left out. */
gpuimg_status gi_codec_check(const gi_codec *codec, gpuimg_status status, gpuimg_error *error);

/* Opens a file of any content: the reader has no codec yet. */
gpuimg_status gi_reader_open_any(const char *path, const gpuimg_read_params *params,
                                 gpuimg_reader **reader, gpuimg_error *error);
gpuimg_status gi_reader_open_any_fd(int fd, const gpuimg_read_params *params,
                                    gpuimg_reader **reader, gpuimg_error *error);

/* If a gzip stream comes next, the reader goes on with what that holds. */
gpuimg_status gi_reader_unzip(gpuimg_reader *reader, gpuimg_error *error);

/* Lets a gzip stream expand by what so many pixels can need, as checking the limits does too. */
void gi_reader_allow_pixels(const gpuimg_reader *reader, uint64_t pixels);

/* Sets `read_volume` if the mode and the file call for it. */
gpuimg_status gi_reader_find_volumes(gpuimg_reader *reader, gpuimg_error *error);

/* Finds the first image's codec. */
gpuimg_status gi_reader_recognise(gpuimg_reader *reader, gpuimg_error *error);

/* Passes a status on, and puts a file's name before the message of a failure. */
gpuimg_status gi_name_file(const char *name, gpuimg_status status, gpuimg_error *error);

/* Reads the only image of an open file. */
gpuimg_status gi_reader_only_image(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);

/* Passes a decoder's status on, unless the true cause is that the system failed to read. */
gpuimg_status gi_reader_status(const gpuimg_reader *reader, gpuimg_status status,
                               gpuimg_error *error);

/* Refuses what a header declares if it is malformed or has too many pixels. */
gpuimg_status gi_reader_check_limits(const gpuimg_reader *reader, const gpuimg_layout *layout,
                                     gpuimg_error *error);

#define GI_BAD_FILE(error, ...) GI_FAIL(error, GPUIMG_ERROR_INPUT, __VA_ARGS__)

#define GI_TRUNCATED(error, part) GI_BAD_FILE(error, "the file is truncated: it ends in its " part)

/* For a header that promises more pixels than the file could hold, however well compressed. */
#define GI_TOO_SHORT(error, layout)                                                 \
    GI_BAD_FILE(error, "the file is truncated: it is too short for %zux%zu pixels", \
                (layout)->width, (layout)->height)

#endif
