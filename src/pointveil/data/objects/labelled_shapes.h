#pragma once

#include <string>
#include <vector>

#include "pointveil/core/random.h"
#include "pointveil/data/hold_out.h"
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

  /// The class index of each shape, as int64 [shapes].
  Tensor classes_of(const std::vector<Shape>& shapes) const;

  /// Says which held-out shapes are copies of training shapes, or among the hashes `pretrained_on`.
  std::vector<std::string> leakage_warnings(std::set<uint64_t> pretrained_on) const;

  /// Reads the training split, and `scored`, or test or else val, to score on. Without either, it
  /// holds out a seeded fifth of each class. Letter case does not tell classes apart. `wanted`,
  /// unless empty, has the codes or names of the only classes to use.
  static LabelledShapes read(const ShapeSet& set, const std::vector<std::string>& wanted,
                             std::optional<Split> scored, Monitor& monitor);

  /// Like `read`, but it reads the training split alone, and holds shapes out only if asked to.
  /// For part segmentation, shapes without classes all count as one class.
  static LabelledShapes for_training(const ShapeSet& set, bool parts,
                                     const std::vector<std::string>& wanted, bool holds_out,
                                     HoldOutSeed seed, Monitor& monitor);

  /// Applies a label budget to each class's training shapes. Each class keeps at least one.
  void limit_to(const LabelBudget& limit, int64_t seed);

  /// Samples a few-shot episode: `ways` classes, each with `shots` support shapes and up to
  /// `queries` held-out ones.
  LabelledShapes episode(int64_t ways, int64_t shots, int64_t queries, Random& random) const;
};

}  // namespace pointveil::data
