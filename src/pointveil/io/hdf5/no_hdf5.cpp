// Replaces this folder's other files in a build with POINTVEIL_HDF5=OFF.

#include "pointveil/io/arrays/hdf5.h"
#include "pointveil/io/missing_format.h"

namespace pointveil::io {

Arrays parse_hdf5(std::string_view /*bytes*/) { throw_missing_format("HDF5"); }

Arrays parse_hdf5_shapes(std::string_view /*bytes*/) { throw_missing_format("HDF5"); }

}  // namespace pointveil::io
