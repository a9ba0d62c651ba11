#pragma once

#include "pointveil/io/arrays/array.h"

// Errors give the cause alone.

namespace pointveil::io {

/// One array without a name, or one for each field of its records. The header is matched, never
/// evaluated. `bytes` must outlive them.
Arrays parse_npy(std::string_view bytes);

/// Reads the numeric arrays of a NumPy archive. They own their bytes.
Arrays parse_npz(std::string_view bytes);

/// The bytes of a NumPy file that come before the values of [rows, columns].
std::string npy_header(int64_t rows, int64_t columns, std::string_view type = "<f4");

}  // namespace pointveil::io
