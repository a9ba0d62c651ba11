#include "pointveil/workflows/output_paths.h"

#include <map>
#include <set>

#include "pointveil/core/context.h"
#include "pointveil/data/benchmarks/semantic3d.h"
#include "pointveil/io/format.h"
#include "pointveil/io/stamp.h"

namespace pointveil {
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

std::vector<InputAndOutput> pair_with_outputs(
    const Path& input, const data::DatasetIndex& index, size_t inputs, const Path& out,
    const std::function<Path(const Path&)>& extension_for) {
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
  const bool is_one = fs::equivalent(first.path, input);
  const bool to_folder = fs::is_directory(out) || !out.has_filename();
  if (is_one && inputs == 1 && !to_folder) {
    if (without_copc(out) == out) return {{first, out}};
    throw UsageError(
        "--out {} names a COPC file, but the output has no COPC index: use --out {}, and convert "
        "that with PDAL if you need one",
        out.string(), without_copc(out).string());
  }
  if (!to_folder && (fs::exists(out) || io::is_supported(out) || io::extension_of(out) == ".json"))
    throw UsageError("--out must be a folder, as there are several inputs, but is {}",
                     out.string());
  if (is_one)
    return {
        {first,
         under_out(first, (fs::is_directory(input) ? fs::canonical(input) : input).filename())}};

  const Path out_place = fs::weakly_canonical(fs::absolute(out));
  const bool holds_out = is_below(out_place, fs::canonical(input));
  std::vector<InputAndOutput> pairs;
  for (const data::FileRecord& entry : index.entries) {
    if (holds_out && is_below(fs::weakly_canonical(entry.path), out_place)) continue;
    pairs.push_back({to_be_copied(entry), under_out(entry, entry.path.lexically_relative(input))});
  }
  if (pairs.empty()) throw UsageError("every file is within --out: choose another");
  return pairs;
}

std::vector<int64_t> own_share(size_t files) {
  const Collective& ranks = *context().collective;
  std::vector<int64_t> share;
  for (int64_t i = ranks.rank(); std::cmp_less(i, files); i += ranks.size()) share.push_back(i);
  return share;
}

void refuse_clashes(const std::vector<InputAndOutput>& pairs) {
  std::set<Path> inputs;
  for (const InputAndOutput& pair : pairs) {
    for (const Path& file : pair.input.files()) inputs.insert(fs::weakly_canonical(file));
  }
  std::map<Path, Path> writers;
  for (const auto& [input, output] : pairs) {
    const Path place = fs::weakly_canonical(fs::absolute(output));
    if (inputs.contains(place))
      throw UsageError("{} is an input: choose another --out", output.string());
    if (const auto [other, is_new] = writers.emplace(place, input.path); !is_new) {
      throw UsageError(
          "{} and {} would both be written to {}: rename one, or give a folder above both",
          other->second.string(), input.path.string(), output.string());
    }
  }
}

bool is_done(const Path& output, const std::string& stamp) {
  if (!fs::exists(output)) return false;
  if (io::stamp_of(output) == stamp) return true;
  throw UsageError(
      "{} exists, and is not known to be from this model, input and options: add --overwrite",
      output.string());
}

}  // namespace pointveil
