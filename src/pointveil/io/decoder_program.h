#pragma once

#include <string_view>

#include "pointveil/core/files.h"

namespace pointveil::io {

/// Where the decoder program of `format` is: in libexec/pointveil, beside or above the program,
/// library or Python module that holds this code, or else in the folder that it was built in.
/// A `JobError` if it is in none of those.
Path decoder_program(std::string_view format);

}  // namespace pointveil::io
