#include <torch/utils.h>

#include "pointveil/data/objects/shape_set.h"
#include "pointveil/data/scenes/crops.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/io/format.h"
#include "pointveil/report/report.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

/// What is shown, and its name.
using Subject = std::pair<PointCloud, Path>;

template <typename Item>
const Item& item_at(const std::vector<Item>& items, const ReconstructRequest& request) {
  if (request.index >= 0 && request.index < std::ssize(items)) return items[request.index];
  throw UsageError("--index counts from 0, and {} holds {}", request.input, items.size());
}

Subject a_shape(const SavedModel& model, const ReconstructRequest& request, Monitor& monitor) {
  const std::vector<data::Shape> shapes =
      data::ShapeSet(request.input, model.reading_for(request.reading)).read_all(monitor);
  const data::Shape& shape = item_at(shapes, request);
  return {model.config.method().shapes().for_inference(shape.points()), shape.name};
}

/// A crop as large as those of training, at a place that the seed picks.
Subject a_crop(const SavedModel& saved, const ReconstructRequest& request, Random& random,
               Monitor& monitor) {
  const SceneModel model(saved, {});
  data::ReadOptions reading = saved.reading_for(request.reading);
  reading.ignore_labels = true;
  const std::vector<data::ScanSource> sources = data::ScanSet(request.input, reading).all_sources();
  std::vector chosen{item_at(sources, request)};
  const data::Scan scan = data::read_all(chosen, reading, {}, data::Need::kSurvey, monitor).at(0);
  if (scan.summary.usable == 0) throw Error("{} has no point to show", scan.path.string());
  for (const std::string& doubt : model.check(scan, reading)) monitor.note(doubt);
  return {data::Crops({scan}, data::TrainingLabels::none(), model.labeller.input).draw(0, random),
          scan.path};
}

}  // namespace

Json reconstruct(const ReconstructRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  if (io::extension_of(request.out) != ".html")
    throw UsageError("--out must end in .html, but is '{}'", request.out.string());
  if (fs::exists(request.out) && !request.overwrite)
    throw UsageError("{} exists: choose another --out, or add --overwrite", request.out.string());

  SavedModel model = SavedModel::load(request.run);
  Json& task = model.config.settings["task"];
  if (!task.contains("mask_ratio"))
    throw UsageError("{} reconstructs nothing: give a run that was pre-trained by masking",
                     request.run.string());
  if (request.mask_ratio) {
    task["mask_ratio"] = *request.mask_ratio;
    const NamedTensors weights = model.task->weights();
    model.task = model.config.method().build();
    model.task->load_weights(weights);
    model.task->eval();
  }

  Random random("reconstruct", {request.seed});
  const auto [cloud, name] = model.config.method().takes_scenes()
                                 ? a_crop(model, request, random, monitor)
                                 : a_shape(model, request, monitor);
  const torch::NoGradGuard no_grad;
  Json facts{{"recipe", model.config.recipe},
             {"steps", model.steps_done},
             {"points", cloud.size()},
             {"mask_ratio", task["mask_ratio"]},
             {"synthetic", !fs::exists(request.input)}};
  const report::Page page{.title = name.filename().string(),
                          .facts = facts,
                          .pictures = report::pictures_json(model.task->explain(cloud, random))};
  fs::create_directories(fs::absolute(request.out).parent_path());
  write_atomically(request.out, page.html());
  facts["page"] = request.out.string();
  return facts;
}

}  // namespace pointveil
