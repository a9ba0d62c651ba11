#pragma once

#include <memory>
#include <vector>

#include "pointveil/core/files.h"

namespace pointveil::data {

class CacheDraft;

/// Bytes in a nameless file of the cache, which all share and which goes with the last of them.
class DiskBytes {
 public:
  DiskBytes() = default;
  explicit DiskBytes(std::string_view bytes);

  size_t size() const { return size_; }
  /// Safe on any thread.
  std::string get() const;

 private:
  std::shared_ptr<CacheDraft> shelf_;
  size_t at_ = 0, size_ = 0;
};

/// Values that each file has and that are seldom read. They are on the disk, so that memory does
/// not grow with the number of files.
template <typename T>
class DiskVector {
 public:
  DiskVector() = default;
  explicit DiskVector(const std::vector<T>& values) : bytes_(bytes_of(values)) {}

  size_t size() const { return bytes_.size() / sizeof(T); }
  std::vector<T> get() const { return values_in<T>(bytes_.get()); }

 private:
  DiskBytes bytes_;
};

}  // namespace pointveil::data
