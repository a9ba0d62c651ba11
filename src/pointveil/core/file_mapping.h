#pragma once

#include <cstdint>
#include <string>

namespace pointveil {

/// The file that is memory-mapped at an address of this process.
struct FileMapping {
  std::string path;  ///< Empty if no file is mapped. Another file may have taken the name since.
  uint64_t inode = 0;
  uint64_t offset = 0;  ///< The offset of the address within the file.

  static FileMapping at(const void* address);
};

}  // namespace pointveil
