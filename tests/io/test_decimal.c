/* Floats as text, with the C library as the other side. */
#include "fixtures.h"

#include "base/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static void assert_scans(const char *text, float wanted, size_t length)
{
    float found = 0;
    bool is_whole = false;
    assert_ptr_equal(gi_scan_float(text, &found, &is_whole), text + length);
    if (found != wanted || !signbit(found) != !signbit(wanted))
        fail_msg("%s gives %a, not %a", text, found, wanted);
}

static float random_float(uint64_t *seed)
{
    const uint32_t bits = (random_next(seed) << 16 ^ random_next(seed)) % 0x7f7fffff;
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

TEST(numbers_near_the_middle_of_two_floats_round_correctly)
{
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        const float low = random_float(&seed);
        char text[200];
        snprintf(text, sizeof text, "%.*e", i % 50 ? i % 25 : 120,
                 (i % 3 ? 0.5 : -0.5) * ((double)low + nextafterf(low, INFINITY)));
        assert_scans(text, strtof(text, NULL), strlen(text));
    }
}

TEST(fortran_spellings_read)
{
    assert_scans("0.33004-101 ", 0, 11);
    assert_scans("0.33004+101", INFINITY, 11);
    assert_scans("0.5-003-1.0", 0.5e-3F, 7);
    assert_scans("0.5-101.5", 0.5F, 3);
    assert_scans("5-101", 5, 1);
    assert_scans("-5.1E-018-5.1E-018", -5.1e-18F, 9);
    assert_scans("1.0D-3", 1e-3F, 6);
    assert_scans("+.5", 0.5F, 3);
    assert_scans("-0.", -0.0F, 3);
    assert_scans("-Infinity", -INFINITY, 9);
    assert_scans("1e99999999999", INFINITY, 13);
    assert_scans("0e99999999999", 0, 13);
    assert_scans("1e+", 1, 1);
    static const char *const others[] = {"", ".", "-", "e5", "--1", "in"};
    for (size_t i = 0; i < GI_COUNT(others); i++)
        assert_null(gi_scan_float(others[i], &(float){0}, &(bool){0}));
}

static void assert_prints(float number, const char *wanted)
{
    char text[GI_FLOAT_TEXT_SIZE];
    assert_int_equal(*gi_print_float(text, number), '\0');
    if (wanted)
        assert_string_equal(text, wanted);
    if (strtof(text, NULL) != number || (float)strtod(text, NULL) != number)
        fail_msg("%a is printed as %s", number, text);
}

TEST(printed_floats_read_back)
{
    assert_prints(-0.1F, "-0.1");
    assert_prints(1200, "1200");
    assert_prints(0.00125F, "0.00125");
    assert_prints(1e20F, "1e20");
    assert_prints(0, "0");
    assert_prints(FLT_MAX, NULL);
    for (int exponent = -149; exponent < 128; exponent++)
        assert_prints(ldexpf(1, exponent), NULL);
    uint64_t seed = 2;
    for (int i = 0; i < 300000; i++)
        assert_prints(random_float(&seed), NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_near_the_middle_of_two_floats_round_correctly),
        cmocka_unit_test(fortran_spellings_read),
        cmocka_unit_test(printed_floats_read_back),
    };
    return RUN_SUITE(tests);
}
