#include "pointveil/data/objects/shape_file.h"

#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/semantic3d.h"
#include "pointveil/data/objects/surface.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/arrays/hdf5.h"
#include "pointveil/io/format.h"
#include "pointveil/io/ground_truth.h"
#include "pointveil/io/text/sniff.h"
#include "pointveil/transforms/shape.h"

namespace pointveil::data {
namespace {

Tensor as_codes(const Tensor& values) {
  const Tensor codes = at::where(values >= 0, values, -1).flatten();
  if (!codes.equal(codes.floor().clamp_max(std::numeric_limits<int32_t>::max())))
    throw Error("its parts are not all codes, which are whole numbers");
  return codes.to(at::kLong);
}

std::optional<size_t> column_of_parts(const io::Table& table, const io::FieldOptions& choice) {
  const std::vector<std::string> usual{
      choice.usual_label_field, "part", "parts", "part_id", "label", "labels"};
  for (const std::string& name :
       choice.label_field.empty() ? usual : std::vector{choice.label_field}) {
    const std::optional<size_t> place = io::find_column(table, name);
    if (place && table.columns[*place].is_text())
      throw Error("{}, where a part's code belongs", table.columns[*place].first_word);
    if (place) return place;
  }
  if (choice.label_field.empty() || table.columns.size() <= 3) return std::nullopt;
  throw Error("it has no field '{}': {}", choice.label_field,
              suggest(choice.label_field, table.names()));
}

/// An array with a part for each of the points of `shapes`.
io::Array checked_parts(const io::Array& parts, std::vector<int64_t> shapes) {
  shapes.back() = 1;
  const std::span<const int64_t> flat(shapes.begin(), shapes.end() - 1);
  if (parts.shape == shapes || std::ranges::equal(parts.shape, flat)) return parts;
  throw Error("it is {}, but must be {} to give each point a part", parts.shape, flat);
}

io::Array parts_beside(const Path& path, const std::vector<int64_t>& shapes) {
  return about(path, [&] { return checked_parts(io::read_array(path), shapes); });
}

Tensor parts_of(const io::Array& parts, const io::Geometry& geometry) {
  return gather_rows(as_codes(parts.values()), geometry.finite_rows());
}

/// The parts in a column of `table`, for the finite points of its `geometry`. In an output of
/// `predict`, only the ground truth counts.
Tensor parts_in(const io::Table& table, size_t column, const io::Geometry& geometry) {
  const io::PredictionHistory history(table, column, /*is_usual=*/true);
  if (history.empty()) return as_codes(geometry.cloud.fields.at(table.columns[column].name));
  std::vector<double> parts;
  table.for_each([&](const io::Row& row) { parts.push_back(history.truth_of(row).label); });
  return gather_rows(as_codes(at::tensor(parts)), geometry.finite_rows());
}

ShapeFile lone(ShapeFile::Whole whole, std::vector<std::string> fields) {
  std::erase_if(fields,
                [](const std::string& name) { return name.size() == 1 && io::axis_named(name); });
  return {.shape = [whole = std::move(whole)](int64_t) { return whole; },
          .fields = std::move(fields)};
}

ShapeFile of_mesh(const Path& path, const io::FieldOptions& choice, bool with_parts) {
  ShapeFile::Whole whole{io::read_mesh(path)};
  const NamedTensors& fields = whole.geometry.cloud.fields;
  io::Table names{{{"x"}, {"y"}, {"z"}}};
  for (const auto& field : fields) names.columns.push_back({field.first});
  if (const auto place = with_parts ? column_of_parts(names, choice) : std::nullopt; place >= 3)
    whole.parts = parts_in(whole.geometry.table(), *place, whole.geometry);
  return lone(whole, names.names());
}

ShapeFile of_table(const io::Table& table, const FileRecord& entry, const io::FieldOptions& choice,
                   bool with_parts) {
  std::vector<size_t> kept;
  if (const auto place = with_parts && !entry.parts ? column_of_parts(table, choice) : std::nullopt)
    kept = {*place};
  ShapeFile::Whole whole{io::Geometry::of(table, kept)};
  if (!kept.empty()) whole.parts = parts_in(table, kept[0], whole.geometry);
  if (with_parts && entry.parts)
    whole.parts = parts_of(parts_beside(*entry.parts, {table.rows, 3}), whole.geometry);
  return lone(whole, table.names());
}

ShapeFile of_stack(const io::Arrays& arrays, const io::Array& points, const FileRecord& entry,
                   const io::FieldOptions& choice, bool with_parts) {
  ShapeFile file{.count = points.shape[0], .is_stack = true};
  if (const io::Array* labels = io::array_named(arrays, {"label", "labels", "class", "classes"});
      labels != nullptr && (labels->shape.size() < 2 || labels->shape[1] == 1)) {
    const Tensor codes = labels->values();
    std::ranges::copy(elements<double>(codes), std::back_inserter(file.labels));
  }
  std::optional<io::Array> parts;
  if (const io::Array* own = io::array_named(arrays, {"parts", "part", "pid", "seg"});
      with_parts && own != nullptr)
    parts = checked_parts(*own, points.shape);
  if (with_parts && entry.parts) parts = parts_beside(*entry.parts, points.shape);

  io::FieldOptions columns = choice;
  if (columns.columns.empty()) columns.columns = {"x", "y", "z"};
  file.shape = [points, parts, columns, with_parts](int64_t row) {
    const io::Table table = io::table_of({{"", points.row(row)}}, columns);
    ShapeFile::Whole whole = of_table(table, {}, columns, with_parts && !parts).shape(0);
    if (parts) whole.parts = parts_of(parts->row(row), whole.geometry);
    return whole;
  };
  for (int64_t column = 3; column < points.shape.back(); ++column)
    file.fields.push_back(fmt::format("column{}", column));
  return file;
}

}  // namespace

ShapeFile ShapeFile::open(const FileRecord& entry, const io::FieldOptions& choice,
                          bool with_parts) {
  const Path& path = entry.path;
  if (entry.read_shapes != nullptr) return entry.read_shapes(entry);
  if (io::is_text_format(path))
    io::Geometry::check_size(io::points_counted_in(MappedFile(path).bytes()));
  if (without_labels_file(entry).read_table != nullptr)
    return of_table(entry.read_table(entry, choice), entry, choice, with_parts);
  if (io::is_mesh_format(path) || io::extension_of(path) == ".ply")
    return of_mesh(path, choice, with_parts);
  if (!io::is_array_format(path))
    return of_table(io::read_table(path, choice), entry, choice, with_parts);

  const bool is_hdf5 = io::extension_of(path) == ".h5" || io::extension_of(path) == ".hdf5";
  const io::Arrays arrays =
      is_hdf5 ? io::parse_hdf5_shapes(io::map_nonempty(path)->bytes()) : io::read_arrays(path);
  const io::Array* points = io::points_among(arrays);
  if (points != nullptr) io::Geometry::check_size(points->shape[points->shape.size() - 2]);
  if (points != nullptr && points->shape.size() == 3)
    return of_stack(arrays, *points, entry, choice, with_parts);
  ShapeFile file = of_table(io::table_of(arrays, choice), entry, choice, with_parts);
  if (const io::Array* label = io::array_named(arrays, {"label", "class"});
      label != nullptr && label->size() == 1)
    file.labels = {label->values().item<double>()};
  return file;
}

PointCloud ShapeFile::Whole::sampled(UpAxis up) const {
  Random fixed("shape");
  PointCloud cloud{.origin = geometry.cloud.origin, .xyz = geometry.cloud.xyz};
  if (geometry.is_mesh()) {
    std::vector<int64_t> corners;
    cloud = sample_surface(geometry, transforms::kMaxShapePoints, fixed, &corners);
    if (parts.defined()) cloud.fields["part"] = gather_rows(parts, at::tensor(corners));
  } else {
    if (cloud.size() == 0) throw Error("it has no finite point");
    if (parts.defined()) cloud.fields["part"] = parts;
    cloud = transforms::resample(cloud, std::min(cloud.size(), transforms::kMaxShapePoints), fixed);
  }
  cloud.xyz = up.to_z_up(cloud.xyz);
  return cloud;
}

UpAxis up_axis_of(const FileRecord& entry, const ReadOptions& reading) {
  return UpAxis::of(entry.path, reading, entry.y_up ? std::optional<size_t>(1) : std::nullopt);
}

}  // namespace pointveil::data
