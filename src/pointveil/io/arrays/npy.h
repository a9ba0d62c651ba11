#pragma once

#include "pointveil/io/arrays/array.h"

// Reads and writes NumPy's NPY and NPZ. Errors give the cause without the path.

namespace pointveil::io {

/// Reads one unnamed array, or one array for each field of a structured array. The header is
/// matched with patterns and never evaluated. `bytes` must outlive the arrays.
Arrays parse_npy(std::string_view bytes);

/// Reads the numeric arrays of a NumPy archive. They own their bytes.
Arrays parse_npz(std::string_view bytes);

/// Returns the header of an NPY file of shape [rows, columns].
std::string npy_header(int64_t rows, int64_t columns, std::string_view type = "<f4");

}  // namespace pointveil::io
