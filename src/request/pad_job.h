#pragma once

#include "request/destination.h"

/* The job of writing a request's window. */
void start_pad_job(Job *job, Request *request, bool is_fortran);

/* Whether the source lies, by its bounds, anywhere in this memory. */
bool source_overlaps(const Pad *pad, const Layout *memory);

/* If a new result would be large and mostly zeros, leaves its borders unwritten and returns true.
   The result must then be given zeroed memory. */
bool rely_on_zeroed_memory(Request *request);
