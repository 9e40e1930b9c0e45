/* Writes inputs for fuzz_request.c into the current folder. Those named bad-* must be refused. */
#include "serve/protocol.h"

#include <stdlib.h>

static _Alignas(double) unsigned char pixels[64] = {1, 2, 3, 4, 5, 6};
static const gpuimg_atom oxygen = {8};
static const gpuimg_column column = {"name", GPUIMG_COLUMN_TEXT, 8, pixels};

#define LINE(...) ((char *[]){__VA_ARGS__, NULL})
/* clang-format off */
#define IMAGE(...) {0, GPUIMG_IMAGE, {{__VA_ARGS__}, pixels, 16}, 1}
#define GREY IMAGE(3, 2, 1, GPUIMG_U8)
#define VOLUME(depth) \
    {0, GPUIMG_VOLUME, {{2, 2, 1, GPUIMG_F32}, pixels, 8}, depth, {.atoms = &oxygen, .atom_count = 1}}
/* clang-format on */

struct seed {
    const char *name;
    char **line;
    gpuimg_content input, side;
    char *live_value;
    bool is_later;
    char *build;
};

static void save(struct seed *seed)
{
    struct wire wire = {.buffer = &(struct message_buffer){0}};
    wire_topic(&wire, TOPIC_HELLO);
    wire_hello(&wire,
               &(struct hello){seed->build ? seed->build : "build", "0", "auto", seed->line});
    if (seed->side.kind != GPUIMG_NOTHING)
        wire_content(&wire, &seed->side);
    wire_topic(&wire, TOPIC_WORK);
    wire_work_item(&wire, &(struct work_item){NULL, !seed->is_later, seed->live_value});
    wire_content(&wire, &seed->input);
    wire_choice(&wire, false, true);
    FILE *file = fopen(seed->name, "wb");
    if (!file || fwrite(wire.buffer->bytes, wire.buffer->size, 1, file) != 1 || fclose(file) != 0) {
        perror(seed->name);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    struct seed seeds[] = {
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
        {"bad-slices", LINE("cut"), VOLUME(0)},
        {"bad-mesh", LINE("echo"), {0, GPUIMG_MESH, .mesh = {1, 0, (const float *)pixels}}},
        {"bad-table", LINE("echo"), {0, GPUIMG_TABLE, .table = {2, 1, &column}}},
        {"bad-grid", LINE("peek", "--weights", "w"), GREY, GREY},
        {"bad-side", LINE("peek", "--guide", "g"), GREY},
        {"bad-live", LINE("cut", "--level", "-"), VOLUME(2)},
        {"bad-sequence", LINE("echo"), GREY, .is_later = true},
    };
    for (size_t i = 0; i < COUNT(seeds); i++)
        save(&seeds[i]);
    return EXIT_SUCCESS;
}
