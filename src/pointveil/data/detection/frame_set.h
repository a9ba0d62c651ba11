#pragma once

#include "pointveil/data/detection/frame.h"
#include "pointveil/data/scenes/scan_set.h"

namespace pointveil::data {

/// A data set for detection: scans with their boxes.
class FrameSet : public ScanSet {
 public:
  /// No label file is opened unless `with_objects` is set.
  FrameSet(const Path& source, const ReadOptions& reading, bool with_objects);

  /// Returns the scans of a split that have ground truth, even if that is an empty list of boxes.
  std::vector<ScanSource> labelled(Split split) const;

  /// Reads in parallel, and handles failures as `read_all` does. A box's numeric label becomes its
  /// class name, if the data has one.
  std::vector<Frame> read(std::vector<ScanSource> sources, Scan::Keep keep, Monitor& monitor) const;

  /// Reads one frame with its points. Errors do not name the file.
  Frame read_one(const ScanSource& source, const Monitor& monitor) const;

 private:
  FrameSet(DatasetIndex index, const ReadOptions& reading, bool with_objects);
  Frame frame_of(const ScanSource& source, Scan scan, const ClassNames& names,
                 const Monitor& monitor) const;

  bool with_objects_;
};

/// Returns the code of a box's label: that of its name in `names`, in any letter case, or else the
/// number that it spells.
std::optional<int64_t> code_of_label(const ClassNames& names, const std::string& label);

}  // namespace pointveil::data
