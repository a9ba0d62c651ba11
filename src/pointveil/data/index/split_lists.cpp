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

std::vector<std::string> read_lines(const Path& path) { return parse_file(path, names_listed_in); }

SplitLists::SplitLists(const Path& folder, const std::string& file_name,
                       const std::vector<Split>& splits,
                       const std::function<std::string(const std::string&)>& to_name) {
  for (const Split split : splits) {
    const Path list = folder / fmt::format(fmt::runtime(file_name), name_of(split));
    if (exists(list)) add(list, split, transformed(read_lines(list), to_name));
  }
}

void SplitLists::add(const Path& list, Split split, const std::vector<std::string>& names) {
  last_list_ = list;
  for (const Path name : names) {
    const auto [listed, is_new] = splits_.emplace(name.stem().string(), split);
    if (!is_new && listed->second != split)
      throw Error("{}: {} is also listed for '{}'", list.string(), listed->first,
                  name_of(listed->second));
  }
}

void SplitLists::apply(const Path& source, DatasetIndex& index) const {
  if (splits_.empty()) {
    index.notes.push_back(
        fmt::format("The lists of {}'s official splits were not found.", index.layout));
    return;
  }
  std::map<std::string, Split> missing = splits_;
  for (FileRecord& entry : index.entries) {
    entry.split = find_or(splits_, entry.name, Split::kNone);
    missing.erase(entry.name);
  }
  if (missing.empty() || !is_within(last_list_.parent_path(), source)) return;
  index.notes.push_back(
      fmt::format("{} of the {} files in the official lists are missing, such as {}.",
                  missing.size(), splits_.size(), missing.begin()->first));
}

}  // namespace pointveil::data
