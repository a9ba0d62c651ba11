#pragma once

#include <functional>

#include "pointveil/io/scalar_type.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {

/// The rows of a PCD file in any of its three encodings. Its bytes must outlive this.
class PcdRows {
 public:
  struct Field {
    std::string name;  ///< "_" for padding
    ScalarType type;
    int64_t count = 1;
  };

  /// It receives a point's values: the tokens of an ASCII file, or the raw bytes of a binary one.
  using Visitor = std::function<void(std::span<const std::string_view>)>;

  explicit PcdRows(std::string_view bytes);

  void for_each(const Visitor& visit) const;

  /// Returns a header with `new_fields`, and with this file's width, height and viewpoint.
  std::string header_with(const std::vector<Field>& new_fields, std::string_view stamp) const;

  std::vector<Field> fields;
  int64_t points = 0;
  bool is_text = false;
  std::string stamp;

 private:
  void read_header();
  size_t point_size() const;
  void for_each_line(const Visitor& visit) const;
  std::string decompress() const;

  TextScanner text_;
  std::string_view body_;
  bool is_compressed_ = false;
  int64_t height_ = 1;
  std::string viewpoint_ = "0 0 0 1 0 0 0";
};

/// Returns the header of a binary PCD file with an unorganised point cloud.
std::string pcd_header(const std::vector<PcdRows::Field>& fields, int64_t points,
                       std::string_view stamp);

}  // namespace pointveil::io
