// Replaces this folder's other files in a build with POINTVEIL_GLB=OFF.

#include "pointveil/io/missing_format.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {

Geometry parse_glb(std::string_view /*bytes*/) { throw_missing_format("GLB"); }

}  // namespace pointveil::io
