#include "pointveil/data/labels/class_names.h"

#include <utf8proc.h>

#include <regex>

#include "pointveil/core/json.h"
#include "pointveil/core/text.h"
#include "pointveil/data/index/folders.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::data {
namespace {

struct ClassLine {
  std::string text;
  std::optional<int64_t> code;
  std::string name;  ///< what follows the code
};

/// Strips the quotes and trailing empty cells that a spreadsheet adds.
std::string unquoted(std::string_view cell) {
  cell = cell.substr(0, cell.find_last_not_of(",; \t") + 1);
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"' &&
      std::ranges::count(cell, '"') == 2) {
    cell = cell.substr(1, cell.size() - 2);
  }
  return std::string(cell);
}

std::vector<ClassLine> class_lines_in(std::string_view text) {
  constexpr size_t kMaxLineLength = 500;
  static const std::regex no_break_space("\xC2\xA0");
  static const std::regex coded(
      R"re("?(\d{1,9})"?(?:[ \t]*[,;:=][ \t]*|[ \t]+-[ \t]+|[ \t]+)(.+))re");
  std::vector<ClassLine> lines;
  for (io::TextScanner scanner(text); scanner.next_line();) {
    if (scanner.rest_of_line().size() > kMaxLineLength) scanner.fail("it is too long for a name");
    ClassLine line{
        unquoted(std::regex_replace(std::string(scanner.rest_of_line()), no_break_space, " "))};
    if (Json::parse(to_text(line.text)) != line.text)
      scanner.fail("it is not UTF-8: save the file as UTF-8");
    if (std::smatch parts; std::regex_match(line.text, parts, coded)) {
      line.code = std::stoll(parts[1]);
      line.name = unquoted(parts.str(2));
    }
    if (!line.text.empty()) lines.push_back(line);
  }
  return lines;
}

}  // namespace

ClassNames numbered(const std::vector<std::string>& names, int64_t first) {
  ClassNames by_code;
  for (const std::string& name : names) by_code.emplace(first++, name);
  return by_code;
}

ClassNames parse_class_names(std::string_view text) {
  const std::vector<ClassLine> lines = class_lines_in(text);
  const auto has_code = [](const ClassLine& line) { return line.code.has_value(); };
  const auto first_coded = std::ranges::find_if(lines, has_code);
  const auto uncoded = std::find_if_not(first_coded, lines.end(), has_code);
  const auto coded = lines.end() - first_coded;
  // Above the codes there may be a title and a header, but not a list of names.
  if (uncoded != lines.end() || (coded > 0 && coded <= first_coded - lines.begin())) {
    throw Error(
        "{} starts with a code and {} does not: give every class a code, as in \"2 ground\"",
        excerpt(first_coded->text), excerpt((uncoded != lines.end() ? *uncoded : lines[0]).text));
  }

  ClassNames names;
  for (const ClassLine& line : std::span(coded > 0 ? first_coded : lines.begin(), lines.end())) {
    const std::string& name = line.code ? line.name : line.text;
    if (!names.emplace(line.code.value_or(std::ssize(names)), name).second)
      throw Error("{} repeats a code: give each code one name", excerpt(line.text));
  }
  return names;
}

ClassNames class_names_in(const Path& folder, const std::string& file) {
  const std::optional<Path> path = find_child(folder, file);
  return path ? parse_file(*path, parse_class_names) : ClassNames();
}

std::string class_key(std::string_view name) {
  const std::string text(name);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> composed(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  // A folder's name need not be UTF-8.
  return lower_case(composed == nullptr ? name : reinterpret_cast<const char*>(composed.get()));
}

std::string name_of(const ClassNames& names, int64_t code) {
  return find_or(names, code, std::to_string(code));
}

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
