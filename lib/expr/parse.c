/*
 * Recursive descent, from the loosest binding to the tightest:
 *
 *   either      both {or both}
 *   both        negation {and negation}
 *   negation    not negation | comparison
 *   comparison  sum {< sum}
 *   sum         term {+ term}
 *   term        factor {* factor | power}
 *   factor      - factor | power
 *   power       atom {! | superscript} [^ factor]
 *   atom        number | name | call | loop | ( either ) | bar either bar
 *
 * Each function returns NULL once a fault has been described.
 */
#include "expr/parse.h"

#include "base/size.h"
#include "expr/fold.h"
#include "expr/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const gi_text *text;
    gi_expr *expr;
    gi_scope scope;
    gi_token token;
    gi_token_kind previous;
    int depth;
    bool is_in_bars;    /* so a bar after a value closes them */
    size_t exponent_at; /* where the last exponent began */
} parser;

typedef const gi_node *node;

#define FAULT(p, at, ...) (gi_text_fault((p)->text, at, __VA_ARGS__), (node)NULL)

/* For "%.*s". */
#define SPELLING(p, token) \
    (int)gi_min((token).end - (token).at, 40), (p)->text->characters + (token).at

static gi_token token_after(const parser *p, gi_token token)
{
    return gi_token_at(p->text->characters, token.end);
}

static void advance(parser *p)
{
    p->previous = p->token.kind;
    p->token = token_after(p, p->token);
}

static bool take(parser *p, gi_token_kind kind)
{
    const bool found = p->token.kind == kind;
    if (found)
        advance(p);
    return found;
}

static bool is_sign(const parser *p, gi_operator first, gi_operator last)
{
    return p->token.kind == GI_TOKEN_OPERATOR && p->token.sign >= first && p->token.sign <= last;
}

static gi_token take_sign(parser *p)
{
    const gi_token sign = p->token;
    advance(p);
    return sign;
}

/* Explains the token in hand, which is not what was `expected`. */
static node unexpected(const parser *p, const char *expected)
{
    const gi_token t = p->token;
    if (t.kind == GI_TOKEN_END)
        return FAULT(p, t.at, "%s is missing at the end", expected);
    if (t.kind == GI_TOKEN_STRAY)
        return FAULT(p, t.at, "this character has no meaning; see gpuimg-expressions(7)");
    if (t.kind == GI_TOKEN_TOO_LARGE)
        return FAULT(p, t.at, "this number is too large or too long; write it as a power of 10");
    if (t.kind == GI_TOKEN_EQUALS)
        return FAULT(p, t.at, "a single = is out of place here; == compares");
    return FAULT(p, t.at, "expected %s, not '%.*s'", expected, SPELLING(p, t));
}

static node add(parser *p, gi_node made)
{
    const node added = gi_expr_add(p->expr, made);
    return added ? added : FAULT(p, made.at, "there are more than %d operations", GI_EXPR_LONGEST);
}

static node number(parser *p, size_t at, gi_scalar value)
{
    return add(p, (gi_node){GI_NODE_NUMBER, at, value});
}

static node unary(parser *p, size_t at, gi_operator sign, node a)
{
    return a ? add(p, (gi_node){GI_NODE_CALL, at, .function = &gi_functions[sign], {a}}) : NULL;
}

static node binary(parser *p, size_t at, gi_operator sign, node a, node b)
{
    if (!a || !b)
        return NULL;
    if (sign == GI_POWER && a->kind == GI_NODE_NUMBER && a->number == M_El)
        return unary(p, at, GI_EXP, b);
    return add(p, (gi_node){GI_NODE_CALL, at, .function = &gi_functions[sign], {a, b}});
}

static gi_meaning meaning_in_hand(const parser *p)
{
    return gi_meaning_of(&p->scope, &p->token, token_after(p, p->token).kind == GI_TOKEN_OPEN);
}

/* Outside bars, two bars after a value mean "or". */
static bool is_double_bar(const parser *p)
{
    return p->token.kind == GI_TOKEN_BAR && !p->is_in_bars &&
           p->text->characters[p->token.end] == '|';
}

/* Whether a factor follows with no sign before it. */
static bool is_juxtaposed(const parser *p)
{
    const gi_token_kind kind = p->token.kind;
    return kind == GI_TOKEN_NUMBER || kind == GI_TOKEN_WORD || kind == GI_TOKEN_OPEN ||
           is_sign(p, GI_ROOT, GI_ROOT) ||
           (kind == GI_TOKEN_BAR && !p->is_in_bars && !is_double_bar(p));
}

/* The grammar is recursive, and `nested` bounds its depth. NOLINTBEGIN(misc-no-recursion) */

static node either(parser *p);
static node factor(parser *p);

static node nested(parser *p, node (*rule)(parser *))
{
    if (p->depth == GI_EXPR_DEEPEST)
        return FAULT(p, p->token.at, "this is nested more than %d deep", GI_EXPR_DEEPEST);
    p->depth++;
    const node result = rule(p);
    p->depth--;
    return result;
}

static node enclosed(parser *p, bool is_in_bars)
{
    const bool was_in_bars = p->is_in_bars;
    p->is_in_bars = is_in_bars;
    const node result = nested(p, either);
    p->is_in_bars = was_in_bars;
    return result;
}

/* Takes the partner of the bracket at byte `open`, and passes `inside` on. */
static node closed(parser *p, size_t open, node inside)
{
    const char *characters = p->text->characters;
    const char partner[] = {'\'', strchr("()[]{}||", characters[open])[1], '\'', '\0'};
    if (!inside)
        return NULL;
    if (p->token.kind == GI_TOKEN_END)
        return FAULT(p, open, "this '%c' is never closed", characters[open]);
    if (characters[p->token.at] != partner[1])
        return unexpected(p, partner);
    advance(p);
    return inside;
}

static node times_next(parser *p, node product)
{
    const size_t at = p->token.at;
    if (p->token.kind == GI_TOKEN_NUMBER && p->previous == GI_TOKEN_NUMBER)
        return FAULT(p, at, "two numbers stand side by side; put an operator between them");
    return binary(p, at, GI_MULTIPLY, product, factor(p));
}

/* As in "sin 2z cos z": the numbers and names up to the next function, sign or bracket. */
static node bare_argument(parser *p)
{
    node product = factor(p);
    while (product &&
           (p->token.kind == GI_TOKEN_NUMBER ||
            (p->token.kind == GI_TOKEN_WORD && meaning_in_hand(p).kind == GI_MEANS_VALUE)))
        product = times_next(p, product);
    return product;
}

/* ^x or a superscript, with `power` left NULL if there is neither. Returns false for a fault. */
static bool take_exponent(parser *p, node *power)
{
    const gi_token t = p->token;
    if (take(p, GI_TOKEN_SUPERSCRIPT)) {
        *power = number(p, t.at, t.number);
    } else if (is_sign(p, GI_POWER, GI_POWER)) {
        advance(p);
        p->exponent_at = (is_sign(p, GI_ADD, GI_SUBTRACT) ? token_after(p, p->token) : p->token).at;
        *power = nested(p, factor);
    } else {
        return true;
    }
    return *power != NULL;
}

static node summary(parser *p, gi_node made)
{
    const node power = made.operands[1];
    if (made.operands[0]->open_loops)
        return FAULT(p, made.at, "a statistic of the whole image cannot change within a loop");
    if (power && (power->depends & ~GI_ON_PARAMETERS))
        return FAULT(p, power->at, "%s must be a constant",
                     made.function->summary == GI_SUMMARY_NORM ? "the power of a norm"
                                                               : "the percentage");
    if (p->expr->summary_count == GI_EXPR_MAX_SUMMARIES)
        return FAULT(p, made.at, "there are more than %d statistics of the whole image",
                     GI_EXPR_MAX_SUMMARIES);
    made.kind = GI_NODE_SUMMARY;
    made.index = p->expr->summary_count++;
    return add(p, made);
}

/* The derivative is by the innermost iteration's state that the operand uses, or else the variable.
 */
static node derivative(parser *p, gi_node made)
{
    if (made.operands[0]->depends & GI_ON_DIFF)
        return FAULT(p, made.at, "diff cannot hold another diff; write the inner derivative out");
    for (size_t depth = 0; depth < p->scope.depth; depth++)
        if (p->scope.loops[depth].kind == GI_NODE_STATE &&
            made.operands[0]->open_loops & 1U << depth)
            made.index = depth + 1;
    return add(p, made);
}

static node applied(parser *p, gi_token name, gi_node made, unsigned count)
{
    const gi_function *named = made.function;
    made.function = gi_overload(p->scope.dialect, named, count);
    if (!made.function)
        return FAULT(p, name.at, "%.*s takes %u argument%s, not %u", SPELLING(p, name),
                     named->arity, named->arity == 1 ? "" : "s", count);
    if (gi_is_call_of(&made, GI_DIFF))
        return derivative(p, made);
    return made.function->summary ? summary(p, made) : add(p, made);
}

/* The minimum and maximum take any number of arguments, two at a time. */
static node arguments(parser *p, gi_token name, gi_node made)
{
    const bool takes_many =
        made.function == &gi_functions[GI_MINIMUM] || made.function == &gi_functions[GI_MAXIMUM];
    const size_t open = take_sign(p).at;
    unsigned count = 0;
    node last = NULL;
    do {
        if (takes_many && count == 2) {
            made.operands[0] = add(p, made);
            count = 1;
        }
        last = count && !made.operands[0] ? NULL : enclosed(p, false);
        if (count < GI_COUNT(made.operands))
            made.operands[count] = last;
        count++;
    } while (last && take(p, GI_TOKEN_COMMA));
    return closed(p, open, last) ? applied(p, name, made, count) : NULL;
}

/* sin(z), sin z, or sin^2 z. */
static node call(parser *p, gi_token name, const gi_function *function)
{
    node power = NULL;
    if (!take_exponent(p, &power))
        return NULL;
    if (power && !power->depends && gi_expr_value(p->expr, power, NULL) == -1)
        return FAULT(
            p, name.at,
            "a function to the power -1 is ambiguous; write 1/%.*s(...), or name its inverse",
            SPELLING(p, name));

    gi_node made = {GI_NODE_CALL, name.at, .function = function};
    node result = NULL;
    if (p->token.kind == GI_TOKEN_OPEN) {
        result = arguments(p, name, made);
    } else if (is_juxtaposed(p) || p->token.kind == GI_TOKEN_BAR ||
               is_sign(p, GI_SUBTRACT, GI_SUBTRACT)) {
        made.operands[0] = nested(p, bare_argument);
        result = made.operands[0] ? applied(p, name, made, 1) : NULL;
    } else {
        return FAULT(p, name.at, "%.*s is a function; give it an argument in brackets",
                     SPELLING(p, name));
    }
    return power ? binary(p, name.at, GI_POWER, result, power) : result;
}

/* A loop's bound, and what must follow it. The host checks bounds, so it must know their values. */
static node bound(parser *p, gi_token_kind follower)
{
    const size_t at = p->token.at;
    const node value = enclosed(p, false);
    if (value && (value->depends & (GI_ON_DEVICE | GI_ON_SUMMARIES)))
        return FAULT(p, at,
                     "a loop's bounds must be plain arithmetic on numbers, parameters and the "
                     "counters of outer loops");
    if (!value || take(p, follower) || take(p, GI_TOKEN_COMMA))
        return value;
    return unexpected(p, follower == GI_TOKEN_RANGE ? "'..'" : "','");
}

/* The last operand of a loop, in which `name` has the meaning `kind`. */
static node body(parser *p, gi_node made, size_t open, gi_token name, gi_node_kind kind)
{
    gi_scope *scope = &p->scope;
    if (scope->depth == GI_EXPR_MAX_LOOPS)
        return FAULT(p, made.at, "loops are nested more than %d deep", GI_EXPR_MAX_LOOPS);
    made.index = scope->depth++;
    scope->loops[made.index].name = name;
    scope->loops[made.index].kind = kind;
    made.operands[2] = closed(p, open, enclosed(p, false));
    scope->depth--;
    return made.operands[2] ? add(p, made) : NULL;
}

/* Whether "(name =" follows. */
static bool opens_binding(const parser *p)
{
    const gi_token name = token_after(p, p->token);
    return p->token.kind == GI_TOKEN_OPEN && name.kind == GI_TOKEN_WORD &&
           token_after(p, name).kind == GI_TOKEN_EQUALS;
}

/* Takes "name =". */
static gi_token take_binding(parser *p)
{
    const gi_token name = take_sign(p);
    advance(p);
    return name;
}

static node series(parser *p, gi_token keyword, gi_operator sign)
{
    if (!opens_binding(p))
        return FAULT(p, keyword.at, "write this as %.*s(k=1..10, TERM)", SPELLING(p, keyword));
    const size_t open = take_sign(p).at;
    const gi_token name = take_binding(p);
    gi_node made = {GI_NODE_SERIES, keyword.at, .function = &gi_functions[sign]};
    made.operands[0] = bound(p, GI_TOKEN_RANGE);
    made.operands[1] = made.operands[0] ? bound(p, GI_TOKEN_COMMA) : NULL;
    return made.operands[1] ? body(p, made, open, name, GI_NODE_COUNTER) : NULL;
}

/* iterate(w=START, COUNT, STEP), or iterate(COUNT, STEP) on the first variable. */
static node iteration(parser *p, gi_token keyword)
{
    const gi_variable *first = p->scope.dialect->variables;
    if (p->token.kind != GI_TOKEN_OPEN || !first)
        return FAULT(p, keyword.at, "write this as iterate(w=START, COUNT, STEP)");
    const bool has_start = opens_binding(p);
    const size_t open = take_sign(p).at;
    gi_node made = {GI_NODE_ITERATION, keyword.at};
    gi_token name = p->scope.alias;
    if (has_start) {
        name = take_binding(p);
        made.operands[0] = enclosed(p, false);
        if (made.operands[0] && !take(p, GI_TOKEN_COMMA))
            return unexpected(p, "','");
    } else {
        if (name.length == 0)
            name = (gi_token){GI_TOKEN_WORD, .word = first->name, .length = strlen(first->name)};
        made.operands[0] = add(p, gi_meaning_of(&p->scope, &name, false).leaf);
    }
    made.operands[1] = made.operands[0] ? bound(p, GI_TOKEN_COMMA) : NULL;
    return made.operands[1] ? body(p, made, open, name, GI_NODE_STATE) : NULL;
}

static node unknown(const parser *p)
{
    const gi_token t = p->token;
    const char *advice = p->scope.dialect->advice;
    if (t.length > 1 && token_after(p, t).kind == GI_TOKEN_OPEN)
        return FAULT(p, t.at, "unknown function '%.*s'; gpuimg-expressions(7) lists them",
                     SPELLING(p, t));
    return FAULT(p, t.at, "unknown name '%.*s'; %s", SPELLING(p, t), advice);
}

static node word(parser *p)
{
    gi_meaning meaning = meaning_in_hand(p);
    if (!meaning.kind)
        return unknown(p);
    if (meaning.length < p->token.length) {
        if (p->token.at == p->exponent_at && meaning.kind == GI_MEANS_VALUE)
            return FAULT(p, p->token.at,
                         "it is unclear how much of '%.*s' is the exponent; put that in brackets",
                         SPELLING(p, p->token));
        p->token.end = p->token.at + meaning.length;
    }
    const gi_token name = take_sign(p);
    meaning.leaf.at = name.at;
    if (meaning.kind == GI_MEANS_VALUE)
        return add(p, meaning.leaf);
    if (meaning.function && !(meaning.kind == GI_MEANS_SUM && opens_binding(p)))
        return call(p, name, meaning.function);
    if (meaning.kind == GI_MEANS_ITERATION)
        return iteration(p, name);
    return series(p, name, meaning.kind == GI_MEANS_SUM ? GI_ADD : GI_MULTIPLY);
}

static node atom(parser *p)
{
    const gi_token t = p->token;
    if (t.kind == GI_TOKEN_WORD)
        return word(p);
    if (take(p, GI_TOKEN_NUMBER))
        return number(p, t.at, t.number);
    if (take(p, GI_TOKEN_OPEN))
        return closed(p, t.at, enclosed(p, false));
    if (take(p, GI_TOKEN_BAR))
        return unary(p, t.at, GI_ABS, closed(p, t.at, enclosed(p, true)));
    return unexpected(p, "a value");
}

static node power(parser *p)
{
    node base = atom(p);
    if (base && is_sign(p, GI_FACTORIAL, GI_FACTORIAL))
        base = unary(p, take_sign(p).at, GI_FACTORIAL, base);
    const size_t at = p->token.at;
    node exponent = NULL;
    if (!base || !take_exponent(p, &exponent))
        return NULL;
    return exponent ? binary(p, at, GI_POWER, base, exponent) : base;
}

static node factor(parser *p)
{
    if (!is_sign(p, GI_ADD, GI_SUBTRACT) && !is_sign(p, GI_ROOT, GI_ROOT))
        return power(p);
    const gi_token t = take_sign(p);
    const node operand = nested(p, factor);
    return t.sign == GI_ADD ? operand
                            : unary(p, t.at, t.sign == GI_ROOT ? GI_ROOT : GI_NEGATE, operand);
}

static node term(parser *p)
{
    node result = factor(p);
    while (result && (is_juxtaposed(p) || is_sign(p, GI_MULTIPLY, GI_MODULO))) {
        if (is_juxtaposed(p)) {
            result = times_next(p, result);
        } else {
            const gi_token t = take_sign(p);
            result = binary(p, t.at, t.sign, result, factor(p));
        }
    }
    return result;
}

/* Operands of `rule`, joined from the left by the signs from `first` to `last`. */
static node chain(parser *p, node (*rule)(parser *), gi_operator first, gi_operator last)
{
    node result = rule(p);
    while (result && is_sign(p, first, last)) {
        const gi_token t = take_sign(p);
        result = binary(p, t.at, t.sign, result, rule(p));
    }
    return result;
}

static node sum(parser *p)
{
    return chain(p, term, GI_ADD, GI_SUBTRACT);
}

/* a < b < c means a < b and b < c. */
static node comparison(parser *p)
{
    node left = sum(p);
    node result = left;
    for (bool is_first = true; result && is_sign(p, GI_LESS, GI_UNEQUAL); is_first = false) {
        const gi_token t = take_sign(p);
        const node right = sum(p);
        const node link = binary(p, t.at, t.sign, left, right);
        result = is_first ? link : binary(p, t.at, GI_AND, result, link);
        left = right;
    }
    return result;
}

static node negation(parser *p)
{
    if (!is_sign(p, GI_NOT, GI_NOT) && !is_sign(p, GI_FACTORIAL, GI_FACTORIAL))
        return comparison(p);
    const size_t at = take_sign(p).at;
    return unary(p, at, GI_NOT, nested(p, negation));
}

static node both(parser *p)
{
    return chain(p, negation, GI_AND, GI_AND);
}

static node either(parser *p)
{
    node result = both(p);
    while (result && (is_sign(p, GI_OR, GI_OR) || is_double_bar(p))) {
        p->token.end += is_double_bar(p);
        const size_t at = take_sign(p).at;
        result = binary(p, at, GI_OR, result, both(p));
    }
    return result;
}

/* NOLINTEND(misc-no-recursion) */

/* Passes over "f(z) =", "f(x, y) =", "w =" or "z ->". A lone argument names the first variable. */
static void skip_head(parser *p)
{
    const parser before = *p;
    gi_token argument = {0};
    if (!take(p, GI_TOKEN_WORD))
        return;
    if (take(p, GI_TOKEN_ARROW)) {
        p->scope.alias = before.token;
        return;
    }
    bool is_head = gi_meaning_of(&p->scope, &before.token, true).kind != GI_MEANS_VALUE;
    if (take(p, GI_TOKEN_OPEN)) {
        argument = p->token;
        while (take(p, GI_TOKEN_WORD) && take(p, GI_TOKEN_COMMA))
            argument.length = 0;
        is_head = take(p, GI_TOKEN_CLOSE);
    }
    if (is_head && take(p, GI_TOKEN_EQUALS))
        p->scope.alias = argument;
    else
        *p = before;
}

static gpuimg_status begin(parser *p, const gi_text *text, size_t at, const gi_dialect *dialect,
                           gi_expr *expr)
{
    const size_t length = strlen(text->characters);
    *expr = (gi_expr){dialect};
    *p = (parser){text,
                  expr,
                  {dialect, text->characters},
                  gi_token_at(text->characters, at),
                  .exponent_at = SIZE_MAX};
    if (length > GI_EXPR_LONGEST) {
        gi_text_fault(text, GI_EXPR_LONGEST, "it is longer than %d bytes", GI_EXPR_LONGEST);
        return GPUIMG_ERROR_USAGE;
    }
    /* A character gives at most its own node and a product. */
    expr->capacity = 2 * length + 1;
    expr->nodes = calloc(expr->capacity, sizeof *expr->nodes);
    return expr->nodes ? GPUIMG_OK : GI_NO_MEMORY(text->error);
}

gpuimg_status gi_expr_parse(const gi_text *text, const gi_dialect *dialect, gi_expr *expr)
{
    parser p;
    GI_TRY(begin(&p, text, 0, dialect, expr));
    skip_head(&p);
    expr->root = either(&p);
    if (expr->root && p.token.kind == GI_TOKEN_CLOSE)
        expr->root = FAULT(&p, p.token.at, "this '%.*s' closes nothing", SPELLING(&p, p.token));
    else if (expr->root && p.token.kind == GI_TOKEN_COMMA)
        expr->root = FAULT(&p, p.token.at, "a comma is out of place here; decimals take a point");
    else if (expr->root && p.token.kind != GI_TOKEN_END)
        expr->root = unexpected(&p, "an operator");
    return expr->root ? GPUIMG_OK : GPUIMG_ERROR_USAGE;
}

static bool constant(parser *p, const gi_pattern *pattern, gi_scalar *value)
{
    const size_t at = p->token.at;
    const node root = either(p);
    if (!root)
        return false;
    const bool is_known = !(root->depends & ~(unsigned)GI_ON_PARAMETERS);
    *value = is_known ? gi_expr_value(p->expr, root, &(gi_values){pattern->values}) : NAN;
    if (!pattern->is_complex && cimagl(*value) != 0)
        *value = NAN;
    if (!is_known)
        gi_text_fault(p->text, at, "only arithmetic and the common functions can be used here");
    else if (!(cabsl(*value) <= GI_EXPR_LARGEST_INPUT))
        gi_text_fault(p->text, at, "this is not a %snumber of at most %g in size",
                      pattern->is_complex ? "" : "real ", GI_EXPR_LARGEST_INPUT);
    return cabsl(*value) <= GI_EXPR_LARGEST_INPUT;
}

static bool constants(parser *p, const gi_pattern *pattern, gi_scalar *values, size_t *count)
{
    for (*count = 0; constant(p, pattern, &values[*count]);) {
        const char separator = pattern->separators[(*count)++];
        if (p->token.kind == GI_TOKEN_END && (!separator || *count == pattern->fewest))
            return true;
        if (!separator || !take(p, separator == ':' ? GI_TOKEN_RANGE : GI_TOKEN_COMMA)) {
            gi_text_fault(p->text, p->token.at, "write it like %s", pattern->example);
            return false;
        }
    }
    return false;
}

gpuimg_status gi_parse_constants(const gi_text *text, size_t at, const gi_pattern *pattern,
                                 gi_scalar *values, size_t *count)
{
    const gi_dialect dialect = {
        .is_complex = pattern->is_complex,
        .parameters = pattern->parameters,
        .advice = pattern->parameters   ? "only real constants and parameters can stand here"
                  : pattern->is_complex ? "only constants can stand here"
                                        : "only real constants can stand here",
    };
    parser p;
    gi_expr expr;
    gpuimg_status status = begin(&p, text, at, &dialect, &expr);
    if (status == GPUIMG_OK && !constants(&p, pattern, values, count))
        status = GPUIMG_ERROR_USAGE;
    for (size_t i = 0; status == GPUIMG_OK && i < expr.count; i++)
        if (expr.nodes[i].kind == GI_NODE_PARAMETER)
            *pattern->used |= (uint64_t)1 << expr.nodes[i].index;
    gi_expr_free(&expr);
    return status;
}
