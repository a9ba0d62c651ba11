#pragma once

#include <string_view>

#include "pointveil/core/files.h"

namespace pointveil {

/// Returns the path of a helper that is installed in libexec/pointveil, such as a decoder program,
/// the MPI module or a built-in model. That folder is sought beside the program, library or Python
/// module that holds this code, in the two folders above it, and then in the build folder. Throws
/// `JobError` if none of them has the file.
Path find_in_libexec(std::string_view filename);

}  // namespace pointveil
