#include "expr/functions.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

static bool are_real(gi_scalar a, gi_scalar b)
{
    return cimagl(a) == 0 && cimagl(b) == 0;
}

static gi_scalar add(gi_scalar a, gi_scalar b)
{
    return a + b;
}

static gi_scalar subtract(gi_scalar a, gi_scalar b)
{
    return a - b;
}

static gi_scalar negate(gi_scalar a)
{
    return -a;
}

/* Complex arithmetic would give a real infinity an imaginary NaN. */
static gi_scalar multiply(gi_scalar a, gi_scalar b)
{
    return are_real(a, b) ? creall(a) * creall(b) : a * b;
}

static gi_scalar divide(gi_scalar a, gi_scalar b)
{
    return are_real(a, b) ? creall(a) / creall(b) : a / b;
}

static gi_scalar modulo(gi_scalar a, gi_scalar b)
{
    return are_real(a, b) ? creall(a) - creall(b) * floorl(creall(a) / creall(b)) : NAN;
}

/* Small whole powers are products, so that i^2 is exactly -1. */
static gi_scalar power(gi_scalar a, gi_scalar b)
{
    const bool is_whole = b == rintl(creall(b));
    if (are_real(a, b) && (creall(a) >= 0 || is_whole))
        return powl(creall(a), creall(b));
    if (!is_whole || cabsl(b) > 64)
        return cpowl(a, b);
    gi_scalar result = 1;
    for (int left = (int)cabsl(b); left > 0; left--)
        result *= a;
    return creall(b) < 0 ? 1 / result : result;
}

static gi_scalar minimum(gi_scalar a, gi_scalar b)
{
    return !are_real(a, b) || isnan(creall(a)) ? NAN : creall(a) < creall(b) ? a : b;
}

static gi_scalar maximum(gi_scalar a, gi_scalar b)
{
    return -minimum(-a, -b);
}

static gi_scalar modulus(gi_scalar a)
{
    return cabsl(a);
}

static gi_scalar real_part(gi_scalar a)
{
    return creall(a);
}

static gi_scalar imaginary_part(gi_scalar a)
{
    return cimagl(a);
}

static gi_scalar round_down(gi_scalar a)
{
    return floorl(creall(a)) + I * floorl(cimagl(a));
}

static gi_scalar round_up(gi_scalar a)
{
    return -round_down(-a);
}

#define EXPONENTIAL GI_NEEDS_EXPONENTIAL, 120
#define INVERSE GI_NEEDS_INVERSE, 200
#define ORDERED(result) "if_ordered($1, $2, " result ")"
#define COMPARED(test) ORDERED("truth_of(" test ")")
#define SCALED_LOG(factor) "product(complex_log($1), widened(pair_of(" factor ", 0)))"

#define SPECIAL(part, instructions) GI_NEEDS_##part, instructions, .prefers_brackets = true
#define ON_REALS(code) "as_real_number(" code ")"
#define UNARY(call, end) ON_REALS(call "from_real($1)" end), call "$1" end
#define BINARY(call, end) ON_REALS(call "from_real($1), from_real($2)" end), call "$1, $2" end
#define BESSEL(kind)                                         \
    ON_REALS("complex_bessel(" kind ", $1, from_real($2))"), \
        "complex_bessel(" kind ", as_real_number($1), $2)", SPECIAL(BESSEL, 20000)

/* clang-format off */
const gi_function gi_functions[] = {
    [GI_ADD] = {"+", 2, "$1 + $2", "sum($1, $2)", .binary = add},
    [GI_SUBTRACT] = {"-", 2, "$1 - $2", "difference($1, $2)", .binary = subtract},
    [GI_NEGATE] = {"-", 1, "-$1", "negative($1)", .unary = negate},
    [GI_MULTIPLY] = {"*", 2, "$1 * $2", "product($1, $2)", .binary = multiply},
    [GI_DIVIDE] = {"/", 2, "$1 / $2", "quotient($1, $2)", .binary = divide},
    [GI_MODULO] = {"mod", 2, "modulo($1, $2)",
                   "from_real(modulo(as_real_number($1), as_real_number($2)))", .binary = modulo},
    [GI_POWER] = {"pow power", 2, "real_power($1, $2)", "complex_power($1, $2)", EXPONENTIAL,
                  .binary = power},
    [GI_LESS] = {"<", 2, "truth($1 < $2)", COMPARED("is_less($1, $2)")},
    [GI_AT_MOST] = {"<=", 2, "truth($1 <= $2)", COMPARED("!is_less($2, $1)")},
    [GI_GREATER] = {">", 2, "truth($1 > $2)", COMPARED("is_less($2, $1)")},
    [GI_AT_LEAST] = {">=", 2, "truth($1 >= $2)", COMPARED("!is_less($1, $2)")},
    [GI_EQUAL] = {"==", 2, "truth($1 == $2)", "either(difference($1, $2), ZERO, ONE)"},
    [GI_UNEQUAL] = {"!=", 2, "truth($1 != $2)", "either(difference($1, $2), ONE, ZERO)"},
    [GI_AND] = {"&", 2, "truth(($1 != 0) & ($2 != 0))", "either($1, either($2, ONE, ZERO), ZERO)"},
    [GI_OR] = {"||", 2, "truth(($1 != 0) | ($2 != 0))", "either($1, ONE, either($2, ONE, ZERO))"},
    [GI_NOT] = {"!", 1, "truth($1 == 0)", "either($1, ZERO, ONE)"},
    [GI_ABS] = {"abs", 1, "fabs($1)", "modulus($1)", .unary = modulus},
    [GI_ROOT] = {"sqrt", 1, "sqrt($1)", "root($1)", .unary = csqrtl},
    [GI_EXP] = {"exp", 1, "exp($1)", "complex_exp($1)", EXPONENTIAL, cexpl},
    [GI_FACTORIAL] = {"factorial", 1, "tgamma($1 + 1)", "complex_gamma(sum($1, ONE))",
                      GI_NEEDS_GAMMA, 400},
    [GI_MINIMUM] = {"min", 2, "minimum($1, $2)", ORDERED("number_if(is_less($1, $2), $1, $2)"),
                    .binary = minimum},
    [GI_MAXIMUM] = {"max", 2, "maximum($1, $2)", ORDERED("number_if(is_less($1, $2), $2, $1)"),
                    .binary = maximum},
    [GI_CLAMP] = {"clamp clip", 3, "minimum(maximum($1, $2), $3)", NULL},
    [GI_LOG] = {"log ln", 1, "log($1)", "complex_log($1)", EXPONENTIAL, clogl},
    [GI_DIFF] = {"diff", 1, .prefers_brackets = true},

    {"re real", 1, "$1", "real_part($1)", .unary = real_part},
    {"im imag", 1, "0", "imaginary_part($1)", .unary = imaginary_part},
    {"conj conjugate", 1, "$1", "conjugate($1)", .unary = conjl},
    {"arg angle phase", 1, "$1 == $1 ? MATH(PI) * truth($1 < 0) : $1", "argument($1)"},
    {"sign sgn", 1, "$1 == $1 ? sign($1) : $1", "signum($1)"},
    {"floor", 1, "floor($1)", "ROUNDED(floor, $1)", .unary = round_down},
    {"ceil", 1, "ceil($1)", "ROUNDED(ceil, $1)", .unary = round_up},
    {"round", 1, "round($1)", "ROUNDED(round, $1)"},
    {"if where", 3, "$1 != 0 ? $2 : $3", "either($1, $2, $3)"},
    {"mix lerp", 3, "$1 * (1 - $3) + $2 * $3", "sum($1, product(difference($2, $1), $3))"},
    {"hypot", 2, "hypot($1, $2)", NULL},
    {"atan2 arctan2", 2, "atan2($1, $2)", ORDERED("argument(sum($2, mirrored($1)))")},

    {"log2", 1, "log2($1)", SCALED_LOG("MATH(LOG2E)"), EXPONENTIAL},
    {"log10", 1, "log10($1)", SCALED_LOG("MATH(LOG10E)"), EXPONENTIAL},

    {"sin", 1, "sin($1)", "complex_sin($1)", EXPONENTIAL, csinl},
    {"cos", 1, "cos($1)", "complex_cos($1)", EXPONENTIAL, ccosl},
    {"tan", 1, "tan($1)", "complex_tan($1)", EXPONENTIAL, ctanl},
    {"csc cosec", 1, "1 / sin($1)", "reciprocal(complex_sin($1))", EXPONENTIAL},
    {"sec", 1, "1 / cos($1)", "reciprocal(complex_cos($1))", EXPONENTIAL},
    {"cot", 1, "1 / tan($1)", "reciprocal(complex_tan($1))", EXPONENTIAL},
    {"sinc", 1, "$1 == 0 ? 1 : sin($1) / $1", "either($1, quotient(complex_sin($1), $1), ONE)",
     EXPONENTIAL},
    {"sinh", 1, "sinh($1)", "complex_sinh($1)", EXPONENTIAL, csinhl},
    {"cosh", 1, "cosh($1)", "complex_cosh($1)", EXPONENTIAL, ccoshl},
    {"tanh", 1, "tanh($1)", "complex_tanh($1)", EXPONENTIAL, ctanhl},
    {"csch", 1, "1 / sinh($1)", "reciprocal(complex_sinh($1))", EXPONENTIAL},
    {"sech", 1, "1 / cosh($1)", "reciprocal(complex_cosh($1))", EXPONENTIAL},
    {"coth", 1, "1 / tanh($1)", "reciprocal(complex_tanh($1))", EXPONENTIAL},

    {"asin arcsin", 1, "asin($1)", "complex_asin($1)", INVERSE, casinl},
    {"acos arccos", 1, "acos($1)", "complex_acos($1)", INVERSE, cacosl},
    {"atan arctan", 1, "atan($1)", "complex_atan($1)", INVERSE, catanl},
    {"acsc arccsc", 1, "asin(1 / $1)", "complex_asin(reciprocal($1))", INVERSE},
    {"asec arcsec", 1, "acos(1 / $1)", "complex_acos(reciprocal($1))", INVERSE},
    {"acot arccot", 1, "atan(1 / $1)", "complex_atan(reciprocal($1))", INVERSE},
    {"asinh arcsinh arsinh", 1, "asinh($1)", "complex_asinh($1)", INVERSE, casinhl},
    {"acosh arccosh arcosh", 1, "acosh($1)", "complex_acosh($1)", INVERSE, cacoshl},
    {"atanh arctanh artanh", 1, "atanh($1)", "complex_atanh($1)", INVERSE, catanhl},
    {"acsch arccsch arcsch", 1, "asinh(1 / $1)", "complex_asinh(reciprocal($1))", INVERSE},
    {"asech arcsech arsech", 1, "acosh(1 / $1)", "complex_acosh(reciprocal($1))", INVERSE},
    {"acoth arccoth arcoth", 1, "atanh(1 / $1)", "complex_atanh(reciprocal($1))", INVERSE},

    {"gamma", 1, "tgamma($1)", "complex_gamma($1)", GI_NEEDS_GAMMA, 400},
    {"zeta", 1, "as_real_number(complex_zeta(from_real($1)))", "complex_zeta($1)",
     GI_NEEDS_ZETA, 3000},
    {"erf", 1, "erf($1)", "complex_erf($1)", GI_NEEDS_ERF, 400},
    {"erfc", 1, "erfc($1)", "complex_erfc($1)", GI_NEEDS_ERF, 400},
    {"erfi", 1, "as_real_number(mirrored(complex_erf(mirrored(from_real($1)))))",
     "mirrored(complex_erf(mirrored($1)))", GI_NEEDS_ERF, 400},
    {"lambertw W", 1, "as_real_number(complex_lambert(from_real($1), 0))",
     "complex_lambert($1, 0)", GI_NEEDS_LAMBERT, 800},
    {"lambertw W", 2, "as_real_number(complex_lambert(from_real($1), $2))",
     "complex_lambert($1, as_real_number($2))", GI_NEEDS_LAMBERT, 800},

    {"loggamma", 1, UNARY("complex_log_gamma(", ")"), SPECIAL(POLYGAMMA, 700)},
    {"digamma", 1, UNARY("complex_digamma(", ")"), SPECIAL(POLYGAMMA, 600)},
    {"beta", 2, BINARY("complex_beta(", ")"), SPECIAL(POLYGAMMA, 1300)},
    {"eta altzeta", 1, UNARY("complex_eta(", ")"), SPECIAL(ZETA_FAMILY, 3400)},
    {"xi", 1, UNARY("complex_xi(", ")"), SPECIAL(ZETA_FAMILY, 3600)},
    {"expint", 1, UNARY("complex_expint(ONE, ", ")"), SPECIAL(EXPINT, 20000)},
    {"expint", 2, BINARY("complex_expint(", ")"), SPECIAL(EXPINT, 20000)},
    {"ei", 1, UNARY("complex_ei(", ")"), SPECIAL(EXPINT, 20000)},
    {"polylog", 2, BINARY("complex_polylog(", ")"), SPECIAL(EXPINT, 50000)},
    {"besselj", 2, BESSEL("BESSEL_J")},
    {"bessely", 2, BESSEL("BESSEL_Y")},
    {"besseli", 2, BESSEL("BESSEL_I")},
    {"besselk", 2, BESSEL("BESSEL_K")},
    {"airyai", 1, UNARY("complex_airy(false, false, ", ")"), SPECIAL(BESSEL, 20000)},
    {"airybi", 1, UNARY("complex_airy(true, false, ", ")"), SPECIAL(BESSEL, 20000)},
    {"ellipk", 1, UNARY("complex_ellipk(false, ", ")"), SPECIAL(ELLIPTIC, 4000)},
    {"sn", 2, BINARY("complex_jacobi(", ").sn"), SPECIAL(ELLIPTIC, 7000)},
    {"cn", 2, BINARY("complex_jacobi(", ").cn"), SPECIAL(ELLIPTIC, 7000)},
    {"dn", 2, BINARY("complex_jacobi(", ").dn"), SPECIAL(ELLIPTIC, 7000)},
    {"jtheta", 3, ON_REALS("complex_theta(false, $1, from_real($2), from_real($3))"),
     "complex_theta(false, as_real_number($1), $2, $3)", SPECIAL(MODULAR, 3000)},
    {"wp", 2, NULL, "complex_weierstrass(false, $1, $2)", SPECIAL(MODULAR, 2500)},
    {"kleinj", 1, NULL, "complex_klein(false, $1)", SPECIAL(MODULAR, 700)},

    {"sum", 1, .summary = GI_SUMMARY_SUM},
    {"mean", 1, .summary = GI_SUMMARY_MEAN},
    {"var", 1, .summary = GI_SUMMARY_VARIANCE},
    {"std", 1, .summary = GI_SUMMARY_DEVIATION},
    {"min", 1, .summary = GI_SUMMARY_MIN},
    {"max", 1, .summary = GI_SUMMARY_MAX},
    {"norm", 1, .summary = GI_SUMMARY_NORM},
    {"norm", 2, .summary = GI_SUMMARY_NORM},
    {"median", 1, .summary = GI_SUMMARY_MEDIAN},
    {"percentile", 2, .summary = GI_SUMMARY_PERCENTILE},
    {"otsu", 1, .summary = GI_SUMMARY_OTSU},
    {0},
};
/* clang-format on */
