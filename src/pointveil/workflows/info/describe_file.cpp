#include "pointveil/data/objects/shape_file.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/format.h"
#include "pointveil/workflows/info/describe.h"

namespace pointveil {
namespace {

struct Extent {
  int64_t points = 0;
  int64_t not_finite = 0;
  Bounds bounds;

  void add(const Bounds& added, int64_t count) {
    if (count == 0) return;
    if (points == 0) bounds = added;
    bounds.include(added);
    points += count;
  }

  Json to_json(const char* kind, const Json& counts, const std::vector<std::string>& fields) const {
    Json facts{{"kind", kind}, {"points", points}};
    facts.update(counts);
    facts.update({{"not_finite", not_finite},
                  {"min", points == 0 ? Json() : Json(bounds.min)},
                  {"max", points == 0 ? Json() : Json(bounds.max)},
                  {"fields", fields},
                  {"crs", nullptr}});
    return facts;
  }
};

/// An array of many shapes is read one shape at a time, as it may be larger than memory.
Json describe(const data::ShapeFile& file) {
  Extent extent;
  Json counts = Json::object();
  for (int64_t row = 0; row < file.count; ++row) {
    const io::Geometry shape = file.shape(row).geometry;
    extent.add(shape.bounds, shape.cloud.size());
    extent.not_finite += shape.not_finite;
    if (shape.is_mesh()) counts["faces"] = shape.triangles.size(0);
  }
  if (file.is_stack) counts["shapes"] = file.count;
  return extent.to_json(file.is_stack    ? "shapes"
                        : counts.empty() ? "cloud"
                                         : "mesh",
                        counts, file.fields);
}

Json describe(const io::ScanFile& file, const data::ReadOptions& reading) {
  constexpr size_t kMaxCodesListed = 1000;
  const io::ScanFile::Facts& facts = file.facts();
  Extent extent;
  std::map<int64_t, int64_t> counts;
  for (const bool origin_is_real : {false, true}) {
    extent = {};
    counts.clear();
    data::NoReturns no_returns(
        io::metres_in(reading.unit).value_or(facts.crs.value_or(io::Crs()).vertical),
        origin_is_real);
    const auto up = data::UpAxis::of({}, reading);
    file.read([&](std::span<io::ScanPoint> points) {
      for (const io::ScanPoint& point : points) {
        if (!no_returns.is_measured(up.to_z_up(point.xyz))) {
          ++extent.not_finite;
          continue;
        }
        extent.add({point.xyz, point.xyz}, 1);
        if (counts.size() <= kMaxCodesListed) ++counts[reading.map(point.code)];
      }
    });
    if (!no_returns.missed_origin()) break;
  }
  Json result = extent.to_json("cloud", Json::object(), facts.fields);
  if (facts.crs && !facts.crs->name.empty()) result["crs"] = facts.crs->name;
  const bool has_units = facts.crs && facts.crs->unusable_reason.empty();
  result["metres_per_unit"] = has_units ? Json(facts.crs->horizontal) : Json();
  result["metres_per_vertical_unit"] = has_units ? Json(facts.crs->vertical) : Json();
  if (facts.has_codes && counts.size() <= kMaxCodesListed) {
    result["classes"] = Json::array();
    for (const auto& [code, count] : counts)
      result["classes"].push_back({{"code", code}, {"points", count}});
  }
  result["warnings"] = Json::array();
  for (const std::string& note : facts.notes) result["warnings"].push_back(note + ".");
  if (extent.points == 0) result["warnings"].push_back("it has no finite point.");
  return result;
}

bool is_mesh_or_stack(const data::FileRecord& entry) {
  const Path& path = entry.path;
  if (entry.read_shapes != nullptr || io::is_mesh_format(path)) return true;
  if (io::extension_of(path) == ".ply")
    return io::ScanFile::open(path, {.ignore_labels = true})->facts().is_mesh;
  if (!io::is_array_format(path)) return false;
  const io::Arrays arrays = io::read_arrays(path);
  const io::Array* points = io::points_among(arrays);
  return points != nullptr && points->shape.size() == 3;
}

}  // namespace

Json describe_file(const data::FileRecord& entry, const data::ReadOptions& reading) {
  if (is_mesh_or_stack(entry))
    return describe(data::ShapeFile::open(
        {.path = entry.path, .split = entry.split, .read_shapes = entry.read_shapes}, reading,
        /*with_parts=*/false));
  try {
    return describe(*data::source_of(entry, reading).open(), reading);
  } catch (const JobError&) {
    throw;
  } catch (const Error& cause) {
    if (!reading.label_field.empty() || io::is_las(entry.path)) throw;
    // If only the labels are unreadable, the rest can still be described.
    data::ReadOptions unlabelled = reading;
    unlabelled.ignore_labels = true;
    Json result = describe(*data::source_of(entry, unlabelled).open(), reading);
    result["warnings"].push_back(fmt::format("{}.", cause.what()));
    return result;
  }
}

}  // namespace pointveil
