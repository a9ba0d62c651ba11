#pragma once

#include <optional>

#include "pointveil/data/shapes.h"

namespace pointveil::data {

/// A DATA argument that holds objects: a folder, a file, or "demo:shapes".
class ShapeSet {
 public:
  explicit ShapeSet(const std::string& source);

  bool synthetic() const { return !listing_; }
  /// Those of classes.txt; none if there is no such file.
  ClassNames class_names() const;

  /// Likewise of parts.txt.
  ClassNames part_names() const;

  /// The splits that have files.
  std::vector<Split> splits() const;
  /// The split that training reads, with a note of the files that it passes over.
  Split training_split(Monitor& monitor) const;

  /// Refuses a folder such as "valid" that stands among class folders, and could be one.
  void refuse_class_named_as_split() const;

  std::vector<Shape> read(Split split, Monitor& monitor) const;
  std::vector<Shape> read_labelled(Split split, Monitor& monitor,
                                   const PartReading& parts = {}) const;
  /// Of every split, without labels.
  std::vector<Shape> read_all(Monitor& monitor) const;

 private:
  std::optional<Listing> listing_;
};

}  // namespace pointveil::data
