#include "pointveil/run/training_data.h"

#include "pointveil/config/migration.h"
#include "pointveil/data/data_loader.h"

namespace pointveil {
namespace {

data::Sampler::Prepare preparer(const TrainingData& data, const Task& task) {
  return [&](int64_t item, Random& random) {
    Sample sample(data.augmented(item, random));
    task.prepare(sample, random);
    return sample;
  };
}

}  // namespace

TrainingData TrainingData::read(RunConfig asked, Monitor& monitor) {
  const TaskSpec& task = asked.recipe.task();
  data::DatasetRequest& request = asked.data;
  asked.check_map(request.reading);
  request.reading.glb_is_y_up = turns_glb(asked);
  if (asked.recipe.input().takes_scans())
    request.reading = request.reading.with_channels_of(asked.recipe.input().scenes(),
                                                       task.data == DataKind::kScenes);
  request.needs_labels = task.needs_labels();
  request.needs_parts = task.needs_parts;
  request.recipe_classes = asked.recipe.classes();
  request.seed = asked.recipe.train().seed;
  std::unique_ptr<data::Dataset> dataset = data::Dataset::open(task.data, request, monitor);
  if (!dataset->fingerprint().synthetic)
    request.path = std::filesystem::canonical(request.path).string();
  return of(std::move(asked), std::move(dataset), monitor);
}

TrainingData TrainingData::of(RunConfig asked, std::unique_ptr<data::Dataset> dataset,
                              Monitor& monitor) {
  const auto [recipe, notes] = resolve(asked.recipe, dataset->stats(), asked.pretrained);
  for (const std::string& note : notes) monitor.note(note);
  dataset->configure(recipe.input(), monitor);
  asked.recipe = recipe;
  asked.stats = dataset->stats();
  asked.fingerprint = dataset->fingerprint();
  return {std::move(asked), std::move(dataset)};
}

std::unique_ptr<BatchSource> TrainingData::batches(const Task& task, const Trainer& trainer) const {
  const data::Sampler sampler{.seed = trainer.options().seed,
                              .items = dataset->size(),
                              .batch = trainer.options().batch,
                              .parts = trainer.parts(),
                              .rank = trainer.ranks().rank(),
                              .ranks = trainer.ranks().size()};
  return std::make_unique<data::DataLoader>(sampler, preparer(*this, task),
                                            trainer.steps_done() * sampler.parts,
                                            trainer.schedule().steps() * sampler.parts);
}

Batch TrainingData::sample_batch(const Task& task, int64_t count, int64_t seed) const {
  return data::Sampler{seed, dataset->size(), count}.make(0, preparer(*this, task));
}

}  // namespace pointveil
