#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"
#include "pointveil/tasks/part_segmentation/part_segmentation.h"
#include "pointveil/workflows/training_set.h"

namespace pointveil {
namespace {

using data::Shape;

constexpr size_t kMaxParts = 2000;

void settle_orientation(const data::ShapeSet& set, Json& input, Monitor& monitor) {
  if (input["orientation"] != "auto") return;
  input["orientation"] = set.orientation;
  if (set.orientation != "any") return;
  monitor.note(
      "Shapes may lie any way up. If they all stand upright, or are aligned, --orientation says so "
      "and helps.");
}

void note_odd_sizes(const std::vector<Shape>& shapes, Monitor& monitor) {
  constexpr size_t kMaxNamed = 10;
  const std::vector<std::string> odd = data::oddly_sized(shapes);
  if (odd.empty()) return;
  monitor.note(fmt::format(
      "{} shapes are ten times the size of their class, or a tenth. If they are in another unit, "
      "convert them or give --size ignore: {}",
      odd.size(), fmt::join(std::span(odd).first(std::min(kMaxNamed, odd.size())), ", ")));
}

void note_classes(const data::LabelledShapes& shapes, Monitor& monitor) {
  const Tensor counts = shapes.classes_of(shapes.train).bincount({}, std::ssize(shapes.classes));
  std::vector<std::string> listed;
  for (const std::string& name : shapes.classes)
    listed.push_back(fmt::format("{}: {}", name, elements<int64_t>(counts)[listed.size()]));
  monitor.note(fmt::format("Learning {} classes from these labelled shapes: {}.", listed.size(),
                           fmt::join(listed, ", ")));
  listed.clear();
  for (const auto& [name, count] : shapes.unwanted)
    listed.push_back(fmt::format("{}: {}", name, count));
  if (!listed.empty())
    monitor.note(fmt::format("Leaving out these shapes: {}.", fmt::join(listed, ", ")));
}

/// An output for each part that a category's training shapes have.
PartOptions settle_parts(const data::LabelledShapes& shapes, Json& task) {
  const Tensor rows = shapes.classes_of(shapes.train);
  std::set<std::pair<int64_t, int64_t>> found;
  for (size_t i = 0; const Shape& shape : shapes.train) {
    const int64_t category = elements<int64_t>(rows)[i++];
    const Tensor codes = std::get<0>(at::_unique(shape.points().fields.at("part")));
    for (const int64_t code : elements<int64_t>(codes)) {
      if (code >= 0) found.emplace(category, code);
    }
  }
  if (found.size() < 2 || found.size() > kMaxParts)
    throw Error("training needs 2 to {} parts, and there are {}", kMaxParts, found.size());
  PartOptions options;
  for (const auto& [category, code] : found) {
    options.owners.push_back(category);
    options.parts.push_back(code);
  }
  task.update({{"parts", options.parts}, {"owners", options.owners}});
  return options;
}

/// The hashes of `shapes`, and one of them all with their labels.
uint64_t add_hashes(const std::vector<Shape>& shapes, std::set<uint64_t>& hashes) {
  uint64_t all = 0;
  for (const Shape& shape : shapes) {
    hashes.insert(shape.hash);
    all = hash_combine(all, shape.hash);
    if (!shape.label.empty()) all = hash_combine(all, hash_text(lower_case(shape.label)));
    if (shape.has_parts)
      all = hash_combine(
          all, hash_bytes(std::as_bytes(elements<int64_t>(shape.points().fields.at("part")))));
  }
  return all;
}

}  // namespace

TrainingSet TrainingSet::of_labelled(const data::ShapeSet& set, data::LabelledShapes shapes,
                                     Config& config, Monitor& monitor) {
  settle_orientation(set, config.settings["input"], monitor);
  Json& task = config.settings["task"];
  task["classes"] = shapes.codes;
  data::ClassNames names;
  for (const int64_t code : shapes.codes) names.emplace(code, shapes.classes[names.size()]);
  config.set_class_names(names);

  std::optional<PartOptions> parts;
  if (task["name"] == "parts") {
    parts = settle_parts(shapes, task);
    config.set_class_names(set.part_names(), "parts");
  }
  // After the parts are known, so that scores at every limit are means over the same ones.
  shapes.limit_to(data::LabelBudget::parse(config.data.value("labels", "all")),
                  config.method().train.seed);
  if (!parts) {
    if (!set.has_sizes) task["size"] = false;
    if (task["size"] == true) note_odd_sizes(shapes.train, monitor);
    const auto [least, most] = std::ranges::minmax(shapes.train, {}, &Shape::radius);
    task.update({{"least_size", least.radius}, {"most_size", most.radius}});
  }

  TrainingSet result{.size = std::ssize(shapes.train)};
  result.draw = [train = shapes.train, rows = shapes.classes_of(shapes.train),
                 input = config.method().shapes()](int64_t item, Random& random) {
    PointCloud cloud = input.for_training(train[item].points(), random);
    cloud.fields["class"] = rows[item].expand({cloud.size()});
    return cloud;
  };
  return result;
}

TrainingSet TrainingSet::of_shapes(const std::string& source, Config& config, Monitor& monitor) {
  const data::ShapeSet set(source, config.reading());
  if (!set.variant.empty()) config.data["variant"] = set.variant;
  const Method method = config.method();
  TrainingSet result;
  std::set<uint64_t> hashes;
  uint64_t hash = 0;
  if (method.needs_labels) {
    const bool parts = config.settings["task"]["name"] == "parts";
    const bool hold_out =
        config.data.value("held_out", true) && set.splits() == std::vector{data::Split::kNone};
    config.data["held_out"] = hold_out;
    auto shapes = data::LabelledShapes::for_training(
        set, parts, config.data.value("wanted", std::vector<std::string>()), hold_out,
        method.train.seed, monitor);
    if (hold_out)
      monitor.note(fmt::format("The data has no splits, so {} shapes are held out for evaluate.",
                               shapes.held_out.size()));
    if (hold_out && shapes.held_out.empty())
      monitor.note("No class has two shapes, so nothing can be scored: add more.");
    hash = add_hashes(shapes.train, hashes);

    result = of_labelled(set, shapes, config, monitor);
    shapes.limit_to(data::LabelBudget::parse(config.data.value("labels", "all")),
                    method.train.seed);
    note_classes(shapes, monitor);
    if (config.data.contains("labels")) {
      for (const Shape& shape : shapes.train) ++result.labels_used[shape.hash];
    }
    add_hashes(shapes.held_out, result.held_out);
  } else {
    settle_orientation(set, config.settings["input"], monitor);
    config.set_class_names(set.class_names());
    std::vector<Shape> shapes = set.read(set.training_split(monitor), monitor);
    for (Shape& shape : shapes) shape.label.clear();  // generated ones have them
    std::ranges::sort(shapes, {}, &Shape::hash);
    hash = add_hashes(shapes, hashes);
    result.size = std::ssize(shapes);
    result.draw = [shapes = std::move(shapes), input = config.method().shapes()](int64_t item,
                                                                                 Random& random) {
      return input.for_training(shapes[item].points(), random);
    };
  }
  result.hashes = std::move(hashes);
  config.data.update({{"synthetic", set.synthetic()}, {"hash", fmt::format("{:016x}", hash)}});
  return result;
}

}  // namespace pointveil
