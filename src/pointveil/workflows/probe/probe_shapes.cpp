#include <cmath>

#include "pointveil/core/error.h"
#include "pointveil/data/objects/labelled_shapes.h"
#include "pointveil/metrics/confusion.h"
#include "pointveil/nn/layers.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/features.h"
#include "pointveil/workflows/probe/linear_svm.h"
#include "pointveil/workflows/probe/probe.h"

namespace pointveil {
namespace {

// The papers' protocol, as they run it on ModelNet40.
constexpr int64_t kPaperPoints = 1024;
constexpr double kPaperC = 0.012;

/// The model's method, for at most the papers' number of points and with patches in proportion.
Method at_paper_size(Config config) {
  if (config.settings["input"]["points"] > kPaperPoints) set_points(config.settings, kPaperPoints);
  return config.method();
}

struct Score {
  Confusion confusion;
  double c;
};

Tensor as_protocol_takes(const Tensor& pooled, const ProbeRequest& request) {
  return request.paper_protocol ? pooled.unflatten(1, {2, -1}).sum(1) : pooled;  // maximum + mean
}

/// Gives an untrained encoder its best chance, as a fair control needs. Its batch norms must have
/// seen the data. But exact statistics amplify its random patch features until they drown the
/// positions, which can cost 20 points. So they keep a share of their initial values,
/// as early in training, and the training split picks that share.
void make_fair(const FeatureExtractor& untrained, const data::LabelledShapes& shapes,
               const ProbeRequest& request, Monitor& monitor) {
  constexpr size_t kMaxShapes = 400;  // they are in the order of their hashes, which is random
  const std::vector<data::Shape> some(
      shapes.train.begin(),
      shapes.train.begin() + static_cast<ptrdiff_t>(std::min(kMaxShapes, shapes.train.size())));
  untrained.calibrate(some, monitor);

  Encoder& encoder = untrained.encoder;
  NamedTensors calibrated = encoder.weights();
  for (auto& entry : calibrated) entry.second = entry.second.detach().clone();
  const auto relax = [&](double share) {
    encoder.load_weights(calibrated);
    nn::BatchNorm::relax(encoder, share);
  };
  const LinearSvm svm{kPaperC, /*standardise=*/!request.paper_protocol};
  std::pair<int64_t, double> best{-1, 0};
  for (const double share : {0.0, 0.01, 0.1}) {
    relax(share);
    const Tensor features = as_protocol_takes(untrained.features(some, "tuning", monitor), request);
    best = std::max(best,
                    {svm.cross_validate({features, shapes.classes_of(some)}, request.seed), share});
  }
  relax(best.second);
}

Score score(const FeatureExtractor& extractor, const data::LabelledShapes& shapes,
            const ProbeRequest& request, const std::string& stage, Monitor& monitor) {
  std::vector<data::Shape> all = shapes.train;
  all.insert(all.end(), shapes.held_out.begin(), shapes.held_out.end());
  const Tensor features = as_protocol_takes(extractor.features(all, stage, monitor), request);

  const int64_t fitted = std::ssize(shapes.train);
  const Examples train{features.slice(0, 0, fitted), shapes.classes_of(shapes.train)};
  LinearSvm svm{request.c.value_or(kPaperC), /*standardise=*/!request.paper_protocol};
  if (!request.c && !request.paper_protocol)
    svm.c = LinearSvm::best_c(train, request.seed, monitor);

  const Tensor predicted = svm.classify(train, features.slice(0, fitted));
  const Tensor truth = shapes.classes_of(shapes.held_out);
  Confusion confusion(std::ssize(shapes.classes));
  for (int64_t i = 0; i < truth.size(0); ++i) {
    confusion.add(elements<int64_t>(truth)[i], elements<int64_t>(predicted)[i]);
  }
  return {confusion, svm.c};
}

Json per_class(const data::LabelledShapes& shapes, const Score& trained, const Score& control) {
  Json rows = Json::array();
  for (int64_t i = 0; i < std::ssize(shapes.classes); ++i) {
    rows.push_back({{"class", shapes.classes[i]},
                    {"shapes", trained.confusion.support(i)},
                    {"accuracy", or_null(trained.confusion.accuracy_of(i))},
                    {"untrained", or_null(control.confusion.accuracy_of(i))}});
  }
  return rows;
}

/// Adds to `result` whatever makes the score less than a test on unseen shapes.
void add_probe_caveats(const SavedModel& model, const data::LabelledShapes& shapes, Json& result) {
  std::set<uint64_t> fitted;
  for (const data::Shape& shape : shapes.train) fitted.insert(shape.hash);
  const auto scored_among = [&](const std::set<uint64_t>& hashes) {
    return std::ranges::count_if(shapes.held_out,
                                 [&](const data::Shape& s) { return hashes.contains(s.hash); });
  };
  const int64_t pretrained = scored_among(model.all_seen());
  const int64_t copies = scored_among(fitted);
  result["scored_on_trained_data"] = pretrained + copies > 0;

  Json& warnings = result["warnings"] = Json::array();
  if (pretrained > 0) {
    warnings.push_back(fmt::format("The encoder was trained on {} of the {} scored shapes.",
                                   pretrained, shapes.held_out.size()));
  }
  if (copies > 0) {
    warnings.push_back(fmt::format("{} scored shapes are copies of training shapes.", copies));
  }
  const Tensor examples = shapes.classes_of(shapes.train).bincount({}, std::ssize(shapes.classes));
  for (size_t i = 0; i < shapes.classes.size(); ++i) {
    if (elements<int64_t>(examples)[i] > 0) continue;
    warnings.push_back(fmt::format("The class '{}' has no training shape.", shapes.classes[i]));
  }
}

}  // namespace

Json probe_shapes(const SavedModel& model, const ProbeRequest& request, Monitor& monitor) {
  const data::ShapeSet set(request.data, model.reading_for(request.reading));
  auto shapes = data::LabelledShapes::read(set, request.classes, request.seed, monitor);
  shapes.limit_to(data::LabelBudget::parse(request.labels), request.seed);
  std::ranges::stable_sort(shapes.train, {}, &data::Shape::hash);

  const Method method =
      request.paper_protocol ? at_paper_size(model.config) : model.config.method();
  const std::shared_ptr<Task> task = method.build();
  task->load_weights(model.task->weights());
  const FeatureExtractor extractor{task->encoder(), method.shapes()};
  if (model.steps_done == 0) make_fair(extractor, shapes, request, monitor);
  const Score trained = score(extractor, shapes, request, "embedding", monitor);

  const std::shared_ptr<Task> fresh = method.build();
  fresh->initialise(method.train.seed);
  const FeatureExtractor untrained{fresh->encoder(), method.shapes()};
  make_fair(untrained, shapes, request, monitor);
  const Score control = score(untrained, shapes, request, "embedding, untrained", monitor);

  Json result{{"accuracy", trained.confusion.accuracy()},
              {"untrained", control.confusion.accuracy()},
              {"protocol", request.paper_protocol ? "paper" : "standardised"},
              {"c", trained.c},
              {"untrained_c", control.c},
              {"split", shapes.held_out_name},
              {"fitted", shapes.train.size()},
              {"scored", shapes.held_out.size()},
              {"synthetic", set.synthetic()}};
  add_probe_caveats(model, shapes, result);
  result["per_class"] = per_class(shapes, trained, control);
  result["confusion"] = trained.confusion.counts();

  return result;
}

}  // namespace pointveil
