#pragma once

#include "pointveil/data/objects/shapes.h"

namespace pointveil::data {

/// The files of a data set of objects.
class ShapeSet : public DatasetIndex {
 public:
  explicit ShapeSet(const Path& source, const ReadOptions& reading = {})
      : ShapeSet(DatasetIndex::of(source, reading), reading) {}
  ShapeSet(DatasetIndex index, ReadOptions reading);

  /// The names in parts.txt, or none if there is no such file.
  ClassNames part_names() const { return synthetic() ? ClassNames() : part_names_in(root); }

  /// Refuses a folder such as "valid" that stands among class folders, and could be one.
  void refuse_class_named_as_split() const;

  std::vector<Shape> read(Split split, Monitor& monitor) const;
  std::vector<Shape> read_labelled(Split split, Monitor& monitor, bool with_parts = false) const;
  /// Reads every split. Only generated shapes have labels then.
  std::vector<Shape> read_all(Monitor& monitor) const;

  /// The files of a published few-shot episode, if this is a set of those. It throws if that
  /// episode is missing.
  std::optional<ShapeSet> episode(int64_t ways, int64_t shots, int64_t number) const;

 private:
  ReadOptions reading_;
};

/// The shapes of all `inputs`, of every split, in the order given. `wanted` is asked about each
/// file, with the input that it is in.
std::vector<Shape> read_inputs(
    const std::vector<std::string>& inputs, const ReadOptions& reading,
    const std::function<bool(const Path& file, const Path& input)>& wanted, Monitor& monitor);

}  // namespace pointveil::data
