#include "pointveil/data/shape_set.h"

#include "pointveil/data/demo_shapes.h"

namespace pointveil::data {

ShapeSet::ShapeSet(const std::string& source) {
  if (source == kDemoShapes) return;
  if (source.starts_with("demo:") && !std::filesystem::exists(source)) {
    throw UsageError("'{}' is not a generated set of shapes: use {}", source, kDemoShapes);
  }
  listing_ = Listing::of(source);
}

ClassNames ShapeSet::class_names() const {
  return listing_ ? class_names_in(listing_->root) : demo_shape_classes();
}

std::vector<Split> ShapeSet::splits() const {
  return listing_ ? listing_->splits() : std::vector{Split::kTrain, Split::kTest};
}

Split ShapeSet::training_split(Monitor& monitor) const {
  return listing_ ? listing_->training_split(monitor) : Split::kTrain;
}

void ShapeSet::refuse_class_named_as_split() const {
  if (!listing_ || !listing_->in(Split::kTrain).empty() ||
      std::ranges::all_of(listing_->in(Split::kNone), &std::string::empty, &Entry::folder))
    return;
  for (const Entry& entry : listing_->entries) {
    if (entry.split == Split::kNone || !entry.folder.empty() || entry.labels) continue;
    throw Error(
        "{} could be a class or a split: rename it, or put all the classes in a train folder",
        entry.path.parent_path().string());
  }
}

std::vector<Shape> ShapeSet::read(Split split, Monitor& monitor) const {
  return listing_ ? read_shapes(listing_->in(split), monitor) : demo_shapes(split);
}

std::vector<Shape> ShapeSet::read_labelled(Split split, Monitor& monitor,
                                           const PartReading& parts) const {
  if (!listing_) return demo_shapes(split);
  return read_labelled_shapes(listing_->in(split), class_names(), monitor, parts);
}

std::vector<Shape> ShapeSet::read_all(Monitor& monitor) const {
  if (listing_) {
    listing_->note_unread(monitor);
    return read_shapes(listing_->entries, monitor);
  }
  std::vector<Shape> shapes = demo_shapes(Split::kTrain);
  std::ranges::move(demo_shapes(Split::kTest), std::back_inserter(shapes));
  return shapes;
}

ClassNames ShapeSet::part_names() const {
  return listing_ ? part_names_in(listing_->root) : ClassNames();
}

}  // namespace pointveil::data
