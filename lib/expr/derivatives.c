#include "expr/derivatives.h"

#include "base/size.h"

#include <string.h>

#define TIMES(factor) "product($4, " factor ")"
#define OVER(divisor) "quotient($4, " divisor ")"
#define MINUS(code) "negative(" code ")"
#define SQUARE(code) "whole_power(" code ", 2)"
#define REAL(value) "from_real(" value ")"
#define BELL(exponent) "product(" REAL("MATH(2_SQRTPI)") ", complex_exp(" exponent "))"

#define BETA(argument) \
    TIMES("product($5, difference(complex_digamma(" argument "), complex_digamma(sum($1, $2))))")
#define JACOBI(a, b) "product(complex_jacobi($1, $2)." a ", complex_jacobi($1, $2)." b ")"
#define BESSEL(kind)                                                                  \
    {                                                                                 \
        UNKNOWN, TIMES("complex_bessel_derivative(" kind ", as_real_number($1), $2)") \
    }

/* For an order or a parameter, by which there is no derivative here unless it stays constant. */
#define UNKNOWN "either($4, UNDEFINED, ZERO)"

/* An inverse function's rule is in terms of its value, which keeps it on the same branch. */
/* clang-format off */
static const struct {
    const char *name; /* the first of those in gi_functions */
    unsigned arity;
    const char *codes[3];
    unsigned needs; /* beyond the function's own */
} rules[] = {
    {"+", 2, {"$4", "$4"}},
    {"-", 2, {"$4", MINUS("$4")}},
    {"-", 1, {MINUS("$4")}},
    {"*", 2, {TIMES("$2"), TIMES("$1")}},
    {"/", 2, {OVER("$2"), MINUS(TIMES("quotient($5, $2)"))}},
    {"mod", 2, {"$4", TIMES("quotient(difference($5, $1), $2)")}},
    {"pow", 2, {TIMES("quotient(product($5, $2), $1)"), TIMES("product($5, complex_log($1))")}},
    {"abs", 1, {"real_part(" TIMES("conjugate(signum($1))") ")"}},
    {"sqrt", 1, {OVER("sum($5, $5)")}},
    {"exp", 1, {TIMES("$5")}},
    {"min", 2, {"number_if(is_less($1, $2), $4, ZERO)", "number_if(is_less($1, $2), ZERO, $4)"}},
    {"max", 2, {"number_if(is_less($1, $2), ZERO, $4)", "number_if(is_less($1, $2), $4, ZERO)"}},

    {"re", 1, {"real_part($4)"}},
    {"im", 1, {"imaginary_part($4)"}},
    {"conj", 1, {"conjugate($4)"}},
    {"arg", 1, {"imaginary_part(" OVER("$1") ")"}},
    {"sign", 1, {"product($5, mirrored(imaginary_part(" OVER("$1") ")))"}},
    {"if", 3, {NULL, "either($1, $4, ZERO)", "either($1, ZERO, $4)"}},
    {"mix", 3, {TIMES("difference(ONE, $3)"), TIMES("$3"), TIMES("difference($2, $1)")}},
    {"atan2", 2, {"real_part(" OVER("sum($2, mirrored($1))") ")",
                  "imaginary_part(" OVER("sum($2, mirrored($1))") ")"}},

    {"log", 1, {OVER("$1")}},
    {"log2", 1, {OVER("product($1, " REAL("MATH(LN2)") ")")}},
    {"log10", 1, {OVER("product($1, " REAL("MATH(LN10)") ")")}},

    {"sin", 1, {TIMES("complex_cos($1)")}},
    {"cos", 1, {MINUS(TIMES("complex_sin($1)"))}},
    {"tan", 1, {OVER(SQUARE("complex_cos($1)"))}},
    {"csc", 1, {MINUS(TIMES("quotient($5, complex_tan($1))"))}},
    {"sec", 1, {TIMES("product($5, complex_tan($1))")}},
    {"cot", 1, {MINUS(OVER(SQUARE("complex_sin($1)")))}},
    {"sinc", 1, {TIMES("either($1, quotient(difference(complex_cos($1), $5), $1), ZERO)")}},
    {"sinh", 1, {TIMES("complex_cosh($1)")}},
    {"cosh", 1, {TIMES("complex_sinh($1)")}},
    {"tanh", 1, {OVER(SQUARE("complex_cosh($1)"))}},
    {"csch", 1, {MINUS(TIMES("quotient($5, complex_tanh($1))"))}},
    {"sech", 1, {MINUS(TIMES("product($5, complex_tanh($1))"))}},
    {"coth", 1, {MINUS(OVER(SQUARE("complex_sinh($1)")))}},

    {"asin", 1, {OVER("complex_cos($5)")}},
    {"acos", 1, {MINUS(OVER("complex_sin($5)"))}},
    {"atan", 1, {OVER("sum(ONE, " SQUARE("$1") ")")}},
    {"acsc", 1, {MINUS(TIMES("quotient(complex_tan($5), $1)"))}},
    {"asec", 1, {OVER("product(complex_tan($5), $1)")}},
    {"acot", 1, {MINUS(OVER("sum(ONE, " SQUARE("$1") ")"))}},
    {"asinh", 1, {OVER("complex_cosh($5)")}},
    {"acosh", 1, {OVER("complex_sinh($5)")}},
    {"atanh", 1, {OVER("difference(ONE, " SQUARE("$1") ")")}},
    {"acsch", 1, {MINUS(TIMES("quotient(complex_tanh($5), $1)"))}},
    {"asech", 1, {MINUS(OVER("product(complex_tanh($5), $1)"))}},
    {"acoth", 1, {OVER("difference(ONE, " SQUARE("$1") ")")}},

    {"factorial", 1, {TIMES("product($5, complex_digamma(sum($1, ONE)))")}, GI_NEEDS_POLYGAMMA},
    {"gamma", 1, {TIMES("product($5, complex_digamma($1))")}, GI_NEEDS_POLYGAMMA},
    {"zeta", 1, {TIMES("complex_zeta_derivative($1)")}, GI_NEEDS_ZETA_FAMILY},
    {"erf", 1, {TIMES(BELL(MINUS(SQUARE("$1"))))}},
    {"erfc", 1, {MINUS(TIMES(BELL(MINUS(SQUARE("$1")))))}},
    {"erfi", 1, {TIMES(BELL(SQUARE("$1")))}},
    {"lambertw", 1, {OVER("sum($1, complex_exp($5))")}},
    {"lambertw", 2, {OVER("sum($1, complex_exp($5))")}},

    {"loggamma", 1, {TIMES("complex_digamma($1)")}},
    {"digamma", 1, {TIMES("complex_trigamma($1)")}},
    {"beta", 2, {BETA("$1"), BETA("$2")}},
    {"eta", 1, {TIMES("complex_eta_derivative($1)")}},
    {"xi", 1, {TIMES("complex_xi_derivative($1)")}},
    {"expint", 1, {MINUS(TIMES("quotient(complex_exp(negative($1)), $1)"))}},
    {"expint", 2, {UNKNOWN, MINUS(TIMES("complex_expint(difference($1, ONE), $2)"))}},
    {"ei", 1, {TIMES("quotient(complex_exp($1), $1)")}},
    {"polylog", 2,
     {UNKNOWN, TIMES("either($2, quotient(complex_polylog(difference($1, ONE), $2), $2), ONE)")}},
    {"besselj", 2, BESSEL("BESSEL_J")},
    {"bessely", 2, BESSEL("BESSEL_Y")},
    {"besseli", 2, BESSEL("BESSEL_I")},
    {"besselk", 2, BESSEL("BESSEL_K")},
    {"airyai", 1, {TIMES("complex_airy(false, true, $1)")}},
    {"airybi", 1, {TIMES("complex_airy(true, true, $1)")}},
    {"ellipk", 1, {TIMES("complex_ellipk(true, $1)")}},
    {"sn", 2, {TIMES(JACOBI("cn", "dn")), UNKNOWN}},
    {"cn", 2, {MINUS(TIMES(JACOBI("sn", "dn"))), UNKNOWN}},
    {"dn", 2, {MINUS(TIMES("product($2, " JACOBI("sn", "cn") ")")), UNKNOWN}},
    {"jtheta", 3, {NULL, TIMES("complex_theta(true, as_real_number($1), $2, $3)"), UNKNOWN}},
    {"wp", 2, {TIMES("complex_weierstrass(true, $1, $2)"), UNKNOWN}},
    {"kleinj", 1, {TIMES("complex_klein(true, $1)")}},
};
/* clang-format on */

const char *gi_derivative_code(const gi_function *function, size_t argument, unsigned *needs)
{
    const size_t length = strcspn(function->names, " ");
    for (size_t i = 0; i < GI_COUNT(rules); i++)
        if (rules[i].arity == function->arity && strlen(rules[i].name) == length &&
            strncmp(rules[i].name, function->names, length) == 0) {
            *needs |= rules[i].needs;
            return rules[i].codes[argument];
        }
    return NULL;
}
