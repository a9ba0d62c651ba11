#include "pointveil/workflows/input_version.h"

#include "pointveil/data/cache/cache.h"

namespace pointveil {

uint64_t InputVersion::stamp_now() const { return data::CacheKey::of(files_, "").stamp; }

void InputVersion::refuse_change() const {
  if (stamp_now() != stamp_) throw Error("it was changed while it was in use: run this again");
}

void InputVersion::write_unless_changed(const Path& output,
                                        const std::function<void()>& write) const {
  refuse_change();
  write();
  if (stamp_now() == stamp_) return;
  std::filesystem::remove(output);
  throw Error("it was changed while its output was written: run this again");
}

}  // namespace pointveil
