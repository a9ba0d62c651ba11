#include "conformance/tiny_data.h"

namespace pointveil::test {
namespace {

/// A rod (class 0) or a disc (class 1) of a random size.
Points tiny_shape(int64_t row, Random& random) {
  const Tensor proportions =
      row == 0 ? at::tensor({0.2F, 0.2F, 1.F}) : at::tensor({1.F, 1.F, 0.2F});
  return {normal({100, 3}, random) * proportions * random.uniform(1, 2)};
}

/// Points with every attribute in a cube of 20 m.
Points tiny_scan(int64_t count, Random& random) {
  const auto integers = [&](int64_t low, int64_t high, at::IntArrayRef shape) {
    return at::randint(low, high + 1, shape, random.generator(), at::kLong);
  };
  return {20 * at::rand({count, 3}, random.generator()),
          {{"colour", integers(0, 255, {count, 3})},
           {"intensity", integers(0, 1000, {count})},
           {"return_number", integers(1, 2, {count})},
           {"number_of_returns", integers(2, 3, {count})}}};
}

std::string as_ply(const Points& points) {
  std::string header =
      fmt::format("ply\nformat ascii 1.0\nelement vertex {}\n", points.xyz.size(0));
  header += "property float x\nproperty float y\nproperty float z\n";
  Tensors columns{points.xyz};
  for (const auto& [name, values] : points.fields) {
    header += name == "colour" ? "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                               : fmt::format("property int {}\n", name);
    columns.push_back(values.to(at::kFloat));
  }
  std::string rows;
  for (const Tensor& row : at::column_stack(columns).unbind())
    rows += fmt::format("{}\n", fmt::join(elements<float>(row), " "));
  return header + "end_header\n" + rows;
}

void write_shapes(const Scratch& folder, const Path& split, int64_t count, bool with_parts) {
  Random random("shapes", {count});
  for (int64_t i = 0; i < count; ++i) {
    Points shape = tiny_shape(i % 2, random);
    if (with_parts) shape.fields["label"] = shape.xyz.select(1, 2).gt(0) + 2 * (i % 2);
    folder.write(split / (i % 2 == 0 ? "rod" : "disc") / fmt::format("{}.ply", i), as_ply(shape));
  }
}

/// The scans differ in size, so that ranks get unequal parts of a batch.
void write_scans(const Scratch& folder, const Path& split, int64_t count, bool with_boxes) {
  Random random("scans", {count});
  for (int64_t i = 0; i < count; ++i) {
    Points scan = tiny_scan(150 - 10 * i, random);
    if (with_boxes) {
      folder.write(split / fmt::format("{}.txt", i),
                   "5 5 8 9 6 12 0.4 crate\n14 13 9 6 6 10 -2 post\n");
    } else {  // -1 is no label
      scan.fields["label"] = at::randint(-1, 2, {scan.xyz.size(0)}, random.generator(), at::kLong);
    }
    folder.write(split / fmt::format("{}.ply", i), as_ply(scan));
  }
}

}  // namespace

Path tiny_data_for(const TaskSpec& task) {
  static std::map<std::pair<DataKind, bool>, Scratch> folders;
  const auto [entry, is_new] = folders.try_emplace({task.data, task.needs_parts});
  const Scratch& folder = entry->second;
  if (!is_new) return folder.path;
  for (const auto& [split, count] : {std::pair("train", 6), {"test", 2}}) {
    if (task.data == DataKind::kObjects) {
      write_shapes(folder, split, count, task.needs_parts);
    } else {
      write_scans(folder, split, count, /*with_boxes=*/task.data == DataKind::kFrames);
    }
  }
  return folder.path;
}

Points unseen_points(DataKind kind) {
  Random random("unseen");
  return kind == DataKind::kObjects ? tiny_shape(0, random) : tiny_scan(150, random);
}

}  // namespace pointveil::test
