#include "pointveil/workflows/scene_model.h"

#include "pointveil/workflows/scene_checks.h"

namespace pointveil {

SceneModel::SceneModel(SavedModel model, const inference::Tiling& tiling)
    : saved(std::move(model)),
      labeller{*saved.task, saved.config.method().scenes(), tiling},
      label_map{saved.config.class_names(),
                saved.config.settings["task"].value("classes", std::vector<int64_t>())} {
  if (tiling.points < 1000) throw UsageError("--tile-points must be at least 1000");
  if (tiling.views < 1 || tiling.views > 100) throw UsageError("--views must be from 1 to 100");
  if (labeller.input.voxel <= 0) throw Error("the model's input.voxel is not above 0");
}

void SceneModel::adopt(const data::ClassNames& names) {
  for (const auto& [code, name] : names) {
    if (label_map.row_of(code) < 0 || !label_map.names.contains(code)) label_map.names[code] = name;
  }
}

void SceneModel::map_classes(const data::CodeMap& map) {
  if (map.empty()) return;
  merged = map;
  std::map<int64_t, std::vector<std::string>> members;
  for (const int64_t code : label_map.classes)
    members[map(code)].push_back(data::name_of(label_map.names, code));
  const std::vector<int64_t> trained = std::exchange(label_map.classes, {});
  for (const auto& [code, names] : members) {
    label_map.classes.push_back(code);
    label_map.names[code] = fmt::to_string(fmt::join(names, " + "));
  }
  for (const int64_t code : trained) {
    labeller.merged_rows.push_back(label_map.row_of(map(code)));
    if (label_map.row_of(code) < 0) label_map.names.erase(code);
  }
}

std::vector<int64_t> SceneModel::codes_to_score(const std::vector<std::string>& wanted) const {
  if (wanted.empty()) return label_map.classes;
  std::vector<int64_t> codes = label_map.codes_of(wanted, "--classes", merged);
  for (const int64_t code : codes) {
    if (label_map.row_of(code) >= 0) continue;
    throw UsageError("--classes: the model has no class {}, only {}", code,
                     fmt::join(label_map.classes, ","));
  }
  return codes;
}

inference::Mosaic SceneModel::mosaic_of(std::vector<data::Scan> scans,
                                        std::vector<data::ScanSource> sources,
                                        const data::ReadOptions& reading,
                                        const Monitor& monitor) const {
  return {std::move(scans), labeller.reach(),
          [this, sources = std::move(sources), reading, &monitor](size_t i) {
            return about(sources[i].path, [&] {
              return data::Scan::read(sources[i], reading, label_map, data::Scan::Keep::kPoints,
                                      monitor);
            });
          }};
}

void SceneModel::describe(const inference::SceneContext& scene, const FeatureSink& sink,
                          const std::function<void(int64_t)>& advance) const {
  const auto describe_tile = [&](const inference::Tile& piece) {
    const Tensor places = at::full({piece.cloud.size()}, -1, at::kLong);
    for (size_t i = 0; i < piece.rows.size(); ++i)
      elements<int64_t>(places)[piece.rows[i]] = piece.points[i]->row;
    const Tensor in_file_order = places.argsort().slice(0, -std::ssize(piece.rows));
    saved.task->encoder().describe_points(
        labeller.input.for_inference(piece.cloud), in_file_order,
        [&](const Tensor& features, const Tensor& rows) {
          if (!all_finite(features))
            throw Error("the model's features are not finite: its training diverged");
          sink(gather_rows(places, rows), features.cpu().contiguous());
          return rows;
        });
  };
  labeller.for_each_tile(scene, [](const io::ScanPoint&) { return true; }, describe_tile, advance);
}

void SceneModel::check_describes_points() const {
  if (saved.config.settings["encoder"]["name"] == "scene-umae" ||
      labeller.input.features == "lidar")
    throw UsageError("this encoder serves detection alone, and gives no features of points");
}

std::vector<std::string> SceneModel::check(const data::Scan& scan,
                                           const data::ReadOptions& reading) const {
  return check_scan(saved, labeller.input, scan, reading);
}

}  // namespace pointveil
