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
  listing_ = Listing::of(source, io::ScanFile::supports, "LAS, LAZ, COPC or PLY");
}

bool ScanSet::holds_scenes(const std::string& source) {
  if (!std::filesystem::exists(source)) return source == kDemoRooms;
  const std::vector<Entry> entries = Listing::of(source).entries;
  if (std::ranges::any_of(entries, io::is_las, &Entry::path)) return true;
  try {
    return io::ScanFile::open(entries.front().path)->facts().has_codes;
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

std::vector<Scan> ScanSet::read(Split split, const CodeBook& book, Scan::Keep keep,
                                Monitor& monitor) const {
  std::vector<std::string> failures;
  std::vector<Scan> scans;
  for (std::optional<Scan>& scan :
       read_each(sources(split), reading_, book, keep, failures, monitor)) {
    if (scan) scans.push_back(std::move(*scan));
  }
  refuse_failures(failures, scans.size() + failures.size());
  return scans;
}

ScanSource source_of(const Path& path, const ScanReading& reading) {
  return {path, [path, reading] {
            return io::ScanFile::open(path, reading.label_field, reading.usual_label_field);
          }};
}

std::vector<std::optional<Scan>> read_each(std::span<const ScanSource> sources,
                                           const ScanReading& reading, const CodeBook& book,
                                           Scan::Keep keep, std::vector<std::string>& failures,
                                           Monitor& monitor) {
  std::vector<std::optional<Scan>> scans(sources.size());
  std::vector<std::string> causes(sources.size());
  for_each_with_progress(std::ssize(sources), "reading", monitor, [&](int64_t i) {
    try {
      scans[i] = Scan::read(sources[i], reading, book, keep, monitor);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& cause) {
      causes[i] = cause.what();
    }
  });
  std::ranges::copy_if(causes, std::back_inserter(failures), std::not_fn(&std::string::empty));
  return scans;
}

}  // namespace pointveil::data
