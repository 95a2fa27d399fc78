/* Turns small cells sideways, into a row for each of their elements, and back. */
#pragma once

#include "kernels/kernels.h"
#include "simd/simd.h"

#define cells_to_rows TIERED(cells_to_rows)
#define rows_to_cells TIERED(rows_to_cells)

TurnCells cells_to_rows, rows_to_cells;
