#include "pointveil/data/index/folder_class_names.h"

#include "pointveil/data/index/folders.h"

namespace pointveil::data {

FolderClassNames::FolderClassNames(const Path& root, ClassNames names)
    : root_(root.empty() ? root : ancestor(root, 0)), by_folder_{{root_, std::move(names)}} {}

const ClassNames& FolderClassNames::of(const Path& file) {
  return !root_.empty() && is_within(ancestor(file), root_) ? in(ancestor(file)) : of_root();
}

const ClassNames& FolderClassNames::in(const Path& folder) {
  if (const auto known = by_folder_.find(folder); known != by_folder_.end()) return known->second;
  ClassNames names = class_names_in(folder);
  const ClassNames& inherited = in(folder.parent_path());
  names.insert(inherited.begin(), inherited.end());
  return by_folder_[folder] = std::move(names);
}

}  // namespace pointveil::data
