#include "pointveil/io/bytes.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/las/copy.h"
#include "pointveil/io/las/points.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::io {
namespace {

using las::ExtraField;
using las::Record;

class LasScan final : public ScanFile {
 public:
  explicit LasScan(const Path& path) : file_(path), las_(file_.bytes()) {
    facts_ = {.points = static_cast<int64_t>(las_.points), .has_codes = true, .asprs_codes = true};
    std::vector<std::string>& fields = facts_.fields;
    fields = {"intensity", "return_number", "number_of_returns", "classification"};
    if (las_.format != 0 && las_.format != 2) fields.emplace_back("gps_time");
    if (las_.colour_at()) fields.insert(fields.end(), {"red", "green", "blue"});
    if (las_.format == 8 || las_.format == 10) fields.emplace_back("nir");
    for (const ExtraField& field : las_.extra_fields) {
      fields.emplace_back(field.name);
      if (field.description.starts_with(kStampPrefix)) {
        facts_.stamp = field.description.substr(kStampPrefix.size());
      }
    }
    read_crs();
  }

  void read(const Visitor& visit) const override {
    std::vector<ScanPoint> points;
    las::for_each_block(las_, [&](std::string_view block) {
      points.resize(block.size() / las_.point_size);
      for (size_t i = 0; i < points.size(); ++i)
        points[i] = decoded(block.substr(i * las_.point_size));
      visit(points);
    });
  }

  void check_writable(const Path& out, std::span<const int64_t> codes) const override {
    if (!is_las(out))
      throw Error("its labelled copy must end in .las or .laz, unlike {}", out.string());
    if (const int64_t most = std::ranges::max(codes); most > las_.most_class()) {
      throw Error("the model has the class {}, and point format {} holds codes up to {}{}", most,
                  las_.format, las_.most_class(),
                  most <= 255 ? ": convert the file to LAS 1.4, point format 6 or above" : "");
    }
    las::check_copy(las_, extension_of(out) == ".laz", new_fields(""));
  }

  void write(const Path& out, const Labelling& labelling) const override {
    const auto edit = [&](uint64_t row, std::span<char> point) {
      char& classification = point[las_.class_at()];
      point.back() = static_cast<char>(classification & las_.most_class());
      std::memcpy(&point[las_.point_size], &labelling.confidence.at(row), sizeof(float));
      if (labelling.codes[row] == kNoCode) return;
      classification =
          static_cast<char>((classification & ~las_.most_class()) | labelling.codes[row]);
    };
    las::write_copy(las_, out, extension_of(out) == ".laz", new_fields(labelling.stamp), edit);
  }

 private:
  std::vector<las::NewField> new_fields(const std::string& stamp) const {
    return {{unused_name("confidence"), std::string(kStampPrefix) + stamp, ExtraField::kFloat32, 4},
            {unused_name("original_class"), "before labelling", ExtraField::kUint8, 1}};
  }

  void read_crs() {
    const auto record = [&](uint16_t id) {
      return las_.find([&](const Record& r) { return r.user == "LASF_Projection" && r.id == id; });
    };
    const Record* wkt = record(2112);
    const Record* keys = record(34735);
    if (wkt != nullptr) facts_.crs = Crs::from_wkt(wkt->data);
    if (keys != nullptr && !facts_.crs) facts_.crs = Crs::from_geo_keys(keys->data);
    facts_.unreadable_crs =
        !facts_.crs && wkt != nullptr && wkt->data.find('[') != std::string_view::npos;
  }

  ScanPoint decoded(std::string_view record) const {
    ScanPoint point{.intensity = static_cast<float>(get<uint16_t>(record, 12)),
                    .code = get<uint8_t>(record, las_.class_at()) & las_.most_class()};
    for (size_t axis = 0; axis < 3; ++axis) {
      point.xyz[axis] = get<int32_t>(record, 4 * axis) * las_.scales[axis] + las_.offsets[axis];
    }
    const int bits = las_.is_legacy() ? 3 : 4;
    point.return_number = get<uint8_t>(record, 14) & ((1 << bits) - 1);
    point.returns = (get<uint8_t>(record, 14) >> bits) & ((1 << bits) - 1);
    point.withheld = (get<uint8_t>(record, 15) & (las_.is_legacy() ? 0x80 : 0x04)) != 0;
    if (const auto at = las_.colour_at()) {
      for (size_t i = 0; i < 3; ++i) point.colour[i] = get<uint16_t>(record, *at + 2 * i);
    }
    return point;
  }

  MappedFile file_;
  las::Layout las_;
};

}  // namespace

std::unique_ptr<ScanFile> open_las_scan(const Path& path) {
  return std::make_unique<LasScan>(path);
}

}  // namespace pointveil::io
