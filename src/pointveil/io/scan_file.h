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
#include "pointveil/io/crs.h"

namespace pointveil::io {

inline constexpr int32_t kNoCode = -1;

/// One point with its values as the file has them. What the file lacks is NaN, or 0 for returns.
struct ScanPoint {
  Vec3 xyz{};
  std::array<float, 3> colour{NAN, NAN, NAN};
  float intensity = NAN;
  int32_t code = kNoCode;
  uint32_t row = 0;  ///< its place in the file, for the reader's caller to fill in
  uint8_t return_number = 0;
  uint8_t returns = 0;
  bool withheld = false;
};

/// A model's answer for every point of a file, in order.
struct Labelling {
  std::vector<int32_t> codes;     ///< `kNoCode` where a point keeps its own
  std::vector<float> confidence;  ///< the probability of the new code; 0 where there is none
  std::string stamp;              ///< 16 letters, by which a later job knows this output
  std::string field = "label";    ///< the name of the new codes, in a file that had none
};

/// A scan of any size, which is read as a stream.
class ScanFile {
 public:
  struct Facts {
    int64_t points = 0;
    std::vector<std::string> fields;
    std::optional<Crs> crs;
    bool unreadable_crs = false;
    bool is_mesh = false;
    bool has_codes = false;
    bool asprs_codes = false;  ///< they follow the LAS standard, unless the user says otherwise
    std::string stamp;         ///< of the labelling that wrote it, if one did
  };
  using Visitor = std::function<void(std::span<ScanPoint>)>;

  virtual ~ScanFile() = default;

  /// LAS, LAZ, COPC or PLY. `label_field` names a PLY file's labels, where it has several
  /// candidates; without it, they are `usual_field` if the file has that. These errors, and those
  /// of the members, give the cause alone.
  static std::unique_ptr<ScanFile> open(const Path& path, const std::string& label_field = {},
                                        const std::string& usual_field = {});
  /// Like `open`, for a reader that wants no labels, so that none can be ambiguous or broken.
  static std::unique_ptr<ScanFile> open_unlabelled(const Path& path);
  static bool supports(const Path& path);

  const Facts& facts() const { return facts_; }

  /// Visits all points in order, some thousands at a time.
  virtual void read(const Visitor& visit) const = 0;

  /// Refuses an `out` of another format, and `codes` that the file's label field cannot hold.
  virtual void check_writable(const Path& out, std::span<const int64_t> codes) const = 0;

  /// Copies the file with new codes, and adds fields for their confidence and for the old codes.
  /// All else stays as it is. It is atomic.
  virtual void write(const Path& out, const Labelling& labelling) const = 0;

 protected:
  /// `name`, with a number after it if a field already has that name.
  std::string unused_name(const std::string& name) const;

  Facts facts_;
};

inline constexpr std::string_view kStampPrefix = "pointveil ";

std::unique_ptr<ScanFile> open_las_scan(const Path& path);
std::unique_ptr<ScanFile> open_ply_scan(const Path& path,
                                        const std::optional<std::string>& label_field,
                                        const std::string& usual_field);

}  // namespace pointveil::io
