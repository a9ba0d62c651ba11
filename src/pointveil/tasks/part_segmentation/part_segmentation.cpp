#include "pointveil/tasks/part_segmentation/part_segmentation.h"

#include <limits>

#include "pointveil/core/context.h"
#include "pointveil/core/error.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil {
namespace {

constexpr int64_t kCategoryWidth = 64;

int64_t aux_width(const Encoder& encoder) {
  int64_t width = 0;
  for (const AuxTokenLayer& aux : encoder.aux_tokens()) width += aux.width;
  return width;
}

double labelled_points(const Batch& batch) {
  return batch.packed("parts").ge(0).sum().item<double>();
}

}  // namespace

void PartOptions::declare(Settings& settings) {
  settings.read("classes", classes, 0, std::numeric_limits<int32_t>::max(),
                "The codes of the shape categories. They are taken from the training data.");
  settings.read("parts", parts, 0, std::numeric_limits<int32_t>::max(),
                "The part code of each output. They are taken from the training data.");
  settings.read("owners", owners, 0, std::max<int64_t>(0, std::ssize(classes) - 1),
                "The category of each output, as an index into `classes`. They are taken from the "
                "training data.");
  settings.read("point_widths", point_widths, 1, 4096,
                "The widths of the feature propagation MLP, which runs on each point.");
  settings.read("hidden", hidden, 1, 4096, "The hidden widths of the MLP head.");
  settings.read("dropout", dropout, 0, 0.9, "The dropout rate after the head's first layer.");
  settings.read("category_dropout", category_dropout, 0, 1,
                "The probability that training hides a shape's category, so that `predict` can "
                "infer a category that is not given.");
  settings.read("queries", queries, 1, 8192,
                "The number of points of each shape that the loss is computed on in a step.");
  settings.require(owners.size() == parts.size(), "owners", "have a value for each of the parts");
}

std::vector<int64_t> PartOptions::outputs_of_category(int64_t category) const {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < std::ssize(owners); ++row) {
    if (owners[row] == category) rows.push_back(row);
  }
  return rows;
}

Tensor PartOptions::rows_of(const Tensor& codes, int64_t category) const {
  Tensor rows = at::full_like(codes, -1);
  for (const int64_t row : outputs_of_category(category))
    rows.masked_fill_(codes == parts[row], row);
  return rows;
}

PartSegmentation::PartSegmentation(const std::shared_ptr<Encoder>& encoder, PartOptions options)
    : Task(encoder),
      options_(std::move(options)),
      token_width_(aux_width(*encoder) + encoder->width()),
      category_(add<nn::Linear>("category.0", std::ssize(options_.classes), kCategoryWidth,
                                nn::Init::kFanIn, /*with_bias=*/false)),
      category_norm_(add<nn::BatchNorm>("category.1", kCategoryWidth, nn::Activation::kNone)),
      point_(add<nn::NormedMlp>("point", 3 + aux_width(*encoder) + encoder->query_width(),
                                options_.point_widths)),
      head_(add<nn::MlpHead>("head",
                             options_.point_widths.back() + 2 * token_width_ + kCategoryWidth,
                             options_.hidden, std::ssize(options_.parts), options_.dropout, 1)) {
  if (options_.parts.size() < 2) {
    throw UsageError(
        "task.parts must have at least two codes, but has {}: train on data with two parts or more",
        options_.parts.size());
  }
  for (const AuxTokenLayer& aux : encoder->aux_tokens()) {
    aux_norms_.push_back(
        aux.normalised
            ? nullptr
            : &add<nn::LayerNorm>(fmt::format("tap_norms.{}", aux_norms_.size()), aux.width));
  }
}

void PartSegmentation::prepare(Sample& sample, Random& random) const {
  encoder().prepare(sample, random);
  const PointCloud& cloud = sample.cloud;
  const PointCloud queries =
      cloud.select(random.choose(std::min(options_.queries, cloud.size()), cloud.size()));
  const Tensor category = cloud.fields.at("class").slice(0, 0, 1);
  sample.add("queries", queries.xyz);
  sample.add("parts", options_.rows_of(queries.fields.at("part"), category.item<int64_t>()));
  sample.add("class", category);
  sample.add("told_class",
             random.uniform() < options_.category_dropout ? at::full_like(category, -1) : category);
}

Encoding PartSegmentation::tokens_of(const Batch& batch) const {
  Encoding encoding = encoder().encode(batch);
  if (aux_norms_.empty()) return encoding;
  std::vector<Tensor> parts = encoding.aux_tokens();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (aux_norms_[i] != nullptr) parts[i] = (*aux_norms_[i])(parts[i]);
  }
  parts.push_back(encoding.features);
  encoding.features = at::cat(parts, 1);
  return encoding;
}

Tensor PartSegmentation::logits(const Encoding& tokens, const Tensor& features,
                                const ops::Scenes& queries, const Tensor& categories) const {
  const Tensor one_hot =
      (categories.unsqueeze(1) == at::arange(std::ssize(options_.classes), categories.options()))
          .to(at::kFloat);
  const Tensor global =
      at::cat({tokens.pooled(), at::leaky_relu(category_norm_(category_(one_hot)), 0.2)}, 1);
  return head_(point_(at::cat({queries.xyz, features}, 1)), global);
}

Losses PartSegmentation::losses(const Batch& batch) {
  const Encoding tokens = tokens_of(batch);
  const auto queries = ops::Scenes::in(batch, "queries");
  const Tensor scores = logits(tokens, tokens.at(queries), queries, batch.packed("told_class"));
  const Tensor sum = at::cross_entropy_loss(scores, batch.packed("parts"), {}, at::Reduction::Sum,
                                            /*ignore_index=*/-1);
  return {{"cross_entropy", {sum, labelled_points(batch)}}};
}

LossCounts PartSegmentation::counts(const Batch& batch) {
  return {{"cross_entropy", labelled_points(batch)}};
}

Tensor PartSegmentation::part_logits(const PointCloud& shape, const Tensor& positions) const {
  constexpr int64_t kQueriesPerChunk = 1 << 13;
  const Encoding tokens = tokens_of(encoder().inference_batch(shape));

  std::vector<Tensor> parts;
  const Tensor category = on_device(shape.fields.at("class").slice(0, 0, 1));
  for (const Tensor& chunk : on_device(positions).split(kQueriesPerChunk)) {
    const auto queries = ops::Scenes::one(chunk);
    parts.push_back(logits(tokens, tokens.at(queries), queries, category));
  }
  return at::cat(parts).cpu();
}

Tensor PartSegmentation::probabilities(const Tensor& logits, int64_t category) const {
  return logits.masked_fill(at::tensor(options_.owners) != category, -INFINITY).softmax(1);
}

int64_t PartSegmentation::likeliest_category(const Tensor& logits) const {
  return at::tensor(options_.owners).bincount(logits.softmax(1).sum(0)).argmax().item<int64_t>();
}

std::vector<Picture> PartSegmentation::illustrate(const Batch& batch) {
  const Encoding tokens = tokens_of(batch);
  const auto queries = ops::Scenes::in(batch, "queries");
  const Tensor features = tokens.at(queries);
  const auto by_shape = [&](const Tensor& values) {
    return values.unflatten(0, {batch.size(), -1});
  };
  const Tensor scores = by_shape(logits(tokens, features, queries, batch.packed("class"))).cpu();
  return in_rows(batch.size(), [&](int64_t i) {
    const auto category = batch.packed("class")[i].item<int64_t>();
    return labelling_pictures(queries.of(i), batch.stacked("parts")[i],
                              probabilities(scores[i], category).argmax(1), by_shape(features)[i],
                              layer_names("part", options_.parts));
  });
}

}  // namespace pointveil
