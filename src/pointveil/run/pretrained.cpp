#include "pointveil/run/pretrained.h"

#include "pointveil/config/kept_classes.h"
#include "pointveil/core/text.h"
#include "pointveil/run/builtin_models.h"

namespace pointveil {
namespace {

/// For each input feature of `target`: its column in the input of `source`, or -1 if that never saw
/// it. It is empty if the two have different kinds of features.
std::vector<int64_t> source_columns(const transforms::InputOptions& source,
                                    const transforms::InputOptions& target) {
  if (!source.takes_scans()) return {};
  // An encoder of scenes gets shapes with the standard channels alone, and all missing.
  const transforms::SceneInput input =
      target.takes_scans() ? target.scenes()
                           : transforms::SceneInput{.features = target.shapes().features,
                                                    .colour = false,
                                                    .intensity = false,
                                                    .returns = false};
  if (input.features != source.scenes().features) return {};
  return input.columns_in(source.scenes());
}

/// The weights of `task` outside its encoder, without the optional ones that `other` lacks.
NamedTensors head_weights(const Task& task, const Task& other) {
  NamedTensors weights = task.weights();
  const NamedTensors others = other.weights();
  const std::vector<std::string> optional = task.optional_modules();
  std::erase_if(weights, [&](const auto& entry) {
    const std::string module = entry.first.substr(0, entry.first.find('.'));
    return module == "encoder" || (contains(optional, module) && !others.contains(entry.first));
  });
  return weights;
}

bool have_same_shapes(const NamedTensors& one, const NamedTensors& other) {
  return std::ranges::equal(one, other, [](const auto& left, const auto& right) {
    return left.first == right.first && left.second.sizes() == right.second.sizes();
  });
}

}  // namespace

Pretrained Pretrained::of(const PretrainedRecord& record) {
  if (names_builtin_model(record.path) || std::filesystem::exists(record.path)) {
    Pretrained found(record.path);
    if (found.record().hash == record.hash) return found;
  }
  throw Error(
      "the run still needs the model that it began from, which is no longer at {}: "
      "repeat the first command with --from",
      record.path);
}

PretrainedRecord Pretrained::record() const {
  PretrainedRecord record{
      (model_.is_builtin ? path_ : canonical(path_)).string(),
      fmt::format("{:016x}", inference::hash_of(model_.task->encoder().weights()))};
  if (!recipe().input().takes_scans()) return record;
  record.voxel = recipe().input().scenes().voxel;
  record.spacing = model_.config.stats.scans.spacing;
  for (const transforms::Channel& channel : recipe().input().scenes().channels()) {
    if (channel.is_extra()) {
      record.extra_channels.push_back(channel.name);
    } else {
      record.fields[channel.name] = channel.enabled;
    }
  }
  return record;
}

Json Pretrained::inherited_settings() const {
  const transforms::InputOptions& input = recipe().input();
  Json inherited{{"encoder", recipe().settings()["encoder"]}};
  if (input.takes_scans()) {
    const transforms::SceneInput& scenes = input.scenes();
    inherited["input"] = {{"features", scenes.features},
                          {"normals", scenes.normals},
                          {"fields", scenes.fields},
                          {"terrain_planes", scenes.terrain_planes},
                          {"airborne", scenes.airborne}};
    return inherited;
  }
  const transforms::ShapeInput& shapes = input.shapes();
  inherited["input"] = {{"features", shapes.features},
                        {"points", shapes.points},
                        {"grid", recipe().settings()["input"]["grid"]}};
  // "aligned" is only the default of pre-training, and says nothing about the shapes.
  if (shapes.orientation != "aligned") inherited["input"]["orientation"] = shapes.orientation;
  return inherited;
}

std::vector<std::string> Pretrained::warnings() const {
  std::vector<std::string> all = model_.warnings();
  if (recipe().task().needs_labels())
    all.emplace_back(
        "The encoder was fine-tuned, so it knows labels beyond those that are counted here.");
  return all;
}

std::string Pretrained::fresh_tensor(const Recipe& target) const {
  const auto is_lidar = [](const Recipe& of) {
    return of.input().takes_scans() && of.input().scenes().features == "lidar";
  };
  return is_lidar(target) && !is_lidar(recipe()) ? model_.task->encoder().stem_weight() : "";
}

void Pretrained::copy_into(Encoder& encoder, const Recipe& target) const {
  NamedTensors weights = model_.task->encoder().weights();
  const std::string fresh = fresh_tensor(target);
  if (const NamedTensors initial = encoder.weights(); initial.contains(fresh))
    weights[fresh] = initial.at(fresh);
  const std::vector<int64_t> columns = source_columns(recipe().input(), target.input());
  if (const auto stem = weights.find(encoder.stem_weight());
      stem != weights.end() && !columns.empty()) {
    const Tensor index = at::tensor(columns).clamp_min(0).to(stem->second.device());
    stem->second = stem->second.detach().index_select(1, index);
  }
  try {
    encoder.load_weights(weights);
  } catch (const Error& cause) {
    throw UsageError(
        "--from {}: {}\nLeave the encoder's sizes and input.features as that run has them.",
        path_.string(), cause.what());
  }
  std::vector<int64_t> unseen;
  for (int64_t i = 0; i < std::ssize(columns); ++i) {
    if (columns[i] < 0) unseen.push_back(i);
  }
  if (!unseen.empty()) encoder.zero_input_weights(unseen);
}

bool Pretrained::learnt_held_out_labels(const data::Provenance& of_new_run) const {
  const data::Provenance& seen = model_.provenance;
  const auto was_trained_on = [&](uint64_t hash) { return seen.used_labels_of(hash); };
  if (!recipe().task().needs_labels() || !seen.is_trained) return false;
  if (std::ranges::any_of(of_new_run.held_out, was_trained_on)) return true;
  // Blocks are parts of scans that both runs train on.
  return recipe().task().data == DataKind::kScenes &&
         std::ranges::any_of(of_new_run.trained_on, was_trained_on) &&
         !std::ranges::includes(seen.held_out, of_new_run.held_out);
}

Json Pretrained::head_settings() const {
  Json task = recipe().settings()["task"];
  if (!recipe().task().needs_labels()) return task;
  if (model_.task->class_parameters().empty()) return {};
  task.update({{"classes", Json::array()}, {"kept_classes", 0}});
  return task;
}

bool Pretrained::has_head_for(const Recipe& target) const {
  if (&target.task() != &recipe().task()) return false;
  if (model_.task->class_parameters().empty()) return true;  // its sizes may follow the data
  Json settings = target.settings();
  for (const char* key : {"classes", "merged_vegetation"}) {
    if (settings["task"].contains(key)) settings["task"][key] = recipe().settings()["task"][key];
  }
  const auto with_same_classes = Recipe(settings).build();
  return have_same_shapes(head_weights(*model_.task, *with_same_classes),
                          head_weights(*with_same_classes, *model_.task));
}

data::LabelMap Pretrained::head_outputs() const {
  data::LabelMap outputs = model_.config.stats.labels;
  for (const int64_t code : model_.task->merged_classes()) {
    outputs.classes.push_back(code);
    outputs.names[code] = data::asprs_name(code);
  }
  return outputs;
}

void Pretrained::copy_head_into(const SavedModel& target, Monitor& monitor) const {
  const data::LabelMap known = head_outputs();
  const data::LabelMap& labels = target.config.stats.labels;
  const KnownClasses classes{inference::names_of(known.classes, known.names),
                             recipe().input().takes_scans()};
  const auto known_row = [&](int64_t code) {
    return known.class_index_of(classes.match(labels, code).value_or(-1));
  };
  std::vector<int64_t> source_rows = transformed(labels.classes, known_row);
  const auto known_classes =
      std::ranges::count_if(source_rows, [](int64_t row) { return row >= 0; });
  for (const int64_t code : target.task->merged_classes())
    source_rows.push_back(known.class_index_of(code));
  const Tensor rows = at::tensor(source_rows, at::kLong);
  const Tensor shared = rows.ge(0).nonzero().flatten();

  const NamedTensors head = head_weights(*target.task, *model_.task);
  NamedTensors weights = head_weights(*model_.task, *target.task);
  const std::vector<std::string> by_class = target.task->class_parameters();
  for (const std::string& path : by_class) {
    if (!head.contains(path) || !weights.contains(path)) continue;
    const Tensor kept = gather_rows(weights[path].detach().cpu(), gather_rows(rows, shared));
    weights[path] = head.at(path).detach().cpu().index_copy(0, shared, kept);
  }
  const auto parts_of = [](const Recipe& of) {
    return of.settings()["task"].value("parts", Json());
  };
  const bool outputs_match =
      !by_class.empty() || (rows.equal(at::arange(std::ssize(known.classes))) &&
                            parts_of(recipe()) == parts_of(target.config.recipe));
  if (outputs_match && have_same_shapes(weights, head)) {
    nn::copy_tensors(weights, head);
    monitor.note(labels.classes.empty()
                     ? "Keeping the decoder of --from."
                     : fmt::format("Keeping the head of --from, which knows {} of the {} classes.",
                                   known_classes, labels.classes.size()));
    if (const double factor = target.config.recipe.train().adaptation_rate; factor != 1) {
      monitor.note(
          fmt::format("All learning rates are multiplied by {} (train.adaptation_rate).", factor));
    }
  } else if (target.config.stats.kept_classes == 0) {
    monitor.note("The head of --from has other classes or sizes, so a new one is trained.");
  } else {
    throw UsageError(
        "the head of --from does not fit this data, so its other classes cannot be kept: name the "
        "classes to learn with --classes");
  }
}

}  // namespace pointveil
