#include "pointveil/core/text.h"
#include "pointveil/data/benchmarks/common.h"

namespace pointveil::data {
namespace {

struct Variant {
  std::string name;
  bool without_background;
  std::string ending;
};

/// The papers' three come first.
const std::vector<Variant>& variants() {
  static const std::vector<Variant> all{{"obj-bg", false, ""},
                                        {"obj-only", true, ""},
                                        {"pb-t50-rs", false, "_augmentedrot_scale75"},
                                        {"pb-t25", false, "_augmented25_norot"},
                                        {"pb-t25-r", false, "_augmented25rot"},
                                        {"pb-t50-r", false, "_augmentedrot"}};
  return all;
}

/// The folders split1 to split4 are other partitions, and count only where the main one is absent.
std::vector<FileRecord> files_of(const Variant& variant, const Download& download, bool has_main) {
  std::vector<FileRecord> files =
      files_where(download, "_objectdataset" + variant.ending + ".h5", [&](const Path& path) {
        const std::string folder = name_above(path);
        return folder.ends_with("_nobg") == variant.without_background &&
               (!has_main || folder.starts_with("main_split"));
      });
  for (FileRecord& entry : files) {
    entry.split = entry.name.starts_with("test") ? Split::kTest : Split::kTrain;
    entry.y_up = true;
    if (above(entry.path) == above(files[0].path)) continue;
    throw UsageError("{} holds several partitions of ScanObjectNN: name the folder of one",
                     download.source.string());
  }
  return files;
}

}  // namespace

DatasetIndex list_scanobjectnn(const Download& download) {
  const bool has_main = !files_where(download, ".h5", [](const Path& path) {
                           return name_above(path).starts_with("main_split");
                         }).empty();
  std::vector<std::string> present;
  std::map<std::string, std::vector<FileRecord>> files;
  for (const Variant& variant : variants()) {
    files[variant.name] = files_of(variant, download, has_main);
    if (!files[variant.name].empty()) present.push_back(variant.name);
  }
  if (present.empty()) return {};

  const ReadOptions& reading = download.reading;
  std::string chosen = lower_case(reading.variant);
  if (chosen.empty())
    chosen = files[reading.usual_variant].empty() ? present[0] : reading.usual_variant;
  if (files[chosen].empty())
    throw UsageError("--variant: {} has no '{}': {}", download.source.string(), chosen,
                     suggest(chosen, present));
  DatasetIndex index{
      .layout = "ScanObjectNN",
      .kind = DatasetIndex::Kind::kShapes,
      .classes = counted({"bag", "bin", "box", "cabinet", "chair", "desk", "display", "door",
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
