#include "pointveil/inference/output_paths.h"

#include <map>
#include <set>

#include "pointveil/data/benchmarks/semantic3d.h"
#include "pointveil/io/format.h"

namespace pointveil::inference {
namespace {

namespace fs = std::filesystem;

/// Whether `path` is somewhere below `folder`. Both are canonical.
bool is_below(const Path& path, const Path& folder) {
  return path.string().starts_with((folder / "").string()) && path / "" != folder / "";
}

/// The LAZ that is written has no COPC index, and programs trust a name that promises one.
Path without_copc(Path output) {
  while (io::is_las(output) && io::extension_of(output.stem()) == ".copc")
    output.replace_filename(output.stem().stem() += output.extension());
  return output;
}

/// A copy must keep the input's own bytes or faces, which joining it with its labels would lose.
data::FileRecord to_be_copied(const data::FileRecord& entry) {
  return io::is_text_format(entry.path) ? entry : data::without_labels_file(entry);
}

}  // namespace

std::vector<InputAndOutput> pair_with_outputs(const Path& input, const data::DatasetIndex& index,
                                              bool is_only_input, const Path& out,
                                              const ExtensionRule& extension_for) {
  if (out.empty()) throw UsageError("--out needs a name");
  if (index.synthetic())
    throw UsageError("{} is generated, so it has no file to label", input.string());
  const auto under_out = [&](const data::FileRecord& entry, Path name) {
    const Path extension = extension_for(entry.path);
    return without_copc(out / (fs::is_directory(entry.path) ? name += extension
                                                            : name.replace_extension(extension)));
  };
  // A scene of several files is a folder, and counts as one file.
  const data::FileRecord first = to_be_copied(index.entries.at(0));
  const bool is_lone_file = fs::equivalent(first.path, input);
  const bool to_folder = fs::is_directory(out) || !out.has_filename();
  if (is_lone_file && is_only_input && !to_folder) {
    if (without_copc(out) == out) return {{first, out}};
    throw UsageError(
        "--out {} names a COPC file, but the output has no COPC index: use --out {}, and convert "
        "that with PDAL if you need one",
        out.string(), without_copc(out).string());
  }
  if (!to_folder && (fs::exists(out) || io::is_supported(out) || io::extension_of(out) == ".json"))
    throw UsageError("--out must be a folder, as there are several inputs, but is {}",
                     out.string());
  if (is_lone_file)
    return {
        {first,
         under_out(first, (fs::is_directory(input) ? fs::canonical(input) : input).filename())}};

  const Path canonical_out = fs::weakly_canonical(fs::absolute(out));
  const bool contains_out = is_below(canonical_out, fs::canonical(input));
  std::vector<InputAndOutput> pairs;
  for (const data::FileRecord& entry : index.entries) {
    if (contains_out && is_below(fs::weakly_canonical(entry.path), canonical_out)) continue;
    pairs.push_back({to_be_copied(entry), under_out(entry, entry.path.lexically_relative(input))});
  }
  if (pairs.empty()) throw UsageError("every file is within --out: choose another");
  return pairs;
}

void refuse_clashes(const std::vector<InputAndOutput>& pairs) {
  std::set<Path> inputs;
  for (const InputAndOutput& pair : pairs) {
    for (const Path& file : pair.input.files()) inputs.insert(fs::weakly_canonical(file));
  }
  std::map<Path, Path> writers;
  for (const auto& [input, output] : pairs) {
    const Path canonical = fs::weakly_canonical(fs::absolute(output));
    if (inputs.contains(canonical))
      throw UsageError("{} is an input: choose another --out", output.string());
    if (const auto [other, is_new] = writers.emplace(canonical, input.path); !is_new) {
      throw UsageError(
          "{} and {} would both be written to {}: rename one, or give a folder above both",
          other->second.string(), input.path.string(), output.string());
    }
  }
}

void check_single_output(const Path& out, std::string_view extension, bool overwrite) {
  if (io::extension_of(out) != extension)
    throw UsageError("--out must end in {}, but is '{}'", extension, out.string());
  if (fs::exists(out) && !overwrite)
    throw UsageError("{} exists: choose another --out, or add --overwrite", out.string());
}

const Path& with_parent_folders(const Path& file) {
  fs::create_directories(fs::absolute(file).parent_path());
  return file;
}

}  // namespace pointveil::inference
