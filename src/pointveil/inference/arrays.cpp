#include "pointveil/inference/arrays.h"

#include "pointveil/data/in_memory.h"
#include "pointveil/data/objects/shape_file.h"

namespace pointveil::inference {
namespace {

Output predict_shapes(const Predictor& predictor, const Tensor& xyz, const std::string& category,
                      Monitor& monitor) {
  ObjectSource source{.whole = data::shapes_in_memory(xyz),
                      .up = data::UpAxis::of({}, predictor.options().reading),
                      .category = category};
  std::vector<data::Shape> shapes;
  for (const io::Geometry& geometry : source.whole) {
    const std::string name = fmt::format("shape {}", shapes.size());
    shapes.push_back(about(name, [&] {
      return data::Shape::of(name, data::ShapeFile::FullShape{geometry}.sampled(source.up));
    }));
  }
  source.shapes = shapes;
  Output output = predictor.predict(source, monitor);
  if (predictor.labels_parts()) {  // an empty batch does not tell it the number of points
    for (Tensor* rows : {&output.codes, &output.confidence})
      *rows = rows->view({std::ssize(shapes), xyz.size(-2)});
  }
  for (Tensor* rows : {&output.codes, &output.confidence, &output.categories, &output.features}) {
    if (rows->defined() && xyz.dim() == 2) *rows = rows->select(0, 0);
  }
  return output;
}

/// Gives each point that was not labelled its own code, after `map`.
void restore_kept_codes(const io::ScanFile& file, const data::CodeMap& map, const Tensor& codes) {
  file.read(
      [&map, code = elements<int64_t>(codes).begin()](std::span<io::ScanPoint> points) mutable {
        for (const io::ScanPoint& point : points) {
          if (*code == io::kNoCode) *code = map(point.code);
          ++code;
        }
      });
}

}  // namespace

Output predict_arrays(const Predictor& predictor, const Tensor& xyz, const NamedTensors& fields,
                      const std::string& category, Monitor& monitor) {
  const transforms::DataKind kind = predictor.source_kind();
  if (kind == transforms::DataKind::kObjects) {
    if (fields.empty()) return predict_shapes(predictor, xyz, category, monitor);
    throw UsageError(
        "a model of shapes takes only coordinates, and no '{}'. Options such as votes are given "
        "when the model is loaded",
        fields.begin()->first);
  }
  const data::ReadOptions& reading = predictor.options().reading;
  data::ScanSource source = data::scan_in_memory(xyz, fields, reading);
  source.codes = reading.trained_merges;
  const data::Scan scan =
      data::Scan::read(source, reading, predictor.labels(), data::Scan::Keep::kPoints, monitor);
  if (kind == transforms::DataKind::kFrames)
    return predictor.predict(FrameSource{data::Frame{.scan = scan}.loaded()}, monitor);

  Progress progress{reading.ignore_labels ? "embedding" : "labelling", 0, scan.summary.usable};
  const auto may_label = [&](const io::ScanPoint& point) {
    return predictor.may_label(point.code, scan.summary.facts);
  };
  Output output = predictor.predict(
      SceneSource{predictor.mosaic_of({scan}, {source}, reading, monitor).around(0), &progress,
                  may_label},
      monitor);
  if (!output.codes.defined()) return output;
  output.codes = output.codes.to(at::kLong);
  restore_kept_codes(*source.open(), source.combined_map(reading), output.codes);
  return output;
}

}  // namespace pointveil::inference
