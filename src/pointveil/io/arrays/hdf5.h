#pragma once

#include "pointveil/io/arrays/array.h"

namespace pointveil::io {

/// Reads the numeric datasets in the root group of an HDF5 file. They own their bytes.
Arrays parse_hdf5(std::string_view bytes);

/// Does the same for a file that holds one shape or a stack of shapes. A shape with more points
/// than `Geometry` allows is refused from the header, before any value is decompressed.
Arrays parse_hdf5_shapes(std::string_view bytes);

}  // namespace pointveil::io
