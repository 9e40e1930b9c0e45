/* Each node becomes one statement that defines a value, v1, v2 and so on, from earlier ones. */
#include "expr/generate.h"

#include "expr/derivatives.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_INLINED = 64, /* nodes */
    LARGEST_UNROLLED_POWER = 16,
    MAX_LOOSE_FACTORS = 16,
};

typedef struct generator {
    const gi_expr *expr;
    const gi_values *values;
    bool is_complex;
    const char *type;
    gi_code *code;
    FILE *out;
    unsigned needs;
    int value_count;
    int states[GI_EXPR_MAX_LOOPS];      /* the value that each iteration carries along */
    int derivatives[GI_EXPR_MAX_LOOPS]; /* and its derivative */
    bool are_variables_constant;        /* within a derivative by the state of an iteration */
} generator;

/* The statements form one macro. */
GI_PRINTF(2) static void line(generator *g, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(" \\\n    ", g->out);
    vfprintf(g->out, format, arguments);
    va_end(arguments);
}

/* Defines a new value by code with $1, $2 and $3 for the values in `operands`. */
static int define(generator *g, const char *type, const char *code, const int *operands)
{
    line(g, "%s v%d = ", type, ++g->value_count);
    for (; *code; code++) {
        if (*code == '$' && operands)
            fprintf(g->out, "v%d", operands[*++code - '1']);
        else
            fputc(*code, g->out);
    }
    fputc(';', g->out);
    return g->value_count;
}

static const char *code_of(generator *g, const gi_function *function)
{
    const char *code = g->is_complex ? function->complex_code : function->real_code;
    if (g->is_complex || strstr(code, "from_real"))
        g->needs |= function->needs;
    return code;
}

static bool is_known_to_host(const gi_node *node)
{
    return !(node->depends & (GI_ON_DEVICE | GI_ON_COUNTERS));
}

static gi_scalar value_of(const generator *g, const gi_node *node)
{
    return gi_expr_value(g->expr, node, g->values);
}

/* Passes three numbers to the kernel, where they are the x, y and z of a new value. */
static int pass(generator *g, long double x, long double y, long double z)
{
    const long double parts[] = {x, y, z};
    for (size_t i = 0, at = 4 * g->code->number_count; i < 3; i++, at++) {
        if (g->expr->dialect->has_doubles)
            ((double *)g->code->numbers)[at] = (double)parts[i];
        else
            ((float *)g->code->numbers)[at] = (float)parts[i];
    }
    line(g, "scalar4 v%d = numbers[%zu];", ++g->value_count, g->code->number_count++);
    return g->value_count;
}

/* As a `number` of kernels/expr/complex.cl. */
static int pass_wide(generator *g, gi_scalar value)
{
    const long double x = creall(value);
    const long double y = cimagl(value);
    if (isinf(x) || isinf(y))
        return pass(g, isinf(x) ? copysignl(1, x) : 0, isinf(x) ? 0 : copysignl(1, y), INFINITY);
    if (value == 0)
        return pass(g, 1, 0, -INFINITY);
    const long double e = logbl(fabsl(x) + fabsl(y));
    return pass(g, x / exp2l(e), y / exp2l(e), e);
}

static int emit_constant(generator *g, gi_scalar value)
{
    if (!g->is_complex)
        return define(g, "real", "$1.x", (int[]){pass(g, creall(value), 0, 0)});
    return define(g, "number", "number_of(pair_of($1.x, $1.y), $1.z)",
                  (int[]){pass_wide(g, value)});
}

/* Trees are recursive, and the parser bounds their size. NOLINTBEGIN(misc-no-recursion) */

static int emit(generator *g, const gi_node *node);
static int emit_diff(generator *g, const gi_node *node);

static bool is_sum(const gi_node *node)
{
    return gi_is_call_of(node, GI_ADD) || gi_is_call_of(node, GI_SUBTRACT);
}

/* Whether it is a sum of inputs, which cannot overflow and so needs no exponent of its own. */
static bool is_plain(const generator *g, const gi_node *node)
{
    if (!node->depends) {
        const long double size = cabsl(value_of(g, node));
        return size == 0 || (size <= GI_EXPR_LARGEST_INPUT && size * GI_EXPR_LARGEST_INPUT >= 1);
    }
    if (is_sum(node))
        return is_plain(g, node->operands[1]) && is_plain(g, node->operands[0]);
    return node->kind == GI_NODE_VARIABLE || node->kind == GI_NODE_COUNTER ||
           node->kind == GI_NODE_PARAMETER;
}

/* A `pair` in a complex dialect; in a real one it takes only variables and counters. */
static int emit_plain(generator *g, const gi_node *node)
{
    const char *type = g->is_complex ? "pair" : "real";
    if (is_known_to_host(node)) {
        const gi_scalar value = value_of(g, node);
        return define(g, type, "pair_of($1.x, $1.y)",
                      (int[]){pass(g, creall(value), cimagl(value), 0)});
    }
    if (node->kind == GI_NODE_VARIABLE)
        return define(g, type, node->variable->code, NULL);
    if (node->kind == GI_NODE_COUNTER)
        return define(g, type, g->is_complex ? "pair_of($1, 0)" : "$1", &g->states[node->index]);
    const int a = emit_plain(g, node->operands[0]);
    const int b = emit_plain(g, node->operands[1]);
    return define(g, type,
                  gi_is_call_of(node, GI_ADD) ? "pair_sum($1, $2)" : "pair_difference($1, $2)",
                  (int[]){a, b});
}

static bool is_whole_constant(const generator *g, const gi_node *node, long double minimum)
{
    const gi_scalar value = node->depends ? NAN : value_of(g, node);
    return value == rintl(creall(value)) && creall(value) >= minimum && creall(value) <= 1e6;
}

/* Whether it is a whole number that all points share, whatever the parameters. */
static bool is_whole(const generator *g, const gi_node *node)
{
    if (!node->depends)
        return is_whole_constant(g, node, -1e6);
    if (gi_is_call_of(node, GI_NEGATE))
        return is_whole(g, node->operands[0]);
    if (gi_is_call_of(node, GI_POWER))
        return is_whole(g, node->operands[0]) && is_whole_constant(g, node->operands[1], 0);
    if (is_sum(node) || gi_is_call_of(node, GI_MULTIPLY))
        return is_whole(g, node->operands[0]) && is_whole(g, node->operands[1]);
    return node->kind == GI_NODE_COUNTER;
}

/* An `int`, for a node that all points share. */
static int emit_whole(generator *g, const gi_node *node)
{
    if (node->kind == GI_NODE_COUNTER)
        return g->states[node->index];
    if (is_known_to_host(node))
        return define(g, "int", "whole($1.x)", (int[]){pass(g, creall(value_of(g, node)), 0, 0)});
    return define(g, "int", g->is_complex ? "whole(narrowed($1).x)" : "whole($1)",
                  (int[]){emit(g, node)});
}

/* A small fixed exponent stands in the code, so that the compiler unrolls its squarings. */
static int emit_exponent(generator *g, const gi_node *exponent)
{
    if (exponent->depends || cabsl(value_of(g, exponent)) > LARGEST_UNROLLED_POWER)
        return emit_whole(g, exponent);
    line(g, "int v%d = %d;", ++g->value_count, (int)creall(value_of(g, exponent)));
    return g->value_count;
}

static bool is_whole_power(const generator *g, const gi_node *node)
{
    return gi_is_call_of(node, GI_POWER) && is_whole(g, node->operands[1]);
}

static int emit_whole_power(generator *g, const gi_node *node)
{
    const int base = emit(g, node->operands[0]);
    return define(g, g->type, g->is_complex ? "whole_power($1, $2)" : "real_whole_power($1, $2)",
                  (int[]){base, emit_exponent(g, node->operands[1])});
}

static bool is_product(const gi_node *node)
{
    return gi_is_call_of(node, GI_MULTIPLY) || gi_is_call_of(node, GI_DIVIDE);
}

/* A run of complex products is rescaled once, not at each step. Adds its length to `*factors`. */
static int emit_loose(generator *g, const gi_node *node, int *factors)
{
    if (!is_product(node) || is_known_to_host(node)) {
        ++*factors;
        return emit(g, node);
    }
    int own = 0;
    const int a = emit_loose(g, node->operands[0], &own);
    const int b = emit_loose(g, node->operands[1], &own);
    const char *code =
        gi_is_call_of(node, GI_DIVIDE) ? "loose_quotient($1, $2)" : "loose_product($1, $2)";
    const int loose = define(g, "number", code, (int[]){a, b});
    *factors += own > MAX_LOOSE_FACTORS ? 1 : own;
    return own > MAX_LOOSE_FACTORS ? define(g, "number", "tightened($1)", &loose) : loose;
}

static int emit_call(generator *g, const gi_node *node)
{
    if (gi_is_call_of(node, GI_DIFF))
        return emit_diff(g, node);
    if (g->is_complex && is_product(node))
        return define(g, "number", "tightened($1)", (int[]){emit_loose(g, node, &(int){0})});
    if (is_whole_power(g, node))
        return emit_whole_power(g, node);
    int operands[3] = {0};
    for (size_t i = 0; i < node->function->arity; i++)
        operands[i] = emit(g, node->operands[i]);
    return define(g, g->type, code_of(g, node->function), operands);
}

/* The host has checked the bounds; the second test holds even where floats round them otherwise. */
static int open_loop(generator *g, int first, int last)
{
    const int k = ++g->value_count;
    line(g, "for (int v%d = v%d; v%d <= v%d && v%d - v%d < %d; v%d++) {", k, first, k, last, k,
         first, GI_EXPR_MAX_STEPS, k);
    return k;
}

static int emit_series(generator *g, const gi_node *node)
{
    const int first = emit_whole(g, node->operands[0]);
    const int last = emit_whole(g, node->operands[1]);
    const int total = emit_constant(g, node->function == &gi_functions[GI_MULTIPLY]);
    g->states[node->index] = open_loop(g, first, last);
    const int term = emit(g, node->operands[2]);
    line(g, "v%d = v%d; }", total,
         define(g, g->type, code_of(g, node->function), (int[]){total, term}));
    return total;
}

static int emit_iteration(generator *g, const gi_node *node)
{
    const int state = define(g, g->type, "$1", (int[]){emit(g, node->operands[0])});
    const int count = emit_whole(g, node->operands[1]);
    open_loop(g, define(g, "int", "1", NULL), count);
    g->states[node->index] = state;
    line(g, "v%d = v%d; }", state, emit(g, node->operands[2]));
    return state;
}

static int emit(generator *g, const gi_node *node)
{
    if (is_known_to_host(node))
        return emit_constant(g, value_of(g, node));
    if (g->is_complex && is_plain(g, node))
        return define(g, "number", "widened($1)", (int[]){emit_plain(g, node)});
    switch (node->kind) {
    case GI_NODE_CALL:
        return emit_call(g, node);
    case GI_NODE_SERIES:
        return emit_series(g, node);
    case GI_NODE_ITERATION:
        return emit_iteration(g, node);
    case GI_NODE_STATE:
        return g->states[node->index];
    default:
        return emit_plain(g, node);
    }
}

/* With derivatives, each node defines a second value by the chain rule, unless that would be zero.
 */
typedef struct dual {
    int value, derivative;
} dual;

static dual emit_dual(generator *g, const gi_node *node);

static dual apply(generator *g, const gi_function *function, const dual operands[3])
{
    int values[5] = {operands[0].value, operands[1].value, operands[2].value};
    dual result = {values[4] = define(g, "number", code_of(g, function), values)};
    if (function->own_derivative)
        result.derivative = define(g, "number", function->own_derivative, values);
    for (size_t i = 0; i < function->arity; i++) {
        values[3] = operands[i].derivative;
        const char *code =
            operands[i].derivative ? gi_derivative_code(function, i, &g->needs) : NULL;
        if (!code)
            continue;
        const int term = define(g, "number", code, values);
        result.derivative =
            result.derivative ? define(g, "number", "sum($1, $2)", (int[]){result.derivative, term})
                              : term;
    }
    return result;
}

static dual emit_dual_call(generator *g, const gi_node *node)
{
    dual operands[3] = {emit_dual(g, node->operands[0])};
    if (is_whole_power(g, node)) {
        const int values[] = {operands[0].value, emit_exponent(g, node->operands[1]),
                              operands[0].derivative};
        const char *derivative = "product(whole_power($1, $2 - 1), product(from_real($2), $3))";
        return (dual){define(g, "number", "whole_power($1, $2)", values),
                      operands[0].derivative ? define(g, "number", derivative, values) : 0};
    }
    for (size_t i = 1; i < node->function->arity; i++)
        operands[i] = emit_dual(g, node->operands[i]);
    return apply(g, node->function, operands);
}

/* A copy, whose derivative is a value even if it is zero. */
static dual copy_of(generator *g, dual d)
{
    const int value = define(g, "number", "$1", &d.value);
    return (dual){value, define(g, "number", d.derivative ? "$1" : "ZERO", &d.derivative)};
}

static dual close_dual_loop(generator *g, dual state, dual next)
{
    next = copy_of(g, next);
    line(g, "v%d = v%d; v%d = v%d; }", state.value, next.value, state.derivative, next.derivative);
    return state;
}

static dual emit_dual_series(generator *g, const gi_node *node)
{
    const int first = emit_whole(g, node->operands[0]);
    const int last = emit_whole(g, node->operands[1]);
    dual operands[3] = {
        copy_of(g, (dual){emit_constant(g, node->function == &gi_functions[GI_MULTIPLY])})};
    g->states[node->index] = open_loop(g, first, last);
    operands[1] = emit_dual(g, node->operands[2]);
    return close_dual_loop(g, operands[0], apply(g, node->function, operands));
}

static dual emit_dual_iteration(generator *g, const gi_node *node)
{
    const dual state = copy_of(g, emit_dual(g, node->operands[0]));
    const int count = emit_whole(g, node->operands[1]);
    open_loop(g, define(g, "int", "1", NULL), count);
    g->states[node->index] = state.value;
    g->derivatives[node->index] = state.derivative;
    return close_dual_loop(g, state, emit_dual(g, node->operands[2]));
}

static dual emit_dual(generator *g, const gi_node *node)
{
    if (!(node->depends & GI_ON_DEVICE))
        return (dual){emit(g, node)};
    switch (node->kind) {
    case GI_NODE_CALL:
        return emit_dual_call(g, node);
    case GI_NODE_SERIES:
        return emit_dual_series(g, node);
    case GI_NODE_ITERATION:
        return emit_dual_iteration(g, node);
    case GI_NODE_STATE:
        return (dual){g->states[node->index], g->derivatives[node->index]};
    default: {
        if (g->are_variables_constant)
            return (dual){emit(g, node)};
        const int derivative = define(g, "pair", node->variable->derivative, NULL);
        const int value = emit(g, node);
        return (dual){value, define(g, "number", "widened($1)", &derivative)};
    }
    }
}

static int emit_diff(generator *g, const gi_node *node)
{
    memset(g->derivatives, 0, sizeof g->derivatives);
    g->are_variables_constant = node->index > 0;
    if (node->index > 0)
        g->derivatives[node->index - 1] = define(g, "number", "ONE", NULL);
    g->needs |= GI_NEEDS_EXPONENTIAL;
    return copy_of(g, emit_dual(g, node->operands[0])).derivative;
}

/* NOLINTEND(misc-no-recursion) */

static void emit_body(generator *g, const gi_node *root)
{
    if (!g->expr->dialect->has_derivatives) {
        line(g, "return v%d;", emit(g, root));
        return;
    }
    const dual result = copy_of(g, emit_dual(g, root));
    line(g, "*derivative = v%d; return v%d;", result.derivative, result.value);
    g->needs |= GI_NEEDS_EXPONENTIAL;
}

gpuimg_status gi_expr_generate(const gi_expr *expr, const gi_node *root, const gi_values *values,
                               gi_code *code, gpuimg_error *error)
{
    const bool is_complex = expr->dialect->is_complex;
    size_t length = 0;
    *code = (gi_code){.numbers = calloc(root->size + 1, 4 * sizeof(double)), .number_count = 1};
    FILE *out = code->numbers ? open_memstream(&code->macros, &length) : NULL;
    if (!out)
        return GI_NO_MEMORY(error);

    generator g = {expr,
                   values,
                   is_complex,
                   is_complex ? "number" : "real",
                   code,
                   out,
                   .needs = is_complex ? GI_NEEDS_COMPLEX : 0};
    fputs("#define EXPRESSION", out);
    emit_body(&g, root);
    const bool is_long = expr->dialect->has_derivatives || root->size > LONGEST_INLINED ||
                         (root->depends & GI_ON_DIFF) ||
                         (g.needs & GI_NEEDS_SPECIAL) == GI_NEEDS_SPECIAL;
    fprintf(out, "\n#define NEEDS %u\n#define IS_LONG %d\n#define DOUBLES %d\n", g.needs, is_long,
            expr->dialect->has_doubles);
    const bool has_failed = ferror(out);
    return fclose(out) != 0 || has_failed ? GI_NO_MEMORY(error) : GPUIMG_OK;
}

void gi_code_free(gi_code *code)
{
    free(code->macros);
    free(code->numbers);
    *code = (gi_code){0};
}
