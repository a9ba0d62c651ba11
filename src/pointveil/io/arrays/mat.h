#pragma once

#include "pointveil/io/arrays/array.h"

namespace pointveil::io {

/// The real matrices of a MATLAB file of version 5 to 7, which may be compressed. `bytes` must
/// outlive them. Errors give the cause alone.
Arrays parse_mat(std::string_view bytes);

}  // namespace pointveil::io
