#include "pointveil/workflows/config.h"

#include "pointveil/core/error.h"
#include "pointveil/train/schedule.h"
#include "pointveil/workflows/recipes.h"
#include "pointveil/workflows/yaml.h"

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
  if (format != kRunFormat) {
    throw Error("it has format {}, and this pointveil reads format {}: use a newer one", format,
                kRunFormat);
  }
  for (const char* key : {"/data/hash", "/compute/precision"}) required(written, key, Type::string);
  for (const char* key : {"/data/samples", "/compute/threads"}) {
    if (required(written, key, Type::number_integer) < 1) throw Error("its {} is below 1", key + 1);
  }
  Config config{.command = required(written, "/command", Type::string),
                .recipe = required(written, "/recipe", Type::string),
                .data = written.at("data"),
                .compute = written.at("compute"),
                .program = required(written, "/program", Type::string)};
  for (const std::string section : kRecipeSections) {
    config.settings[section] = required(written, "/" + section, Type::object);
  }
  Method::parse(config.settings);
  return config;
}

Json Config::to_json() const {
  Json all{{"format", kRunFormat}, {"program", program}, {"command", command},
           {"recipe", recipe},     {"data", data},       {"compute", compute}};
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

data::Reading Config::reading() const {
  const Json given = data.value("reading", Json::object());
  data::Reading reading;
  reading.unit = given.value("unit", "");
  reading.label_field = given.value("label_field", "");
  reading.colour_bits = given.value("colour_bits", 0);
  reading.columns = given.value("columns", reading.columns);
  reading.variant = data.value("variant", "");
  reading.skip_bad = data.value("skip_bad", false);
  return reading;
}

void Config::set_reading(const data::Reading& reading) {
  data["reading"] = {{"unit", reading.unit},
                     {"label_field", reading.label_field},
                     {"colour_bits", reading.colour_bits}};
  if (!reading.columns.empty()) data["reading"]["columns"] = reading.columns;
  if (!reading.variant.empty()) data["variant"] = reading.variant;
  if (reading.skip_bad) data["skip_bad"] = true;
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
