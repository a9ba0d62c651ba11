#include "pointveil/workflows/shape_model.h"

#include <torch/utils.h>

#include "pointveil/core/text.h"
#include "pointveil/tasks/classification/classification.h"
#include "pointveil/tasks/part_segmentation/part_segmentation.h"
#include "pointveil/workflows/features.h"

namespace pointveil {
namespace {

const Tensor& checked(const Tensor& logits) {
  if (!all_finite(logits)) throw Error("the model's scores are not finite: its training diverged");
  return logits;
}

}  // namespace

ShapeModel::ShapeModel(const SavedModel& saved, int64_t votes)
    : saved_(saved),
      input_(saved.config.method().shapes()),
      votes_(votes == 0 ? input_.votes : votes) {
  if (votes < 0 || votes > 100) throw UsageError("--votes must be from 1 to 100");
  const data::ClassNames names = saved.config.class_names();
  for (const int64_t code : saved.config.settings["task"]["classes"]) {
    rows_[data::class_key(data::name_of(names, code))] = std::ssize(classes_);
    classes_.push_back(data::name_of(names, code));
  }
}

Tensor ShapeModel::codes() const {
  return at::tensor(saved_.config.settings["task"]["classes"].get<std::vector<int64_t>>());
}

int64_t ShapeModel::row_of(const std::string& label) const {
  const auto found = rows_.find(data::class_key(label));
  return found == rows_.end() ? -1 : found->second;
}

transforms::ShapeInput::View ShapeModel::view(const PointCloud& shape, const Tensor& places,
                                              int64_t vote) const {
  Random random("vote", {vote});
  return input_.view(shape, places, votes_ == 1 ? nullptr : &random);
}

ShapeModel::Classified ShapeModel::classify(std::span<const data::Shape> shapes,
                                            Monitor& monitor) const {
  auto& task = dynamic_cast<Classification&>(*saved_.task);
  if (task.is_training()) task.eval();
  const Tensor logits = at::zeros({std::ssize(shapes), std::ssize(classes_)});
  const Tensor summaries = at::empty({std::ssize(shapes), 2 * task.encoder().width()});
  for_each_batch(shapes, input_.points, "classifying", monitor,
                 [&](int64_t first, std::span<const data::Shape> some) {
                   for (int64_t vote = 0; vote < votes_; ++vote) {
                     std::vector<Sample> samples;
                     for (const data::Shape& shape : some) {
                       Random fixed("inference");
                       task.prepare(samples.emplace_back(view(shape.points(), {}, vote).input),
                                    fixed);
                     }
                     const Batch batch(samples);
                     const Tensor summary = task.summaries(batch);
                     if (vote == 0) summaries.narrow(0, first, batch.size()).copy_(summary);
                     logits.narrow(0, first, batch.size()).add_(task.logits(summary, batch).cpu());
                   }
                 });
  return {(checked(logits) / votes_).softmax(1), summaries};
}

Tensor ShapeModel::part_codes() const {
  return at::tensor(dynamic_cast<const PartSegmentation&>(*saved_.task).options().parts);
}

int64_t ShapeModel::category_of(const data::Shape& shape, const std::string& given) const {
  const int64_t row = row_of(given.empty() ? shape.label : given);
  if (row >= 0) return row;
  if (!given.empty())
    throw UsageError("--category: the model has no class '{}': {}", given,
                     suggest(given, classes_));
  if (classes_.size() == 1) return 0;
  if (dynamic_cast<const PartSegmentation&>(*saved_.task).options().category_dropout > 0) return -1;
  throw UsageError(
      "this model must be told the class of {}: give --category, or a folder for each class",
      shape.name);
}

Tensor ShapeModel::label_parts(const PointCloud& shape, const Tensor& places,
                               int64_t& category) const {
  const torch::NoGradGuard no_grad;
  const auto& task = dynamic_cast<const PartSegmentation&>(*saved_.task);
  const auto logits_at = [&](const Tensor& some) {
    Tensor sum = at::zeros({});
    for (int64_t vote = 0; vote < votes_; ++vote) {
      auto [input, placed] = view(shape, some, vote);
      input.fields["class"] = at::full({1}, category, at::kLong);
      sum = sum + task.score_places(input, placed);
    }
    return checked(sum) / votes_;
  };
  if (category < 0) category = task.likeliest_category(logits_at(shape.xyz));
  return task.probabilities(logits_at(places), category);
}

bool ShapeModel::is_unusual(double radius) const {
  const Json& task = saved_.config.settings["task"];
  return task.value("size", false) &&
         (radius < task.value("least_size", 0.0) / 2 || radius > task.value("most_size", 0.0) * 2);
}

std::vector<std::string> ShapeModel::doubts_about(std::span<const data::Shape> shapes) const {
  constexpr size_t kMaxNamed = 50;
  const Json& task = saved_.config.settings["task"];
  std::vector<std::string> doubts;
  for (const data::Shape& shape : shapes) {
    if (!is_unusual(shape.radius)) continue;
    doubts.push_back(fmt::format(
        "{} has a radius of {:.3g}, and the training shapes {:.3g} to {:.3g}: is it in another "
        "unit?",
        shape.name, shape.radius, task.value("least_size", 0.0), task.value("most_size", 0.0)));
  }
  if (const size_t all = doubts.size(); all > kMaxNamed) {
    doubts.resize(kMaxNamed);
    doubts.push_back(
        fmt::format("So are {} more shapes far outside the sizes of training.", all - kMaxNamed));
  }
  return doubts;
}

}  // namespace pointveil
