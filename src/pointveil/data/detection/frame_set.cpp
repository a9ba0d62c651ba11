#include "pointveil/data/detection/frame_set.h"

#include "pointveil/core/text.h"
#include "pointveil/core/threads.h"
#include "pointveil/data/read_failures.h"

namespace pointveil::data {
namespace {

ReadOptions for_boxes(ReadOptions reading) {
  reading.boxes = true;
  return reading;
}

/// Detection needs point labels only where they are instance indices.
ReadOptions for_points(const DatasetIndex& index, const ReadOptions& given, bool with_objects) {
  ReadOptions reading = for_boxes(given);
  reading.ignore_labels =
      !with_objects || std::ranges::none_of(index.entries, [](const FileRecord& entry) {
        return entry.annotation.has_instances;
      });
  return reading;
}

}  // namespace

FrameSet::FrameSet(const Path& source, const ReadOptions& reading, bool with_objects)
    : FrameSet(DatasetIndex::of(source, for_boxes(reading)), reading, with_objects) {}

FrameSet::FrameSet(DatasetIndex index, const ReadOptions& reading, bool with_objects)
    : ScanSet(index, for_points(index, reading, with_objects)), with_objects_(with_objects) {}

std::vector<ScanSource> FrameSet::labelled(Split split) const {
  return filtered(sources(split),
                  [](const ScanSource& source) { return source.annotation.has_objects; });
}

Frame FrameSet::frame_of(const ScanSource& source, Scan scan, const ClassNames& names,
                         const Monitor& monitor) const {
  Frame frame{.scan = std::move(scan),
              .has_instances = with_objects_ && source.annotation.has_instances,
              .read_again = [source, options = reading(), &monitor] {
                return Scan::read(source, options, {}, Scan::Keep::kPoints, monitor);
              }};
  if (source.annotation.read) frame.annotation = source.annotation.read(with_objects_);
  if (!frame.annotation.objects) return frame;
  for (Object& object : *frame.annotation.objects) {
    if (const auto code = number_in<int64_t>(object.label)) object.label = name_of(names, *code);
    object.box = frame.scan.summary.up.to_z_up(object.box);
    for (size_t axis = 0; axis < 3; ++axis) {
      object.box.centre[axis] *= frame.scan.summary.scales[axis];
      object.box.size[axis] *= frame.scan.summary.scales[axis];
    }
  }
  return frame;
}

std::vector<Frame> FrameSet::read(std::vector<ScanSource> sources, Scan::Keep keep,
                                  Monitor& monitor) const {
  constexpr size_t kMaxSweepsKept = 1000;
  if (sources.size() > kMaxSweepsKept && sources[0].annotation.is_sweep)
    keep = Scan::Keep::kSummary;
  ReadResult result = read_each(sources, reading(), {}, keep, monitor);

  FolderClassNames folders(root, box_names());
  const auto names =
      transformed(sources, [&](const auto& source) { return &folders.of(source.path); });
  std::vector<Frame> frames(sources.size());
  std::vector<std::string>& failures = result.failures;
  for_each_with_progress(std::ssize(sources), "reading boxes", monitor, [&](int64_t i) {
    if (!failures[i].empty()) return;
    failures[i] = catch_file_error(sources[i].path, [&] {
      frames[i] = frame_of(sources[i], std::move(result.scans[i]), *names[i], monitor);
    });
  });
  throw_or_skip(failures, reading().skip_bad, monitor);
  erase_failed(frames, failures);
  return frames;
}

Frame FrameSet::read_one(const ScanSource& source, const Monitor& monitor) const {
  Scan scan = Scan::read(source, reading(), {}, Scan::Keep::kPoints, monitor);
  return frame_of(source, std::move(scan), {}, monitor).loaded();
}

std::optional<int64_t> code_of_label(const ClassNames& names, const std::string& label) {
  const std::string wanted = class_key(label);
  for (const auto& [code, name] : names) {
    if (class_key(name) == wanted) return code;
  }
  return number_in<int64_t>(label);
}

}  // namespace pointveil::data
