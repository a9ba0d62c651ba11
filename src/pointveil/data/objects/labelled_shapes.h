#pragma once

#include <string>
#include <vector>

#include "pointveil/core/random.h"
#include "pointveil/data/labels/label_budget.h"
#include "pointveil/data/objects/shape_set.h"

namespace pointveil::data {

/// Labelled shapes to fit a classifier on, and others to score it on.
struct LabelledShapes {
  std::vector<std::string> classes;  ///< in the order of classes.txt, and then by name
  std::vector<int64_t> codes;        ///< of each class: that of classes.txt, or else a free one
  std::vector<Shape> train;
  std::vector<Shape> held_out;
  std::string held_out_name;                ///< "test", "val", or "held-out 20%"
  std::map<std::string, int64_t> unwanted;  ///< how many shapes of each other class were left out

  /// int64 [shapes], rows of `classes`.
  Tensor classes_of(const std::vector<Shape>& shapes) const;

  /// Says which held-out shapes are copies of training shapes, or among the hashes `pretrained_on`.
  std::vector<std::string> leakage_warnings(std::set<uint64_t> pretrained_on) const;

  /// The training split and the first labelled of test and val. Without either, a fifth of each
  /// class is held out, by `seed` and the shapes' content. Letter case does not tell classes
  /// apart. `wanted`, unless empty, holds the codes or names of the only classes to use.
  static LabelledShapes read(const ShapeSet& set, const std::vector<std::string>& wanted,
                             int64_t seed, Monitor& monitor);

  /// Like `read`, but it reads the training split alone, and holds shapes out only if asked to.
  /// With parts, shapes that have no classes are all of one.
  static LabelledShapes for_training(const ShapeSet& set, bool parts,
                                     const std::vector<std::string>& wanted, bool holds_out,
                                     int64_t seed, Monitor& monitor);

  /// Keeps a seeded choice of each class's training shapes, and at least one. With the same seed, a
  /// smaller limit keeps a part of what a larger one does.
  void limit_to(const LabelBudget& limit, int64_t seed);

  /// So many classes, each with `shots` training shapes and up to `queries` held-out ones.
  LabelledShapes episode(int64_t ways, int64_t shots, int64_t queries, Random& random) const;
};

}  // namespace pointveil::data
