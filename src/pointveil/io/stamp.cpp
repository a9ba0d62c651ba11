#include "pointveil/io/stamp.h"

#include <sys/xattr.h>

#include "pointveil/io/format.h"

namespace pointveil::io {
namespace {

constexpr const char* kAttribute = "user.pointveil";

/// The attribute starts with the file's size and time, so that editing the file invalidates it.
std::string version_of(const Path& path) {
  return fmt::format("{} {} ", file_size(path), last_write_time(path).time_since_epoch().count());
}

}  // namespace

std::string stamp_of(const Path& path) try {
  if (format_of(path).stamp_location == Format::StampLocation::kHeader)
    return read_table(path, {.ignore_labels = true}).stamp;
  std::string value(100, '\0');
  value.resize(
      std::max<ssize_t>(0, ::getxattr(path.c_str(), kAttribute, value.data(), value.size())));
  const std::string version = version_of(path);
  return value.starts_with(version) ? value.substr(version.size()) : "";
} catch (const Error&) {
  return {};
}

std::function<void(const Path&)> stamper(const std::string& stamp) {
  return [stamp](const Path& draft) {
    const std::string value = version_of(draft) + stamp;
    ::setxattr(draft.c_str(), kAttribute, value.data(), value.size(), 0);
  };
}

}  // namespace pointveil::io
