#include "pointveil/workflows/box_settings.h"

#include "pointveil/core/text.h"
#include "pointveil/data/detection/frame_set.h"
#include "pointveil/io/text/cells.h"
#include "pointveil/run/pretrained.h"

namespace pointveil {
namespace {

using data::Frame;
using data::TrainingFrame;

constexpr size_t kMaxBoxClasses = 200;

void check_range(const Tensor& boxes, const std::vector<double>& range, Monitor& monitor) {
  if (range.empty()) return;
  const auto ends = at::tensor(range).chunk(2);
  const auto within = ((centres_of(boxes) >= ends[0]) & (centres_of(boxes) <= ends[1]))
                          .all(1)
                          .sum()
                          .item<int64_t>();
  if (within == 0)
    throw UsageError(
        "no box lies within input.range, which counts from a sensor: use a recipe without one, "
        "such as centerpoint");
  if (2 * within < boxes.size(0))
    monitor.note(
        fmt::format("Only {} of the {} boxes lie within input.range.", within, boxes.size(0)));
}

}  // namespace

data::LabelMap book_of(const std::vector<Frame>& frames, data::ClassNames names,
                       const Config& config) {
  std::set<std::string> labels;
  for (const Frame& frame : frames) {
    for (const Object& object : frame.objects()) {
      if (!object.neutral) labels.insert(object.label);
    }
  }
  if (labels.empty())
    throw UsageError("every file of boxes is empty, so there is nothing to learn");
  if (labels.size() > 10 * kMaxBoxClasses)
    throw UsageError("the boxes have {} classes: are those their numbers?", labels.size());

  std::vector<std::string> sorted(labels.begin(), labels.end());
  std::ranges::stable_sort(sorted, {}, [](const std::string& label) {
    return std::pair(!number_in<int64_t>(label), data::class_key(label));
  });
  std::set<int64_t> codes;
  for (const std::string& label : sorted) {
    const int64_t unused = 1 + std::max(names.empty() ? -1 : names.rbegin()->first,
                                        codes.empty() ? -1 : *codes.rbegin());
    if (!data::code_of_label(names, label)) names[unused] = label;
    codes.insert(*data::code_of_label(names, label));
  }

  data::LabelMap label_map{names, config.settings["task"]["classes"]};
  if (config.data.contains("wanted"))
    label_map.classes = label_map.codes_of(config.data["wanted"], "--classes");
  if (label_map.classes.empty()) label_map.classes.assign(codes.begin(), codes.end());
  if (label_map.classes.size() > kMaxBoxClasses)
    throw UsageError("a detector may have {} classes, and there are {}: choose with --classes",
                     kMaxBoxClasses, label_map.classes.size());
  for (const int64_t code : label_map.classes) {
    if (codes.contains(code) || !config.settings["task"]["sizes"].empty()) continue;
    throw UsageError("no training box has the class {}: leave it out of --classes",
                     data::name_of(names, code));
  }
  return label_map;
}

void settle_classes(const data::LabelMap& label_map, Json& settings) {
  settings["task"]["classes"] = label_map.classes;
  const std::string named =
      data::class_key(std::exchange(settings["task"]["named"], "").get<std::string>());
  io::Splitter splitter(',');
  const std::vector<std::string_view>& names = splitter.split(named);
  for (const auto& [pointer, width] : {std::pair<const char*, size_t>{"/input/paste", 1},
                                       {"/task/sizes", 3},
                                       {"/task/bottoms", 1},
                                       {"/task/positive", 1},
                                       {"/task/negative", 1}}) {
    const Json::json_pointer place(pointer);
    if (names.empty() || !settings.contains(place) ||
        settings[place].size() != width * names.size())
      continue;
    const Json given = std::exchange(settings[place], Json::array());
    for (const int64_t code : label_map.classes) {
      const std::string name = data::name_of(label_map.names, code);
      const size_t row = std::ranges::find(names, data::class_key(name)) - names.begin();
      if (row == names.size())
        throw UsageError(
            "the recipe is for {}, and the data has {}: choose with --classes, or use a recipe for "
            "any data",
            named, name);
      for (size_t i = 0; i < width; ++i) settings[place].push_back(given[row * width + i]);
    }
  }
}

void settle_by_boxes(const std::vector<TrainingFrame>& frames, const data::LabelMap& label_map,
                     Json& settings, Monitor& monitor) {
  std::vector<Box> boxes;
  std::vector<int64_t> rows;
  for (const TrainingFrame& source : frames) {
    for (size_t i = 0; i < source.classes.size(); ++i) {
      if (source.classes[i] < 0) continue;
      boxes.push_back(source.frame.objects()[i].box);
      rows.push_back(source.classes[i]);
    }
  }
  if (boxes.empty())
    throw UsageError(
        "no box that is to be learnt holds a point: are the boxes in the coordinates and the unit "
        "of their clouds?");

  const Tensor all = as_tensor(boxes);
  check_range(all, settings["input"]["range"], monitor);
  const Tensor classes = at::tensor(rows);
  std::vector<double> sizes;
  std::vector<std::string> counts;
  for (const int64_t code : label_map.classes) {
    const Tensor own = all.index({classes == std::ssize(counts)});
    const Tensor mean = sizes_of(own.size(0) > 0 ? own : all).mean(0);
    for (const double side : elements<double>(mean))
      sizes.push_back(std::stod(fmt::format("{:.3e}", side)));
    counts.push_back(fmt::format("{} {}", own.size(0), data::name_of(label_map.names, code)));
  }
  monitor.note(fmt::format("Learning from {} scans, with the boxes of {}.", frames.size(),
                           fmt::join(counts, ", ")));

  Json& given = settings["task"]["sizes"];
  Json& input = settings["input"];
  if (given.empty()) given = sizes;
  if (!yaws_of(all).any().item<bool>()) input["aligned"] = true;
  if (input["voxel"] != 0) return;
  const Tensor sides = at::tensor(sizes).view({-1, 3}).prod(1).pow(1. / 3);
  input["voxel"] = two_digits(sides.mean().item<double>() / input["span"].get<double>());
}

}  // namespace pointveil
