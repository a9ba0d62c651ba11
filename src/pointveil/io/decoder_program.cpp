#include "pointveil/io/decoder_program.h"

#include <sys/stat.h>
#include <unistd.h>

#include "pointveil/io/file_mapping.h"

namespace pointveil::io {
namespace {

std::optional<uid_t> owner_of(const Path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status.st_uid) : std::nullopt;
}

}  // namespace

Path decoder_program(std::string_view format) {
  static const Path module = FileMapping::at(reinterpret_cast<const void*>(&owner_of)).path;
  static const std::optional<uid_t> installer = owner_of(module);
  const Path folder = module.parent_path();
  const std::string name = fmt::format("libexec/pointveil/decode-{}", format);
  for (const Path& root : {folder, folder.parent_path(), folder.parent_path().parent_path(),
                           Path(POINTVEIL_BUILD_FOLDER)}) {
    // One of these may be a folder such as /tmp, where anyone can leave a program.
    const std::optional<uid_t> owner = root.is_absolute() ? owner_of(root / name) : std::nullopt;
    if (owner && (owner == installer || owner == ::geteuid() || owner == 0U)) return root / name;
  }
  throw JobError("{} is missing from {} and the folder above it: install pointveil again", name,
                 folder.string());
}

}  // namespace pointveil::io
