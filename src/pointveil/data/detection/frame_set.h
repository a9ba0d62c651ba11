#pragma once

#include "pointveil/data/detection/frame.h"
#include "pointveil/data/scenes/scan_set.h"

namespace pointveil::data {

/// A DATA argument for detection.
class FrameSet : public ScanSet {
 public:
  /// Unless `with_objects`, no file of labels is opened.
  FrameSet(const Path& source, const ReadOptions& reading, bool with_objects);

  /// Those of a split that have objects, or a file that says they have none.
  std::vector<ScanSource> labelled(Split split) const;

  /// Reads on all threads, and treats failures as `read_all` does. Labels become names where the
  /// data names their codes.
  std::vector<Frame> read(std::vector<ScanSource> sources, Need need, Monitor& monitor) const;

  /// One frame, with its points. Errors give the cause alone.
  Frame read_one(const ScanSource& source, const Monitor& monitor) const;

 private:
  FrameSet(DatasetIndex index, const ReadOptions& reading, bool with_objects);
  Frame frame_of(const ScanSource& source, Scan scan, const ClassNames& names,
                 const Monitor& monitor) const;

  bool with_objects_;
};

/// The code that a box's label has among `names`, in any letter case, or is itself.
std::optional<int64_t> code_of_label(const ClassNames& names, const std::string& label);

}  // namespace pointveil::data
