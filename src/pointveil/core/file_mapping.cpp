#include "pointveil/core/file_mapping.h"

#include <cinttypes>
#include <cstdio>
#include <fstream>

namespace pointveil {

FileMapping FileMapping::at(const void* address) {
  const auto wanted = reinterpret_cast<uint64_t>(address);
  std::ifstream maps("/proc/self/maps");
  // A line is "begin-end permissions offset device inode path".
  for (std::string line; std::getline(maps, line);) {
    uint64_t begin = 0, end = 0, offset = 0, inode = 0;
    int path_at = 0;
    std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n", &begin,
                &end, &offset, &inode, &path_at);
    if (begin <= wanted && wanted < end && inode != 0)
      return {line.substr(path_at), inode, offset + wanted - begin};
  }
  return {};
}

}  // namespace pointveil
