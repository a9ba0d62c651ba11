#include "pointveil/data/objects/labelled_shapes.h"

#include <set>

#include "pointveil/core/error.h"
#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"
#include "pointveil/data/provenance.h"

namespace pointveil::data {
namespace {

/// The labelled shapes of a split, in an order that depends on their content alone.
std::vector<Shape> labelled(const ShapeSet& set, Split split, bool parts, Monitor& monitor) {
  if (!contains(set.splits(), split)) return {};
  std::vector<Shape> shapes = set.read(split, monitor, set.labels(parts));
  if (parts && std::ranges::all_of(shapes, &std::string::empty, &Shape::label)) {
    for (Shape& shape : shapes) shape.label = "shape";
  }
  const size_t dropped = std::erase_if(
      shapes, [&](const Shape& s) { return s.label.empty() || (parts && !s.has_parts); });
  if (dropped > 0 && !shapes.empty()) {
    monitor.note(fmt::format("Ignoring {} shapes of '{}' that have no class{}.", dropped,
                             name_of(split), parts ? " or no parts" : ""));
  }
  std::ranges::stable_sort(shapes, {}, &Shape::hash);
  return shapes;
}

/// Moves about a fifth of each class out of `train`. Copies of one shape stay together.
std::vector<Shape> hold_out(std::vector<Shape>& train, HoldOutSeed seed) {
  std::map<std::string, std::set<uint64_t>> keys_of_class;
  const auto key_of = [&](const Shape& shape) {
    return hash_combine(scramble(seed.value_or(0)), shape.hash);
  };
  for (const Shape& shape : train) keys_of_class[class_key(shape.label)].insert(key_of(shape));

  std::set<uint64_t> chosen;
  for (const auto& [label, of_class] : keys_of_class) {
    std::vector<uint64_t> keys;
    std::ranges::copy_if(of_class, std::back_inserter(keys), is_in_fixed_fifth);
    if (seed || !is_usable_hold_out(keys.size(), of_class.size())) {
      keys.assign(of_class.begin(), of_class.end());
      if (!seed) std::ranges::stable_partition(keys, is_in_fixed_fifth);
      keys.resize(std::min(keys.size() - 1, (keys.size() + 4) / 5));
    }
    chosen.insert(keys.begin(), keys.end());
  }
  const auto rest = std::ranges::stable_partition(
      train, [&](const Shape& shape) { return !chosen.contains(key_of(shape)); });
  std::vector<Shape> held_out(rest.begin(), rest.end());
  train.erase(rest.begin(), rest.end());
  return held_out;
}

/// Lists each class that occurs with its code, which is that of classes.txt or else a free one.
ClassNames classes_in(const LabelledShapes& shapes, const ClassNames& listed) {
  std::map<std::string, std::string> spellings;
  for (const auto* split : {&shapes.train, &shapes.held_out}) {
    for (const Shape& shape : *split) spellings.emplace(class_key(shape.label), shape.label);
  }
  ClassNames classes;
  for (const auto& [code, name] : listed) {
    if (spellings.erase(class_key(name)) > 0) classes[code] = name;
  }
  // Shorter numbers first, so that "10" follows "9".
  auto unlisted = transformed(spellings, [](const auto& entry) { return entry.second; });
  std::ranges::stable_sort(unlisted, {}, [](const std::string& name) {
    return name.find_first_not_of("0123456789") == std::string::npos ? name.size() : SIZE_MAX;
  });
  int64_t code = listed.empty() ? 0 : listed.rbegin()->first + 1;
  for (const std::string& name : unlisted) classes[code++] = name;
  return classes;
}

ClassNames wanted_classes(const ClassNames& classes, const ClassNames& listed,
                          const std::vector<std::string>& wanted) {
  ClassNames kept;
  for (const std::string& word : wanted) {
    const auto is_meant = [&](const auto& entry) {
      const auto& [code, name] = entry;
      return class_key(word) == class_key(name) ||
             (listed.contains(code) && word == std::to_string(code));
    };
    if (std::ranges::none_of(classes, is_meant))
      throw UsageError("--classes: the data has no class '{}': {}", word,
                       suggest(word, transformed(classes, &ClassNames::value_type::second)));
    std::ranges::copy_if(classes, std::inserter(kept, kept.end()), is_meant);
  }
  return wanted.empty() ? classes : kept;
}

std::map<std::string, int64_t> rows_by_name(const std::vector<std::string>& classes) {
  std::map<std::string, int64_t> rows;
  for (const std::string& name : classes) rows.emplace(class_key(name), rows.size());
  return rows;
}

std::vector<Shape> training_shapes(const ShapeSet& set, bool parts, Monitor& monitor) {
  set.refuse_class_named_as_split();
  std::vector<Shape> shapes = labelled(set, set.training_split(monitor), parts, monitor);
  if (!shapes.empty()) return shapes;
  if (parts)
    throw Error(
        "the shapes have no parts: give the files a field 'part', or put train_parts.npy beside "
        "train_points.npy");
  throw Error(
      "the shapes have no classes: put each class in a folder of its own, or put train_labels.npy "
      "beside train_points.npy");
}

/// Finds the classes, and keeps only the shapes of those that are wanted.
void keep_wanted_classes(LabelledShapes& shapes, const ShapeSet& set,
                         const std::vector<std::string>& wanted, bool allow_one_class) {
  const ClassNames listed = set.class_names();
  for (const auto& [code, name] : wanted_classes(classes_in(shapes, listed), listed, wanted)) {
    shapes.codes.push_back(code);
    shapes.classes.push_back(name);
  }
  const auto rows = rows_by_name(shapes.classes);
  for (auto* split : {&shapes.train, &shapes.held_out}) {
    for (const Shape& shape : *split) {
      if (!rows.contains(class_key(shape.label))) ++shapes.unwanted[shape.label];
    }
    std::erase_if(*split, [&](const Shape& s) { return !rows.contains(class_key(s.label)); });
  }
  const Tensor trained = shapes.classes_of(shapes.train);
  if (shapes.train.empty() || (!allow_one_class && trained.eq(trained[0]).all().item<bool>())) {
    throw Error("a classifier needs training shapes of at least two classes");
  }
}

/// Groups shapes by their class index.
std::vector<std::vector<Shape>> by_class(const LabelledShapes& all,
                                         const std::vector<Shape>& shapes) {
  std::vector<std::vector<Shape>> groups(all.classes.size());
  const Tensor rows = all.classes_of(shapes);
  for (size_t i = 0; const int64_t row : elements<int64_t>(rows))
    groups[row].push_back(shapes[i++]);
  return groups;
}

}  // namespace

Tensor LabelledShapes::classes_of(const std::vector<Shape>& shapes) const {
  const auto rows = rows_by_name(classes);
  const auto row_of = [&](const Shape& shape) { return rows.at(class_key(shape.label)); };
  return at::tensor(transformed(shapes, row_of), at::kLong);
}

std::vector<std::string> LabelledShapes::leakage_warnings(std::set<uint64_t> pretrained_on) const {
  Provenance provenance{.pretrained_on = std::move(pretrained_on), .is_trained = true};
  for (const Shape& shape : train) provenance.trained_on.insert(shape.hash);
  LeakageCheck leakage(provenance);
  for (const Shape& shape : held_out) leakage.add(shape.hash, shape.name);
  return leakage.warnings("shapes");
}

LabelledShapes LabelledShapes::read(const ShapeSet& set, const std::vector<std::string>& wanted,
                                    std::optional<Split> scored, Monitor& monitor) {
  LabelledShapes shapes{.train = training_shapes(set, /*parts=*/false, monitor)};
  for (const Split split : set.splits_to_score(scored)) {
    if (!shapes.held_out.empty() || split == Split::kNone || split == Split::kTrain) break;
    shapes.held_out = labelled(set, split, /*parts=*/false, monitor);
    shapes.held_out_name = name_of(split);
  }
  if (shapes.held_out.empty() && scored.value_or(Split::kTrain) == Split::kTrain) {
    shapes.held_out = hold_out(shapes.train, {});
    shapes.held_out_name = "held-out 20%";
  }

  keep_wanted_classes(shapes, set, wanted, /*allow_one_class=*/false);
  if (shapes.held_out.empty()) {
    throw Error("no labelled shape is left to score: add a test split, or more shapes of a class");
  }
  return shapes;
}

LabelledShapes LabelledShapes::for_training(const ShapeSet& set, bool parts,
                                            const std::vector<std::string>& wanted, bool holds_out,
                                            HoldOutSeed seed, Monitor& monitor) {
  LabelledShapes shapes{.train = training_shapes(set, parts, monitor)};
  if (holds_out) shapes.held_out = hold_out(shapes.train, seed);
  keep_wanted_classes(shapes, set, wanted, /*allow_one_class=*/parts);
  return shapes;
}

void LabelledShapes::limit_to(const LabelBudget& budget, int64_t seed) {
  using Kind = LabelBudget::Kind;
  if (budget.kind == Kind::kAll) return;
  if (budget.kind == Kind::kPerScene || budget.kind == Kind::kListed)
    throw UsageError("--labels {} is for scenes: for shapes, write 10% or 10/class", budget.text());
  const Tensor rows = classes_of(train);
  std::vector<LabelSelection::Candidate> candidates;
  for (size_t i = 0; i < train.size(); ++i) {
    // This is not the key of the hold-out, which has taken the lowest of its own.
    candidates.push_back({0, elements<int64_t>(rows)[i], {hash_combine(train[i].hash, seed), i}});
  }
  const LabelSelection selection(
      budget, [&](const auto& offer) { std::ranges::for_each(candidates, offer); });
  std::ranges::sort(candidates, {},
                    [](const auto& label) { return std::pair(label.class_row, label.key); });
  const std::vector<Shape> all = std::exchange(train, {});
  for (const LabelSelection::Candidate& label : candidates) {
    if (selection.keeps(label)) train.push_back(all[label.key[1]]);
  }
}

LabelledShapes LabelledShapes::episode(int64_t ways, int64_t shots, int64_t queries,
                                       Random& random) const {
  const auto support = by_class(*this, train);
  const auto query = by_class(*this, held_out);
  std::vector<size_t> eligible;
  for (size_t row = 0; row < classes.size(); ++row) {
    if (std::ssize(support[row]) >= shots && !query[row].empty()) eligible.push_back(row);
  }
  if (std::ssize(eligible) < ways) {
    throw UsageError(
        "only {} classes have {} training shapes and one to score: lower --ways or --shots",
        eligible.size(), shots);
  }

  const auto draw = [&](const std::vector<Shape>& from, int64_t count, std::vector<Shape>& to) {
    const Tensor chosen = random.choose(std::min(count, std::ssize(from)), std::ssize(from));
    for (const int64_t i : elements<int64_t>(chosen)) to.push_back(from[i]);
  };
  LabelledShapes drawn;
  const Tensor picks = std::get<0>(random.choose(ways, std::ssize(eligible)).sort());
  for (const int64_t pick : elements<int64_t>(picks)) {
    drawn.classes.push_back(classes[eligible[pick]]);
    drawn.codes.push_back(codes[eligible[pick]]);
    draw(support[eligible[pick]], shots, drawn.train);
    draw(query[eligible[pick]], queries, drawn.held_out);
  }
  return drawn;
}

}  // namespace pointveil::data
