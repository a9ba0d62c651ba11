#include "pointveil/data/read_options.h"

namespace pointveil::data {

ReadOptions ReadOptions::after(const ReadOptions& training) const {
  ReadOptions result = *this;
  result.usual_unit = training.unit;
  result.usual_label_field = training.label_field;
  result.usual_columns = training.columns;
  result.usual_variant = training.variant;
  result.usual_up = training.up;
  result.usual_map = training.map;
  result.usual_merges = training.usual_merges;
  result.glb_is_y_up = training.glb_is_y_up;
  return result;
}

ReadOptions ReadOptions::with_channels_of(const transforms::SceneInput& input) const {
  const std::string& labels = label_field.empty() ? usual_label_field : label_field;
  for (const std::string& field : input.field_names()) {
    if (labels.empty() ? io::is_label_name(field) : io::plain_name(field) == io::plain_name(labels))
      throw UsageError(
          "input.fields has '{}', which holds the labels and so cannot be an input. Remove it, or "
          "take the labels from another field with --label-field",
          field);
  }
  ReadOptions result = *this;
  result.extra_channels = input.channels();
  std::erase_if(result.extra_channels,
                [](const transforms::Channel& channel) { return channel.column_names.empty(); });
  return result;
}

CodeMap ReadOptions::whole_map() const {
  CodeMap result = usual_map.then(new_rules());
  for (const auto& [source, target] : new_rules().targets) result.targets[source] = target;
  return result;
}

std::string ReadOptions::text() const {
  std::string channels;
  for (const transforms::Channel& channel : extra_channels) channels += " " + channel.name;
  return fmt::format("{} {} {:?} {:?} {} {} {} {} {}{}{}", columns, usual_columns, label_field,
                     usual_label_field, ignore_labels, unit, usual_unit, colour_bits, boxes,
                     up_and_map_text(), channels);
}

std::string ReadOptions::up_and_map_text() const {
  if (up.empty() && usual_up.empty() && map.empty() && usual_map.empty()) return "";
  return fmt::format(" {:?} {:?} {} {}", up, usual_up, map.rules(), usual_map.rules());
}

}  // namespace pointveil::data
