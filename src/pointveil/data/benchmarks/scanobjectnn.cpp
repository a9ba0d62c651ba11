#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"

namespace pointveil::data {
namespace {

struct Variant {
  const char* name;
  bool without_background;
  const char* ending;
};

/// The three variants that papers report come first.
constexpr auto kVariants = std::to_array<Variant>({{"obj-bg", false, ""},
                                                   {"obj-only", true, ""},
                                                   {"pb-t50-rs", false, "_augmentedrot_scale75"},
                                                   {"pb-t25", false, "_augmented25_norot"},
                                                   {"pb-t25-r", false, "_augmented25rot"},
                                                   {"pb-t50-r", false, "_augmentedrot"}});

/// The folders split1 to split4 are other partitions, and count only where the main one is absent.
std::vector<FileRecord> variant_files(const Variant& variant, const Download& download,
                                      bool has_main) {
  const std::string pattern = fmt::format("*_objectdataset{}.h5", variant.ending);
  std::vector<FileRecord> files = glob_files(download, pattern, [&](const Path& path) {
    const std::string folder = ancestor_name(path);
    return folder.ends_with("_nobg") == variant.without_background &&
           (!has_main || folder.starts_with("main_split"));
  });
  for (FileRecord& entry : files) {
    entry.split = entry.name.starts_with("test") ? Split::kTest : Split::kTrain;
    if (ancestor(entry.path) != ancestor(files[0].path))
      throw UsageError("{} holds several partitions of ScanObjectNN: name the folder of one",
                       download.source.string());
  }
  return files;
}

}  // namespace

DatasetIndex list_scanobjectnn(const Download& download) {
  const bool has_main = !glob_files(download, "main_split*/*.h5").empty();
  std::vector<std::string> present;
  std::map<std::string, std::vector<FileRecord>> files;
  for (const Variant& variant : kVariants) {
    files[variant.name] = variant_files(variant, download, has_main);
    if (!files[variant.name].empty()) present.push_back(variant.name);
  }
  if (present.empty()) return {};

  const ReadOptions& reading = download.reading;
  std::string chosen = lower_case(reading.variant);
  if (chosen.empty())
    chosen = files[reading.trained_variant].empty() ? present[0] : reading.trained_variant;
  if (files[chosen].empty())
    throw UsageError("--variant: {} has no '{}': {}", download.source.string(), chosen,
                     suggest(chosen, present));
  DatasetIndex index{
      .layout = "ScanObjectNN",
      .kind = DatasetIndex::Kind::kShapes,
      .classes = numbered({"bag", "bin", "box", "cabinet", "chair", "desk", "display", "door",
                           "shelf", "table", "bed", "pillow", "sink", "sofa", "toilet"}),
      .orientation = "upright",
      .variant = chosen,
      .entries = files[chosen]};
  if (present.size() > 1 && reading.variant.empty()) {
    index.notes.push_back(
        fmt::format("Reading the variant {} of ScanObjectNN. --variant picks among {}.", chosen,
                    fmt::join(present, ", ")));
  }
  return index;
}

}  // namespace pointveil::data
