#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/core/point_cloud.h"
#include "pointveil/io/ground_truth.h"
#include "pointveil/io/labelling.h"

namespace pointveil::io {

/// A point with the standard attributes, as the file has them. A value that the file lacks is NaN,
/// or 0 for returns. Other attributes need no member here: see `ScanFile::read_with_columns`.
struct ScanPoint {
  Vec3 xyz{};
  std::array<float, 3> colour{NAN, NAN, NAN};
  float intensity = NAN;
  float elongation = NAN;  ///< The pulse's elongation, as Waymo's lidar measures it.
  int32_t code = kNoCode;  ///< The class code.
  uint32_t row = 0;        ///< The point's index in the file. The reader's caller fills it in.
  uint8_t return_number = 0;
  uint8_t returns = 0;
  bool withheld = false;
  bool corrected = false;  ///< Whether its label was edited after `predict` wrote it.
};

/// A scan of any size, read as a stream. Its errors do not name the file: the caller adds that.
class ScanFile {
 public:
  /// What is known without reading the points.
  struct Facts {
    int64_t points = 0;
    std::vector<std::string> fields;  ///< The names of the columns other than the coordinates.
    std::optional<Crs> crs;
    bool unreadable_crs = false;
    bool is_mesh = false;
    bool has_codes = false;
    bool asprs_codes = false;  ///< Whether the codes are assumed to be those of the LAS standard.
    std::string stamp;         ///< The stamp of the prediction that wrote the file, if one did.
    std::vector<std::string> notes;  ///< They tell the user what was assumed or left unused.
    bool has_key_points = false;     ///< Whether code 8 marks key points, as in LAS formats 0 to 5.
    bool has_predictions = false;    ///< Whether predicted labels are left out of the ground truth.
  };
  using Visitor = std::function<void(std::span<ScanPoint>)>;
  using ColumnList = std::span<const std::optional<size_t>>;
  using VisitorWithValues = std::function<void(std::span<ScanPoint>, std::span<float>)>;

  ScanFile(Table table, const FieldOptions& options);
  virtual ~ScanFile() = default;

  /// Opens a file of any format. The points of a mesh are its vertices.
  static std::unique_ptr<ScanFile> open(const Path& path, const FieldOptions& options = {});

  const Facts& facts() const { return facts_; }
  /// The table's rows can be read for as long as this file is open.
  const Table& table() const { return table_; }
  std::optional<size_t> label_column() const { return column_map_.label; }

  /// Visits all points in the file's order, in blocks of some thousands.
  void read(const Visitor& visit) const {
    read_with_columns({}, [&](std::span<ScanPoint> points, std::span<float>) { visit(points); });
  }

  /// Like `read`, and each block comes with the values in these `columns` of the table, as
  /// row-major [points, columns]. An absent column gives NaN.
  virtual void read_with_columns(ColumnList columns, const VisitorWithValues& visit) const;

  /// Throws if `out` has an unknown format, or one that cannot hold the class `codes`.
  virtual void check_writable(const Path& out, std::span<const int64_t> codes) const {
    check_convertible(out, codes);
  }

  /// Writes a labelled copy, as `write_labelled` does. A LAS, PLY or PCD file that keeps its format
  /// is copied byte for byte, except for the labels and the added fields.
  virtual std::vector<std::string> write(const Path& out, const PointLabels& labelling) const {
    return write_labelled(table_, column_map_, labelling, out);
  }

 protected:
  /// Throws if the type of the label field cannot hold the class `codes`.
  void check_label_type(std::span<const int64_t> codes) const;

  Table table_;
  ColumnMap column_map_;
  PredictionHistory history_;
  Facts facts_;
};

std::unique_ptr<ScanFile> open_las_scan(const Path& path, const FieldOptions& options);
std::unique_ptr<ScanFile> open_ply_scan(const Path& path, const FieldOptions& options);
std::unique_ptr<ScanFile> open_mesh_scan(const Path& path, const FieldOptions& options);
std::unique_ptr<ScanFile> open_pcd_scan(const Path& path, const FieldOptions& options);

}  // namespace pointveil::io
