#include "pointveil/data/read_options.h"

namespace pointveil::data {

ReadOptions ReadOptions::after(const ReadOptions& training) const {
  ReadOptions both = *this;
  both.usual_unit = training.unit;
  both.usual_label_field = training.label_field;
  both.usual_columns = training.columns;
  both.usual_variant = training.variant;
  both.usual_up = training.up;
  both.usual_map = training.map;
  both.usual_merges = training.usual_merges;
  both.glb_is_y_up = training.glb_is_y_up;
  return both;
}

CodeMap ReadOptions::whole_map() const {
  CodeMap whole = usual_map.then(new_rules());
  for (const auto& [source, target] : new_rules().targets) whole.targets[source] = target;
  return whole;
}

std::string ReadOptions::text() const {
  return fmt::format("{} {} {:?} {:?} {} {} {} {} {}{}", columns, usual_columns, label_field,
                     usual_label_field, ignore_labels, unit, usual_unit, colour_bits, boxes,
                     up_and_map_text());
}

std::string ReadOptions::up_and_map_text() const {
  if (up.empty() && usual_up.empty() && map.empty() && usual_map.empty()) return "";
  return fmt::format(" {:?} {:?} {} {}", up, usual_up, map.rules(), usual_map.rules());
}

}  // namespace pointveil::data
