#include <numeric>

#include "pointveil/data/labels/label_map.h"
#include "pointveil/metrics/confusion.h"
#include "pointveil/metrics/part_iou.h"
#include "pointveil/tasks/part_segmentation/part_segmentation.h"
#include "pointveil/tasks/pictures.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/shape_model.h"

namespace pointveil {
namespace {

using data::Shape;
using data::Split;

/// The shapes to score, and what the result says of them.
struct Scored {
  std::vector<Shape> shapes;
  Json facts;
};

/// The rows of the model's classes that `--classes` names, or all.
std::set<int64_t> wanted_rows(const SavedModel& saved, const ShapeModel& model,
                              const std::vector<std::string>& words) {
  const data::LabelMap label_map{saved.config.class_names(),
                                 saved.config.settings["task"]["classes"]};
  std::set<int64_t> rows;
  for (const std::string& word : words.empty() ? model.classes() : words) {
    const int64_t row = model.row_of(word) >= 0
                            ? model.row_of(word)
                            : label_map.row_of(label_map.codes_of({word}, "--classes").at(0));
    if (row < 0) throw UsageError("--classes: the model has no class {}", word);
    rows.insert(row);
  }
  return rows;
}

void add_caveats(const SavedModel& saved, const ShapeModel& model, Scored& scored) {
  const int64_t trained = std::ranges::count_if(scored.shapes, [&](const Shape& shape) {
    return saved.steps_done > 0 && saved.used_labels_of(shape.hash);
  });
  const int64_t pretrained = std::ranges::count_if(
      scored.shapes, [&](const Shape& shape) { return saved.pretrained_on.contains(shape.hash); });
  std::vector<std::string> warnings = model.doubts_about(scored.shapes);
  if (trained > 0)
    warnings.push_back(fmt::format("The model was trained on {} of the {} scored shapes.", trained,
                                   scored.shapes.size()));
  if (pretrained > 0)
    warnings.push_back(fmt::format("The encoder was pre-trained on {} of the {} scored shapes.",
                                   pretrained, scored.shapes.size()));
  scored.facts.update(
      {{"scored_on_trained_data", trained + pretrained > 0}, {"warnings", warnings}});
}

/// The first split that has shapes of the model's classes. Of the data that it held shapes out of,
/// those that it was trained on are left out.
Scored shapes_to_score(const SavedModel& saved, const ShapeModel& model,
                       const EvaluateRequest& request, bool parts, Monitor& monitor) {
  const data::ShapeSet set(request.data, saved.reading_for(request.reading));
  set.tell_notes(monitor);
  const std::set<int64_t> wanted = wanted_rows(saved, model, request.classes);
  for (const Split split : {Split::kTest, Split::kVal, Split::kNone, Split::kTrain}) {
    if (std::ranges::count(set.splits(), split) == 0) continue;
    std::vector<Shape> shapes = set.read_labelled(split, monitor, parts);
    const bool held = std::ranges::any_of(
        shapes, [&](const Shape& shape) { return saved.held_out.contains(shape.hash); });
    Scored scored;
    std::map<std::string, int64_t> left_out;
    for (Shape& shape : shapes) {
      if (shape.label.empty() && model.classes().size() == 1) shape.label = model.classes()[0];
      if (shape.label.empty() || (parts && !shape.has_parts)) {
        ++left_out["unlabelled"];
      } else if (!wanted.contains(model.row_of(shape.label))) {
        ++left_out["class " + shape.label];
      } else if (held && saved.trained_on.contains(shape.hash)) {
        ++left_out[saved.used_labels_of(shape.hash) ? "trained on" : "beyond --labels"];
      } else {
        scored.shapes.push_back(shape);
      }
    }
    if (scored.shapes.empty()) continue;
    scored.facts = {{"split", held ? "held-out shapes" : data::name_of(split)},
                    {"scored", scored.shapes.size()},
                    {"not_scored", left_out},
                    {"votes", model.votes()},
                    {"synthetic", set.synthetic()}};
    if (!set.variant.empty()) scored.facts["variant"] = set.variant;
    add_caveats(saved, model, scored);
    return scored;
  }
  throw Error("{} has no labelled shape of one of the model's classes: {}", request.data,
              fmt::join(model.classes(), ", "));
}

}  // namespace

Evaluated evaluate_classes(const SavedModel& saved, const EvaluateRequest& request,
                           Monitor& monitor) {
  const ShapeModel model(saved, request.votes);
  const auto [shapes, facts] = shapes_to_score(saved, model, request, /*parts=*/false, monitor);
  const auto [probabilities, summaries] = model.classify(shapes, monitor);
  const Tensor predicted = probabilities.argmax(1);
  std::vector<int64_t> truth;
  Confusion confusion(std::ssize(model.classes()));
  for (const Shape& shape : shapes) {
    truth.push_back(model.row_of(shape.label));
    confusion.add(truth.back(), elements<int64_t>(predicted)[truth.size() - 1]);
  }

  Json rows = Json::array();
  std::vector<double> accuracies;
  for (int64_t row = 0; const std::string& name : model.classes()) {
    const std::optional<double> accuracy = confusion.accuracy_of(row);
    if (accuracy) accuracies.push_back(*accuracy);
    rows.push_back(
        {{"class", name}, {"shapes", confusion.support(row++)}, {"accuracy", or_null(accuracy)}});
  }
  Json scores{{"accuracy", confusion.accuracy()},
              {"class_accuracy", std::reduce(accuracies.begin(), accuracies.end()) /
                                     static_cast<double>(accuracies.size())},
              {"metric", "accuracy"}};
  scores.update(facts);
  scores.update({{"per_class", rows}, {"confusion", confusion.counts()}});

  const Tensor places = principal_components(summaries);
  std::vector pictures{label_picture("Truth", places, at::tensor(truth), model.classes()),
                       label_picture("Prediction", places, predicted, model.classes())};
  for (Picture& picture : pictures)
    picture.row = "A dot for each shape, at the principal components of its features";
  return {scores, pictures};
}

Evaluated evaluate_parts(const SavedModel& saved, const EvaluateRequest& request,
                         Monitor& monitor) {
  constexpr size_t kShapesDrawn = 3;
  const ShapeModel model(saved, request.votes);
  const PartOptions& options = dynamic_cast<const PartSegmentation&>(*saved.task).options();
  const auto [shapes, facts] = shapes_to_score(saved, model, request, /*parts=*/true, monitor);

  PartIou ious;
  Confusion confusion(std::ssize(options.parts));
  int64_t strange = 0;
  double labelled = 0;
  double right = 0;
  std::vector<Picture> pictures;
  for (size_t i = 0; i < shapes.size(); ++i) {
    monitor.show_or_stop({"labelling", static_cast<int64_t>(i), std::ssize(shapes)});
    const PointCloud cloud = shapes[i].points();
    int64_t category = model.row_of(shapes[i].label);
    const Tensor predicted = model.label_parts(cloud, cloud.xyz, category).argmax(1);
    const Tensor& codes = cloud.fields.at("part");
    const Tensor truth = options.rows_of(codes, category);
    // A part that the model lacks gets a number that it never predicts.
    const Tensor lacking = truth.lt(0) & codes.ge(0);
    const Tensor whole_truth = at::where(lacking, codes + std::ssize(options.parts), truth);
    const Tensor lacked = std::get<0>(at::_unique(whole_truth.index({lacking})));
    std::vector<int64_t> parts = options.rows_owned_by(category);
    std::ranges::copy(elements<int64_t>(lacked), std::back_inserter(parts));
    ious.add(category, parts, whole_truth, predicted);
    strange += lacking.sum().item<int64_t>();
    labelled += codes.ge(0).sum().item<double>();
    right += truth.eq(predicted).sum().item<double>();
    for (int64_t point = 0; const int64_t row : elements<int64_t>(truth)) {
      if (const int64_t guess = elements<int64_t>(predicted)[point++]; row >= 0)
        confusion.add(row, guess);
    }
    if (i % ((shapes.size() + kShapesDrawn - 1) / kShapesDrawn) != 0) continue;
    for (const auto& [title, labels] : {std::pair("Truth", truth), {"Prediction", predicted}}) {
      pictures.push_back(
          label_picture(title, cloud.xyz, labels, layer_names("part", options.parts)));
      pictures.back().row = Path(shapes[i].name).filename().string();
    }
  }
  monitor.show({"labelling", std::ssize(shapes), std::ssize(shapes)});

  Json scores{{"miou_instance", ious.instance_miou()},
              {"miou_class", ious.class_miou()},
              {"accuracy", 100 * right / labelled},
              {"metric", "miou_instance"}};
  scores.update(facts);
  if (strange > 0)
    scores["warnings"].push_back(fmt::format(
        "{} points count as wrong, as no training shape of their class had their part.", strange));
  for (int64_t row = 0; const std::string& name : model.classes()) {
    scores["per_class"].push_back(
        {{"class", name}, {"shapes", ious.shapes_of(row)}, {"miou", or_null(ious.iou_of(row))}});
    ++row;
  }
  for (const std::string& layer : layer_names("part", options.parts))
    scores["confusion_names"].push_back(saved.config.name_of_layer(layer));
  scores["confusion"] = confusion.counts();
  return {scores, pictures};
}

}  // namespace pointveil
