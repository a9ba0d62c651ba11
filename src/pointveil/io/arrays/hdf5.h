#pragma once

#include "pointveil/io/arrays/array.h"

namespace pointveil::io {

/// As `parse_hdf5`, for a file whose points are one shape or many. A shape with more points than
/// `Geometry` holds is refused from the header, before any value is unpacked.
Arrays parse_hdf5_shapes(std::string_view bytes);

}  // namespace pointveil::io
