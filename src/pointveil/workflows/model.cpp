#include "pointveil/workflows/model.h"

#include "pointveil/data/in_memory.h"
#include "pointveil/data/objects/shape_file.h"
#include "pointveil/inference/windows.h"
#include "pointveil/workflows/features.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/scene_model.h"
#include "pointveil/workflows/shape_model.h"

namespace pointveil {
namespace {

std::vector<io::Geometry> geometries_of(const Points& points) {
  if (!points.fields.empty()) {
    throw UsageError(
        "a model of shapes takes only coordinates, and no '{}'. Options such as votes are given "
        "when the model is loaded",
        points.fields.begin()->first);
  }
  return data::shapes_in_memory(points.xyz);
}

std::vector<data::Shape> shapes_in(const std::vector<io::Geometry>& geometries, data::UpAxis up) {
  std::vector<data::Shape> shapes;
  for (const io::Geometry& geometry : geometries) {
    const std::string name = fmt::format("shape {}", shapes.size());
    shapes.push_back(about(
        name, [&] { return data::Shape::of(name, data::ShapeFile::Whole{geometry}.sampled(up)); }));
  }
  return shapes;
}

/// Without its first dimension, if the points were one shape.
Tensor shaped_like(const Points& points, const Tensor& rows) {
  return points.xyz.dim() == 2 ? rows[0] : rows;
}

inference::SceneContext alone(const SceneModel& model, const data::Scan& scan) {
  return inference::Mosaic({scan}, model.labeller.reach(), [&](size_t) { return scan; }).around(0);
}

/// Tells a monitor how many of a scan's points are done.
auto counter(const data::Scan& scan, const std::string& stage, Monitor& monitor) {
  return [&monitor, progress = Progress{stage, 0, scan.summary.usable}](int64_t points) mutable {
    progress.done += points;
    monitor.show_or_stop(progress);
  };
}

Prediction classified(const ShapeModel& model, const Points& points, data::UpAxis up,
                      Monitor& monitor) {
  const std::vector<data::Shape> shapes = shapes_in(geometries_of(points), up);
  const auto [confidence, rows] = model.classify(shapes, monitor).probabilities.max(1);
  return {.codes = shaped_like(points, gather_rows(model.codes(), rows)),
          .confidence = shaped_like(points, confidence),
          .warnings = model.doubts_about(shapes)};
}

Prediction with_parts(const ShapeModel& model, const Points& points, data::UpAxis up,
                      const std::string& category, Monitor& monitor) {
  const std::vector<io::Geometry> geometries = geometries_of(points);
  const std::vector<data::Shape> shapes = shapes_in(geometries, up);
  const int64_t count = std::ssize(shapes);
  const Tensor codes = at::full({count, points.xyz.size(-2)}, -1, at::kLong);
  const Tensor confidence = at::zeros(codes.sizes());
  std::vector<int64_t> categories;
  for (int64_t i = 0; i < count; ++i) {
    monitor.show_or_stop({"labelling", i, count});
    int64_t& row = categories.emplace_back(model.category_of(shapes[i], category));
    const auto [sure, parts] =
        model.label_parts(shapes[i].points(), up.to_z_up(geometries[i].cloud.xyz), row).max(1);
    codes[i].index_put_({geometries[i].finite_rows()}, gather_rows(model.part_codes(), parts));
    confidence[i].index_put_({geometries[i].finite_rows()}, sure);
  }
  return {.codes = shaped_like(points, codes),
          .confidence = shaped_like(points, confidence),
          .categories =
              shaped_like(points, gather_rows(model.codes(), at::tensor(categories, at::kLong)))};
}

Prediction segmented(const SceneModel& model, const data::ScanSource& source,
                     const data::Scan& scan, const data::CodeMap& map, Monitor& monitor) {
  const io::ScanFile::Facts& facts = scan.summary.facts;
  Prediction result{at::empty({facts.points}, at::kLong), at::zeros({facts.points})};
  const auto codes = elements<int64_t>(result.codes);
  const auto confidence = elements<float>(result.confidence);
  source.open()->read([&map, next = codes.begin()](std::span<io::ScanPoint> some) mutable {
    next = std::ranges::transform(some, next, std::cref(map), &io::ScanPoint::code).out;
  });
  model.labeller.label(
      alone(model, scan),
      [&](const io::ScanPoint& point) { return model.may_label(point.code, facts); },
      [&](const io::ScanPoint& point, int64_t row, float sure) {
        codes[point.row] = model.label_map.classes[row];
        confidence[point.row] = sure;
      },
      counter(scan, "labelling", monitor));
  return result;
}

Prediction detected(const SceneModel& model, const data::Scan& scan, double least,
                    const Monitor& monitor) {
  const data::Frame frame = data::Frame{.scan = scan}.loaded();
  const Detections all =
      inference::detect(dynamic_cast<const Detector&>(*model.saved.task), frame, monitor);
  const Detections sure = all.select(all.scores >= least);
  std::vector<Box> boxes = as_boxes(sure.boxes);
  for (Box& box : boxes) box = frame.in_file(box);
  return {.codes = gather_rows(at::tensor(model.label_map.classes), sure.classes),
          .confidence = sure.scores.to(at::kFloat),
          .boxes = as_tensor(boxes)};
}

}  // namespace

Model::Model(const Path& run, ModelOptions options) : options_(std::move(options)) {
  options_.compute = options_.compute.resolved();
  const ComputeScope scope(options_.compute);
  saved_ = std::make_shared<const SavedModel>(SavedModel::load(run));
  options_.reading = saved_->reading_for(options_.reading);
  check_passes(*saved_, options_.tiling, options_.votes);
  least_score(options_.min_score);
  if (options_.min_score && task() != "detect")
    throw UsageError("a minimum score is for the task detect");
  data::UpAxis::of({}, options_.reading);
}

std::string Model::task() const {
  const Head* head = Head::of(saved_->config.settings);
  return head == nullptr ? "" : head->task;
}

data::ClassNames Model::classes() const {
  if (task() != "segment") return saved_->classes();
  SceneModel model(*saved_, options_.tiling);
  model.map_classes(options_.reading.new_rules());
  data::ClassNames own;
  for (const int64_t code : model.label_map.classes)
    own[code] = data::name_of(model.label_map.names, code);
  return own;
}

Tensor Model::embed(const Points& points, Monitor& monitor) const {
  const ComputeScope scope(options_.compute);
  const Method method = saved_->config.method();
  Encoder& encoder = saved_->task->encoder();
  if (!saved_->caveat().empty()) monitor.note(saved_->caveat());
  if (!method.takes_scenes()) {
    const std::vector<data::Shape> shapes =
        shapes_in(geometries_of(points), data::UpAxis::of({}, options_.reading));
    return shaped_like(
        points, FeatureExtractor{encoder, method.shapes()}.features(shapes, "embedding", monitor));
  }

  const SceneModel model(*saved_, options_.tiling);
  model.check_describes_points();
  data::ReadOptions reading = options_.reading;
  reading.ignore_labels = true;
  const data::Scan scan = data::Scan::read(data::scan_in_memory(points.xyz, points.fields, reading),
                                           reading, {}, data::Scan::Keep::kPoints, monitor);
  for (const std::string& doubt : model.check(scan, reading)) monitor.note(doubt);
  Tensor features = at::full({points.xyz.size(0), encoder.query_width()}, NAN, at::kFloat);
  model.describe(
      alone(model, scan),
      [&](const Tensor& rows, const Tensor& values) { features.index_copy_(0, rows, values); },
      counter(scan, "embedding", monitor));
  return features;
}

Prediction Model::predict(const Points& points, const std::string& category,
                          Monitor& monitor) const {
  const ComputeScope scope(options_.compute);
  const std::string own = task();
  if (own.empty())
    throw UsageError(
        "the model is only pre-trained, so it knows no classes: use embed, or fine-tune it");
  if (own != "parts" && !category.empty()) throw UsageError("a category is for the task parts");

  Prediction result;
  if (own == "classify" || own == "parts") {
    const ShapeModel model(*saved_, options_.votes);
    const auto up = data::UpAxis::of({}, options_.reading);
    result = own == "parts" ? with_parts(model, points, up, category, monitor)
                            : classified(model, points, up, monitor);
  } else {
    SceneModel model(*saved_, options_.tiling);
    model.map_classes(options_.reading.new_rules());
    data::ReadOptions reading = options_.reading;
    reading.ignore_labels = own == "detect";
    data::ScanSource source = data::scan_in_memory(points.xyz, points.fields, reading);
    source.codes = reading.usual_merges;
    const data::Scan scan =
        data::Scan::read(source, reading, model.label_map, data::Scan::Keep::kPoints, monitor);
    std::vector<std::string> warnings = model.check(scan, reading);
    result = own == "detect" ? detected(model, scan, least_score(options_.min_score), monitor)
                             : segmented(model, source, scan, source.whole_map(reading), monitor);
    result.warnings = std::move(warnings);
  }
  if (!saved_->caveat().empty()) result.warnings.push_back(saved_->caveat());
  return result;
}

Monitor& Model::silent() {
  static Monitor monitor;
  return monitor;
}

}  // namespace pointveil
