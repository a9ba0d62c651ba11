#include "pointveil/data/benchmarks/scannet_objects.h"

#include "pointveil/core/json.h"
#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/text/cells.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {
namespace {

std::map<std::string, int32_t> ids_by_category(const Path& tsv) {
  const MappedFile file(tsv);
  io::Lines lines(file.bytes());
  io::Splitter splitter('\t');
  lines.next();
  const auto& header = splitter.split(lines.line());
  const size_t name = std::ranges::find(header, "raw_category") - header.begin();
  const size_t id = std::ranges::find(header, "nyu40id") - header.begin();
  if (std::max(name, id) == header.size())
    throw Error("{} has no raw_category or no nyu40id", tsv.string());
  std::map<std::string, int32_t> ids;
  while (lines.next()) {
    const auto& cells = splitter.split(lines.line());
    if (std::max(name, id) < cells.size())
      ids[std::string(cells[name])] = number_in<int32_t>(cells[id]).value_or(0);
  }
  return ids;
}

/// Detection uses the twenty classes except wall (1) and floor (2).
bool is_detected_in_scannet(int32_t id) {
  constexpr int32_t kFloor = 2;
  return id > kFloor && scannet_classes().contains(id);
}

}  // namespace

ScanNetObjects ScanNetObjects::read(const std::vector<Path>& files) try {
  auto id_of_name = ids_by_category(files.at(2));
  std::vector<Json> groups = Json::parse(MappedFile(files[1]).bytes()).at("segGroups");
  std::ranges::stable_sort(groups, {},
                           [](const Json& group) { return group.value("objectId", 0); });
  ScanNetObjects objects{.instances = Json::parse(MappedFile(files[0]).bytes()).at("segIndices")};
  std::map<int32_t, int32_t> instance_of_segment;
  for (const Json& group : groups) {
    for (const int32_t segment : group.at("segments"))
      instance_of_segment[segment] = static_cast<int32_t>(objects.ids.size());
    objects.ids.push_back(id_of_name[group.at("label")]);
  }
  for (int32_t& segment : objects.instances) segment = find_or(instance_of_segment, segment, -1);
  return objects;
} catch (const Json::exception& cause) {
  throw Error("{} or {} is damaged: {}", files[0].string(), files[1].string(), cause.what());
}

ScanNetObjects ScanNetObjects::for_detection() const {
  const std::set<int32_t> present(instances.begin(), instances.end());
  ScanNetObjects kept{.instances = instances};
  std::vector<int32_t> new_index(1 + ids.size(), -1);
  for (int32_t row = 0; row < std::ssize(ids); ++row) {
    if (!present.contains(row) || !is_detected_in_scannet(ids[row])) continue;
    new_index[1 + row] = static_cast<int32_t>(kept.ids.size());
    kept.ids.push_back(ids[row]);
  }
  for (int32_t& instance : kept.instances) instance = new_index[1 + instance];
  return kept;
}

std::vector<int32_t> ScanNetObjects::id_of_each_vertex() const {
  return transformed(instances, [&](int32_t instance) { return instance < 0 ? 0 : ids[instance]; });
}

std::vector<Object> ScanNetObjects::boxes(const Path& mesh, const Alignment& alignment) const {
  constexpr double kMinSide = 1e-3;  // a picture may be flat
  std::vector<std::optional<Bounds>> extents(ids.size());
  io::ScanFile(with_labels(io::read_table(mesh, {}), instances), {})
      .read([&](std::span<io::ScanPoint> points) {
        for (const io::ScanPoint& point : points) {
          const Vec3 aligned = alignment.apply(point.xyz);
          if (point.code < 0 || !std::isfinite(aligned[0] + aligned[2])) continue;
          std::optional<Bounds>& extent = extents[point.code];
          if (!extent) extent = {aligned, aligned};
          extent->include({aligned, aligned});
        }
      });
  std::vector<Object> objects;
  for (const std::optional<Bounds>& extent : extents) {
    const auto [low, high] = extent.value_or(Bounds());
    Box& box = objects.emplace_back(Box(), std::to_string(ids[objects.size()])).box;
    for (size_t axis = 0; axis < 3; ++axis) {
      box.centre[axis] = (low[axis] + high[axis]) / 2;
      box.size[axis] = std::max(kMinSide, high[axis] - low[axis]);
    }
  }
  return objects;
}

Alignment scannet_alignment(const Path& path) {
  if (!exists(path)) return {};
  return about(path, [&]() -> Alignment {
    const MappedFile file(path);
    for (io::TextScanner lines(file.bytes()); lines.next_line();) {
      if (lines.word() != "axisAlignment") continue;
      lines.word();  // "="
      std::array<double, 12> m{};
      for (double& value : m) value = lines.number();
      const double error = std::abs(m[10] - 1) + std::abs(m[0] - m[5]) + std::abs(m[1] + m[4]) +
                           std::abs(std::hypot(m[0], m[4]) - 1);
      if (!(error < 1e-3) || !std::isfinite(m[3] + m[7] + m[11]))
        lines.fail("its axisAlignment is not a rotation about z and a translation");
      return {std::atan2(m[4], m[0]), {m[3], m[7], m[11]}};
    }
    return {};
  });
}

}  // namespace pointveil::data
