/* Strength reduction: some operations with a constant are quicker ones, bit for bit. */
#pragma once

#include "python/fusion/loops.h"

/* `constant` is the loop's second operand, and has no other reader. If a quicker loop gives the
   same result, this replaces the loop and changes the constant to suit. Returns as resolve_loop
   does. */
int reduce_strength(const ResolvedLoop **loop, Node *constant);
