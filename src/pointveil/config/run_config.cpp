#include "pointveil/config/run_config.h"

#include "pointveil/config/migration.h"
#include "pointveil/config/recipe.h"
#include "pointveil/core/error.h"
#include "pointveil/io/yaml.h"
#include "pointveil/run/pretrained.h"
#include "pointveil/train/schedule.h"

namespace pointveil {
namespace {

const Json& required(const Json& written, const std::string& pointer, Json::value_t type) {
  const Json::json_pointer place(pointer);
  if (written.contains(place) && written.at(place).type() == type) return written.at(place);
  throw Error("its {} is missing or damaged", pointer.substr(1));
}

}  // namespace

Config Config::parse(std::string_view yaml) {
  using Type = Json::value_t;
  const Json written = parse_yaml(yaml);
  const int64_t format = required(written, "/format", Type::number_integer);
  if (format < 1 || format > kRunFormat) {
    throw Error("it has format {}, and this pointveil reads formats up to {}: use a newer one",
                format, kRunFormat);
  }
  for (const char* key : {"/data/hash", "/compute/precision"}) required(written, key, Type::string);
  for (const char* key : {"/data/samples", "/compute/threads"}) {
    if (required(written, key, Type::number_integer) < 1) throw Error("its {} is below 1", key + 1);
  }
  Config config{.command = required(written, "/command", Type::string),
                .recipe = required(written, "/recipe", Type::string),
                .data = written.at("data"),
                .compute = written.at("compute"),
                .program = required(written, "/program", Type::string),
                .format = format};
  for (const std::string section : kRecipeSections) {
    config.settings[section] = required(written, "/" + section, Type::object);
  }
  Method::parse(config.settings);
  return config;
}

Json Config::to_json() const {
  Json all{{"format", format}, {"program", program}, {"command", command},
           {"recipe", recipe}, {"data", data},       {"compute", compute}};
  all.update(settings);
  return all;
}

data::ClassNames Config::class_names(const std::string& key) const {
  data::ClassNames names;
  const Json listed = data.value(key, Json::object());
  for (const auto& entry : listed.items()) names[std::stoll(entry.key())] = entry.value();
  return names;
}

void Config::set_class_names(const data::ClassNames& names, const std::string& key) {
  Json& listed = data[key] = Json::object();
  for (const auto& [code, name] : names) listed[std::to_string(code)] = name;
}

std::string Config::name_of_layer(const std::string& layer) const {
  for (const auto& [prefix, key] :
       {std::pair<std::string, std::string>("class ", "classes"), {"part ", "parts"}}) {
    if (layer.starts_with(prefix) && data.contains(key))
      return data[key].value(layer.substr(prefix.size()), layer);
  }
  return layer;
}

data::ReadOptions Config::reading() const {
  const Json given = data.value("reading", Json::object());
  data::ReadOptions reading;
  reading.unit = given.value("unit", "");
  reading.label_field = given.value("label_field", "");
  reading.colour_bits = given.value("colour_bits", 0);
  reading.columns = given.value("columns", reading.columns);
  reading.up = given.value("up", "");
  reading.map = data::CodeMap::parse(given.value("map", std::vector<std::string>()));
  reading.usual_merges = data::CodeMap::parse(data.value("merged", std::vector<std::string>()));
  reading.glb_is_y_up = turns_glb(*this);
  reading.variant = data.value("variant", "");
  reading.skip_bad = data.value("skip_bad", false);
  return reading;
}

void Config::check_map(const data::ReadOptions& reading) const {
  if (reading.map.empty()) return;
  if (const Method own = method(); own.takes_scenes() && !own.detects()) return;
  throw UsageError(
      "--map is for the labels of a scan's points. To merge classes of shapes or of boxes, give "
      "their codes one name in classes.txt");
}

void Config::set_reading(const data::ReadOptions& reading) {
  check_map(reading);
  data["reading"] = {{"unit", reading.unit},
                     {"label_field", reading.label_field},
                     {"colour_bits", reading.colour_bits}};
  if (!reading.columns.empty()) data["reading"]["columns"] = reading.columns;
  if (!reading.up.empty()) data["reading"]["up"] = reading.up;
  if (!reading.map.empty()) data["reading"]["map"] = reading.map.rules();
  if (!reading.variant.empty()) data["variant"] = reading.variant;
  if (reading.skip_bad) data["skip_bad"] = true;
}

data::ScanStats Config::scan_stats() const {
  const double spacing = data.value("spacing", 0.0);
  const Json scans = data.value("scans", Json::object());
  return {.spacing = spacing,
          .height = scans.value("height", 0.0),
          .roughness = scans.value("roughness", usual_roughness(spacing)),
          .facing = {0, 0, scans.value("level_share", 0.0)},
          .extent = {0, 0, scans.value("tallest", 0.0)}};
}

void Config::set_scan_stats(const data::ScanStats& stats) {
  data["spacing"] = two_digits(stats.spacing);
  data["scans"] = {{"height", two_digits(stats.height)},
                   {"roughness", two_digits(stats.roughness)},
                   {"level_share", two_digits(stats.facing[2])},
                   {"tallest", two_digits(stats.extent[2])}};
}

Method Config::method() const {
  Json resolved = settings;
  return Method::parse(resolved);
}

int64_t Config::steps() const { return Schedule(method().train, data.at("samples")).steps(); }

std::vector<std::string> Config::differences_from(const Config& wanted) const {
  std::vector<std::string> lines;
  const auto compare = [&](const std::string& key, const Json& ours, const Json& theirs) {
    if (ours == theirs || changes_no_result(key)) return;
    lines.push_back(fmt::format("{}: {}, not {}", key, to_text(ours), to_text(theirs)));
  };
  compare("command", command, wanted.command);
  for (const std::string key :
       {"samples", "hash", "labels", "label_list", "held_out", "block_side", "pretrained"}) {
    compare("data." + key, data.value(key, Json()), wanted.data.value(key, Json()));
  }
  for (const char* section : kRecipeSections) {
    for (const auto& entry : settings.at(section).items()) {
      compare(fmt::format("{}.{}", section, entry.key()), entry.value(),
              wanted.settings.at(section).value(entry.key(), Json()));
    }
  }
  return lines;
}

void Config::refuse_edits_since(const Config& original) const {
  const std::vector<std::string> edits = original.differences_from(*this);
  if (edits.empty()) return;
  throw Error(
      "it was trained with other settings than config.yaml has now. Restore these, or "
      "start a new run:\n  {}",
      fmt::join(edits, "\n  "));
}

}  // namespace pointveil
