#pragma once

#include <functional>
#include <span>

#include "pointveil/core/files.h"
#include "pointveil/core/monitor.h"

// Reading many files, of which some may be bad.

namespace pointveil::data {

/// What reading will take, from the sizes of the files and the usual rates of one core.
struct Estimate {
  static constexpr double kPointsPerSecond = 2e6;

  int64_t files = 0;
  double seconds = 0;
  double bytes = 0;  ///< in the cache

  /// Tells of it, if it is long or large.
  void announce(Monitor& monitor) const;
};

/// Runs `work` on a file. Returns why that failed, after the file's name, or nothing.
std::string failure_of(const Path& path, const std::function<void()>& work);

/// `failures` has a cause or nothing for each file. Throws one error that lists the causes, unless
/// the job may skip those files and has others left.
void settle_failures(std::span<const std::string> failures, bool skip_bad, Monitor& monitor);

/// Passes on what there is to say of files, and keeps it short if there is much.
class FileNotes {
 public:
  void add(const Path& path, const std::string& note);
  void add_not_finite(const Path& path, int64_t points);
  void tell(Monitor& monitor) const;

 private:
  std::vector<std::string> first_;
  int64_t more_ = 0;
};

}  // namespace pointveil::data
