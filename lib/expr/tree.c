#include "expr/tree.h"

#include "base/size.h"

#include <stdlib.h>

static void inherit(gi_node *node)
{
    node->size = 1;
    for (size_t i = 0; i < GI_COUNT(node->operands) && node->operands[i]; i++) {
        node->depends |= node->operands[i]->depends;
        node->open_loops |= node->operands[i]->open_loops;
        node->marks |= node->operands[i]->marks;
        node->size += node->operands[i]->size;
    }
}

static void add_own_traits(gi_node *node)
{
    switch (node->kind) {
    case GI_NODE_NUMBER:
        break;
    case GI_NODE_PARAMETER:
        node->depends = GI_ON_PARAMETERS;
        break;
    case GI_NODE_VARIABLE:
        node->depends = GI_ON_DEVICE;
        node->marks = node->variable->marks;
        break;
    case GI_NODE_COUNTER:
    case GI_NODE_STATE:
        node->depends = node->kind == GI_NODE_COUNTER ? GI_ON_COUNTERS : GI_ON_DEVICE;
        node->open_loops = 1U << node->index;
        break;
    case GI_NODE_CALL:
        node->depends |= node->function->unary || node->function->binary ? 0 : GI_ON_DEVICE;
        node->depends |= gi_is_call_of(node, GI_DIFF) ? GI_ON_DIFF : 0;
        node->marks |= node->function->marks;
        break;
    case GI_NODE_SUMMARY:
        node->depends = GI_ON_SUMMARIES;
        node->marks = 0;
        break;
    case GI_NODE_SERIES:
    case GI_NODE_ITERATION:
        node->depends |= GI_ON_DEVICE;
        node->open_loops &= ~(1U << node->index);
        break;
    }
}

const gi_node *gi_expr_add(gi_expr *expr, gi_node node)
{
    inherit(&node);
    add_own_traits(&node);
    if (expr->count == expr->capacity || node.size > GI_EXPR_LONGEST)
        return NULL;
    expr->nodes[expr->count] = node;
    return &expr->nodes[expr->count++];
}

void gi_expr_free(gi_expr *expr)
{
    free(expr->nodes);
    *expr = (gi_expr){0};
}
