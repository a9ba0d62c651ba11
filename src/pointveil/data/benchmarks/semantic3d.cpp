#include "pointveil/data/benchmarks/semantic3d.h"

#include "pointveil/core/text.h"
#include "pointveil/data/index/folders.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/io/format.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/text/dialect.h"

namespace pointveil::data {
namespace {

const ClassNames& semantic3d_classes() {
  static const ClassNames classes{{1, "man-made terrain"},   {2, "natural terrain"},
                                  {3, "high vegetation"},    {4, "low vegetation"},
                                  {5, "buildings"},          {6, "hard scape"},
                                  {7, "scanning artefacts"}, {8, "cars"}};
  return classes;
}

bool is_labels_file(const Path& path) { return io::extension_of(path) == ".labels"; }

/// Semantic3D's text has seven columns and no header.
bool is_semantic3d_text(const Path& path) try {
  if (io::extension_of(path) != ".txt") return false;
  const MappedFile file(path);
  const auto dialect = io::Dialect::of(file.bytes().substr(0, 1 << 12));
  return dialect && dialect->header.empty() && dialect->row_width == 7;
} catch (const Error&) {
  return false;  // reading it later reports the error
}

/// Adds the labels of the `.labels` file. 0 is unlabelled, unless the user's classes.txt names it.
io::Table with_labels_of(const FileRecord& entry, io::Table points, const io::FieldOptions& options,
                         bool has_benchmark_classes) {
  if (entry.extra_files.empty() || options.ignore_labels) return points;
  if (options.label_field != "label" && io::find_column(points, options.label_field)) return points;
  for (io::Column& column : points.columns) {
    // Renaming the confidence too keeps these labels from passing for predictions.
    if (io::is_label_name(column.name) ||
        io::normalised_name(column.name).starts_with("confidence"))
      column.name = points.unused_name("stored_" + column.name);
  }
  const bool names_zero = entry.classes && class_names_in(ancestor(*entry.classes)).contains(0);
  const bool is_checked = has_benchmark_classes && !entry.classes;
  return with_labels_in_text(points, entry.extra_files[0], [names_zero, is_checked](int32_t label) {
    if (is_checked && label > 0 && !semantic3d_classes().contains(label)) {
      throw Error("{} is not one of Semantic3D's labels, 0 to 8: name your own in a classes.txt",
                  label);
    }
    return label == 0 && !names_zero ? io::kNoCode : label;
  });
}

/// Semantic3D's columns are those of the PTS format.
io::Table read_semantic3d(const FileRecord& entry, const io::FieldOptions& options) {
  const auto file = io::map_nonempty(entry.path);
  io::Table points = io::read_pts(file->bytes(), options);
  points.hold(file);
  return with_labels_of(entry, points, options, /*has_benchmark_classes=*/true);
}

io::Table read_cloud_with_labels(const FileRecord& entry, const io::FieldOptions& options) {
  io::FieldOptions unlabelled = options;
  unlabelled.ignore_labels = true;
  const std::shared_ptr<const io::ScanFile> scan = io::ScanFile::open(entry.path, unlabelled);
  io::Table points = scan->table();
  points.hold(scan);
  points.unclear_unit = scan->facts().unreadable_crs;
  return with_labels_of(entry, points, options, /*has_benchmark_classes=*/false);
}

/// The `.labels` files of a data set, by their stems in lower case.
using LabelsFiles = std::multimap<std::string, Path>;

std::optional<Path> labels_file_of(const Path& cloud, const LabelsFiles& files) {
  std::vector<Path> elsewhere;
  for (const Path& name : {cloud.stem(), cloud.filename()}) {
    for (auto [file, end] = files.equal_range(lower_case(name.string())); file != end; ++file) {
      if (ancestor(file->second) == ancestor(cloud)) return file->second;
      if (lower_case(ancestor_name(file->second)).find("labels") != std::string::npos &&
          (ancestor(file->second, 2) == ancestor(cloud) ||
           ancestor(file->second, 2) == ancestor(cloud, 2)))
        elsewhere.push_back(file->second);
    }
  }
  if (elsewhere.size() > 1) {
    throw Error("the labels of {} could be {} or {}: move one", cloud.string(),
                elsewhere[0].string(), elsewhere[1].string());
  }
  return elsewhere.empty() ? std::nullopt : std::optional(elsewhere[0]);
}

}  // namespace

void pair_with_labels_files(DatasetIndex& index, const Path& root, bool search_disk) {
  std::vector<Path> candidates = index.ignored_files;
  if (search_disk) {
    if (is_labels_file(index.entries.at(0).path)) {
      throw UsageError("{} holds labels without points: name the cloud that it belongs to",
                       index.entries[0].path.string());
    }
    std::error_code ignored;
    candidates.assign(std::filesystem::directory_iterator(root, ignored), {});
  }
  LabelsFiles files;
  for (const Path& path : candidates) {
    if (is_labels_file(path)) files.emplace(lower_case(path.stem().string()), path);
  }

  std::set<Path> paired;
  std::optional<Path> user_classes;
  for (FileRecord& entry : index.entries) {
    // The benchmark's test scans have no labels, but are named for their columns.
    if (files.empty() && entry.path.stem().string().find("_intensity_rgb") == std::string::npos)
      continue;
    if (is_semantic3d_text(entry.path)) {
      entry.read_table = read_semantic3d;
      index.layout = "Semantic3D";
    }
    const std::optional<Path> labels =
        entry.labels ? std::nullopt : labels_file_of(entry.path, files);
    if (!labels) continue;
    if (paired.empty()) user_classes = find_child(root, "classes.txt");
    paired.insert(*labels);
    entry.extra_files = {*labels};
    entry.classes = user_classes;
    if (entry.read_table == nullptr) entry.read_table = read_cloud_with_labels;
  }
  std::erase_if(index.ignored_files, [&](const Path& path) { return paired.contains(path); });
  if (index.layout == "Semantic3D" && class_names_in(root).empty())
    index.classes = semantic3d_classes();
}

FileRecord without_labels_file(FileRecord entry) {
  if (entry.read_table != read_cloud_with_labels) return entry;
  entry.read_table = nullptr;
  entry.extra_files.clear();
  entry.classes.reset();
  return entry;
}

}  // namespace pointveil::data
