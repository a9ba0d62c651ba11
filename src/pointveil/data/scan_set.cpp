#include "pointveil/data/scan_set.h"

#include "pointveil/core/threads.h"
#include "pointveil/data/demo_rooms.h"
#include "pointveil/io/formats.h"

namespace pointveil::data {

ScanSet::ScanSet(const std::string& source, ScanReading reading) : reading_(std::move(reading)) {
  if (source == kDemoRooms) return;
  if (source.starts_with("demo:") && !std::filesystem::exists(source)) {
    throw UsageError("there is no generated set of scenes named '{}': use {}", source, kDemoRooms);
  }
  listing_ = list_scans(source);
}

bool ScanSet::holds_scenes(const std::string& source) {
  if (!std::filesystem::exists(source)) return source == kDemoRooms;
  const std::vector<Entry> entries = Listing::of(source).entries;
  if (std::ranges::any_of(entries, io::is_las, &Entry::path)) return true;
  try {
    constexpr int64_t kFewestPointsOfScene = 50'000;
    const io::ScanFile::Facts facts = io::ScanFile::open_unlabelled(entries.front().path)->facts();
    return (facts.points >= kFewestPointsOfScene && !facts.is_mesh) ||
           io::ScanFile::open(entries.front().path)->facts().has_codes;
  } catch (const Error&) {
    return false;  // reading it as a shape will name the cause
  }
}

ClassNames ScanSet::class_names() const {
  return listing_ ? class_names_in(listing_->root) : demo_room_classes();
}

std::vector<Split> ScanSet::splits() const {
  return listing_ ? listing_->splits() : std::vector{Split::kTrain, Split::kTest};
}

Split ScanSet::training_split(Monitor& monitor) const {
  return listing_ ? listing_->training_split(monitor) : Split::kTrain;
}

std::vector<ScanSource> ScanSet::sources(Split split) const {
  if (!listing_) return demo_rooms(split);
  std::vector<ScanSource> found;
  for (const Entry& entry : listing_->in(split)) found.push_back(source_of(entry.path, reading_));
  return found;
}

std::vector<ScanSource> ScanSet::all_sources() const {
  std::vector<ScanSource> all;
  for (const Split split : splits()) std::ranges::move(sources(split), std::back_inserter(all));
  return all;
}

ScanSource source_of(const Path& path, const ScanReading& reading) {
  return {path, [path, reading] {
            return reading.ignore_labels
                       ? io::ScanFile::open_unlabelled(path)
                       : io::ScanFile::open(path, reading.label_field, reading.usual_label_field);
          }};
}

Listing list_scans(const Path& path) {
  return Listing::of(path, io::ScanFile::supports, "LAS, LAZ, COPC or PLY");
}

std::vector<Attempt> read_each(std::span<const ScanSource> sources, const ScanReading& reading,
                               const CodeBook& book, Scan::Keep keep, Monitor& monitor) {
  std::vector<Attempt> attempts(sources.size());
  for_each_with_progress(std::ssize(sources), "reading", monitor, [&](int64_t i) {
    try {
      attempts[i].scan = Scan::read(sources[i], reading, book, keep, monitor);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& cause) {
      attempts[i].failure = cause.what();
    }
  });
  return attempts;
}

std::vector<Scan> read_all(std::span<const ScanSource> sources, const ScanReading& reading,
                           const CodeBook& book, Scan::Keep keep, Monitor& monitor) {
  std::vector<std::string> failures;
  std::vector<Scan> scans;
  for (auto& [scan, failure] : read_each(sources, reading, book, keep, monitor)) {
    scan ? scans.push_back(std::move(*scan)) : failures.push_back(failure);
  }
  refuse_failures(failures, sources.size());
  return scans;
}

}  // namespace pointveil::data
