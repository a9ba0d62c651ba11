#pragma once

#include <span>

#include "pointveil/core/files.h"
#include "pointveil/core/monitor.h"

// Error handling and messages for jobs that read many files, of which some may be unreadable.

namespace pointveil::data {

/// The time and cache space that reading will need, estimated from the files' sizes.
struct ReadEstimate {
  static constexpr double kPointsPerSecond = 2e6;  ///< on one core

  int64_t files = 0;
  double seconds = 0;
  double bytes = 0;  ///< in the cache

  /// Reports the estimate if it is at least 2 s or 100 MB.
  void announce(Monitor& monitor) const;
};

/// Runs `work`, and returns its error message, prefixed by `path`, or "" if it succeeds. A
/// `JobError`, such as an interruption, is not caught.
std::string catch_file_error(const Path& path, const std::function<void()>& work);

/// `failures` has an error message, or "", for each file. Throws one error that lists them all,
/// unless `skip_bad` is set and some file is readable: then it reports each as skipped.
void throw_or_skip(std::span<const std::string> failures, bool skip_bad, Monitor& monitor);

/// Removes the items whose element of `failures` is not empty.
template <typename T>
void erase_failed(std::vector<T>& items, std::span<const std::string> failures) {
  std::vector<T> all = std::exchange(items, {});
  for (size_t i = 0; i < all.size(); ++i) {
    if (failures[i].empty()) items.push_back(std::move(all[i]));
  }
}

/// Collects notes about files, and reports the first ten and the number of the rest.
class FileNotes {
 public:
  void add(const Path& path, const std::string& note);
  void add_not_finite(const Path& path, int64_t points);
  void send_to(Monitor& monitor) const;

 private:
  std::vector<std::string> notes_;
  size_t count_ = 0;
};

}  // namespace pointveil::data
