#include "pointveil/workflows/training_set.h"

#include "pointveil/core/hash.h"
#include "pointveil/data/shape_set.h"

namespace pointveil {

TrainingSet TrainingSet::read(const std::string& source, const Method& method, Monitor& monitor) {
  const data::ShapeSet set(source);
  Json classes = Json::object();
  for (const auto& [code, name] : set.class_names()) classes[std::to_string(code)] = name;
  const auto shapes =
      std::make_shared<std::vector<data::Shape>>(set.read(set.training_split(monitor), monitor));
  std::ranges::sort(*shapes, {}, &data::Shape::hash);

  TrainingSet result;
  uint64_t hash = 0;
  for (const data::Shape& shape : *shapes) {
    result.hashes.insert(shape.hash);
    hash = hash_combine(hash, shape.hash);
  }
  result.description = {
      {"path", set.synthetic() ? source : std::filesystem::canonical(source).string()},
      {"synthetic", set.synthetic()},
      {"samples", std::ssize(*shapes)},
      {"hash", fmt::format("{:016x}", hash)},
      {"classes", classes}};
  result.draw = [shapes, input = method.input](int64_t item, Random& random) {
    return input.for_training((*shapes)[item].points(), random);
  };
  return result;
}

}  // namespace pointveil
