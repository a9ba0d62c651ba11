#include "pointveil/data/in_memory.h"

#include "pointveil/core/text.h"
#include "pointveil/io/arrays/columns.h"

namespace pointveil::data {
namespace {

Tensor cpu_doubles(const Tensor& values) {
  return values.detach().to(at::kCPU, at::kDouble).contiguous();
}

io::Array array_of(const Tensor& values) {
  const auto owner = std::make_shared<const Tensor>(cpu_doubles(values));
  io::Array array = io::Array::dense({at::kDouble}, values.sizes().vec(), bytes_in(*owner));
  array.owner = owner;
  return array;
}

void check_points(const Tensor& xyz, int64_t max_dimensions, std::string_view expected) {
  if (xyz.dim() < 2 || xyz.dim() > max_dimensions || xyz.size(-1) != 3)
    throw UsageError("the points must be {}, but are {}", expected, xyz.sizes());
}

/// Unlike a column of a file, a field that is passed by name is meant to be used.
void check_field(const std::string& name, const Tensor& values, int64_t points,
                 const ReadOptions& reading) {
  std::vector<std::string> known{"colour",         "normals",       "intensity",
                                 "elongation",     "return_number", "number_of_returns",
                                 "classification", "label"};
  for (const transforms::Channel& channel : reading.extra_channels) {
    for (const auto& names : channel.column_names) known.push_back(lower_case(names[0]));
  }
  const std::string key = lower_case(name);
  if (!contains(known, key)) throw UsageError("unknown field '{}': {}", name, suggest(name, known));
  const int64_t width = key == "colour" || key == "normals" ? 3 : 1;
  if (values.dim() < 1 || values.dim() > 2 || values.size(0) != points ||
      values.numel() != points * width) {
    throw UsageError("the field '{}' must have a row of {} for each of the {} points, but is {}",
                     name, width, points, values.sizes());
  }
}

}  // namespace

std::vector<io::Geometry> shapes_in_memory(const Tensor& xyz) {
  check_points(xyz, 3, "[points, 3] or [shapes, points, 3]");
  io::Geometry::check_size(xyz.size(-2));
  std::vector<io::Geometry> shapes;
  for (const Tensor& shape : (xyz.dim() == 2 ? xyz.unsqueeze(0) : xyz).unbind())
    shapes.push_back(io::Geometry::of(cpu_doubles(shape)));
  return shapes;
}

ScanSource scan_in_memory(const Tensor& xyz, const NamedTensors& fields,
                          const ReadOptions& reading) {
  check_points(xyz, 2, "[points, 3], with any fields given by name");
  io::Arrays arrays{{"", array_of(xyz)}};
  for (const auto& [name, values] : fields) {
    check_field(name, values, xyz.size(0), reading);
    arrays[name] = array_of(values);
  }
  io::FieldOptions options = reading;
  options.columns = {"x", "y", "z"};
  // Unlike an empty file, an empty frame from a sensor is not an error.
  const io::Table table = xyz.size(0) > 0 ? io::table_of(arrays, options)
                                          : io::Table{{{"x"}, {"y"}, {"z"}}, 0, [](const auto&) {}};
  return {.path = "The cloud",
          .open = [table, options] { return std::make_unique<io::ScanFile>(table, options); },
          .storage = Storage::kMemory};
}

}  // namespace pointveil::data
