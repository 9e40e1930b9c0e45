#include "expr/names.h"

#include "base/size.h"

#include <math.h>
#include <string.h>

typedef struct word {
    const char *letters;
    size_t length;
    bool ignores_case;
    bool lacks_bracket; /* so that it is none of the functions that prefer one */
} word;

static const struct {
    const char *names;
    long double real, imaginary;
} constants[] = {
    {"i j", 0, 1}, {"e", M_El}, {"pi", M_PIl}, {"tau", 2 * M_PIl}, {"inf infinity", INFINITY},
    {"nan", NAN},
};

static const struct {
    const char *names;
    gi_meaning_kind kind;
} loops[] = {
    {"sum", GI_MEANS_SUM},
    {"prod product", GI_MEANS_PRODUCT},
    {"iterate iter", GI_MEANS_ITERATION},
};

static bool is_spelled(word w, const char *name, size_t length)
{
    for (size_t i = 0; i < length && length == w.length; i++) {
        const bool is_capital = w.letters[i] >= 'A' && w.letters[i] <= 'Z';
        if (w.letters[i] + (w.ignores_case && is_capital ? 'a' - 'A' : 0) != name[i])
            return false;
    }
    return length == w.length;
}

/* `names` are apart by spaces. */
static bool is_among(word w, const char *names)
{
    while (*names) {
        const size_t length = strcspn(names, " ");
        if (is_spelled(w, names, length))
            return true;
        names += length + (names[length] == ' ');
    }
    return false;
}

static bool exists_in(const gi_dialect *dialect, const gi_function *function)
{
    if (function->summary)
        return dialect->has_summaries;
    if (function == &gi_functions[GI_DIFF])
        return dialect->has_diff;
    return dialect->is_complex ? function->complex_code != NULL : function->real_code != NULL;
}

/* An arity of 0 stands for any. */
static const gi_function *find_function(const gi_dialect *dialect, word w, unsigned arity)
{
    const gi_function *const tables[] = {dialect->functions, gi_functions};
    for (size_t i = 0; i < GI_COUNT(tables); i++)
        for (const gi_function *f = tables[i]; f && f->names; f++)
            if ((!arity || f->arity == arity) && exists_in(dialect, f) && is_among(w, f->names) &&
                !(w.lacks_bracket && f->prefers_brackets))
                return f;
    return NULL;
}

const gi_function *gi_overload(const gi_dialect *dialect, const gi_function *function,
                               unsigned arity)
{
    return find_function(dialect, (word){function->names, strcspn(function->names, " ")}, arity);
}

/* The names that the user or the dialect gave, innermost first. */
static bool find_own(const gi_scope *scope, word w, gi_node *leaf)
{
    const gi_dialect *dialect = scope->dialect;
    for (size_t depth = scope->depth; depth-- > 0;) {
        *leaf = (gi_node){scope->loops[depth].kind, .index = depth};
        if (is_spelled(w, scope->loops[depth].name.word, scope->loops[depth].name.length))
            return true;
    }
    for (const gi_variable *v = dialect->variables; v && v->name; v++) {
        *leaf = (gi_node){GI_NODE_VARIABLE, .variable = v};
        if (is_among(w, v->name) ||
            (v == dialect->variables && is_spelled(w, scope->alias.word, scope->alias.length)))
            return true;
    }
    for (size_t i = 0; dialect->parameters && dialect->parameters[i]; i++) {
        *leaf = (gi_node){GI_NODE_PARAMETER, .index = i};
        if (is_among(w, dialect->parameters[i]))
            return true;
    }
    return false;
}

static gi_meaning look_up(const gi_scope *scope, word w)
{
    gi_meaning meaning = {GI_MEANS_VALUE, w.length};
    if (!w.ignores_case && find_own(scope, w, &meaning.leaf))
        return meaning;
    for (size_t i = 0; i < GI_COUNT(constants); i++) {
        meaning.leaf =
            (gi_node){GI_NODE_NUMBER, .number = constants[i].real + I * constants[i].imaginary};
        if (is_among(w, constants[i].names) &&
            (scope->dialect->is_complex || constants[i].imaginary == 0))
            return meaning;
    }
    meaning.function = find_function(scope->dialect, w, 0);
    meaning.kind = meaning.function ? GI_MEANS_FUNCTION : GI_MEANS_NOTHING;
    for (size_t i = 0; i < GI_COUNT(loops); i++)
        if (is_among(w, loops[i].names))
            meaning.kind = loops[i].kind;
    return meaning;
}

/* Works back from the end, noting for each position the longest part after which the rest splits.
 */
static gi_meaning first_part(const gi_scope *scope, const gi_token *token, bool is_before_bracket)
{
    bool splits[2 * GI_EXPR_NAME_SIZE] = {false};
    gi_meaning first = {GI_MEANS_NOTHING};
    if (token->length >= GI_COUNT(splits))
        return first;
    splits[token->length] = true;
    for (size_t start = token->length; start-- > 0;) {
        for (size_t end = token->length; end > start && !splits[start]; end--) {
            const bool has_bracket = is_before_bracket && end == token->length;
            first = look_up(scope, (word){token->word + start, end - start, false, !has_bracket});
            const bool may_call = !is_before_bracket || end == token->length;
            splits[start] = splits[end] && first.kind && (first.kind == GI_MEANS_VALUE || may_call);
        }
    }
    return splits[0] ? first : (gi_meaning){GI_MEANS_NOTHING};
}

gi_meaning gi_meaning_of(const gi_scope *scope, const gi_token *token, bool is_before_bracket)
{
    const bool lacks_bracket = !is_before_bracket;
    gi_meaning meaning = look_up(scope, (word){token->word, token->length, false, lacks_bracket});
    if (!meaning.kind)
        meaning = look_up(scope, (word){token->word, token->length, true, lacks_bracket});
    const bool is_greek = token->word != scope->text + token->at;
    if (!meaning.kind && !is_greek)
        meaning = first_part(scope, token, is_before_bracket);
    return meaning.kind ? meaning : look_up(scope, (word){token->word, token->length, true});
}
