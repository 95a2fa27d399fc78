#pragma once

#include "numba/request.h"

/* Reads the modes and their keywords. Set the widths first. */
int read_abi_modes(AbiRequest *request);
