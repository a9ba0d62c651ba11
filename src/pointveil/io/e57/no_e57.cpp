// Replaces this folder's other files in a build with POINTVEIL_E57=OFF.

#include "pointveil/io/missing_format.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {

Table read_e57(std::string_view /*bytes*/, const FieldOptions& /*options*/) {
  throw_missing_format("E57");
}

}  // namespace pointveil::io
