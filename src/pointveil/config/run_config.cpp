#include "pointveil/config/run_config.h"

#include "pointveil/config/migration.h"
#include "pointveil/io/yaml.h"
#include "pointveil/train/schedule.h"

namespace pointveil {
namespace {

using Type = Json::value_t;
using Strings = std::vector<std::string>;

const Json& required(const Json& stored, const std::string& pointer, Type type) {
  const Json::json_pointer key(pointer);
  if (stored.contains(key) && stored.at(key).type() == type) return stored.at(key);
  throw Error("its {} is missing or damaged", pointer.substr(1));
}

int64_t required_count(const Json& stored, const std::string& pointer) {
  const int64_t count = required(stored, pointer, Type::number_integer);
  if (count < 1) throw Error("its {} is below 1", pointer.substr(1));
  return count;
}

data::ClassNames names_from(const Json& stored) {
  data::ClassNames names;
  for (const auto& entry : stored.items()) names[std::stoll(entry.key())] = entry.value();
  return names;
}

Json stored_names(const data::ClassNames& names) {
  Json stored = Json::object();
  for (const auto& [code, name] : names) stored[std::to_string(code)] = name;
  return stored;
}

void read_data_section(const Json& data, RunConfig& config) {
  const Json given = data.value("reading", Json::object());
  data::ReadOptions reading;
  reading.unit = given.value("unit", "");
  reading.label_field = given.value("label_field", "");
  reading.colour_bits = given.value("colour_bits", 0);
  reading.columns = given.value("columns", Strings());
  reading.up = given.value("up", "");
  reading.map = data::CodeMap::parse(given.value("map", Strings()));
  reading.variant = data.value("variant", "");
  reading.skip_bad = data.value("skip_bad", false);
  config.data = {data.value("path", ""),          reading,
                 data.value("wanted", Strings()), data.value("labels", "all"),
                 data.value("held_out", false),   data.value("validate", false)};
  config.fingerprint = {data.at("hash"),
                        data.at("samples"),
                        data.value("files", 0),
                        data.value("synthetic", false),
                        config.data.hold_out,
                        data.value("block_side", 0.0),
                        data.value("label_list", ""),
                        reading.variant,
                        data::CodeMap::parse(data.value("merged", Strings()))};

  config.stats.labels = {names_from(data.value("classes", Json())), config.recipe.classes()};
  config.stats.part_names = names_from(data.value("parts", Json()));
  const double spacing = data.value("spacing", 0.0);
  const Json scans = data.value("scans", Json::object());
  config.stats.scans = {.spacing = spacing,
                        .height = scans.value("height", 0.0),
                        .roughness = scans.value("roughness", usual_roughness(spacing)),
                        .facing = {0, 0, scans.value("level_share", 0.0)},
                        .extent = {0, 0, scans.value("tallest", 0.0)}};

  if (!data.contains("pretrained")) return;
  const Json& stored = data["pretrained"];
  config.pretrained = {data.value("from", ""), stored.value("hash", ""), stored.value("voxel", 0.0),
                       stored.value("spacing", 0.0)};
  config.pretrained->extra_channels = stored.value("extra_channels", Strings());
  if (stored.contains("head"))
    config.pretrained->head = names_from(stored["head"].value("classes", Json()));
  for (const auto& entry : stored.items()) {
    if (entry.value().is_boolean()) config.pretrained->fields[entry.key()] = entry.value();
  }
}

Json data_section(const RunConfig& config) {
  const auto& [request, stats, fingerprint] =
      std::tie(config.data, config.stats, config.fingerprint);
  Json data;
  const auto add_if = [&](bool applies, const char* key, const Json& value) {
    if (applies) data[key] = value;
  };
  add_if(!request.path.empty(), "path", request.path);
  data.update({{"synthetic", fingerprint.synthetic},
               {"hash", fingerprint.hash},
               {"samples", fingerprint.samples},
               {"reading", data::stored_form(request.reading)},
               {"held_out", fingerprint.holds_out},
               {"classes", stored_names(stats.labels.names)}});
  add_if(config.recipe.task().needs_parts, "parts", stored_names(stats.part_names));
  add_if(!request.classes.empty(), "wanted", request.classes);
  add_if(request.labels != "all", "labels", request.labels);
  add_if(request.validate, "validate", true);
  add_if(request.reading.skip_bad, "skip_bad", true);
  add_if(fingerprint.block_side > 0, "block_side", fingerprint.block_side);
  add_if(!fingerprint.label_list.empty(), "label_list", fingerprint.label_list);
  add_if(!fingerprint.variant.empty(), "variant", fingerprint.variant);
  add_if(!fingerprint.merged.empty(), "merged", fingerprint.merged.rules());
  if (config.recipe.input().takes_scans()) {
    const data::ScanStats& scans = stats.scans;
    data.update({{"files", fingerprint.files}, {"spacing", scans.spacing}});
    data["scans"] = {{"height", scans.height},
                     {"roughness", scans.roughness},
                     {"level_share", scans.facing[2]},
                     {"tallest", scans.extent[2]}};
  }
  if (const auto& pretrained = config.pretrained) {
    add_if(!pretrained->path.empty(), "from", pretrained->path);
    Json& stored = data["pretrained"] = {{"hash", pretrained->hash}};
    if (!pretrained->fields.empty())
      stored.update({{"voxel", pretrained->voxel}, {"spacing", pretrained->spacing}});
    for (const auto& [field, was_seen] : pretrained->fields) stored[field] = was_seen;
    if (!pretrained->extra_channels.empty()) stored["extra_channels"] = pretrained->extra_channels;
    if (pretrained->head) stored["head"] = {{"classes", stored_names(*pretrained->head)}};
  }
  return data;
}

}  // namespace

RunConfig RunConfig::parse(std::string_view yaml) {
  const Json stored = parse_yaml(yaml);
  const int64_t format = required(stored, "/format", Type::number_integer);
  if (format < 1 || format > kRunFormat)
    throw Error("it has format {}, and this pointveil reads formats up to {}: use a newer one",
                format, kRunFormat);
  required(stored, "/data/hash", Type::string);
  required_count(stored, "/data/samples");
  Json settings;
  for (const std::string section : kRecipeSections)
    settings[section] = required(stored, "/" + section, Type::object);
  RunConfig config{.command = required(stored, "/command", Type::string),
                   .recipe_name = required(stored, "/recipe", Type::string),
                   .recipe = Recipe(settings),
                   .compute = {{required_count(stored, "/compute/threads"),
                                required(stored, "/compute/device", Type::string),
                                required(stored, "/compute/precision", Type::string)},
                               required_count(stored, "/compute/ranks")},
                   .program = required(stored, "/program", Type::string),
                   .format = format};
  try {
    read_data_section(stored.at("data"), config);
  } catch (const std::exception& cause) {
    throw Error("its data section is damaged: {}", cause.what());
  }
  return config;
}

Json RunConfig::to_json() const {
  Json all{{"format", format},      {"program", program},          {"command", command},
           {"recipe", recipe_name}, {"data", data_section(*this)}, {"compute", compute.to_json()}};
  all.update(recipe.settings());
  return all;
}

int64_t RunConfig::steps() const { return Schedule(recipe.train(), fingerprint.samples).steps(); }

data::ReadOptions RunConfig::reading_for(const data::ReadOptions& given) const {
  check_map(given);
  data::ReadOptions training = data.reading;
  training.variant = fingerprint.variant;
  training.trained_merges = fingerprint.merged;
  training.glb_is_y_up = turns_glb(*this);
  data::ReadOptions reading = given.after(training);
  reading.model_classes = inference::names_of(recipe.classes(), stats.labels.names);
  return recipe.input().takes_scans()
             ? reading.with_channels_of(recipe.input().scenes(),
                                        recipe.task().data == DataKind::kScenes)
             : reading;
}

void RunConfig::check_map(const data::ReadOptions& reading) const {
  const TaskSpec& task = recipe.task();
  if (reading.map.empty() || task.data == DataKind::kScenes ||
      (task.data == DataKind::kFrames && !task.needs_labels()))
    return;
  throw UsageError(
      "--map is for the labels of a scan's points. To merge classes of shapes or of boxes, give "
      "their codes one name in classes.txt");
}

std::vector<std::string> RunConfig::differences_from(const RunConfig& wanted) const {
  const Json ours = to_json();
  const Json theirs = wanted.to_json();
  std::vector<std::string> lines;
  const auto compare = [&](const std::string& section, const std::string& key) {
    const Json one = ours[section].value(key, Json());
    const Json other = theirs[section].value(key, Json());
    if (const std::string name = section + "." + key; one != other && !changes_no_result(name))
      lines.push_back(fmt::format("{}: {}, not {}", name, to_text(one), to_text(other)));
  };
  if (command != wanted.command)
    lines.push_back(fmt::format("command: {:?}, not {:?}", command, wanted.command));
  for (const char* key :
       {"samples", "hash", "labels", "label_list", "held_out", "block_side", "pretrained"})
    compare("data", key);
  for (const char* section : kRecipeSections) {
    for (const auto& entry : ours[section].items()) compare(section, entry.key());
  }
  return lines;
}

void RunConfig::refuse_edits_since(const RunConfig& original) const {
  const std::vector<std::string> edits = original.differences_from(*this);
  if (edits.empty()) return;
  throw Error(
      "it was trained with other settings than config.yaml has now. Restore these, or "
      "start a new run:\n  {}",
      fmt::join(edits, "\n  "));
}

}  // namespace pointveil
