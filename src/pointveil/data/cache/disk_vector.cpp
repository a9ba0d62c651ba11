#include "pointveil/data/cache/disk_vector.h"

#include "pointveil/data/cache/cache.h"

namespace pointveil::data {

DiskBytes::DiskBytes(std::string_view bytes) : size_(bytes.size()) {
  if (bytes.empty()) return;
  static std::mutex mutex;
  static std::weak_ptr<CacheDraft> in_use;
  const std::scoped_lock lock(mutex);
  shelf_ = in_use.lock();
  if (shelf_ == nullptr) in_use = shelf_ = std::make_shared<CacheDraft>();
  at_ = shelf_->append(bytes);
}

std::string DiskBytes::get() const {
  return shelf_ == nullptr ? "" : shelf_->file().read(at_, size_);
}

}  // namespace pointveil::data
