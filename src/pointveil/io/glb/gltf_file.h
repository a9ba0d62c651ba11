#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

namespace pointveil::io {

/// The JSON of a GLB file and the arrays that it points to. `bytes` must outlive it. What is
/// missing from the JSON, or of the wrong type, throws `Json::exception`.
class GltfFile {
 public:
  using Json = nlohmann::json;

  /// Refuses a file that requires an extension which changes geometry and is not supported.
  explicit GltfFile(std::string_view bytes);

  const Json& root() const { return root_; }

  /// The entry at `index` in a list at the top, such as "nodes".
  const Json& entry(const char* list, const Json& index) const {
    return root_.at(list).at(whole(index));
  }

  /// The number of elements of the accessor at `index`.
  int64_t count_of(const Json& index) const { return whole(entry("accessors", index).at("count")); }

  /// Those elements, of `width` numbers each, one after the other.
  std::vector<double> read(const Json& index, size_t width);

  /// An index, a count or an offset.
  static int64_t whole(const Json& number);

  /// Null if `object` lacks `key`. Null is an empty list too.
  static const Json& optional(const Json& object, const char* key);

 private:
  std::string_view buffer(const Json& index);
  /// `source` names a buffer view and an offset in it.
  std::vector<double> read_view(const Json& source, const Json& component_type, size_t count,
                                size_t width);
  /// Refuses the file for the lack of data, which an optional extension may be holding.
  [[noreturn]] void refuse_missing_data() const;

  Json root_;
  size_t file_size_;
  std::string_view binary_;
  std::map<int64_t, std::string> inline_buffers_;
};

}  // namespace pointveil::io
