#include "pointveil/data/benchmarks/common.h"

#include "pointveil/io/boxes/box_text.h"

namespace pointveil::data {
namespace {

bool matches_wildcard(std::string_view name, std::string_view pattern) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  return name.starts_with(pattern.substr(0, star)) && name.ends_with(pattern.substr(star + 1));
}

}  // namespace

std::vector<FileRecord> glob_files(const Download& download, const Path& pattern,
                                   const std::function<bool(const Path&)>& filter) {
  const std::vector<std::string> parts(pattern.begin(), pattern.end());
  std::vector<FileRecord> files;
  for (const FileRecord& file : download.files) {
    bool matches = matches_wildcard(file.path.filename().native(), parts.back());
    for (int level = 1; matches && level < std::ssize(parts); ++level)
      matches = matches_wildcard(ancestor_name(file.path, level), parts.rbegin()[level]);
    if (matches && (!filter || filter(file.path)))
      files.push_back({.path = file.path, .split = file.split, .name = file.path.stem().string()});
  }
  return files;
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
