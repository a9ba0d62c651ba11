#include "pointveil/core/error.h"
#include "pointveil/data/scan_set.h"
#include "pointveil/data/shape_set.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/npy.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/run_report.h"
#include "pointveil/workflows/saved_model.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

Json describe(const io::Geometry& geometry) {
  Json fields = Json::array();
  for (const auto& field : geometry.cloud.fields) fields.push_back(field.first);
  const bool empty = geometry.cloud.size() == 0;
  Json facts{{"kind", geometry.is_mesh() ? "mesh" : "cloud"}, {"points", geometry.cloud.size()}};
  if (geometry.is_mesh()) facts["faces"] = geometry.triangles.size(0);
  facts.update({{"not_finite", geometry.not_finite},
                {"min", empty ? Json() : Json(geometry.bounds.min)},
                {"max", empty ? Json() : Json(geometry.bounds.max)},
                {"fields", fields},
                {"crs", nullptr}});
  return facts;
}

/// An array of many shapes is read one shape at a time, as it may be larger than memory.
Json describe(const io::NpyArray& array) {
  io::Geometry all = array.cloud(0);
  int64_t points = all.cloud.size();
  for (int64_t i = 1; i < array.clouds(); ++i) {
    const io::Geometry shape = array.cloud(i);
    all.not_finite += shape.not_finite;
    if (shape.cloud.size() == 0) continue;
    if (points == 0) {
      all.cloud = shape.cloud;
      all.bounds = shape.bounds;
    }
    all.bounds.include(shape.bounds);
    points += shape.cloud.size();
  }
  Json facts = describe(all);
  facts["points"] = points;
  if (array.shape().size() == 3) facts.update({{"kind", "shapes"}, {"shapes", array.clouds()}});
  return facts;
}

/// In the file's own coordinates, whatever their unit, and with every point.
Json describe(const io::ScanFile& file) {
  std::optional<Bounds> bounds;
  std::map<int32_t, int64_t> counts;
  file.read([&](std::span<io::ScanPoint> points) {
    for (const io::ScanPoint& point : points) {
      if (!bounds) bounds = {point.xyz, point.xyz};
      bounds->include({point.xyz, point.xyz});
      ++counts[point.code];
    }
  });
  const io::ScanFile::Facts& facts = file.facts();
  Json classes = Json::array();
  for (const auto& [code, count] : counts) classes.push_back({{"code", code}, {"points", count}});
  return {{"kind", "cloud"},
          {"points", facts.points},
          {"min", bounds ? Json(bounds->min) : Json()},
          {"max", bounds ? Json(bounds->max) : Json()},
          {"fields", facts.fields},
          {"crs", facts.crs ? Json(facts.crs->name) : Json()},
          {"metres_per_unit",
           facts.crs && facts.crs->unfit.empty() ? Json(facts.crs->horizontal) : Json()},
          {"classes", classes}};
}

Json describe_file(const Path& path) {
  if (io::is_las(path)) return about(path, [&] { return describe(*io::ScanFile::open(path)); });
  if (io::extension_of(path) != ".npy") return describe(io::read_geometry(path));
  const MappedFile file(path);
  return about(path, [&] { return describe(io::NpyArray(file.bytes())); });
}

Json describe_data(const data::ShapeSet& set, Monitor& monitor) {
  Json splits = Json::object();
  std::map<std::string, std::map<data::Split, int64_t>> counts;
  for (const data::Split split : set.splits()) {
    const std::vector<data::Shape> shapes = set.read_labelled(split, monitor);
    splits[data::name_of(split)] = shapes.size();
    for (const data::Shape& shape : shapes) {
      if (!shape.label.empty()) ++counts[shape.label][split];
    }
  }
  Json classes = Json::array();
  for (auto& [name, of_split] : counts) {
    classes.push_back({{"class", name}});
    for (const auto split : set.splits()) classes.back()[data::name_of(split)] = of_split[split];
  }
  return {
      {"kind", "shapes"}, {"synthetic", set.synthetic()}, {"splits", splits}, {"classes", classes}};
}

Json describe_data(const data::ScanSet& set, Monitor& monitor) {
  const data::CodeBook book{set.class_names()};
  Json splits = Json::object();
  std::map<int64_t, std::map<data::Split, int64_t>> counts;
  for (const data::Split split : set.splits()) {
    const auto scans =
        data::read_all(set.sources(split), {}, book, data::Scan::Keep::kSummary, monitor);
    splits[data::name_of(split)] = scans.size();
    for (const data::Scan& scan : scans) {
      for (const auto& [code, count] : scan.summary.codes) counts[code][split] += count;
    }
  }
  Json classes = Json::array();
  for (auto& [code, of_split] : counts) {
    classes.push_back(
        {{"code", code}, {"class", code < 0 ? "none" : data::name_of(book.names, code)}});
    for (const auto split : set.splits()) classes.back()[data::name_of(split)] = of_split[split];
  }
  return {
      {"kind", "scenes"}, {"synthetic", set.synthetic()}, {"splits", splits}, {"classes", classes}};
}

Json describe_run(const Path& path) {
  const RunFolder folder{path};
  SavedModel model;
  if (fs::is_directory(path) && !fs::exists(folder.model_file())) {
    model.config = folder.read_config();
    model.task = model.config.method().build();
  } else {
    model = SavedModel::load(path);
  }
  const Config& config = model.config;
  const Encoder& encoder = model.task->encoder();
  const std::optional<int64_t> multiply_adds = encoder.multiply_adds();
  return {{"kind", "run"},
          {"command", config.command},
          {"recipe", config.recipe},
          {"encoder", config.settings["encoder"]["name"]},
          {"task", config.settings["task"]["name"]},
          {"parameters", model.task->parameter_count()},
          {"encoder_parameters", encoder.parameter_count()},
          {"multiply_adds", multiply_adds ? Json(*multiply_adds) : Json()},
          {"classes", config.settings["task"].value("classes", Json())},
          {"steps", model.steps_done},
          {"planned_steps", config.steps()},
          {"loss", progress_of(folder, model.steps_done)["loss"]},
          {"samples", config.data["samples"]},
          {"synthetic", config.data.value("synthetic", false)},
          {"format", kRunFormat},
          {"program", config.program}};
}

}  // namespace

Json info(const std::string& path, Monitor& monitor) {
  if (RunFolder{path}.holds_run() || io::extension_of(path) == ".safetensors") {
    return describe_run(path);
  }
  if (fs::is_regular_file(path)) return describe_file(path);
  if (fs::is_directory(path)) data::Listing::of(path).note_unread(monitor);
  if (data::ScanSet::holds_scenes(path)) return describe_data(data::ScanSet(path, {}), monitor);
  return describe_data(data::ShapeSet(path), monitor);
}

}  // namespace pointveil
