#include "pointveil/data/layouts/common.h"

#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/labelling.h"

namespace pointveil::data {

Path above(const Path& path, int levels) {
  Path folder = absolute(path).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  while (levels-- > 0) folder = folder.parent_path();
  return folder;
}

std::vector<Entry> files_where(const Download& download, std::string_view extension,
                               const std::function<bool(const Path&)>& wanted) {
  std::vector<Entry> found;
  for (const Entry& file : download.files) {
    if (file.path.native().ends_with(extension) && wanted(file.path))
      found.push_back({.path = file.path, .split = file.split, .name = file.path.stem().string()});
  }
  return found;
}

bool has_whole(const Download& download, const Path& folder) {
  return (above(folder, 0) / "").native().starts_with((above(download.source, 0) / "").native());
}

ClassNames counted(const std::vector<std::string>& names) {
  ClassNames all;
  for (const std::string& name : names) all.emplace(all.size(), name);
  return all;
}

std::vector<std::string> lines_of(const Path& path) {
  return about(path, [&] { return names_listed_in(MappedFile(path).bytes()); });
}

void SplitLists::add(const Path& list, Split split) {
  if (exists(list)) add(list, split, lines_of(list));
}

void SplitLists::add(const Path& list, Split split, const std::vector<std::string>& names) {
  list_ = list;
  for (const Path name : names) {
    const auto [found, is_new] = splits_.emplace(name.stem().string(), split);
    if (!is_new && found->second != split)
      throw Error("{}: {} is also listed for '{}'", list.string(), found->first,
                  name_of(found->second));
  }
}

void SplitLists::apply(const Download& download, Listing& listing) const {
  if (splits_.empty()) {
    listing.notes.push_back(
        fmt::format("The lists of {}'s official splits are not with it.", listing.layout));
    return;
  }
  std::map<std::string, Split> missing = splits_;
  for (Entry& entry : listing.entries) {
    const auto found = splits_.find(entry.name);
    entry.split = found == splits_.end() ? Split::kNone : found->second;
    missing.erase(entry.name);
  }
  if (missing.empty() || !has_whole(download, list_.parent_path())) return;
  listing.notes.push_back(
      fmt::format("{} of the {} files in the official lists are missing, such as {}.",
                  missing.size(), splits_.size(), missing.begin()->first));
}

io::Table with_labels(const io::Table& table, std::vector<int32_t> codes) {
  if (std::ssize(codes) != table.rows)
    throw Error("it has {} points, and there are {} labels for them", table.rows, codes.size());
  const auto shared = std::make_shared<const std::vector<int32_t>>(std::move(codes));
  return table.with({"label", at::kInt},
                    [shared](int64_t row, const io::Row&) { return shared->at(row); });
}

std::vector<int32_t> codes_in(const Path& npy) {
  return about(npy, [&] {
    const Tensor values = io::read_array(npy).values();
    std::vector<int32_t> codes(values.numel());
    std::ranges::transform(elements<double>(values), codes.begin(), io::as_code);
    return codes;
  });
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
