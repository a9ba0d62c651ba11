#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct zip;

namespace pointveil::io {

/// Reads a zip archive, whose bytes must outlive this. Errors give the cause without the path.
class Zip {
 public:
  explicit Zip(std::string_view bytes);

  static bool is_zip(std::string_view bytes) { return bytes.starts_with("PK"); }

  std::vector<std::string> names() const;

  /// Decompresses a member. Throws once the total that has been read exceeds `kMaxUnpackedBytes`.
  std::string read(const std::string& name) const;

 private:
  std::shared_ptr<zip> archive_;
  size_t size_;
  mutable uint64_t unpacked_ = 0;
};

}  // namespace pointveil::io
