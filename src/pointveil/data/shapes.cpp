#include "pointveil/data/shapes.h"

#include <cmath>
#include <memory>

#include "pointveil/core/hash.h"
#include "pointveil/core/threads.h"
#include "pointveil/data/part_labels.h"
#include "pointveil/data/surface.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/npy.h"
#include "pointveil/transforms/shape.h"

namespace pointveil::data {
namespace {

/// `parts` is int64 [the geometry's points], or undefined. A mesh's samples take their nearest
/// corner's.
PointCloud points_of(const io::Geometry& geometry, const Tensor& parts) {
  Random fixed("shape");
  if (geometry.is_mesh()) {
    std::vector<int64_t> corners;
    PointCloud sample = sample_surface(geometry, transforms::kMostShapePoints, fixed, &corners);
    if (parts.defined()) sample.fields["part"] = gather_rows(parts, at::tensor(corners));
    return sample;
  }
  if (geometry.cloud.size() == 0) throw Error("it has no finite point");
  PointCloud bare{.origin = geometry.cloud.origin, .xyz = geometry.cloud.xyz};
  if (parts.defined()) bare.fields["part"] = parts;
  return transforms::resample(bare, std::min(bare.size(), transforms::kMostShapePoints), fixed);
}

uint64_t hash_of(const PointCloud& cloud) {
  return hash_bytes(std::as_bytes(elements<float>(cloud.xyz)));
}

/// What one file gave.
struct Outcome {
  std::vector<Shape> shapes;
  int64_t not_finite = 0;
  std::string failure;
};

/// The rows stay on the disk, so an array may be larger than memory.
Outcome read_array(const Entry& entry, const PartReading& reading) {
  const Path& path = entry.path;
  const auto file = std::make_shared<const MappedFile>(path);
  const auto array =
      about(path, [&] { return std::make_shared<const io::NpyArray>(file->bytes()); });
  const int64_t count = about(path, [&] { return array->clouds(); });
  const auto parts = reading.wanted && entry.parts
                         ? std::make_shared<const PartArray>(*entry.parts, *array)
                         : nullptr;
  const auto points = [parts](const io::Geometry& geometry, int64_t row) {
    return points_of(geometry, parts ? parts->of(row, geometry) : Tensor());
  };
  return about(path, [&] {
    Outcome outcome;
    for (int64_t row = 0; row < count; ++row) {
      const io::Geometry geometry = array->cloud(row);
      outcome.not_finite += geometry.not_finite;
      const bool lone = array->shape().size() == 2;
      if (geometry.cloud.size() == 0 && !lone) throw Error("its shape {} has no finite point", row);
      Shape& shape = outcome.shapes.emplace_back(Shape::of(path.string(), points(geometry, row)));
      if (lone) break;
      shape.name += fmt::format("[{}]", row);
      shape.row = row;
      shape.points = [file, array, points, row] {
        file->check_unchanged();
        return points(array->cloud(row), row);
      };
    }
    return outcome;
  });
}

Outcome read_file(const Entry& entry, const PartReading& parts) {
  const Path& path = entry.path;
  if (io::extension_of(path) == ".npy") return read_array(entry, parts);
  const io::Geometry geometry = io::read_geometry(path);
  const PointCloud points = about(path, [&] {
    return points_of(geometry, parts.wanted ? parts_among(geometry.cloud.fields, parts) : Tensor());
  });
  return {{Shape::of(path.string(), points)}, geometry.not_finite, {}};
}

void label_from_array(std::span<Shape> shapes, const Path& path, const ClassNames& names) {
  const MappedFile file(path);
  about(path, [&] {
    const Tensor values = io::NpyArray(file.bytes()).values();
    if (values.numel() != std::ssize(shapes)) {
      throw Error("it has {} labels for {} shapes", values.numel(), shapes.size());
    }
    for (size_t i = 0; const double code : elements<double>(values)) {
      Shape& shape = shapes[i++];
      if (code < 0 || std::isnan(code)) continue;
      if (code != std::floor(code) || code > 1e15) throw Error("{} is not a class code", code);
      shape.label = name_of(names, static_cast<int64_t>(code));
      if (!names.empty() && !names.contains(static_cast<int64_t>(code))) {
        throw Error(
            "classes.txt does not name its class {}. A plain list of names counts from 0: "
            "to count otherwise, write \"code name\" on each line",
            code);
      }
    }
  });
}

/// A folder may be named by its class's code, unless that number is a class's name.
std::string class_of_folder(const std::string& folder, const ClassNames& names) {
  if (std::ranges::count(names, folder, &ClassNames::value_type::second) > 0) return folder;
  const auto named = std::ranges::find(
      names, folder, [](const auto& entry) { return std::to_string(entry.first); });
  return named == names.end() ? folder : named->second;
}

std::vector<Shape> read_all(std::span<const Entry> entries, const ClassNames* names,
                            const PartReading& parts, Monitor& monitor) {
  std::vector<Outcome> outcomes(entries.size());
  for_each_with_progress(std::ssize(entries), "reading", monitor, [&](int64_t i) {
    try {
      outcomes[i] = read_file(entries[i], parts);
      if (names == nullptr) return;
      if (const std::optional<Path>& labels = entries[i].labels) {
        label_from_array(outcomes[i].shapes, *labels, *names);
      } else {
        for (Shape& shape : outcomes[i].shapes)
          shape.label = class_of_folder(entries[i].folder, *names);
      }
    } catch (const Error& cause) {
      outcomes[i].failure = cause.what();
    }
  });

  std::vector<Shape> shapes;
  std::vector<std::string> failures;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!outcomes[i].failure.empty()) failures.push_back(outcomes[i].failure);
    if (outcomes[i].not_finite > 0) {
      monitor.note(fmt::format("{}: left out {} points that are not finite.",
                               entries[i].path.string(), outcomes[i].not_finite));
    }
    std::ranges::move(outcomes[i].shapes, std::back_inserter(shapes));
  }
  refuse_failures(failures, entries.size());
  return shapes;
}

}  // namespace

Shape Shape::of(std::string name, const PointCloud& cloud) {
  const auto parts = cloud.fields.find("part");
  return {.name = name,
          .hash = hash_of(cloud),
          .points = [cloud] { return cloud; },
          .radius = transforms::Pose::of(cloud.xyz).radius,
          .has_parts = parts != cloud.fields.end() && parts->second.ge(0).any().item<bool>(),
          .path = name};
}

std::vector<Shape> read_shapes(std::span<const Entry> entries, Monitor& monitor) {
  return read_all(entries, nullptr, {}, monitor);
}

std::vector<Shape> read_labelled_shapes(std::span<const Entry> entries, const ClassNames& names,
                                        Monitor& monitor, const PartReading& parts) {
  return read_all(entries, &names, parts, monitor);
}

}  // namespace pointveil::data
