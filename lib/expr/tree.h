/*
 * Expressions as syntax trees. gpuimg-expressions(7) describes the language.
 *
 * An operation states its dialect, and gi_expr_parse (parse.h) makes a tree. What is the same for
 * every point, the host works out (fold.h) and passes as data; the rest becomes OpenCL C
 * (generate.h), which gi_expr_launch (launch.h) builds into the operation's kernel and runs.
 */
#ifndef GI_EXPR_TREE_H
#define GI_EXPR_TREE_H

#include "expr/functions.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    GI_EXPR_LONGEST = 4096, /* bytes of text, and nodes */
    GI_EXPR_DEEPEST = 64,   /* brackets and signs within each other */
    GI_EXPR_MAX_LOOPS = 8,  /* within each other */
    GI_EXPR_MAX_STEPS = 10000,
    GI_EXPR_MAX_SUMMARIES = 32,
    GI_EXPR_NAME_SIZE = 32, /* with the NUL */
};

/* Of a parameter or a coordinate. Sums of many such still fit a float. */
#define GI_EXPR_LARGEST_INPUT 1e30

typedef struct gi_variable {
    const char *name;
    const char *code;       /* OpenCL C: a `real`, or in a complex dialect a `pair` */
    uint32_t marks;         /* see gi_node */
    const char *derivative; /* code for its derivative, if the dialect has derivatives or diff */
} gi_variable;

/* What an operation adds to the language. Each list may be NULL, or ends with a NULL name. */
typedef struct gi_dialect {
    bool is_complex;
    bool has_summaries;
    bool has_derivatives; /* its code, which must be complex, sets `*derivative` to the value's
                             derivative */
    bool has_diff;        /* it is complex, and without has_derivatives */
    bool has_doubles;     /* it is complex, and its kernel computes in doubles */
    const gi_variable *variables; /* "f(w) =" gives the first another name */
    const gi_function *functions;
    const char *const *parameters; /* their values are known only when the expression is run */
    const char *advice;            /* how to give an unknown name a meaning */
} gi_dialect;

typedef enum gi_node_kind {
    GI_NODE_NUMBER,
    GI_NODE_PARAMETER, /* `index` into the dialect's */
    GI_NODE_VARIABLE,
    GI_NODE_COUNTER, /* of the sum or product at depth `index` */
    GI_NODE_STATE,   /* of the iteration at depth `index` */
    GI_NODE_CALL, /* diff is by the state of the iteration at depth `index` - 1, unless that is 0 */
    GI_NODE_SUMMARY,   /* the tree's `index`th; the operation supplies its value */
    GI_NODE_SERIES,    /* first, last and term, which `function` combines; `index` is its depth */
    GI_NODE_ITERATION, /* start, count and step; `index` is its depth */
} gi_node_kind;

/* What a node's value depends on. */
enum {
    GI_ON_PARAMETERS = 1,
    GI_ON_SUMMARIES = 2,
    GI_ON_COUNTERS = 4,
    GI_ON_DEVICE = 8, /* the point, or something else that only a kernel can work out */
    GI_ON_DIFF = 16,  /* a call of diff */
};

typedef struct gi_node {
    gi_node_kind kind;
    size_t at; /* in the text */
    gi_scalar number;
    size_t index;
    const gi_variable *variable;
    const gi_function *function;
    const struct gi_node *operands[3];

    /* These cover the operands too. */
    unsigned depends;
    unsigned open_loops; /* a bit for each loop around it whose counter or state it uses */
    uint32_t marks;      /* of its variables and functions, outside summaries; the dialect's own */
    size_t size;         /* in nodes */
} gi_node;

/* Points into its dialect, which must outlive it. */
typedef struct gi_expr {
    const gi_dialect *dialect;
    const gi_node *root;
    gi_node *nodes; /* each after its operands */
    size_t count, capacity;
    size_t summary_count;
} gi_expr;

/* Adds a copy of `node`, and works out its last four members. NULL if the tree is full. */
const gi_node *gi_expr_add(gi_expr *expr, gi_node node);

void gi_expr_free(gi_expr *expr);

static inline bool gi_is_call_of(const gi_node *node, gi_operator sign)
{
    return node->kind == GI_NODE_CALL && node->function == &gi_functions[sign];
}

#endif
