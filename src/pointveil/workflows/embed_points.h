#pragma once

#include "pointveil/run/checkpoint.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

/// What went into an array of features.
struct Embedded {
  int64_t rows = 0;
  int64_t dim = 0;
  std::string names;  ///< CSV rows, without their header
};

/// Fills `array` with a NumPy file that has a row for each point of each input, in order. A point
/// that is withheld or not finite gets NaN.
Embedded embed_points(const SavedModel& saved, const EmbedRequest& request, const AtomicFile& array,
                      Monitor& monitor);

}  // namespace pointveil
