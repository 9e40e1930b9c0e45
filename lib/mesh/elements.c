#include "mesh/elements.h"

#include "base/size.h"

/* In picometres, after Pyykkö and Atsumi, "Molecular single-bond covalent radii for elements
 * 1-118". */
// clang-format off
static const uint8_t radii[] = {
     32,  46,
    133, 102,  85,  75,  71,  63,  64,  67,
    155, 139, 126, 116, 111, 103,  99,  96,
    196, 171, 148, 136, 134, 122, 119, 116, 111, 110, 112, 118, 124, 121, 121, 116, 114, 117,
    210, 185, 163, 154, 147, 138, 128, 125, 125, 120, 128, 136, 142, 140, 140, 136, 133, 131,
    232, 196, 180, 163, 176, 174, 173, 172, 168, 169, 168, 167, 166, 165, 164, 170,
              162, 152, 146, 137, 131, 129, 122, 123, 124, 133, 144, 144, 151, 145, 147, 142,
    223, 201, 186, 175, 169, 170, 171, 172, 166, 166,
};
// clang-format on

double gi_covalent_radius(int element)
{
    return radii[gi_min((size_t)element, GI_COUNT(radii)) - 1] / 100.0;
}

/* The hues that chemists expect. Any other element is drawn as a metal. */
uint32_t gi_element_colour(int element)
{
    static const uint32_t colours[] = {
        [1] = 0xf2f2f2,  [2] = 0xc8f0f0,  [3] = 0xb878e8,  [5] = 0xf0b0a8,  [6] = 0x606468,
        [7] = 0x3858e0,  [8] = 0xe02820,  [9] = 0x90d858,  [10] = 0xa8e0f0, [11] = 0xa060e0,
        [12] = 0x80d830, [14] = 0xe0c098, [15] = 0xf08820, [16] = 0xf0d830, [17] = 0x38c838,
        [18] = 0x80d0e0, [19] = 0x8848c8, [20] = 0x50c050, [26] = 0xd06838, [29] = 0xc07838,
        [34] = 0xf0a018, [35] = 0xa03028, [53] = 0x882090, [79] = 0xf0c830,
    };
    return (size_t)element < GI_COUNT(colours) && colours[element] ? colours[element] : 0xa8b0c0;
}
