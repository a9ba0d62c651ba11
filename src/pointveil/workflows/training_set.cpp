#include "pointveil/workflows/training_set.h"

#include "pointveil/core/hash.h"
#include "pointveil/data/shape_set.h"

namespace pointveil {

TrainingSet TrainingSet::read(const std::string& source, Config& config, Monitor& monitor) {
  const auto read_kind = config.method().takes_scenes() ? of_scenes : of_shapes;
  TrainingSet set = read_kind(source, config, monitor);
  const bool synthetic = config.data["synthetic"];
  config.data["path"] = synthetic ? source : std::filesystem::canonical(source).string();
  config.data["samples"] = set.size;
  return set;
}

TrainingSet TrainingSet::of_shapes(const std::string& source, Config& config, Monitor& monitor) {
  const data::ShapeSet set(source);
  config.set_class_names(set.class_names());
  const auto shapes =
      std::make_shared<std::vector<data::Shape>>(set.read(set.training_split(monitor), monitor));
  std::ranges::sort(*shapes, {}, &data::Shape::hash);

  TrainingSet result{.size = std::ssize(*shapes)};
  uint64_t hash = 0;
  for (const data::Shape& shape : *shapes) {
    result.hashes.insert(shape.hash);
    hash = hash_combine(hash, shape.hash);
  }
  config.data.update({{"synthetic", set.synthetic()}, {"hash", fmt::format("{:016x}", hash)}});
  result.draw = [shapes, input = config.method().shapes()](int64_t item, Random& random) {
    return input.for_training((*shapes)[item].points(), random);
  };
  return result;
}

}  // namespace pointveil
