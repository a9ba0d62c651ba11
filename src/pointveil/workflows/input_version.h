#pragma once

#include <functional>
#include <vector>

#include "pointveil/core/files.h"

namespace pointveil {

/// The state of an input's files before they were read. An input is read more than once, so if it
/// were replaced meanwhile, one file's labels would be written onto another's points. Errors give
/// the cause alone.
class InputVersion {
 public:
  explicit InputVersion(std::vector<Path> files) : files_(std::move(files)), stamp_(stamp_now()) {}

  void refuse_change() const;

  /// Runs `write`, and removes its `output` again if the input changed while it ran.
  void write_unless_changed(const Path& output, const std::function<void()>& write) const;

 private:
  uint64_t stamp_now() const;

  std::vector<Path> files_;
  uint64_t stamp_;
};

}  // namespace pointveil
