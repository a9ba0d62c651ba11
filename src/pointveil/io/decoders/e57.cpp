// E57, through libE57Format: every scan of the file, each moved by its pose.

#include <E57Format/E57Format.h>

#include <span>

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"
#include "pointveil/io/decoders/decoder.h"

namespace pointveil::io::decoders {
namespace {

using Vec3 = std::array<double, 3>;

constexpr size_t kPointsAtOnce = 10'000;

/// The range of values that a sensor can give.
struct Limits {
  double least = 0, most = 0;

  bool operator==(const Limits&) const = default;
  double map_to(const Limits& other, double value) const {
    return other.least + (value - least) * (other.most - other.least) / (most - least);
  }
};

constexpr Limits k8Bits{0, 255}, k16Bits{0, 65535};

struct Attribute {
  std::string in_file;
  std::string name;
  std::string invalid_flag;  ///< the field that marks a value as no measurement
  std::string limits_in;     ///< the structure that has a scan's limits
  double shift = 0;
  std::optional<Limits> limits;  ///< to which every scan's own are mapped

  bool is_colour() const { return limits_in == "colorLimits"; }
};

std::vector<Attribute> known_attributes() {
  return {{"intensity", "intensity", "isIntensityInvalid", "intensityLimits"},
          {"colorRed", "red", "isColorInvalid", "colorLimits"},
          {"colorGreen", "green", "isColorInvalid", "colorLimits"},
          {"colorBlue", "blue", "isColorInvalid", "colorLimits"},
          {.in_file = "returnIndex", .name = "return_number", .shift = 1},
          {"returnCount", "number_of_returns"},
          {"timeStamp", "time", "isTimeStampInvalid"},
          {"rowIndex", "row"},
          {"columnIndex", "column"},
          {"classification", "classification"}};
}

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
  bool has(const std::string& field) const { return !field.empty() && fields_.isDefined(field); }

  /// Nothing if the scan lacks the attribute, or states no range for it.
  std::optional<Limits> limits_of(const Attribute& attribute) const {
    if (attribute.limits_in.empty() || !has(attribute.in_file)) return std::nullopt;
    const std::string path = attribute.limits_in + "/" + attribute.in_file;
    const Limits limits{number_at(scan_, path + "Minimum", 0),
                        number_at(scan_, path + "Maximum", NAN)};
    const double range = limits.most - limits.least;
    // Some programs state the extremes that a scan's intensities happen to have. Mapping by those
    // would change measurements that are alike already. A sensor's range is of whole numbers.
    const bool is_whole = limits.least == std::floor(limits.least) && range == std::floor(range);
    if (!attribute.is_colour() && !is_whole) return std::nullopt;
    return range > 0 && range < 1e15 ? std::optional(limits) : std::nullopt;
  }

  /// Visits rows of x, y, z and `attributes`, with the scan's `number` if that is given, for as
  /// long as `visit` returns true.
  void read(std::span<const Attribute> attributes, std::optional<double> number,
            const std::function<bool(const std::vector<double>&)>& visit) {
    if (size() == 0) return;
    const bool spherical = !has("cartesianX");
    if (spherical && !has("sphericalRange")) throw Error("one of its scans has no coordinates");
    const double* first = column(spherical ? "sphericalRange" : "cartesianX");
    const double* second = column(spherical ? "sphericalAzimuth" : "cartesianY");
    const double* third = column(spherical ? "sphericalElevation" : "cartesianZ");
    const double* invalid = column(spherical ? "sphericalInvalidState" : "cartesianInvalidState");
    std::vector<std::function<double(size_t)>> others;
    for (const Attribute& attribute : attributes) others.push_back(values_of(attribute));

    const ScanPose pose(scan_);
    e57::CompressedVectorReader reader = points_.reader(buffers_);
    std::vector<double> rows;
    for (int64_t left = size(); left > 0; rows.clear()) {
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
        for (const auto& value_at : others) rows.push_back(value_at(i));
        if (number) rows.push_back(*number);
      }
      if (!visit(rows)) break;
      left -= static_cast<int64_t>(count);
    }
    reader.close();
    buffers_.clear();
    storage_.clear();
  }

 private:
  /// Where reading puts a field's values. They stay NaN if the scan lacks it.
  const double* column(const std::string& field) {
    const auto [stored, is_new] = storage_.try_emplace(field, kPointsAtOnce, NAN);
    if (is_new && has(field)) {
      buffers_.emplace_back(scan_.destImageFile(), field, stored->second.data(), kPointsAtOnce,
                            /*doConversion=*/true, /*doScaling=*/true);
    }
    return stored->second.data();
  }

  /// The attribute's value in a row of what was last read.
  std::function<double(size_t)> values_of(const Attribute& attribute) {
    return
        [&attribute, values = column(attribute.in_file), invalid = column(attribute.invalid_flag),
         own = limits_of(attribute), is_colour = attribute.is_colour()](size_t i) -> double {
          if (invalid[i] > 0) return NAN;
          if (!own) return values[i] + attribute.shift;
          const Limits& common = *attribute.limits;
          const double value = own == common ? values[i] : own->map_to(common, values[i]);
          return is_colour ? std::round(std::clamp(value, common.least, common.most)) : value;
        };
  }

  e57::StructureNode scan_;
  e57::CompressedVectorNode points_;
  e57::StructureNode fields_;
  std::map<std::string, std::vector<double>> storage_;
  std::vector<e57::SourceDestBuffer> buffers_;
};

/// Colour gets 16 bits if a scan has more than 8. It does not if it is so dark throughout that its
/// values would be taken for 8 bits.
Limits colour_limits(std::span<ScanReader> scans) {
  std::vector<Attribute> channels = known_attributes();
  std::erase_if(channels, std::not_fn(&Attribute::is_colour));
  for (Attribute& channel : channels) channel.limits = k16Bits;
  bool is_deep = false;
  for (ScanReader& scan : scans) {
    const Limits own = scan.limits_of(channels[0]).value_or(k8Bits);
    if (is_deep || own.most - own.least <= k8Bits.most) continue;
    scan.read(channels, std::nullopt, [&](const std::vector<double>& rows) {
      for (size_t i = 0; i < rows.size(); ++i) is_deep |= i % 6 >= 3 && rows[i] > k8Bits.most;
      return !is_deep;
    });
  }
  return is_deep ? k16Bits : k8Bits;
}

/// Those that any scan has. Intensity keeps the range of the first scan that states one.
std::vector<Attribute> attributes_of(std::span<ScanReader> scans) {
  const Limits colour = colour_limits(scans);
  std::vector<Attribute> attributes;
  for (Attribute& attribute : known_attributes()) {
    for (const ScanReader& scan : scans) {
      if (!attribute.limits) attribute.limits = scan.limits_of(attribute);
    }
    if (attribute.is_colour()) attribute.limits = colour;
    if (std::ranges::any_of(scans, [&](const auto& scan) { return scan.has(attribute.in_file); }))
      attributes.push_back(attribute);
  }
  return attributes;
}

/// `bits` is 8 or 16 if every value is a whole number of that size, and otherwise 64.
Json column_of(const Attribute& attribute, std::span<const ScanReader> scans) {
  const bool is_whole = attribute.is_colour() && std::ranges::all_of(scans, [&](const auto& scan) {
                          return scan.limits_of(attribute) && !scan.has(attribute.invalid_flag);
                        });
  return {{"name", attribute.name}, {"bits", !is_whole ? 64 : attribute.limits == k8Bits ? 8 : 16}};
}

}  // namespace

/// Sends what the file holds as JSON and, if the job then asks, its rows as float64.
void decode(std::string_view input) try {
  const e57::ImageFile file(input.data(), input.size());
  const e57::VectorNode all(file.root().get("/data3D"));
  std::vector<ScanReader> scans;
  double points = 0;
  for (int64_t i = 0; i < all.childCount(); ++i)
    points += static_cast<double>(scans.emplace_back(all.get(i)).size());
  if (scans.empty()) throw Error("it holds no scan");
  // A point takes at least a bit.
  if (points > 8 * static_cast<double>(input.size()))
    throw Error("it has no room for the {} points that it counts", points);

  const std::vector<Attribute> attributes = attributes_of(scans);
  Json facts{{"points", static_cast<int64_t>(points)}, {"crs", ""}};
  Json& columns = facts["columns"];
  for (const char* axis : {"x", "y", "z"}) columns.push_back(column_of({.name = axis}, scans));
  for (const Attribute& attribute : attributes) columns.push_back(column_of(attribute, scans));
  if (scans.size() > 1) columns.push_back(column_of({.name = "scan"}, scans));
  if (file.root().isDefined("coordinateMetadata"))
    facts["crs"] = e57::StringNode(file.root().get("coordinateMetadata")).value();
  send(to_text(facts));

  receive();
  for (size_t i = 0; i < scans.size(); ++i) {
    const auto number = scans.size() > 1 ? std::optional(static_cast<double>(i)) : std::nullopt;
    scans[i].read(attributes, number, [](const std::vector<double>& rows) {
      send(bytes_of(rows));
      return true;
    });
  }
} catch (const e57::E57Exception& cause) {
  throw Error("it is damaged: {}, at {:?}", cause.errorStr(), cause.context().substr(0, 200));
}

}  // namespace pointveil::io::decoders
