#include "io/volume/nifti/header.h"

const gi_nifti_version gi_nifti_versions[] = {
    {
        .size = 348,
        .magic_offset = 344,
        .magic = "n+1",
        .pair_magic = "ni1",
        .dims = {40, GI_SIGNED, 16},
        .type = {70, GI_SIGNED, 16},
        .bits = {72, GI_SIGNED, 16},
        .spacings = {76, GI_FLOAT, 32},
        .data_offset = {108, GI_FLOAT, 32},
        .scaling = {112, GI_FLOAT, 32},
        .units = {123, GI_UNSIGNED, 8},
        .codes = {252, GI_SIGNED, 16},
        .quaternion = {256, GI_FLOAT, 32},
        .rows = {280, GI_FLOAT, 32},
    },
    {
        .size = 540,
        .magic_offset = 4,
        .magic = "n+2\0\r\n\x1a\n",
        .pair_magic = "ni2",
        .dims = {16, GI_SIGNED, 64},
        .type = {12, GI_SIGNED, 16},
        .bits = {14, GI_SIGNED, 16},
        .spacings = {104, GI_FLOAT, 64},
        .data_offset = {168, GI_SIGNED, 64},
        .scaling = {176, GI_FLOAT, 64},
        .units = {500, GI_SIGNED, 32},
        .codes = {344, GI_SIGNED, 32},
        .quaternion = {352, GI_FLOAT, 64},
        .rows = {400, GI_FLOAT, 64},
    },
};

const gi_nifti_type gi_nifti_types[] = {
    {2, {GI_UNSIGNED, 8}, 1},    {4, {GI_SIGNED, 16}, 1},     {8, {GI_SIGNED, 32}, 1},
    {16, {GI_FLOAT, 32}, 1},     {32, {GI_FLOAT, 32}, 2},     {64, {GI_FLOAT, 64}, 1},
    {128, {GI_UNSIGNED, 8}, 3},  {256, {GI_SIGNED, 8}, 1},    {512, {GI_UNSIGNED, 16}, 1},
    {768, {GI_UNSIGNED, 32}, 1}, {1024, {GI_SIGNED, 64}, 1},  {1280, {GI_UNSIGNED, 64}, 1},
    {1792, {GI_FLOAT, 64}, 2},   {2304, {GI_UNSIGNED, 8}, 4},
};

const double gi_nifti_units[] = {0, 1, 1e-3, 1e-6, 0, 0, 0, 0};
