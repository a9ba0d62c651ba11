#include "pointveil/data/scenes/scan_set.h"

#include "pointveil/core/threads.h"
#include "pointveil/data/index/folders.h"
#include "pointveil/data/labels/common_codes.h"
#include "pointveil/data/labels/label_files.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/data/synthetic/demo_sets.h"
#include "pointveil/io/format.h"

namespace pointveil::data {
namespace {

/// Each training scan is memory-mapped, and Linux allows a process 65,530 mappings.
constexpr size_t kMaxTrainingScans = 60'000;

std::unique_ptr<io::ScanFile> open_entry(const FileRecord& entry, const ReadOptions& reading) {
  if (entry.read_table != nullptr)
    return std::make_unique<io::ScanFile>(entry.read_table(entry, reading), reading);
  if (!entry.labels || reading.ignore_labels) return io::ScanFile::open(entry.path, reading);
  const io::Table points = io::read_table(entry.path, reading);
  return std::make_unique<io::ScanFile>(with_labels(points, read_codes(*entry.labels)), reading);
}

/// Removes duplicates that `predict` made from `scans` and `sources`, so that no point counts
/// twice. Of an input and its outputs it keeps the one with the most corrected labels, then the
/// most labels, then the input. A note says which labels of a kept output are ground truth.
void drop_predicted_copies(std::vector<Scan>& scans, std::vector<ScanSource>& sources,
                           Monitor& monitor) {
  const auto priority = [&](size_t i) {
    const ScanSummary& summary = scans[i].summary;
    int64_t labelled = 0;
    for (const auto& [code, count] : summary.codes) labelled += code > 1 ? count : 0;
    return std::tuple(summary.corrected, labelled, !summary.facts.has_predictions);
  };
  std::map<uint64_t, size_t> best_by_geometry;
  for (size_t i = 0; i < scans.size(); ++i) {
    size_t& best = best_by_geometry.try_emplace(scans[i].summary.geometry_hash, i).first->second;
    if (priority(i) > priority(best)) best = i;
  }

  FileNotes notes;
  std::vector<std::string> why_dropped(scans.size());
  for (size_t i = 0; i < scans.size(); ++i) {
    const ScanSummary& summary = scans[i].summary;
    const size_t best = best_by_geometry.at(summary.geometry_hash);
    if (best != i && (summary.facts.has_predictions || scans[best].summary.facts.has_predictions)) {
      const std::string lost =
          summary.corrected > 0 ? fmt::format(" with its {} corrections", summary.corrected) : "";
      why_dropped[i] = fmt::format("it is ignored{}, as {} has the same points", lost,
                                   scans[best].path.string());
      notes.add(scans[i].path, why_dropped[i]);
    } else if (summary.facts.has_predictions) {
      notes.add(scans[i].path,
                fmt::format("it is an output of predict, so its ground truth is only the {} labels "
                            "that were corrected since, and those that it had before",
                            summary.corrected));
    }
  }
  notes.send_to(monitor);
  erase_failed(scans, why_dropped);
  erase_failed(sources, why_dropped);
}

}  // namespace

ScanSet::ScanSet(DatasetIndex index, ReadOptions reading)
    : DatasetIndex(std::move(index)), reading_(std::move(reading)) {
  if (kind == Kind::kShapes)
    throw UsageError("{} is a set of shapes, and this needs scenes, such as {}",
                     synthetic() ? entries[0].path.string() : layout, kDemoRooms);
  // A benchmark's class names apply only to its own label field.
  const std::string& field =
      reading_.label_field.empty() ? reading_.trained_label_field : reading_.label_field;
  if (!synthetic() && !field.empty() && field != "label") classes.clear();

  if (entries.size() > 1) {
    std::erase_if(entries, [&](const FileRecord& entry) {
      if (io::is_mesh_format(entry.path)) ignored_files.push_back(entry.path);
      return io::is_mesh_format(entry.path);
    });
  }
  if (entries.empty()) throw Error("{} holds meshes, and this needs scans", root.string());
  if (!reading_.ignore_labels && !reading_.boxes) find_common_codes();
}

void ScanSet::find_common_codes() {
  common_names_ = class_names();
  if (!classes.empty()) return;  // a benchmark's codes are the same in all its folders
  FolderClassNames folders(root, common_names_);
  std::map<Path, const ClassNames*> table_of_folder;
  for (const FileRecord& entry : entries)
    table_of_folder[ancestor(entry.path)] = &folders.of(entry.path);
  // The training split comes first, so that its classes keep their codes whatever the others have.
  std::vector<ClassNames> tables;
  for (const bool is_training : {true, false}) {
    for (const FileRecord& entry : entries) {
      const ClassNames& table = *table_of_folder.at(ancestor(entry.path));
      if ((entry.split == Split::kTrain) == is_training && !contains(tables, table))
        tables.push_back(table);
    }
  }
  const CommonCodes common = CommonCodes::of(folders.of_root(), tables, reading_.model_classes,
                                             /*with_partial_labels=*/reading_.ground_truth);
  common_names_ = common.names;
  root_merges_ = common.merges_of(folders.of_root());
  for (const auto& [folder, table] : table_of_folder) {
    CodeMap& codes = folder_codes_[folder] = common.from_table.at(*table);
    for (const auto& rule : reading_.trained_merges.targets) {
      if (!table->contains(rule.first)) codes.targets.insert(rule);
    }
    folder_merges_[folder] = common.merges_of(*table);
  }
}

CodeMap ScanSet::merges_in(Split split) const {
  CodeMap all;
  for (const FileRecord& entry : entries) {
    if (entry.split == split)
      all.targets.merge(find_or(folder_merges_, ancestor(entry.path), {}).targets);
  }
  return all.for_removed_codes();
}

CodeMap ScanSet::code_map_for(const Path& file) const {
  return find_or(folder_codes_, ancestor(file), {});
}

std::vector<ScanSource> ScanSet::sources(Split split) const {
  if (synthetic()) return outdoors ? demo_streets(split) : demo_rooms(split);
  std::vector<ScanSource> found;
  for (const FileRecord& entry : in(split))
    found.emplace_back(source_of(entry, reading_)).codes = code_map_for(entry.path);
  return found;
}

std::vector<ScanSource> ScanSet::all_sources() const {
  std::vector<ScanSource> all;
  for (const Split split : splits()) append(all, sources(split));
  return all;
}

bool ScanSet::may_have_labels(Split split) const {
  return std::ranges::any_of(entries, [&](const FileRecord& entry) {
    return entry.split == split && (entry.read_table == nullptr || !entry.extra_files.empty());
  });
}

ScanSource source_of(const FileRecord& entry, const ReadOptions& reading) {
  return {entry.path, [entry, reading] { return open_entry(entry, reading); }, entry.files(),
          entry.name.empty() ? entry.path.stem().string() : entry.name, entry.annotation};
}

ReadResult read_each(std::span<const ScanSource> sources, const ReadOptions& reading,
                     const LabelMap& label_map, Scan::Keep keep, Monitor& monitor) {
  const bool is_training = keep == Scan::Keep::kPoints;
  if (is_training && sources.size() > kMaxTrainingScans) {
    throw Error("there are {} scans to train on, and the limit is {}: merge them, or use a subset",
                sources.size(), kMaxTrainingScans);
  }
  if (keep == Scan::Keep::kSummary && sources.size() == 1) keep = Scan::Keep::kPoints;
  Cache cache;
  ReadEstimate estimate;
  for (const ScanSource& source : sources) {
    if (source.files.empty() ||
        (is_training && cache.holds(Scan::key_of(source, reading, label_map))))
      continue;
    double points = 0;
    for (const Path& file : source.files) points += io::estimate_points(file);
    ++estimate.files;
    estimate.seconds += points / ReadEstimate::kPointsPerSecond;
    if (keep == Scan::Keep::kPoints) estimate.bytes += points * sizeof(io::ScanPoint);
  }
  estimate.announce(monitor);

  std::vector<Scan> scans(sources.size());
  std::vector<std::string> failures(sources.size());
  for_each_with_progress(std::ssize(sources), "reading", monitor, [&](int64_t i) {
    failures[i] = catch_file_error(sources[i].path, [&] {
      scans[i] =
          Scan::read(sources[i], reading, label_map, keep, monitor, is_training ? &cache : nullptr);
    });
  });

  FileNotes notes;
  for (size_t i = 0; const Scan& scan : scans) {
    if (!failures[i++].empty()) continue;
    for (const std::string& note : scan.summary.facts.notes) notes.add(scan.path, note);
    notes.add_not_finite(scan.path, scan.summary.not_finite);
    if (scan.summary.usable == 0) notes.add(scan.path, "it has no usable point");
  }
  notes.send_to(monitor);
  return {std::move(scans), std::move(failures)};
}

std::vector<Scan> read_all(std::vector<ScanSource>& sources, const ReadOptions& reading,
                           const LabelMap& label_map, Scan::Keep keep, Monitor& monitor) {
  auto [scans, failures] = read_each(sources, reading, label_map, keep, monitor);
  throw_or_skip(failures, reading.skip_bad, monitor);
  erase_failed(scans, failures);
  erase_failed(sources, failures);
  if (reading.ground_truth) drop_predicted_copies(scans, sources, monitor);
  return std::move(scans);
}

}  // namespace pointveil::data
