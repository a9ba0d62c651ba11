#include "pointveil/data/index/split_lists.h"

#include "pointveil/data/index/folders.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {

std::vector<std::string> names_listed_in(std::string_view text) {
  constexpr std::string_view kPadding = " \t\",;";
  std::vector<std::string> names;
  for (io::TextScanner lines(text); lines.next_line();) {
    const std::string_view line = lines.rest_of_line();
    if (const size_t first = line.find_first_not_of(kPadding); first != std::string_view::npos)
      names.emplace_back(line.substr(first, line.find_last_not_of(kPadding) + 1 - first));
  }
  return names;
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

void SplitLists::apply(const Path& source, DatasetIndex& index) const {
  if (splits_.empty()) {
    index.notes.push_back(
        fmt::format("The lists of {}'s official splits are not with it.", index.layout));
    return;
  }
  std::map<std::string, Split> missing = splits_;
  for (FileRecord& entry : index.entries) {
    const auto found = splits_.find(entry.name);
    entry.split = found == splits_.end() ? Split::kNone : found->second;
    missing.erase(entry.name);
  }
  if (missing.empty() || !is_within(list_.parent_path(), source)) return;
  index.notes.push_back(
      fmt::format("{} of the {} files in the official lists are missing, such as {}.",
                  missing.size(), splits_.size(), missing.begin()->first));
}

}  // namespace pointveil::data
