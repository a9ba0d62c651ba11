#include <torch/utils.h>

#include "pointveil/data/sampler.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/semantic_segmentation/point_probe.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/probe/probe.h"
#include "pointveil/workflows/start.h"
#include "pointveil/workflows/training_set.h"

namespace pointveil {
namespace {

constexpr int64_t kCrops = 64;
constexpr int64_t kMaxPointsOfCrop = 400;
constexpr int64_t kCalibrationPasses = 8;
constexpr int64_t kCropsInPass = 2;

/// A fine-tuning of one step, which is the fit, on crops that are only turned and flipped. A frozen
/// encoder cannot learn a field that it has not seen.
Config probing_config(const Pretrained& run, const ProbeRequest& request) {
  FinetuneRequest tuning{{.data = request.data,
                          .recipe = {.steps = 1, .seed = request.seed},
                          .reading = request.reading},
                         "segment"};
  tuning.classes = request.classes;
  tuning.labels = request.labels;
  Monitor silent;
  Config config = finetuning_config(tuning, &run, silent);
  Json& input = config.settings["input"];
  input.update(
      {{"jitter", 0}, {"elastic", 0}, {"colour_shift", 0}, {"field_dropout", 0}, {"balance", 0.3}});
  input.update({{"slope", 0}, {"low_noise", 0}, {"min_density", 1}});
  for (const char* field : transforms::kFields) input[field] = config.data["pretrained"][field];
  return config;
}

class Prober {
 public:
  Prober(const Pretrained& run, const ProbeRequest& request, Monitor& monitor)
      : request_(request),
        monitor_(monitor),
        config_(probing_config(run, request)),
        data_(TrainingSet::read(request.data, config_, monitor)),
        method_(config_.method()) {}

  /// With weights that are neither drawn nor loaded.
  std::shared_ptr<PointProbe> build() const {
    return std::make_shared<PointProbe>(method_.build_encoder());
  }

  /// Sets the batch norms to the statistics of the training crops.
  void calibrate(PointProbe& probe) const {
    nn::BatchNorm::calibrate(probe, kCalibrationPasses, [&](int64_t pass) {
      monitor_.show_or_stop({"calibrating", pass, kCalibrationPasses});
      features_of(probe, crops(probe, kCropsInPass, pass));
    });
  }

  /// `seen` are hashes of the data that the encoder was trained on.
  Json score(const std::shared_ptr<PointProbe>& probe, const std::set<uint64_t>& seen) const {
    fit(*probe);
    const SavedModel model{config_,        probe, /*steps_done=*/1, data_.hashes,
                           data_.held_out, seen,  data_.labels_used};
    return evaluate_scenes(model, {.data = request_.data, .reading = request_.reading}, monitor_)
        .scores;
  }

 private:
  Batch crops(const PointProbe& probe, int64_t count, int64_t index) const {
    return data::Sampler{request_.seed, data_.size, count}.make(index, [&](int64_t item,
                                                                           Random& random) {
      Sample sample(method_.scenes().for_training(data_.draw(item, random), random));
      probe.prepare(sample, random);
      const Tensor labelled = sample.cloud.fields.at("label").ge(0).nonzero().flatten();
      const int64_t size = labelled.size(0);
      // Thinning may have dropped the crop's only label. A point without weight then stands in.
      const PointCloud points = sample.cloud.select(
          size == 0 ? at::zeros({1}, at::kLong)
                    : gather_rows(labelled, random.choose(std::min(size, kMaxPointsOfCrop), size)));
      sample.add("queries", points.xyz);
      sample.add("labels", points.fields.at("label").clamp_min(0));
      sample.add("weights", points.fields.at("weight"));
      return sample;
    });
  }

  static Tensor features_of(const PointProbe& probe, const Batch& batch) {
    return probe.encoder().encode(batch).query(ops::Scenes::in(batch, "queries")).features;
  }

  void fit(PointProbe& probe) const {
    const torch::NoGradGuard no_grad;
    probe.eval();
    std::array<std::vector<Tensor>, 3> parts;
    auto& [features, labels, weights] = parts;
    for (int64_t i = 0; i < kCrops; ++i) {
      monitor_.show_or_stop({"fitting", i, kCrops});
      const Batch batch = crops(probe, 1, i);
      features.push_back(features_of(probe, batch).cpu());
      labels.push_back(batch.packed("labels").cpu());
      weights.push_back(batch.packed("weights").cpu());
    }
    monitor_.show({"fitting", kCrops, kCrops});
    probe.fit(at::cat(features), at::cat(labels), at::cat(weights),
              std::ssize(config_.settings["task"]["classes"]), request_.c.value_or(1));
  }

  const ProbeRequest& request_;
  Monitor& monitor_;
  Config config_;
  TrainingSet data_;
  Method method_;
};

}  // namespace

Json probe_points(const Pretrained& model, const ProbeRequest& request, Monitor& monitor) {
  if (request.paper_protocol) throw UsageError("--protocol paper is for encoders of shapes");
  const Prober prober(model, request, monitor);

  // Both are calibrated: pre-training's statistics are those of masked scenes, and of its own data.
  const std::shared_ptr<PointProbe> trained = prober.build();
  trained->encoder().load_weights(model.model().task->encoder().weights());
  prober.calibrate(*trained);
  Json result = prober.score(trained, model.model().all_seen());

  const std::shared_ptr<PointProbe> fresh = prober.build();
  fresh->initialise(model.model().config.method().train.seed);
  prober.calibrate(*fresh);
  const Json control = prober.score(fresh, {});

  Json headline{{"accuracy", result["accuracy"]},
                {"untrained", control["accuracy"]},
                {"miou", result["miou"]},
                {"untrained_miou", control["miou"]}};
  for (size_t row = 0; Json& scores : result["per_class"])
    scores["untrained_iou"] = control["per_class"][row++]["iou"];
  result.erase("metric");
  headline.update(result);
  return headline;
}

}  // namespace pointveil
