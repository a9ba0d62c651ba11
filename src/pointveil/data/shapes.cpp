#include "pointveil/data/shapes.h"

#include <cmath>
#include <memory>

#include "pointveil/core/hash.h"
#include "pointveil/core/threads.h"
#include "pointveil/data/surface.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/npy.h"
#include "pointveil/transforms/shape.h"

namespace pointveil::data {
namespace {

PointCloud points_of(const io::Geometry& geometry) {
  Random fixed("shape");
  if (geometry.is_mesh()) return sample_surface(geometry, transforms::kMostShapePoints, fixed);
  if (geometry.cloud.size() == 0) throw Error("it has no finite point");
  const PointCloud bare{.origin = geometry.cloud.origin, .xyz = geometry.cloud.xyz};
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
Outcome read_array(const Path& path) {
  const auto file = std::make_shared<const MappedFile>(path);
  return about(path, [&] {
    const auto array = std::make_shared<const io::NpyArray>(file->bytes());
    Outcome outcome;
    for (int64_t row = 0; row < array->clouds(); ++row) {
      const io::Geometry geometry = array->cloud(row);
      outcome.not_finite += geometry.not_finite;
      if (array->shape().size() == 2) {
        outcome.shapes.push_back(Shape::of(path.string(), points_of(geometry)));
        break;
      }
      if (geometry.cloud.size() == 0) throw Error("its shape {} has no finite point", row);
      outcome.shapes.push_back({.name = fmt::format("{}[{}]", path.string(), row),
                                .hash = hash_of(points_of(geometry)),
                                .points = [file, array, row] {
                                  file->check_unchanged();
                                  return points_of(array->cloud(row));
                                }});
    }
    return outcome;
  });
}

Outcome read_file(const Path& path) {
  if (io::extension_of(path) == ".npy") return read_array(path);
  const io::Geometry geometry = io::read_geometry(path);
  const PointCloud points = about(path, [&] { return points_of(geometry); });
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

/// A folder may be named by its class's code.
std::string class_of_folder(const std::string& folder, const ClassNames& names) {
  const auto named = std::ranges::find(
      names, folder, [](const auto& entry) { return std::to_string(entry.first); });
  return named == names.end() ? folder : named->second;
}

std::vector<Shape> read_all(std::span<const Entry> entries, const ClassNames* names,
                            Monitor& monitor) {
  std::vector<Outcome> outcomes(entries.size());
  for_each_with_progress(std::ssize(entries), "reading", monitor, [&](int64_t i) {
    try {
      outcomes[i] = read_file(entries[i].path);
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
  return {.name = std::move(name), .hash = hash_of(cloud), .points = [cloud] { return cloud; }};
}

std::vector<Shape> read_shapes(std::span<const Entry> entries, Monitor& monitor) {
  return read_all(entries, nullptr, monitor);
}

std::vector<Shape> read_labelled_shapes(std::span<const Entry> entries, const ClassNames& names,
                                        Monitor& monitor) {
  return read_all(entries, &names, monitor);
}

}  // namespace pointveil::data
