/* Writes inputs for fuzz_request.c into the current folder. Those named bad-* must be refused. */
#include "serve/protocol.h"

#include <stdlib.h>

static _Alignas(double) unsigned char pixels[64] = {1, 2, 3, 4, 5, 6};
static const gpuimg_atom oxygen = {8};

#define LINE(...) ((char *[]){__VA_ARGS__, NULL})
#define IMAGE(...)                    \
    {                                 \
        {                             \
            {__VA_ARGS__}, pixels, 16 \
        }                             \
    }
#define GREY IMAGE(3, 2, 1, GPUIMG_U8)
#define VOLUME(count)                                            \
    {                                                            \
        {{2, 4, 1, GPUIMG_F32}, pixels, 8},                      \
        {                                                        \
            .slices = (count), .atoms = &oxygen, .atom_count = 1 \
        }                                                        \
    }

struct seed {
    const char *name;
    char **line;
    gpuimg_host_volume input, side;
    char *live_value;
    bool is_later;
    char *build;
};

static void save(const struct seed *seed)
{
    struct wire wire = {.draft = &(struct draft){0}};
    struct side side = {.content = seed->side};
    const bool is_image = seed->input.samples.data && seed->input.volume.slices == 0;
    wire_topic(&wire, TOPIC_HELLO);
    wire_hello(&wire,
               &(struct hello){seed->build ? seed->build : "build", "0", "auto", seed->line});
    wire_sides(&wire, &(struct sides){&side, side.content.samples.data != NULL});
    wire_topic(&wire, TOPIC_ORDER);
    wire_order(&wire, &(struct order){seed->input, !seed->is_later, seed->live_value,
                                      is_image ? gpuimg_format_find("pgm") : NULL});
    FILE *file = fopen(seed->name, "wb");
    if (!file || fwrite(wire.draft->buffer, wire.draft->size, 1, file) != 1 || fclose(file) != 0) {
        perror(seed->name);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const struct seed seeds[] = {
        {"chain", LINE("echo", "--depth", "16", "+", "peek", "--label=x", "a.pgm"), GREY},
        {"generator", LINE("fill", "7", "--size", "9x9", "-f", "png")},
        {"grid", LINE("peek", "--weights", "w"), GREY, IMAGE(2, 2, 1, GPUIMG_F64)},
        {"live", LINE("cut", "--level", "-", "--tint", "t"), VOLUME(2), VOLUME(4), "5"},
        {"bad-build", LINE("echo"), GREY, .build = "other"},
        {"bad-command", LINE("serve", "--stop")},
        {"bad-help", LINE("echo", "--help"), GREY},
        {"bad-value", LINE("fill", "999")},
        {"bad-size", LINE("echo", "--max-pixels", "5"), GREY},
        {"bad-stride", LINE("echo"), IMAGE(9, 2, 2, GPUIMG_U8)},
        {"bad-maxval", LINE("echo"), IMAGE(3, 2, 1, GPUIMG_U8, 256)},
        {"bad-kind", LINE("cut"), GREY},
        {"bad-slices", LINE("cut"), VOLUME(3)},
        {"bad-grid", LINE("peek", "--weights", "w"), GREY, GREY},
        {"bad-side", LINE("peek", "--guide", "g"), GREY},
        {"bad-live", LINE("cut", "--level", "-"), VOLUME(2)},
        {"bad-sequence", LINE("echo"), GREY, .is_later = true},
    };
    for (size_t i = 0; i < COUNT(seeds); i++)
        save(&seeds[i]);
    return EXIT_SUCCESS;
}
