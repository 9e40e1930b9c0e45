#include "expr/token.h"

#include "base/number.h"
#include "base/size.h"
#include "expr/text.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* With them: no-break, thin and zero-width spaces, a byte order mark, and MathML's invisible signs.
 */
static const char *const spaces[] = {" ",      "\t",     "\n",     "\r",     "\u00a0", "\u2009",
                                     "\u202f", "\u200b", "\ufeff", "\u2061", "\u2062"};

static const char *const raised_digits[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
static const char raised_minus[] = "⁻";

#define SIGN(name) GI_TOKEN_OPERATOR, .sign = (name)
#define NAME(name) GI_TOKEN_WORD, .word = (name)

/* Where one spelling begins another, the longer comes first. */
/* clang-format off */
static const struct spelling {
    const char *text;
    gi_token_kind kind;
    gi_operator sign;
    const char *word;
} spellings[] = {
    {"->", GI_TOKEN_ARROW}, {"→", GI_TOKEN_ARROW}, {"↦", GI_TOKEN_ARROW},
    {"**", SIGN(GI_POWER)}, {"^", SIGN(GI_POWER)}, {".^", SIGN(GI_POWER)},
    {"+", SIGN(GI_ADD)},
    {"-", SIGN(GI_SUBTRACT)}, {"−", SIGN(GI_SUBTRACT)}, {"–", SIGN(GI_SUBTRACT)},
    {"*", SIGN(GI_MULTIPLY)}, {".*", SIGN(GI_MULTIPLY)}, {"×", SIGN(GI_MULTIPLY)},
    {"·", SIGN(GI_MULTIPLY)}, {"⋅", SIGN(GI_MULTIPLY)}, {"∗", SIGN(GI_MULTIPLY)},
    {"/", SIGN(GI_DIVIDE)}, {"./", SIGN(GI_DIVIDE)}, {"÷", SIGN(GI_DIVIDE)}, {"∕", SIGN(GI_DIVIDE)},
    {"%", SIGN(GI_MODULO)}, {"√", SIGN(GI_ROOT)},
    {"<=", SIGN(GI_AT_MOST)}, {"≤", SIGN(GI_AT_MOST)}, {"<", SIGN(GI_LESS)},
    {">=", SIGN(GI_AT_LEAST)}, {"≥", SIGN(GI_AT_LEAST)}, {">", SIGN(GI_GREATER)},
    {"==", SIGN(GI_EQUAL)}, {"!=", SIGN(GI_UNEQUAL)}, {"~=", SIGN(GI_UNEQUAL)}, {"≠", SIGN(GI_UNEQUAL)},
    {"&&", SIGN(GI_AND)}, {"&", SIGN(GI_AND)}, {"!", SIGN(GI_FACTORIAL)}, {"~", SIGN(GI_NOT)},
    {"(", GI_TOKEN_OPEN}, {"[", GI_TOKEN_OPEN}, {"{", GI_TOKEN_OPEN},
    {")", GI_TOKEN_CLOSE}, {"]", GI_TOKEN_CLOSE}, {"}", GI_TOKEN_CLOSE},
    {"|", GI_TOKEN_BAR}, {",", GI_TOKEN_COMMA}, {"..", GI_TOKEN_RANGE},
    {":=", GI_TOKEN_EQUALS}, {"=", GI_TOKEN_EQUALS}, {":", GI_TOKEN_RANGE},
    {"π", NAME("pi")}, {"τ", NAME("tau")}, {"∞", NAME("inf")}, {"Γ", NAME("Gamma")},
    {"ζ", NAME("zeta")}, {"Σ", NAME("sum")}, {"∑", NAME("sum")}, {"∏", NAME("prod")},
    {"θ", NAME("theta")}, {"φ", NAME("phi")}, {"ϕ", NAME("phi")}, {"α", NAME("alpha")},
    {"β", NAME("beta")}, {"γ", NAME("gamma")}, {"λ", NAME("lambda")}, {"μ", NAME("mu")},
    {"σ", NAME("sigma")}, {"ω", NAME("omega")},
};

static const struct spelling keywords[] = {
    {"and", SIGN(GI_AND)}, {"or", SIGN(GI_OR)}, {"not", SIGN(GI_NOT)},
};
/* clang-format on */

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

/* If the text goes on with one of the list, moves `*at` past it and returns its index; else -1. */
static int take_one_of(const char *text, size_t *at, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (begins_with(text + *at, list[i])) {
            *at += strlen(list[i]);
            return (int)i;
        }
    }
    return -1;
}

/* The e of "2e" is Euler's number, and the dots of "1..5" are a range. */
static void read_number(const char *text, gi_token *token)
{
    const char *end = text + token->at + strspn(text + token->at, DIGITS);
    if (end[0] == '.' && end[1] != '.')
        end += 1 + strspn(end + 1, DIGITS);
    token->end = (size_t)(end - text);

    char digits[512];
    size_t length = (size_t)snprintf(digits, sizeof digits - 16, "%.*s",
                                     (int)(token->end - token->at), text + token->at);
    if (is_among(*end, "eE") && length < sizeof digits - 16) {
        const bool is_negative = end[1] == '-' || begins_with(end + 1, "−");
        const char *exponent =
            end + 1 + (is_negative || end[1] == '+' ? gi_character_size(end + 1) : 0);
        const size_t count = strspn(exponent, DIGITS);
        if (count > 0) {
            token->end = (size_t)(exponent + count - text);
            length += (size_t)snprintf(digits + length, sizeof digits - length, "e%s%.*s",
                                       is_negative ? "-" : "", (int)count, exponent);
        }
    }
    const bool is_read = length < sizeof digits - 16 && gi_parse_number(digits, &token->number);
    token->kind = is_read ? GI_TOKEN_NUMBER : GI_TOKEN_TOO_LARGE;
}

/* A dot before a letter belongs to the word, as in "a.r". */
static void read_word(const char *text, gi_token *token)
{
    const char *word = text + token->at;
    size_t length = strspn(word, LETTERS DIGITS);
    while (word[length] == '.' && is_among(word[length + 1], LETTERS))
        length += 1 + strspn(word + length + 1, LETTERS DIGITS);
    *token =
        (gi_token){GI_TOKEN_WORD, token->at, token->at + length, .word = word, .length = length};
    for (size_t i = 0; i < GI_COUNT(keywords); i++) {
        if (length == strlen(keywords[i].text) && begins_with(word, keywords[i].text)) {
            token->kind = GI_TOKEN_OPERATOR;
            token->sign = keywords[i].sign;
        }
    }
}

static bool read_superscript(const char *text, gi_token *token)
{
    const bool is_negative = begins_with(text + token->at, raised_minus);
    size_t at = token->at + (is_negative ? strlen(raised_minus) : 0);
    int digit = 0;
    while ((digit = take_one_of(text, &at, raised_digits, GI_COUNT(raised_digits))) >= 0) {
        token->kind = GI_TOKEN_SUPERSCRIPT;
        token->number = 10 * token->number + (is_negative ? -digit : digit);
        token->end = at;
    }
    return token->kind == GI_TOKEN_SUPERSCRIPT;
}

static void read_sign(const char *text, gi_token *token)
{
    for (const struct spelling *s = spellings; s < spellings + GI_COUNT(spellings); s++) {
        if (begins_with(text + token->at, s->text)) {
            *token = (gi_token){
                s->kind,         token->at,       token->at + strlen(s->text),
                .sign = s->sign, .word = s->word, .length = s->word ? strlen(s->word) : 0};
            return;
        }
    }
    token->kind = GI_TOKEN_STRAY;
    token->end = token->at + gi_character_size(text + token->at);
}

gi_token gi_token_at(const char *text, size_t at)
{
    while (take_one_of(text, &at, spaces, GI_COUNT(spaces)) >= 0)
        continue;
    gi_token token = {GI_TOKEN_END, at, at};
    const char *first = text + at;
    if (is_among(first[first[0] == '.'], DIGITS))
        read_number(text, &token);
    else if (is_among(*first, LETTERS))
        read_word(text, &token);
    else if (*first && !read_superscript(text, &token))
        read_sign(text, &token);
    return token;
}
