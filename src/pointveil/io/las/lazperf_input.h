#pragma once

#include <lazperf/lazperf.hpp>

#include <algorithm>

#include "pointveil/core/error.h"

namespace pointveil::io::las {

/// Returns a callback that feeds laz-perf from the front of `bytes`, with a bounds check. laz-perf
/// would otherwise read past the end of a damaged file.
inline lazperf::InputCb lazperf_input(std::string_view& bytes) {
  return [&bytes](unsigned char* out, size_t size) {
    if (size > bytes.size()) throw Error("its compressed points are damaged or cut short");
    std::copy_n(bytes.begin(), size, out);
    bytes.remove_prefix(size);
  };
}

}  // namespace pointveil::io::las
