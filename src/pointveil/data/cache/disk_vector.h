#pragma once

#include <memory>
#include <vector>

#include "pointveil/core/files.h"

namespace pointveil::data {

class CacheDraft;

/// Where data that grows with the user's scans is kept.
enum class Storage : uint8_t { kDisk, kMemory };

/// Immutable bytes. Those on the disk share one unlinked file in the cache folder.
class DiskBytes {
 public:
  DiskBytes() = default;
  DiskBytes(std::string_view bytes, Storage storage);

  size_t size() const { return size_; }
  /// It is thread-safe.
  std::string get() const;

 private:
  std::shared_ptr<CacheDraft> shared_file_;
  size_t offset_ = 0, size_ = 0;
  std::string in_memory_;
};

/// An immutable vector for per-file values that are seldom read. It is normally on the disk, so
/// that memory use does not grow with the number of files.
template <typename T>
class DiskVector {
 public:
  DiskVector() = default;
  explicit DiskVector(const std::vector<T>& values, Storage storage = Storage::kDisk)
      : bytes_(bytes_of(values), storage) {}

  size_t size() const { return bytes_.size() / sizeof(T); }
  std::vector<T> get() const { return values_in<T>(bytes_.get()); }

 private:
  DiskBytes bytes_;
};

}  // namespace pointveil::data
