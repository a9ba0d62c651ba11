#include "pointveil/io/bytes.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/las/copy.h"
#include "pointveil/io/las/points.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {
namespace {

using las::ExtraField;
using las::Record;

class LasScan final : public ScanFile {
 public:
  explicit LasScan(std::shared_ptr<const MappedFile> file)
      : ScanFile(read_las(file->bytes(), {}), {.label_field = "classification"}),
        file_(std::move(file)),
        las_(file_->bytes()) {
    read_crs();
    table_.crs = facts_.crs;
  }

  /// As the table would, but several times as fast.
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
    if (!is_las(out)) {
      check_convertible(out, codes);
      return;
    }
    if (const int64_t most = std::ranges::max(codes); most > las_.most_class()) {
      throw Error("the model has the class {}, and point format {} holds codes up to {}{}", most,
                  las_.format, las_.most_class(),
                  most <= 255 ? ": convert the file to LAS 1.4, point format 6 or above" : "");
    }
    las::check_copy(las_, extension_of(out) == ".laz", new_fields(""));
  }

  std::vector<std::string> write(const Path& out, const Labelling& labelling) const override {
    if (!is_las(out)) return ScanFile::write(out, labelling);
    const auto edit = [&](uint64_t row, std::span<char> point) {
      char& classification = point[las_.class_at()];
      point.back() = static_cast<char>(classification & las_.most_class());
      std::memcpy(&point[las_.point_size], &labelling.confidence.at(row), sizeof(float));
      if (labelling.codes[row] == kNoCode) return;
      classification =
          static_cast<char>((classification & ~las_.most_class()) | labelling.codes[row]);
    };
    las::write_copy(las_, out, extension_of(out) == ".laz", new_fields(labelling.stamp), edit);
    return {};
  }

 private:
  std::vector<las::NewField> new_fields(const std::string& stamp) const {
    return {{table_.unused_name("confidence"), std::string(kStampPrefix) + stamp,
             ExtraField::kFloat32, 4},
            {table_.unused_name("original_class"), "before labelling", ExtraField::kUint8, 1}};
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

  std::shared_ptr<const MappedFile> file_;
  las::Layout las_;
};

}  // namespace

std::unique_ptr<ScanFile> open_las_scan(const Path& path, const FieldChoice& choice) {
  if (!choice.ignore_labels && !choice.label_field.empty() &&
      plain_name(choice.label_field) != "classification")
    throw Error("the labels of a LAS file are its classification: leave out --label-field");
  return std::make_unique<LasScan>(map_nonempty(path));
}

}  // namespace pointveil::io
