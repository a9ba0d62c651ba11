#include "pointveil/workflows/output_paths.h"

#include <map>
#include <set>

#include "pointveil/io/scan_file.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

/// Whether `path` is somewhere below `folder`. Both are canonical.
bool is_below(const Path& path, const Path& folder) {
  return path.string().starts_with((folder / "").string()) && path / "" != folder / "";
}

void refuse_clashes(const std::vector<InputAndOutput>& pairs) {
  std::set<Path> inputs;
  for (const InputAndOutput& pair : pairs) inputs.insert(fs::weakly_canonical(pair.input));
  std::map<Path, Path> writers;
  for (const auto& [input, output] : pairs) {
    const Path place = fs::weakly_canonical(fs::absolute(output));
    if (inputs.contains(place))
      throw UsageError("{} is an input: choose another --out", output.string());
    if (const auto [other, is_new] = writers.emplace(place, input); !is_new) {
      throw UsageError(
          "{} and {} would both be written to {}: rename one, or give a folder above both",
          other->second.string(), input.string(), output.string());
    }
  }
}

}  // namespace

std::vector<InputAndOutput> pair_with_outputs(const std::vector<std::string>& inputs,
                                              const Path& out, Monitor& monitor,
                                              data::Listing (*list)(const Path&),
                                              const std::string& extension) {
  if (out.empty()) throw UsageError("--out needs a name");
  const bool is_folder = fs::is_directory(out) || !out.has_filename();
  const bool one_file = inputs.size() == 1 && !fs::is_directory(inputs[0]) && !is_folder;
  if (!one_file && !is_folder && (fs::exists(out) || io::ScanFile::supports(out))) {
    throw UsageError("--out must be a folder, as there are several inputs, but is {}",
                     out.string());
  }

  const Path out_place = fs::weakly_canonical(fs::absolute(out));
  const auto under_out = [&](Path name) {
    return out / (extension.empty() ? name : name.replace_extension(extension));
  };
  std::vector<InputAndOutput> pairs;
  for (const Path input : inputs) {
    const auto listing = list(input);
    if (!fs::is_directory(input)) {
      pairs.push_back({input, one_file ? out : under_out(input.filename())});
      continue;
    }
    listing.note_unread(monitor);
    const bool holds_out = is_below(out_place, fs::canonical(input));
    for (const data::Entry& entry : listing.entries) {
      if (holds_out && is_below(fs::weakly_canonical(entry.path), out_place)) continue;
      pairs.push_back({entry.path, under_out(entry.path.lexically_relative(input))});
    }
  }
  if (pairs.empty()) throw UsageError("every file is within --out: choose another");
  refuse_clashes(pairs);
  return pairs;
}

}  // namespace pointveil
