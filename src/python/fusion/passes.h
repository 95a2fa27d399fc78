/* Runs the passes that turn recorded values into real arrays. Each function needs the recording's
   lock, and returns 0, or -1 with an exception set. A `reason` completes "stored because", for
   explain. */
#pragma once

#include "python/fusion/recording.h"

/* The reason to which explain adds the function that needs it. */
extern HIDDEN const char NEEDED_REAL[];

/* Makes a pending node, which is no extension, an array. */
int store_node(Recording *recording, Node *node, const char *reason);

/* Gives a pending Buffer its array. */
int compute_buffer(Recording *recording, Buffer *buffer, const char *reason);

/* The same for all the Buffers with a graph of at least this size, together where they can be. */
int compute_buffers(Recording *recording, int graph_size, const char *reason);

/* Stores one of the latest Buffers if that frees `gain` times the memory that it takes. */
int trim_graphs(Recording *recording, int gain);

int reduce_value(Recording *recording, const Access *value, const Shape *shape,
                 const Strided *layout, Fold *fold);

/* ---- The steps of a pass ---- */

void start_pass(Pass *pass, const Shape *shape);
void add_target(Pass *pass, const Access *value, const Strided *target);

/* Plans a pass, after storing its obstacles. */
int clear_way(Recording *recording, Pass *pass);

/* Runs a planned pass. `action` is a verb for explain. */
int execute_pass(Recording *recording, Pass *pass, bool can_stop, const char *action);

/* Runs a planned pass into new arrays, one for each output, and releases it. */
int run_into(Recording *recording, Pass *pass, PyArrayObject **arrays, const char *reason);

/* A new array with these dense strides, or NULL. Sets the layout's `data`. */
PyArrayObject *allocate_strided(Recording *recording, int type, const Shape *shape,
                                Strided *layout);
