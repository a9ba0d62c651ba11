// Decodes E57 with libE57Format: all scans of the file, each transformed by its pose.

#include <E57Format/E57Format.h>

#include <span>

#include "pointveil/core/files.h"
#include "pointveil/core/json.h"
#include "pointveil/io/decoders/decoder.h"

namespace pointveil::io::decoders {
namespace {

using Vec3 = std::array<double, 3>;

constexpr size_t kPointsPerBlock = 10'000;

/// The range of values that a sensor can give.
struct Limits {
  double min = 0, max = 0;

  bool operator==(const Limits&) const = default;
  double map_to(const Limits& other, double value) const {
    return other.min + (value - min) * (other.max - other.min) / (max - min);
  }
};

constexpr Limits k8Bits{0, 255}, k16Bits{0, 65535};

struct Attribute {
  std::string e57_name;
  std::string name;
  std::string invalid_flag;  ///< The field that marks a value as not measured.
  std::string limits_node;   ///< The structure that holds a scan's limits.
  double shift = 0;
  std::optional<Limits> limits;  ///< The common range, to which each scan's is mapped.

  bool is_colour() const { return limits_node == "colorLimits"; }
};

std::vector<Attribute> known_attributes() {
  return {{"intensity", "intensity", "isIntensityInvalid", "intensityLimits"},
          {"colorRed", "red", "isColorInvalid", "colorLimits"},
          {"colorGreen", "green", "isColorInvalid", "colorLimits"},
          {"colorBlue", "blue", "isColorInvalid", "colorLimits"},
          {.e57_name = "returnIndex", .name = "return_number", .shift = 1},
          {"returnCount", "number_of_returns"},
          {"timeStamp", "time", "isTimeStampInvalid"},
          {"rowIndex", "row"},
          {"columnIndex", "column"},
          {"classification", "classification"}};
}

double number_at(const e57::StructureNode& scan, const std::string& path, double fallback) {
  if (!scan.isDefined(path)) return fallback;
  const e57::Node node = scan.get(path);
  if (node.type() == e57::TypeInteger) return static_cast<double>(e57::IntegerNode(node).value());
  return node.type() == e57::TypeFloat ? e57::FloatNode(node).value()
                                       : e57::ScaledIntegerNode(node).scaledValue();
}

Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A rotation by the quaternion (w, axis), followed by a translation.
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
    // Some programs write a zero quaternion for the identity.
    const double squared = w * w + axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2];
    const double gain = squared > 0 ? 2 / squared : 0;
    const Vec3 once = cross(axis, point);
    const Vec3 twice = cross(axis, once);
    for (size_t i = 0; i < 3; ++i) point[i] += gain * (w * once[i] + twice[i]) + shift[i];
    return point;
  }
};

/// Reads one scan's points in blocks.
class ScanReader {
 public:
  explicit ScanReader(const e57::Node& scan)
      : scan_(scan), points_(scan_.get("points")), fields_(points_.prototype()) {}

  int64_t size() const { return points_.childCount(); }
  bool has(const std::string& field) const { return !field.empty() && fields_.isDefined(field); }

  /// Returns nothing if the scan lacks the attribute, or states no range for it.
  std::optional<Limits> limits_of(const Attribute& attribute) const {
    if (attribute.limits_node.empty() || !has(attribute.e57_name)) return std::nullopt;
    const std::string path = attribute.limits_node + "/" + attribute.e57_name;
    const Limits limits{number_at(scan_, path + "Minimum", 0),
                        number_at(scan_, path + "Maximum", NAN)};
    const double range = limits.max - limits.min;
    // Some programs state the observed minimum and maximum of a scan's intensities. Rescaling by
    // those would distort values that are already comparable. A sensor's true range has integer
    // limits.
    const bool is_integral = limits.min == std::floor(limits.min) && range == std::floor(range);
    if (!attribute.is_colour() && !is_integral) return std::nullopt;
    return range > 0 && range < 1e15 ? std::optional(limits) : std::nullopt;
  }

  /// Visits blocks of rows, until `visit` returns false. A row has x, y, z, the `attributes`, and
  /// the scan's `number` if that is given.
  void read(std::span<const Attribute> attributes, std::optional<double> number,
            const std::function<bool(const std::vector<double>&)>& visit) {
    if (size() == 0) return;
    const bool spherical = !has("cartesianX");
    if (spherical && !has("sphericalRange")) throw Error("one of its scans has no coordinates");
    const double* first = column(spherical ? "sphericalRange" : "cartesianX");
    const double* second = column(spherical ? "sphericalAzimuth" : "cartesianY");
    const double* third = column(spherical ? "sphericalElevation" : "cartesianZ");
    const double* invalid = column(spherical ? "sphericalInvalidState" : "cartesianInvalidState");
    std::vector<std::function<double(size_t)>> attribute_readers;
    for (const Attribute& attribute : attributes) attribute_readers.push_back(values_of(attribute));

    const ScanPose pose(scan_);
    e57::CompressedVectorReader reader = points_.reader(buffers_);
    std::vector<double> rows;
    for (int64_t remaining = size(); remaining > 0; rows.clear()) {
      const size_t count = std::min<int64_t>(remaining, reader.read());
      if (count == 0) throw Error("it holds fewer points than it counts: is it cut short?");
      for (size_t i = 0; i < count; ++i) {
        Vec3 point{first[i], second[i], third[i]};
        if (spherical) {
          const double horizontal_range = first[i] * std::cos(third[i]);
          point = {horizontal_range * std::cos(second[i]), horizontal_range * std::sin(second[i]),
                   first[i] * std::sin(third[i])};
        }
        point = invalid[i] > 0 ? Vec3{NAN, NAN, NAN} : pose.apply(point);
        rows.insert(rows.end(), point.begin(), point.end());
        for (const auto& value_at : attribute_readers) rows.push_back(value_at(i));
        if (number) rows.push_back(*number);
      }
      if (!visit(rows)) break;
      remaining -= static_cast<int64_t>(count);
    }
    reader.close();
    buffers_.clear();
    storage_.clear();
  }

 private:
  /// Returns the buffer into which a field is read. It stays NaN if the scan lacks the field.
  const double* column(const std::string& field) {
    const auto [stored, is_new] = storage_.try_emplace(field, kPointsPerBlock, NAN);
    if (is_new && has(field)) {
      buffers_.emplace_back(scan_.destImageFile(), field, stored->second.data(), kPointsPerBlock,
                            /*doConversion=*/true, /*doScaling=*/true);
    }
    return stored->second.data();
  }

  /// Returns a function that gives the attribute's value in a row of the current block.
  std::function<double(size_t)> values_of(const Attribute& attribute) {
    return [&attribute, values = column(attribute.e57_name),
            invalid = column(attribute.invalid_flag), scan_limits = limits_of(attribute),
            is_colour = attribute.is_colour()](size_t i) -> double {
      if (invalid[i] > 0) return NAN;
      if (!scan_limits) return values[i] + attribute.shift;
      const Limits& common = *attribute.limits;
      const double value =
          scan_limits == common ? values[i] : scan_limits->map_to(common, values[i]);
      return is_colour ? std::round(std::clamp(value, common.min, common.max)) : value;
    };
  }

  e57::StructureNode scan_;
  e57::CompressedVectorNode points_;
  e57::StructureNode fields_;
  std::map<std::string, std::vector<double>> storage_;
  std::vector<e57::SourceDestBuffer> buffers_;
};

/// Colour gets 16 bits if any scan has more than 8, unless it is all so dark that the values would
/// later be mistaken for 8-bit colour.
Limits colour_limits(std::span<ScanReader> scans) {
  std::vector<Attribute> channels = known_attributes();
  std::erase_if(channels, std::not_fn(&Attribute::is_colour));
  for (Attribute& channel : channels) channel.limits = k16Bits;
  bool is_16_bit = false;
  for (ScanReader& scan : scans) {
    const Limits scan_limits = scan.limits_of(channels[0]).value_or(k8Bits);
    if (is_16_bit || scan_limits.max - scan_limits.min <= k8Bits.max) continue;
    scan.read(channels, std::nullopt, [&](const std::vector<double>& rows) {
      for (size_t i = 0; i < rows.size(); ++i) is_16_bit |= i % 6 >= 3 && rows[i] > k8Bits.max;
      return !is_16_bit;
    });
  }
  return is_16_bit ? k16Bits : k8Bits;
}

/// Returns the attributes that any scan has. Intensity gets the range of the first scan with
/// limits.
std::vector<Attribute> attributes_of(std::span<ScanReader> scans) {
  const Limits colour = colour_limits(scans);
  std::vector<Attribute> attributes;
  for (Attribute& attribute : known_attributes()) {
    for (const ScanReader& scan : scans) {
      if (!attribute.limits) attribute.limits = scan.limits_of(attribute);
    }
    if (attribute.is_colour()) attribute.limits = colour;
    if (std::ranges::any_of(scans, [&](const auto& scan) { return scan.has(attribute.e57_name); }))
      attributes.push_back(attribute);
  }
  return attributes;
}

/// Describes a column. `bits` is 8 or 16 if all values are integers of that size, and otherwise 64.
Json column_of(const Attribute& attribute, std::span<const ScanReader> scans) {
  const bool is_integral =
      attribute.is_colour() && std::ranges::all_of(scans, [&](const auto& scan) {
        return scan.limits_of(attribute) && !scan.has(attribute.invalid_flag);
      });
  return {{"name", attribute.name},
          {"bits", !is_integral                 ? 64
                   : attribute.limits == k8Bits ? 8
                                                : 16}};
}

}  // namespace

/// Sends a JSON description of the file and, if the job then asks for them, its rows as float64.
void decode(std::string_view input) try {
  const e57::ImageFile file(input.data(), input.size());
  const e57::VectorNode scan_nodes(file.root().get("/data3D"));
  std::vector<ScanReader> scans;
  double points = 0;
  for (int64_t i = 0; i < scan_nodes.childCount(); ++i)
    points += static_cast<double>(scans.emplace_back(scan_nodes.get(i)).size());
  if (scans.empty()) throw Error("it holds no scan");
  // A point takes at least a bit.
  if (points > 8 * static_cast<double>(input.size()))
    throw Error("it has no room for the {} points that it counts", points);

  const std::vector<Attribute> attributes = attributes_of(scans);
  Json header{{"points", static_cast<int64_t>(points)}, {"crs", ""}};
  Json& columns = header["columns"];
  for (const char* axis : {"x", "y", "z"}) columns.push_back(column_of({.name = axis}, scans));
  for (const Attribute& attribute : attributes) columns.push_back(column_of(attribute, scans));
  if (scans.size() > 1) columns.push_back(column_of({.name = "scan"}, scans));
  if (file.root().isDefined("coordinateMetadata"))
    header["crs"] = e57::StringNode(file.root().get("coordinateMetadata")).value();
  send(to_text(header));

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
