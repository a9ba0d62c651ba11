#pragma once

#include "pointveil/io/arrays/array.h"

namespace pointveil::io {

/// Reads the real 2-D matrices of a MATLAB file of version 5 to 7, which may be compressed. `bytes`
/// must outlive them. Errors give the cause without the path.
Arrays parse_mat(std::string_view bytes);

}  // namespace pointveil::io
