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

/// One point with its values as the file has them. What the file lacks is NaN, or 0 for returns.
struct ScanPoint {
  Vec3 xyz{};
  std::array<float, 3> colour{NAN, NAN, NAN};
  float intensity = NAN;
  float elongation = NAN;  ///< of the pulse, as Waymo measures it
  int32_t code = kNoCode;
  uint32_t row = 0;  ///< its place in the file, for the reader's caller to fill in
  uint8_t return_number = 0;
  uint8_t returns = 0;
  bool withheld = false;
  bool corrected = false;  ///< its label was changed after `predict` wrote it
};

/// A scan of any size, which is read as a stream. Its errors give the cause alone.
class ScanFile {
 public:
  struct Facts {
    int64_t points = 0;
    std::vector<std::string> fields;  ///< beside the coordinates
    std::optional<Crs> crs;
    bool unreadable_crs = false;
    bool is_mesh = false;
    bool has_codes = false;
    bool asprs_codes = false;  ///< they follow the LAS standard, unless the user says otherwise
    std::string stamp;         ///< of the labelling that wrote it, if one did
    std::vector<std::string> notes;  ///< what was assumed or left unused
    bool has_key_points = false;     ///< its code 8 marks those, as in LAS point formats 0 to 5
    bool has_predictions = false;    ///< they are left out, as the ground truth was asked for
  };
  using Visitor = std::function<void(std::span<ScanPoint>)>;

  ScanFile(Table table, const FieldOptions& choice);
  virtual ~ScanFile() = default;

  /// A file of any format. A mesh gives its vertices.
  static std::unique_ptr<ScanFile> open(const Path& path, const FieldOptions& choice = {});

  const Facts& facts() const { return facts_; }
  /// Its rows can be read for as long as this file is open.
  const Table& table() const { return table_; }

  /// Visits all points in order, some thousands at a time.
  virtual void read(const Visitor& visit) const;

  /// Refuses an `out` of an unknown format, and `codes` that it could not hold.
  virtual void check_writable(const Path& out, std::span<const int64_t> codes) const {
    check_convertible(out, codes);
  }

  /// As `write_labelled`. LAS, PLY and PCD files that keep their format are copied byte for byte,
  /// but for the labels and the added fields.
  virtual std::vector<std::string> write(const Path& out, const PointLabels& labelling) const {
    return write_labelled(table_, column_map_, labelling, out);
  }

 protected:
  /// Refuses `codes` that the type of the label field cannot hold.
  void check_label_type(std::span<const int64_t> codes) const;

  Table table_;
  ColumnMap column_map_;
  PredictionHistory history_;
  Facts facts_;
};

std::unique_ptr<ScanFile> open_las_scan(const Path& path, const FieldOptions& choice);
std::unique_ptr<ScanFile> open_ply_scan(const Path& path, const FieldOptions& choice);
std::unique_ptr<ScanFile> open_mesh_scan(const Path& path, const FieldOptions& choice);
std::unique_ptr<ScanFile> open_pcd_scan(const Path& path, const FieldOptions& choice);

}  // namespace pointveil::io
