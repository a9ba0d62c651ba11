#include "pointveil/data/benchmarks/common.h"

#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/format.h"

namespace pointveil::data {

std::vector<FileRecord> files_where(const Download& download, std::string_view extension,
                                    const std::function<bool(const Path&)>& wanted) {
  std::vector<FileRecord> found;
  for (const FileRecord& file : download.files) {
    if (file.path.native().ends_with(extension) && wanted(file.path))
      found.push_back({.path = file.path, .split = file.split, .name = file.path.stem().string()});
  }
  return found;
}

ClassNames counted(const std::vector<std::string>& names) {
  ClassNames all;
  for (const std::string& name : names) all.emplace(all.size(), name);
  return all;
}

std::vector<Object> objects_in(const Path& npy, int64_t columns,
                               const std::function<Object(std::span<const double>)>& make) {
  return about(npy, [&] {
    const Tensor rows = io::read_array(npy).values();
    if (rows.numel() > 0 && (rows.dim() != 2 || rows.size(1) != columns))
      throw Error("its boxes must be [K, {}], but are {}", columns, rows.sizes());
    std::vector<Object> objects;
    for (auto rest = elements<double>(rows); !rest.empty(); rest = rest.subspan(columns))
      io::check_box(objects.emplace_back(make(rest.first(columns))).box);
    return objects;
  });
}

}  // namespace pointveil::data
