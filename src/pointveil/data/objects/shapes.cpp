#include "pointveil/data/objects/shapes.h"

#include <cmath>

#include "pointveil/core/hash.h"
#include "pointveil/core/threads.h"
#include "pointveil/data/objects/cached_shapes.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/io/format.h"
#include "pointveil/transforms/shape.h"

namespace pointveil::data {
namespace {

void label_by_codes(std::span<Shape> shapes, std::span<const double> codes,
                    const ClassNames& names) {
  if (codes.size() != shapes.size())
    throw Error("it has {} labels for {} shapes", codes.size(), shapes.size());
  for (size_t i = 0; const double code : codes) {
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
}

/// A folder may be named by its class's code, unless that number is a class's name.
std::string class_of_folder(const std::string& folder, const ClassNames& names) {
  if (std::ranges::count(names, folder, &ClassNames::value_type::second) > 0) return folder;
  const auto named = std::ranges::find(
      names, folder, [](const auto& entry) { return std::to_string(entry.first); });
  return named == names.end() ? folder : named->second;
}

void label(CachedShapes::Content& content, const FileRecord& entry, const ClassNames& names) {
  if (entry.labels) {
    about(*entry.labels, [&] {
      const Tensor codes = io::read_array(*entry.labels).values();
      label_by_codes(content.shapes, elements<double>(codes), names);
    });
  } else if (!content.labels.empty() && (entry.folder.empty() || content.shapes[0].row)) {
    label_by_codes(content.shapes, content.labels, names);
  } else {
    const std::string name = class_of_folder(entry.folder, names);
    for (Shape& shape : content.shapes) shape.label = name;
  }
}

void announce_shapes(std::span<const FileRecord> entries, const CachedShapes::Job& job,
                     Monitor& monitor) {
  constexpr double kSecondsPerFile = 0.002;
  constexpr double kMax = transforms::kMaxShapePoints;
  ReadEstimate estimate;
  for (const FileRecord& entry : entries) {
    if (job.cache.holds(job.key_of(entry))) continue;
    const double points = io::estimate_points(entry.path);
    const bool may_be_stack = io::is_array_format(entry.path) || entry.read_shapes != nullptr;
    ++estimate.files;
    estimate.seconds += kSecondsPerFile + points / ReadEstimate::kPointsPerSecond;
    estimate.bytes += 3 * sizeof(float) *
                      (may_be_stack                     ? points
                       : io::is_mesh_format(entry.path) ? kMax
                                                        : std::min(kMax, points));
  }
  estimate.announce(monitor);
}

}  // namespace

Shape Shape::of(std::string name, const PointCloud& cloud) {
  const auto parts = cloud.fields.find("part");
  return {.name = std::move(name),
          .hash = hash_bytes(std::as_bytes(elements<float>(cloud.xyz))),
          .points = [cloud] { return cloud; },
          .radius = transforms::Pose::of(cloud.xyz).radius,
          .has_parts = parts != cloud.fields.end() && parts->second.ge(0).any().item<bool>()};
}

std::vector<Shape> read_shapes(std::span<const FileRecord> entries, const ReadOptions& reading,
                               const Labels& labels, Monitor& monitor,
                               std::vector<std::string>* causes) {
  const std::shared_ptr<CachedShapes::Job> job(new CachedShapes::Job{reading, labels.parts});
  announce_shapes(entries, *job, monitor);
  std::vector<CachedShapes::Content> contents(entries.size());
  std::vector<std::string> failures(entries.size());
  FolderClassNames folders(labels.root, labels.classes.value_or(ClassNames()));
  const auto names =
      transformed(entries, [&](const auto& entry) { return &folders.of(entry.path); });
  for_each_with_progress(std::ssize(entries), "reading", monitor, [&](int64_t i) {
    failures[i] = catch_file_error(entries[i].path, [&] {
      CachedShapes::Content content = std::make_shared<CachedShapes>(entries[i], job)->read();
      if (labels.classes) label(content, entries[i], *names[i]);
      contents[i] = std::move(content);
    });
  });
  if (causes == nullptr) throw_or_skip(failures, reading.skip_bad, monitor);
  if (causes != nullptr) *causes = failures;

  std::vector<Shape> shapes;
  FileNotes notes;
  for (size_t i = 0; i < entries.size(); ++i) {
    notes.add_not_finite(entries[i].path, contents[i].not_finite);
    append(shapes, std::exchange(contents[i].shapes, {}));
  }
  notes.send_to(monitor);
  return shapes;
}

std::vector<std::string> oddly_sized(const std::vector<Shape>& shapes) {
  constexpr double kOddFactor = 10;
  std::map<std::string, std::vector<double>> radii;
  for (const Shape& shape : shapes) radii[class_key(shape.label)].push_back(shape.radius);
  for (auto& entry : radii) std::ranges::sort(entry.second);
  std::vector<std::string> odd;
  for (const Shape& shape : shapes) {
    const std::vector<double>& of_class = radii[class_key(shape.label)];
    const double median = of_class[of_class.size() / 2];
    if (shape.radius > kOddFactor * median || kOddFactor * shape.radius < median)
      odd.push_back(shape.name);
  }
  return odd;
}

}  // namespace pointveil::data
