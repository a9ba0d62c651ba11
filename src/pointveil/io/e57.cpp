// E57, through libE57Format: every scan of the file, each moved by its pose.

#include <E57Format/E57Format.h>

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"
#include "pointveil/io/child_process.h"
#include "pointveil/io/readers.h"

namespace pointveil::io {
namespace {

constexpr size_t kPointsAtOnce = 10'000;

struct Attribute {
  const char* in_file;
  const char* name;
  double shift = 0;
};

constexpr auto kAttributes = std::to_array<Attribute>({{"intensity", "intensity"},
                                                       {"colorRed", "red"},
                                                       {"colorGreen", "green"},
                                                       {"colorBlue", "blue"},
                                                       {"returnIndex", "return_number", 1},
                                                       {"returnCount", "number_of_returns"},
                                                       {"timeStamp", "time"},
                                                       {"rowIndex", "row"},
                                                       {"columnIndex", "column"},
                                                       {"classification", "classification"}});

double number_at(const e57::StructureNode& scan, const std::string& path, double usual) {
  if (!scan.isDefined(path)) return usual;
  const e57::Node node = scan.get(path);
  if (node.type() == e57::TypeInteger) return static_cast<double>(e57::IntegerNode(node).value());
  return node.type() == e57::TypeFloat ? e57::FloatNode(node).value()
                                       : e57::ScaledIntegerNode(node).scaledValue();
}

Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A turn by the quaternion (w, axis), and then a shift.
struct ScanPose {
  double w;
  Vec3 axis{}, shift{};

  explicit ScanPose(const e57::StructureNode& scan) : w(number_at(scan, "pose/rotation/w", 1)) {
    for (size_t i = 0; const std::string name : {"x", "y", "z"}) {
      axis[i] = number_at(scan, "pose/rotation/" + name, 0);
      shift[i++] = number_at(scan, "pose/translation/" + name, 0);
    }
  }

  Vec3 apply(Vec3 point) const {
    // Some programs write a quaternion of zeros for no turn.
    const double squared = w * w + axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2];
    const double gain = squared > 0 ? 2 / squared : 0;
    const Vec3 once = cross(axis, point);
    const Vec3 twice = cross(axis, once);
    for (size_t i = 0; i < 3; ++i) point[i] += gain * (w * once[i] + twice[i]) + shift[i];
    return point;
  }
};

/// One scan's points, some thousands at a time.
class ScanReader {
 public:
  explicit ScanReader(const e57::Node& scan)
      : scan_(scan), points_(scan_.get("points")), fields_(points_.prototype()) {}

  int64_t size() const { return points_.childCount(); }
  bool has(const std::string& field) const { return fields_.isDefined(field); }

  /// Sends rows of x, y, z and `attributes`, and the scan's `number` if that is given.
  void send_rows(std::span<const Attribute> attributes, std::optional<double> number,
                 const ChildProcess::Send& send) {
    if (size() == 0) return;
    const bool spherical = !has("cartesianX");
    if (spherical && !has("sphericalRange")) throw Error("one of its scans has no coordinates");
    const double* first = column(spherical ? "sphericalRange" : "cartesianX");
    const double* second = column(spherical ? "sphericalAzimuth" : "cartesianY");
    const double* third = column(spherical ? "sphericalElevation" : "cartesianZ");
    const double* invalid = column(spherical ? "sphericalInvalidState" : "cartesianInvalidState");
    std::vector<const double*> others;
    for (const Attribute& attribute : attributes) others.push_back(column(attribute.in_file));

    const ScanPose pose(scan_);
    e57::CompressedVectorReader reader = points_.reader(buffers_);
    std::vector<double> rows;
    for (int64_t left = size(); left > 0;) {
      const size_t count = std::min<int64_t>(left, reader.read());
      if (count == 0) throw Error("it holds fewer points than it counts: is it cut short?");
      for (size_t i = 0; i < count; ++i) {
        Vec3 point{first[i], second[i], third[i]};
        if (spherical) {
          const double across = first[i] * std::cos(third[i]);
          point = {across * std::cos(second[i]), across * std::sin(second[i]),
                   first[i] * std::sin(third[i])};
        }
        point = invalid[i] > 0 ? Vec3{NAN, NAN, NAN} : pose.apply(point);
        rows.insert(rows.end(), point.begin(), point.end());
        for (size_t j = 0; j < others.size(); ++j)
          rows.push_back(others[j][i] + attributes[j].shift);
        if (number) rows.push_back(*number);
      }
      send(bytes_of(rows));
      rows.clear();
      left -= static_cast<int64_t>(count);
    }
    reader.close();
  }

 private:
  /// Where reading puts a field's values. They stay NaN if the scan lacks it.
  const double* column(const std::string& field) {
    double* values = storage_.emplace_back(kPointsAtOnce, NAN).data();
    if (has(field)) {
      buffers_.emplace_back(scan_.destImageFile(), field, values, kPointsAtOnce,
                            /*doConversion=*/true, /*doScaling=*/true);
    }
    return values;
  }

  e57::StructureNode scan_;
  e57::CompressedVectorNode points_;
  e57::StructureNode fields_;
  std::vector<std::vector<double>> storage_;
  std::vector<e57::SourceDestBuffer> buffers_;
};

/// Sends what the file holds as JSON, and then its rows.
void decode_e57(std::string_view bytes, bool with_rows, const ChildProcess::Send& send) try {
  const e57::ImageFile file(bytes.data(), bytes.size());
  const e57::VectorNode all(file.root().get("/data3D"));
  std::vector<ScanReader> scans;
  double points = 0;
  for (int64_t i = 0; i < all.childCount(); ++i)
    points += static_cast<double>(scans.emplace_back(all.get(i)).size());
  if (scans.empty()) throw Error("it holds no scan");
  // A point takes at least a bit.
  if (points > 8 * static_cast<double>(bytes.size()))
    throw Error("it has no room for the {} points that it counts", points);

  std::vector<Attribute> attributes;
  Json facts{{"points", static_cast<int64_t>(points)}, {"columns", {"x", "y", "z"}}, {"crs", ""}};
  for (const Attribute& attribute : kAttributes) {
    if (std::ranges::none_of(scans, [&](const auto& scan) { return scan.has(attribute.in_file); }))
      continue;
    attributes.push_back(attribute);
    facts["columns"].push_back(attribute.name);
  }
  if (scans.size() > 1) facts["columns"].push_back("scan");
  if (file.root().isDefined("coordinateMetadata"))
    facts["crs"] = e57::StringNode(file.root().get("coordinateMetadata")).value();
  send(to_text(facts));

  for (size_t i = 0; with_rows && i < scans.size(); ++i) {
    const auto number = scans.size() > 1 ? std::optional(static_cast<double>(i)) : std::nullopt;
    ScanReader(all.get(static_cast<int64_t>(i))).send_rows(attributes, number, send);
  }
} catch (const e57::E57Exception& cause) {
  throw Error("it is damaged: {}, at {:?}", cause.errorStr(), cause.context().substr(0, 200));
}

}  // namespace

Table read_e57(std::string_view bytes, const FieldChoice& /*choice*/) {
  if (!bytes.starts_with("ASTM-E57")) throw Error("it is not E57: it lacks that signature");
  const auto start = [bytes](bool with_rows) {
    return ChildProcess(bytes.size(),
                        [&](const auto& send) { decode_e57(bytes, with_rows, send); });
  };
  const Json facts = Json::parse(start(/*with_rows=*/false).receive());
  Table table{.rows = facts["points"]};
  for (const Json& name : facts["columns"]) table.columns.push_back({name});
  // Its lengths are metres, whatever its CRS says.
  const std::string wkt = facts["crs"];
  table.crs = (wkt.empty() ? std::nullopt : Crs::from_wkt(wkt)).value_or(Crs());
  table.crs->horizontal = table.crs->vertical = 1;

  table.for_each = [start, rows = table.rows,
                    width = table.columns.size()](const Table::Visitor& visit) {
    const ChildProcess decoder = start(/*with_rows=*/true);
    decoder.receive();
    for (int64_t done = 0; done < rows;) {
      const auto values = values_in<double>(decoder.receive());
      for (size_t at = 0; at + width <= values.size(); at += width, ++done)
        visit({std::span(values).subspan(at, width)});
    }
  };
  return table;
}

}  // namespace pointveil::io
