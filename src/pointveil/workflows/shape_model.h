#pragma once

#include <span>

#include "pointveil/data/objects/shape_set.h"
#include "pointveil/run/checkpoint.h"

namespace pointveil {

/// A saved model that classifies shapes or their points.
class ShapeModel {
 public:
  /// The logits of so many augmented views are averaged: 1 for a plain one, 0 as the model's input
  /// says.
  ShapeModel(const SavedModel& saved, int64_t votes);

  int64_t votes() const { return votes_; }
  const std::vector<std::string>& classes() const { return classes_; }
  /// int64: the user's code for each of `classes`.
  Tensor codes() const;
  /// The row of `classes` with this name, in any letter case, or -1.
  int64_t row_of(const std::string& label) const;

  struct Classified {
    Tensor probabilities;  ///< [shapes, classes]
    Tensor summaries;      ///< [shapes, features], of the first vote
  };
  /// For the task classify. No row depends on another.
  Classified classify(std::span<const data::Shape> shapes, Monitor& monitor) const;

  /// For the task parts. int64: the user's code for each part.
  Tensor part_codes() const;
  /// The row of the class that is `given`, or else of the shape's own; -1 if it is to be guessed.
  int64_t category_of(const data::Shape& shape, const std::string& given) const;
  /// The probabilities [Q, parts] at `places` [Q, 3] in the frame of `shape`.
  /// A `category` of -1 is replaced by a guess.
  Tensor label_parts(const PointCloud& shape, const Tensor& places, int64_t& category) const;

  /// Whether the model heeds sizes, and `radius` is under half the least or over twice the most
  /// that it was trained on.
  bool is_unusual(double radius) const;
  /// Names the shapes of unusual size.
  std::vector<std::string> doubts_about(std::span<const data::Shape> shapes) const;

 private:
  transforms::ShapeInput::View view(const PointCloud& shape, const Tensor& places,
                                    int64_t vote) const;

  const SavedModel& saved_;
  transforms::ShapeInput input_;
  int64_t votes_;
  std::vector<std::string> classes_;
  std::map<std::string, int64_t> rows_;
};

}  // namespace pointveil
