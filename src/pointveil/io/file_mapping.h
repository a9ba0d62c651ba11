#pragma once

#include <cstdint>
#include <string>

namespace pointveil::io {

/// The file behind a range of this process's memory.
struct FileMapping {
  std::string path;  ///< empty if there is none. Another file may have taken the name since
  uint64_t inode = 0;
  uint64_t offset = 0;  ///< in the file, of the address that was asked for

  static FileMapping at(const void* address);
};

}  // namespace pointveil::io
