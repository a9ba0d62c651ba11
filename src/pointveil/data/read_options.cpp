#include "pointveil/data/read_options.h"

namespace pointveil::data {

ReadOptions ReadOptions::after(const ReadOptions& training) const {
  ReadOptions result = *this;
  result.trained_unit = training.unit;
  result.trained_label_field = training.label_field;
  result.trained_columns = training.columns;
  result.trained_variant = training.variant;
  result.trained_up = training.up;
  result.trained_map = training.map;
  result.trained_merges = training.trained_merges;
  result.glb_is_y_up = training.glb_is_y_up;
  return result;
}

ReadOptions ReadOptions::with_channels_of(const transforms::SceneInput& input,
                                          bool has_point_labels) const {
  const std::string& labels = label_field.empty() ? trained_label_field : label_field;
  for (const std::string& field : input.field_names()) {
    const bool is_label = labels.empty()
                              ? io::is_label_name(field)
                              : io::normalised_name(field) == io::normalised_name(labels);
    if (has_point_labels && is_label)
      throw UsageError(
          "input.fields has '{}', which holds the labels and so cannot be an input. Remove it, or "
          "take the labels from another field with --label-field",
          field);
  }
  ReadOptions result = *this;
  result.extra_channels =
      filtered(input.channels(), [](const auto& channel) { return !channel.column_names.empty(); });
  return result;
}

CodeMap ReadOptions::combined_map() const {
  CodeMap result = trained_map.then(new_rules());
  for (const auto& [source, target] : new_rules().targets) result.targets[source] = target;
  return result;
}

std::string ReadOptions::text() const {
  std::string channels;
  for (const transforms::Channel& channel : extra_channels) channels += " " + channel.name;
  return fmt::format("{} {} {:?} {:?} {} {} {} {} {}{}{}", columns, trained_columns, label_field,
                     trained_label_field, ignore_labels, unit, trained_unit, colour_bits, boxes,
                     up_and_map_text(), channels);
}

std::string ReadOptions::up_and_map_text() const {
  if (up.empty() && trained_up.empty() && map.empty() && trained_map.empty()) return "";
  return fmt::format(" {:?} {:?} {} {}", up, trained_up, map.rules(), trained_map.rules());
}

}  // namespace pointveil::data
