#include "pointveil/workflows/training_set.h"

#include "pointveil/data/data_loader.h"
#include "pointveil/data/sampler.h"

namespace pointveil {
namespace {

data::Sampler::Prepare preparer(const TrainingSet& set, const Task& task) {
  return [&](int64_t item, Random& random) {
    Sample sample(set.draw(item, random));
    task.prepare(sample, random);
    return sample;
  };
}

}  // namespace

TrainingSet TrainingSet::read(const std::string& source, Config& config, Monitor& monitor) {
  const Method method = config.method();
  const auto read_kind = method.detects()        ? of_frames
                         : method.takes_scenes() ? of_scenes
                                                 : of_shapes;
  TrainingSet set = read_kind(source, config, monitor);
  const bool synthetic = config.data["synthetic"];
  config.data["path"] = synthetic ? source : std::filesystem::canonical(source).string();
  config.data["samples"] = set.size;
  return set;
}

std::unique_ptr<BatchSource> TrainingSet::batches(const Task& task, const Trainer& trainer) const {
  const TrainOptions& options = trainer.options();
  const data::Sampler stream{options.seed,           size,
                             options.batch,          trainer.parts(),
                             trainer.ranks().rank(), trainer.ranks().size()};
  return std::make_unique<data::DataLoader>(stream, preparer(*this, task),
                                            trainer.steps_done() * stream.parts,
                                            trainer.schedule().steps() * stream.parts);
}

Batch TrainingSet::some(const Task& task, int64_t count, int64_t seed) const {
  return data::Sampler{seed, size, count}.make(0, preparer(*this, task));
}

}  // namespace pointveil
