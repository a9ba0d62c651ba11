#pragma once

#include <string>

#include "pointveil/io/roles.h"

namespace pointveil::data {

/// What the user says of their data, where the files do not.
struct Reading : io::FieldChoice {
  std::string unit;         ///< "m", "cm", "mm", "ft" or "us-ft"; empty for the CRS's, or metres
  int64_t colour_bits = 0;  ///< 8 or 16; 0 to tell from each file's brightest value
  std::string variant;      ///< of a benchmark that has several
  bool boxes = false;       ///< the job is about boxes, so a text file named as a scan holds those
  bool skip_bad = false;    ///< go on without the files that cannot be read

  // What a model's training was told: for files without a CRS, and for data with such a variant.
  std::string usual_unit, usual_variant;

  /// This, falling back on what a `training` was told.
  Reading after(const Reading& training) const {
    Reading both = *this;
    both.usual_unit = training.unit;
    both.usual_label_field = training.label_field;
    both.usual_columns = training.columns;
    both.usual_variant = training.variant;
    return both;
  }

  /// All that changes what a file gives.
  std::string text() const {
    return fmt::format("{} {} {:?} {:?} {} {} {} {} {}", columns, usual_columns, label_field,
                       usual_label_field, ignore_labels, unit, usual_unit, colour_bits, boxes);
  }
};

}  // namespace pointveil::data
