#include "pointveil/core/libexec.h"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>

#include "pointveil/core/file_mapping.h"

namespace pointveil {
namespace {

std::optional<uid_t> owner_of(const Path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status.st_uid) : std::nullopt;
}

}  // namespace

Path find_in_libexec(std::string_view filename) {
  static const Path binary = FileMapping::at(reinterpret_cast<const void*>(&owner_of)).path;
  static const std::optional<uid_t> installer = owner_of(binary);
  const Path folder = binary.parent_path();
  const Path relative = Path(POINTVEIL_LIBEXEC) / filename;
  for (const Path& root : {folder, folder.parent_path(), folder.parent_path().parent_path(),
                           Path(POINTVEIL_BUILD_FOLDER)}) {
    // One of these may be a folder such as /tmp, where anyone can leave a program.
    const std::optional<uid_t> owner =
        root.is_absolute() ? owner_of(root / relative) : std::nullopt;
    if (owner && (owner == installer || owner == ::geteuid() || owner == 0U))
      return root / relative;
  }
  throw JobError("{} is missing from {} and the folder above it: install pointveil again",
                 relative.string(), folder.string());
}

}  // namespace pointveil
