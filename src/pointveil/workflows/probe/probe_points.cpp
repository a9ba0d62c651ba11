#include <torch/utils.h>

#include "pointveil/nn/layers.h"
#include "pointveil/run/training_data.h"
#include "pointveil/tasks/semantic_segmentation/point_probe.h"
#include "pointveil/workflows/probe/probe.h"
#include "pointveil/workflows/start_run.h"

namespace pointveil {
namespace {

// Points of one crop are much alike, so the classifier gets a few points of many crops.
constexpr int64_t kMinCrops = 64;
constexpr int64_t kMaxCrops = 512;
constexpr int64_t kProbePoints = 32'768;
constexpr int64_t kCalibrationPasses = 8;
constexpr int64_t kCropsInPass = 2;

/// The probe counts as a fine-tuning of one step, on crops that are only rotated and flipped. It
/// keeps the encoder's input fields, as a frozen encoder cannot learn a new one.
RunConfig probing_config(const Pretrained& run, const ProbeRequest& request) {
  FinetuneRequest tuning{{.data = request.data,
                          .recipe = {.steps = 1, .seed = request.seed},
                          .reading = request.reading},
                         basic_task(DataKind::kScenes).name};
  tuning.classes = request.classes;
  tuning.labels = request.labels;
  Monitor silent;
  RunConfig config = finetuning_config(tuning, &run, silent);
  Json input{{"jitter", 0}, {"elastic", 0},   {"colour_shift", 0}, {"field_dropout", 0},
             {"slope", 0},  {"low_noise", 0}, {"min_density", 1},  {"balance", 0.3}};
  input.update(config.pretrained->fields);
  config.pretrained->head.reset();
  config.data.validate = request.split == data::Split::kTrain;
  config.recipe = config.recipe.with({{"input", input}});
  return config;
}

class Prober {
 public:
  Prober(const Pretrained& run, const ProbeRequest& request, Monitor& monitor)
      : request_(request),
        monitor_(monitor),
        data_(TrainingData::read(probing_config(run, request), monitor)) {}

  /// `set_weights` gives the encoder its weights. `seen` are the hashes of their training data.
  Json score(const std::function<void(PointProbe&)>& set_weights,
             const std::set<uint64_t>& seen) const {
    const auto probe = std::make_shared<PointProbe>(data_.config.recipe.build_encoder());
    set_weights(*probe);
    // Both encoders are calibrated, as pre-training's statistics are those of masked scenes.
    nn::BatchNorm::calibrate(*probe, kCalibrationPasses, [&](int64_t pass) {
      monitor_.show_or_stop({"calibrating", pass, kCalibrationPasses});
      features_of(*probe, crops(*probe, kCropsInPass, pass));
    });
    fit(*probe);

    SavedModel model{data_.config, probe, /*steps_done=*/1, data_.dataset->provenance()};
    model.provenance.pretrained_on = seen;
    model.provenance.is_trained = true;
    const TaskSpec& task = model.config.recipe.task();
    return inference::evaluate({request_.data,
                                {},
                                model.for_inference(),
                                {model.config.reading_for(request_.reading)},
                                task.predictor,
                                task.metric,
                                request_.split},
                               monitor_)
        .to_json();
  }

 private:
  int64_t crop_count() const { return std::clamp(data_.dataset->size(), kMinCrops, kMaxCrops); }

  Batch crops(const PointProbe& probe, int64_t count, int64_t index) const {
    const auto prepare = [&](int64_t item, Random& random) {
      Sample sample(
          data_.config.recipe.input().scenes().for_training(data_.augmented(item, random), random));
      probe.prepare(sample, random);
      const Tensor labelled = sample.cloud.fields.at("label").ge(0).nonzero().flatten();
      const int64_t size = labelled.size(0);
      // Thinning may have dropped the crop's only label. A point without weight then stands in.
      const PointCloud points = sample.cloud.select(
          size == 0
              ? at::zeros({1}, at::kLong)
              : gather_rows(labelled,
                            random.choose(std::min(size, kProbePoints / crop_count()), size)));
      sample.add("queries", points.xyz);
      sample.add("labels", points.fields.at("label").clamp_min(0));
      sample.add("weights", points.fields.at("weight") * points.fields.at("label").ge(0));
      return sample;
    };
    return data::Sampler{request_.seed, data_.dataset->size(), count}.make(index, prepare);
  }

  static Tensor features_of(const PointProbe& probe, const Batch& batch) {
    return probe.encoder().encode(batch).query(ops::Scenes::in(batch, "queries")).features;
  }

  void fit(PointProbe& probe) const {
    const torch::NoGradGuard no_grad;
    probe.eval();
    std::vector<Tensor> features, labels, weights;
    for (int64_t i = 0; i < crop_count(); ++i) {
      monitor_.show_or_stop({"fitting", i, crop_count()});
      const Batch batch = crops(probe, 1, i);
      features.push_back(features_of(probe, batch).cpu());
      labels.push_back(batch.packed("labels").cpu());
      weights.push_back(batch.packed("weights").cpu());
    }
    monitor_.show({"fitting", crop_count(), crop_count()});
    probe.fit(at::cat(features), at::cat(labels), at::cat(weights),
              std::ssize(data_.config.recipe.classes()), request_.c.value_or(1));
  }

  const ProbeRequest& request_;
  Monitor& monitor_;
  TrainingData data_;
};

}  // namespace

Json probe_points(const Pretrained& run, const ProbeRequest& request, Monitor& monitor) {
  if (request.paper_protocol) throw UsageError("--protocol paper is for encoders of shapes");
  const Prober prober(run, request, monitor);
  Json trained = prober.score(
      [&](PointProbe& probe) {
        probe.encoder().load_weights(run.model().task->encoder().weights());
      },
      run.model().provenance.all_seen());
  const Json control =
      prober.score([&](PointProbe& probe) { probe.initialise(run.recipe().train().seed); }, {});

  for (size_t row = 0; Json& scores : trained["per_class"])
    scores["untrained_iou"] = control["per_class"][row++]["iou"];
  trained.erase("metric");
  Json result{{"accuracy", trained["accuracy"]},
              {"untrained", control["accuracy"]},
              {"miou", trained["miou"]},
              {"untrained_miou", control["miou"]}};
  result.update(trained);
  return result;
}

}  // namespace pointveil
