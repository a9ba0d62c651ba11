#include "pointveil/data/labelled_shapes.h"

#include <set>

#include "pointveil/core/error.h"
#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"

namespace pointveil::data {
namespace {

/// The labelled shapes of a split, in an order that depends on their content alone.
std::vector<Shape> labelled(const ShapeSet& set, Split split, Monitor& monitor) {
  if (std::ranges::count(set.splits(), split) == 0) return {};
  std::vector<Shape> shapes = set.read_labelled(split, monitor);
  const size_t dropped = std::erase_if(shapes, [](const Shape& s) { return s.label.empty(); });
  if (dropped > 0) {
    monitor.note(
        fmt::format("Passing over {} shapes of '{}' that have no class.", dropped, name_of(split)));
  }
  std::ranges::stable_sort(shapes, {}, &Shape::hash);
  return shapes;
}

/// Moves a fifth of each class out of `train`. Copies of one shape stay together.
std::vector<Shape> hold_out(std::vector<Shape>& train, int64_t seed) {
  std::map<std::string, std::set<uint64_t>> draws;
  const auto draw = [&](const Shape& shape) { return hash_combine(scramble(seed), shape.hash); };
  for (const Shape& shape : train) draws[lower_case(shape.label)].insert(draw(shape));

  std::set<uint64_t> chosen;
  for (const auto& [label, of_class] : draws) {
    const size_t count = std::min(of_class.size() - 1, (of_class.size() + 4) / 5);
    std::copy_n(of_class.begin(), count, std::inserter(chosen, chosen.end()));
  }
  const auto rest = std::ranges::stable_partition(
      train, [&](const Shape& shape) { return !chosen.contains(draw(shape)); });
  std::vector<Shape> held_out(rest.begin(), rest.end());
  train.erase(rest.begin(), rest.end());
  return held_out;
}

/// Each class that occurs, once, with its code: that of classes.txt, or else a free one.
ClassNames classes_in(const LabelledShapes& shapes, const ClassNames& listed) {
  std::map<std::string, std::string> spellings;
  for (const auto* split : {&shapes.train, &shapes.held_out}) {
    for (const Shape& shape : *split) spellings.emplace(lower_case(shape.label), shape.label);
  }
  ClassNames classes;
  for (const auto& [code, name] : listed) {
    if (spellings.erase(lower_case(name)) > 0) classes[code] = name;
  }
  // Shorter numbers first, so that "10" follows "9".
  std::vector<std::string> unlisted;
  for (const auto& entry : spellings) unlisted.push_back(entry.second);
  std::ranges::stable_sort(unlisted, {}, [](const std::string& name) {
    return name.find_first_not_of("0123456789") == std::string::npos ? name.size() : SIZE_MAX;
  });
  int64_t code = listed.empty() ? 0 : listed.rbegin()->first + 1;
  for (const std::string& name : unlisted) classes[code++] = name;
  return classes;
}

std::vector<std::string> narrowed(const ClassNames& classes, const ClassNames& listed,
                                  const std::vector<std::string>& wanted) {
  std::vector<std::string> all;
  std::vector<std::string> kept;
  std::set<std::string> found;
  for (const auto& [code, name] : classes) {
    all.push_back(name);
    const auto means_it = [&](const std::string& word) {
      const bool same = lower_case(word) == lower_case(name) ||
                        (listed.contains(code) && word == std::to_string(code));
      if (same) found.insert(word);
      return same;
    };
    if (wanted.empty() || std::ranges::count_if(wanted, means_it) > 0) kept.push_back(name);
  }
  for (const std::string& word : wanted) {
    if (found.contains(word)) continue;
    throw UsageError("--classes: the data has no class '{}': {}", word, suggest(word, all));
  }
  return kept;
}

std::map<std::string, int64_t> rows_by_name(const std::vector<std::string>& classes) {
  std::map<std::string, int64_t> rows;
  for (const std::string& name : classes) rows.emplace(lower_case(name), rows.size());
  return rows;
}

}  // namespace

Tensor LabelledShapes::classes_of(const std::vector<Shape>& shapes) const {
  const auto rows = rows_by_name(classes);
  std::vector<int64_t> found;
  found.reserve(shapes.size());
  for (const Shape& shape : shapes) found.push_back(rows.at(lower_case(shape.label)));
  return at::tensor(found);
}

LabelledShapes LabelledShapes::read(const ShapeSet& set, const std::vector<std::string>& wanted,
                                    int64_t seed, Monitor& monitor) {
  LabelledShapes shapes{.train = labelled(set, set.training_split(monitor), monitor)};
  if (shapes.train.empty()) {
    throw Error(
        "the shapes have no classes: put each class in a folder of its own, or put "
        "train_labels.npy beside train_points.npy");
  }
  for (const Split split : {Split::kTest, Split::kVal}) {
    if (!shapes.held_out.empty()) break;
    shapes.held_out = labelled(set, split, monitor);
    shapes.held_out_name = name_of(split);
  }
  if (shapes.held_out.empty()) {
    shapes.held_out = hold_out(shapes.train, seed);
    shapes.held_out_name = "held-out 20%";
  }

  const ClassNames listed = set.class_names();
  shapes.classes = narrowed(classes_in(shapes, listed), listed, wanted);
  const auto rows = rows_by_name(shapes.classes);
  for (auto* split : {&shapes.train, &shapes.held_out}) {
    std::erase_if(*split, [&](const Shape& s) { return !rows.contains(lower_case(s.label)); });
  }
  const Tensor trained = shapes.classes_of(shapes.train);
  if (shapes.train.empty() || trained.eq(trained[0]).all().item<bool>()) {
    throw Error("a classifier needs training shapes of at least two classes");
  }
  if (shapes.held_out.empty()) {
    throw Error("no labelled shape is left to score: add a test split, or more shapes of a class");
  }
  return shapes;
}

}  // namespace pointveil::data
