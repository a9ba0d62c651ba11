#include "pointveil/data/cache/disk_vector.h"

#include "pointveil/data/cache/cache.h"

namespace pointveil::data {

DiskBytes::DiskBytes(std::string_view bytes, Storage storage) : size_(bytes.size()) {
  if (bytes.empty() || storage == Storage::kMemory) {
    in_memory_ = bytes;
    return;
  }
  static std::mutex mutex;
  static std::weak_ptr<CacheDraft> in_use;
  const std::scoped_lock lock(mutex);
  shared_file_ = in_use.lock();
  if (shared_file_ == nullptr) in_use = shared_file_ = std::make_shared<CacheDraft>();
  offset_ = shared_file_->append(bytes);
}

std::string DiskBytes::get() const {
  return shared_file_ == nullptr ? in_memory_ : shared_file_->file().read(offset_, size_);
}

}  // namespace pointveil::data
