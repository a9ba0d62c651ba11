#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

namespace pointveil::io {

/// The JSON of a GLB file and the buffers that it refers to. `bytes` must outlive it. A missing or
/// mistyped JSON value throws `Json::exception`.
class GltfFile {
 public:
  using Json = nlohmann::json;

  /// Throws if the file requires an unsupported extension that affects geometry.
  explicit GltfFile(std::string_view bytes);

  const Json& root() const { return root_; }

  /// Returns the entry at `index` of a top-level list, such as "nodes".
  const Json& entry(const char* list, const Json& index) const {
    return root_.at(list).at(as_index(index));
  }

  /// Returns the number of elements of the accessor at `index`.
  int64_t count_of(const Json& index) const {
    return as_index(entry("accessors", index).at("count"));
  }

  /// Returns the accessor's elements, of `width` numbers each, in row-major order.
  std::vector<double> read(const Json& index, size_t width);

  /// Converts an index, a count or an offset, and throws unless it is a non-negative 32-bit
  /// integer.
  static int64_t as_index(const Json& number);

  /// Returns null if `object` lacks `key`. Iterating over null gives no items.
  static const Json& optional(const Json& object, const char* key);

 private:
  std::string_view buffer(const Json& index);
  /// `source` names a buffer view and an offset in it.
  std::vector<double> read_view(const Json& source, const Json& component_type, size_t count,
                                size_t width);
  /// Throws because an accessor has no data, and names any optional extension that may hold it.
  [[noreturn]] void refuse_missing_data() const;

  Json root_;
  size_t file_size_;
  std::string_view binary_;
  std::map<int64_t, std::string> inline_buffers_;
};

}  // namespace pointveil::io
