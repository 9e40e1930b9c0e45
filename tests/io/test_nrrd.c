/* NRRD files, attached and detached. */
#include "damage.h"
#include "volumes.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAIR "dimension: 3\nsizes: 1 1 2\n"
#define SIX_AXES "dimension: 6\nsizes: %s\nkinds: %s\ntype: uchar\nencoding: raw"
#define BYTES PAIR "type: uchar\n"

static const char *nrrd(const char *fields, blob data)
{
    append(save_text("NRRD0005\n%s\n\n", fields), data);
    return "text";
}

static void expect_pair(const char *path)
{
    expect_volume(read_volume(path, NULL), SHAPE(1, 1, 2), GPUIMG_U8, SAMPLES(10, 32));
}

TEST(every_type_keeps_its_values)
{
    const struct {
        const char *type, *endian;
        blob data;
        gpuimg_type becomes;
        double values[2];
    } cases[] = {
        {"signed char", "big", BLOB("\x80\x7f"), GPUIMG_F32, {-128, 127}},
        {"unsigned short", "little", BLOB("\1\2\0\xff"), GPUIMG_U16, {513, 65280}},
        {"uint16", "big", BLOB("\1\2\0\xff"), GPUIMG_U16, {258, 255}},
        {"Short", "BIG", BLOB("\xff\xfe\1\0"), GPUIMG_F32, {-2, 256}},
        {"int", "little", BLOB("\xff\xff\xff\xff\0\0\1\0"), GPUIMG_F32, {-1, 65536}},
        {"uint32_t", "big", BLOB("\x80\0\0\0\0\0\0\3"), GPUIMG_F32, {0x1p31, 3}},
        {"long long",
         "little",
         BLOB("\0\0\0\0\0\0\0\x80\5\0\0\0\0\0\0\0"),
         GPUIMG_F32,
         {-0x1p63, 5}},
        {"ulonglong", "big", BLOB("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\5"), GPUIMG_F32, {0x1p63, 5}},
        {"float", "big", BLOB("\x3f\x80\0\0\xc0\0\0\0"), GPUIMG_F32, {1, -2}},
        {"double", "big", BLOB("\x3f\xf0\0\0\0\0\0\1\xc0\0\0\0\0\0\0\0"), GPUIMG_F32, {1, -2}},
    };
    for (size_t i = 0; i < GI_COUNT(cases); i++) {
        char fields[128];
        snprintf(fields, sizeof fields, PAIR "type: %s\nendian: %s\nencoding: raw", cases[i].type,
                 cases[i].endian);
        expect_volume(
            read_volume(nrrd(fields, cases[i].data), GPUIMG_READ_PARAMS(.keep_f64 = true)),
            SHAPE(1, 1, 2), cases[i].becomes, cases[i].values);
    }
}

TEST(encodings_and_skips_lead_to_the_samples)
{
    expect_pair(nrrd(BYTES "encoding: raw\n# note\nsizes:=a key, not a field", BLOB("\n ")));
    expect_pair(nrrd(BYTES "encoding: raw\nline skip: 2\nbyteskip: 1", BLOB("a\nb\nc\n tail")));
    expect_pair(nrrd(BYTES "encoding: raw\nbyte skip: -1", BLOB("anything\n ")));
    nrrd(BYTES "encoding: gz\nline skip: 1\nbyte skip: 2", BLOB("a\n"));
    expect_pair(append_gzip("text", BLOB("xx\n "), 1));
    size_t size = 0;
    uint8_t *file = load("text", &size);
    expect_pair(append_gzip("twice.nrrd.gz", (blob){file, size}, 1));
    free(file);
    expect_volume(read_volume(nrrd(BYTES "encoding: ascii", BLOB("10,\n32")), NULL), SHAPE(1, 1, 2),
                  GPUIMG_F32, SAMPLES(10, 32));
}

static void assert_fields_place(const char *fields, double unit, const double *place)
{
    gpuimg_host_volume volume =
        read_volume(save_text("NRRD0005\n" BYTES "encoding: raw\n%s\n\nab", fields), NULL);
    assert_placed(&volume, unit, place);
    assert_false(volume.volume.is_molecular);
    gpuimg_host_volume_free(&volume);
}

TEST(the_header_places_the_grid)
{
    assert_fields_place("spacings: 0.5 NaN -2\nunits: \"mm\" \"mm\" \"cm\"", 1e-3,
                        SAMPLES(0, 0, 0, 0.5, 0, 0, 0, 1, 0, 0, 0, -20));
    assert_fields_place("spacings: 2 2 2\naxis mins: 1 1 1\ncenterings: cell node ???", 0,
                        SAMPLES(2, 1, 1, 2, 0, 0, 0, 2, 0, 0, 0, 2));
    assert_fields_place("space directions: (0,1,0) ( 2, 0.5, 0 ) (0,0,3)\nspace origin: (4,5,6)\n"
                        "space units: \"microns\" \"microns\" \"microns\"",
                        1e-6, SAMPLES(4, 5, 6, 0, 1, 0, 2, 0.5, 0, 0, 0, 3));
    gpuimg_host_volume volume = read_volume(nrrd(BYTES "encoding: raw", BLOB("ab")), NULL);
    assert_false(volume.volume.is_placed);
    assert_memory_equal(volume.volume.axes, SAMPLES(1, 0, 0, 0, 1, 0, 0, 0, 1), 9 * sizeof(double));
    gpuimg_host_volume_free(&volume);
}

static void assert_extents(const char *fields, const double *origin, const double *steps,
                           const char *warning)
{
    save_text(
        "NRRD0005\ndimension: 3\nsizes: 6 2 1\ntype: uchar\nencoding: raw\n%s\n\ntwelve bytes",
        fields);
    gpuimg_host_volume volume = read_volume("text", collecting());
    assert_placed(
        &volume, 0,
        SAMPLES(origin[0], origin[1], origin[2], steps[0], 0, 0, 0, steps[1], 0, 0, 0, steps[2]));
    assert_collected(warning);
    gpuimg_host_volume_free(&volume);
}

TEST(any_two_of_min_max_and_spacing_place_an_axis)
{
    assert_extents("axis mins: 0 8 3\naxis maxs: 50 4 3", SAMPLES(0, 8, 3), SAMPLES(10, -4, 1),
                   NULL);
    assert_extents("axismins: 0 8 3\naxismaxs: 60 4 5\ncenters: cell cell cell", SAMPLES(5, 7, 4),
                   SAMPLES(10, -2, 2), NULL);
    assert_extents("axis maxs: 50 4 nan\nspacings: 2 2 2\ncenters: node cell cell",
                   SAMPLES(40, 1, 0), SAMPLES(2, 2, 2), NULL);
    assert_extents("axis mins: 0 8 0\naxis maxs: 12 4 0\nspacings: 2 4 3", SAMPLES(1, 8, 0),
                   SAMPLES(2, -4, 3), NULL);
    assert_extents("axis mins: 0 0 0\naxis maxs: 50 1 0\nspacings: 1 1 1", SAMPLES(0, 0, 0),
                   SAMPLES(1, 1, 1), "contradicts");
    assert_extents("thicknesses: 5 5 5\nspace origin: (nan,nan,nan)\nspacings: 2 3 4\n"
                   "measurement frame: (0,1,0) (1,0,0) (0,0,1)",
                   SAMPLES(0, 0, 0), SAMPLES(2, 3, 4), NULL);
}

TEST(a_space_with_time_has_vectors_of_four)
{
    static const char *const spaces[] = {"space: RAST", "space: 3D-right-handed-time",
                                         "space dimension: 4"};
    for (size_t i = 0; i < GI_COUNT(spaces); i++) {
        save_text("NRRD0005\ndimension: 4\nsizes: 2 1 1 2\ntype: uchar\nencoding: raw\n%s\n"
                  "space directions: (0,0,0,9) (0,2,0,0) (3,0,0,0) (0,0,4,0)\n"
                  "space origin: (5,6,7,8)\nspace units: \"mm\" \"mm\" \"mm\" \"s\"\n\nabcd",
                  spaces[i]);
        gpuimg_host_volume volume = read_volume("text", GPUIMG_READ_PARAMS(.dataset = 2));
        assert_placed(&volume, 1e-3, SAMPLES(5, 6, 7, 0, 2, 0, 3, 0, 0, 0, 0, 4));
        expect_volume(volume, SHAPE(1, 1, 2), GPUIMG_U8, SAMPLES('b', 'd'));
    }
}

TEST(further_axes_count_data_sets_together)
{
    char fields[256];
    snprintf(fields, sizeof fields, SIX_AXES, "1 1 1 2 2 2", "stub space space space list time");
    expect_volume(read_volume(nrrd(fields, BLOB("abcdefgh")), GPUIMG_READ_PARAMS(.dataset = 3)),
                  SHAPE(1, 1, 2), GPUIMG_U8, SAMPLES('e', 'f'));
    snprintf(fields, sizeof fields, SIX_AXES, "2 1 1 2 2 1",
             "2-vector space space space time stub");
    assert_no_volume(nrrd(fields, BLOB("abcdefgh")), NULL, "side by side");
    expect_volume(read_volume(nrrd("dimension: 4\nsizes: 1 2 2 2\ntype: uchar\nencoding: raw",
                                   BLOB("\0\1\2\3\4\5\6\7")),
                              NULL),
                  SHAPE(2, 2, 2), GPUIMG_U8, SAMPLES(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(integers_in_text_that_floats_may_round_get_a_warning)
{
    const char *fields = PAIR "type: uint32\nencoding: ascii";
    expect_volume(read_volume(nrrd(fields, BLOB("1 16777215")), collecting()), SHAPE(1, 1, 2),
                  GPUIMG_F32, SAMPLES(1, 16777215));
    assert_collected(NULL);
    expect_volume(read_volume(nrrd(fields, BLOB("1 16777217")), collecting()), SHAPE(1, 1, 2),
                  GPUIMG_F32, SAMPLES(1, 16777216));
    assert_collected("rounded");
}

TEST(a_fourth_axis_holds_data_sets_or_complex_parts)
{
    static const struct {
        const char *field;
        gpuimg_type type;
        double values[16];
    } cases[] = {
        {"#", GPUIMG_U8, {8, 9, 10, 11, 12, 13, 14, 15}},
        {"kinds: list domain domain domain", GPUIMG_U8, {1, 3, 5, 7, 9, 11, 13, 15}},
        {"space directions: (1,0,0) none (0,1,0) (0,0,1)", GPUIMG_U8, {2, 3, 6, 7, 10, 11, 14, 15}},
        {"spacings: 1 1 nan 1", GPUIMG_U8, {4, 5, 6, 7, 12, 13, 14, 15}},
        {"kinds: complex space space space",
         GPUIMG_C64,
         {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}},
        {"kinds: space space space complex",
         GPUIMG_C64,
         {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15}},
    };
    for (size_t i = 0; i < GI_COUNT(cases); i++) {
        save_text("NRRD0005\ndimension: 4\nsizes: 2 2 2 2\ntype: uchar\nencoding: raw\n%s\n\n",
                  cases[i].field);
        append("text", BLOB("\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17"));
        const size_t last = cases[i].type == GPUIMG_U8 ? 2 : 1;
        expect_volume(read_volume("text", GPUIMG_READ_PARAMS(.dataset = last)), SHAPE(2, 2, 2),
                      cases[i].type, cases[i].values);
        assert_no_volume("text", GPUIMG_READ_PARAMS(.dataset = last + 1), "there is no data set");
    }
}

static const char *detached(const char *name)
{
    save_text("NRRD0005\n" BYTES "encoding: raw\n\ndata file: %s", name);
    assert_int_equal(rename("text", "in/a.nhdr"), 0);
    return "in/a.nhdr";
}

TEST(a_detached_header_stays_in_its_folder)
{
    assert_int_equal(mkdir("in", 0777) | mkdir("in/sub", 0777) | mkdir("inner", 0777), 0);
    save("in/sub/a b.raw", BLOB("\n "));
    save("inner/secret", BLOB("\n "));
    assert_int_equal(symlink("sub/a b.raw", "in/near") | symlink("../inner/secret", "in/far") |
                         symlink("../inner", "in/door") | mkfifo("in/fifo", 0666),
                     0);
    expect_pair(detached("./sub/a b.raw"));
    expect_pair(detached("near"));
    char *data = gpuimg_volume_data_file(detached("near"));
    assert_contains(data, "/in/sub/a b.raw");
    free(data);
    assert_null(gpuimg_volume_data_file("in/fifo"));
    assert_null(gpuimg_volume_data_file(nrrd(BYTES "encoding: raw", BLOB("ab"))));
    char absolute[PATH_MAX];
    const char *const names[] = {"../inner/secret",
                                 "sub/../../inner/secret",
                                 "far",
                                 "door/secret",
                                 "missing",
                                 "sub",
                                 "fifo",
                                 "",
                                 realpath("inner/secret", absolute)};
    for (size_t i = 0; i < GI_COUNT(names); i++)
        assert_no_volume(detached(names[i]), NULL, "inside the header's own folder");

    save("in/short", BLOB("a"));
    assert_no_volume(detached("short"), NULL, "short: the file is truncated");
    assert_no_volume(append_gzip("list", BLOB("NRRD0005\ndata file: LIST\na\n"), 1), NULL,
                     "one file");
    FILE *stream = fopen(detached("near"), "r");
    gpuimg_host_volume volume;
    assert_fails(gpuimg_read_volume_fd(fileno(stream), NULL, &volume, &error), GPUIMG_ERROR_INPUT,
                 "give the header's path");
    fclose(stream);
}

TEST(editors_change_nothing)
{
    assert_reads_alike("NRRD0004\n# note\ntype: unsigned char\n" PAIR "space: RAS\n"
                       "space directions: (0.5,0,0) (0,1,0) (0,0,1)\nencoding: ascii\n\n1.5\n2\n");
}

TEST(faults_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {BYTES "#", "lacks \"encoding\""},
        {BYTES "encoding: bzip2", "line 5: \"encoding\" is \"bzip2\"; it must be raw, gzip or"},
        {BYTES "encoding: gzip", "the data are not"},
        {BYTES "encoding: ascii", "line 7: \"ab\" is not a number"},
        {BYTES "encoding: raw\ntype: float", "lines 4 and 6"},
        {BYTES "encoding raw", "line 5 is not a field"},
        {BYTES "spacings: 1 1", "line 5: expected 3 for \"spacings\" but found 2"},
        {BYTES "spacings: 0,5 1 1", "decimal points"},
        {BYTES "space origin: (0,5,0,5,0,5)", "three dimensions"},
        {BYTES "encoding: raw\nspacings: 1 0 1", "span no volume"},
        {BYTES "encoding: raw\nspace origin: (nan,0,0)", "not finite"},
        {BYTES "encoding: raw\nline skip: 9", "truncated"},
        {BYTES "encoding: raw\nbyte skip: -2", "a count"},
        {BYTES "kinds: scalar domain domain", "is no volume"},
        {BYTES "space directions: none (1,0,0) (0,1,0)", "is no volume"},
        {BYTES "space dimension: 2", "3 for a volume"},
        {BYTES "space: LPST\nspace origin: (0,0,0)", "four dimensions"},
        {PAIR "type: short\nencoding: raw", "lacks \"endian\""},
        {PAIR "type: block", "a type such as"},
        {"dimension: 2\nsizes: 1 2", "3 for a volume"},
        {"dimension: 3\nsizes: 1 -1 2", "positive whole number"},
        {"dimension: 3\nsizes: 1 1 1\ntype: uchar\nencoding: raw", "more data follow"},
        {"dimension: 3\nsizes: 999 999 999\ntype: uchar\nencoding: raw", "but 2 follow"},
        {"dimension: 3\nsizes: 1e12 1e12 1e12\ntype: uchar\nencoding: raw", "over the limit"},
    };
    for (size_t i = 0; i < GI_COUNT(cases); i++)
        assert_no_volume(nrrd(cases[i][0], BLOB("ab")), NULL, cases[i][1]);
}

TEST(files_from_other_programs_read)
{
    gpuimg_host_volume raw = read_volume(data_path("volume/BallBinary30x30x30.nrrd"), NULL);
    gpuimg_host_volume other = read_volume(data_path("volume/BallBinary30x30x30_gz.nrrd"), NULL);
    assert_images_equal(&raw.samples, &other.samples);
    assert_true(gi_sample(&raw.samples, 15, 15 * 30 + 15, 0) == 257);
    gpuimg_host_volume_free(&raw);
    gpuimg_host_volume_free(&other);
    other = read_volume(data_path("volume/neghip.nhdr"), NULL);
    assert_file_is(data_path("volume/neghip.raw"), (blob){other.samples.data, 1 << 18});
    gpuimg_host_volume_free(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_keeps_its_values),
        cmocka_unit_test(encodings_and_skips_lead_to_the_samples),
        cmocka_unit_test(the_header_places_the_grid),
        cmocka_unit_test(any_two_of_min_max_and_spacing_place_an_axis),
        cmocka_unit_test(a_space_with_time_has_vectors_of_four),
        cmocka_unit_test(further_axes_count_data_sets_together),
        cmocka_unit_test(integers_in_text_that_floats_may_round_get_a_warning),
        cmocka_unit_test(a_fourth_axis_holds_data_sets_or_complex_parts),
        cmocka_unit_test(a_detached_header_stays_in_its_folder),
        cmocka_unit_test(editors_change_nothing),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(files_from_other_programs_read),
    };
    return RUN_SUITE(tests);
}
