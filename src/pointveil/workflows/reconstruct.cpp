#include <torch/utils.h>

#include "pointveil/data/objects/shape_set.h"
#include "pointveil/data/scenes/crops.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/inference/features.h"
#include "pointveil/inference/output_paths.h"
#include "pointveil/report/report.h"
#include "pointveil/run/checkpoint.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {
namespace {

/// The cloud to show, and its name.
using Subject = std::pair<PointCloud, Path>;

template <typename Item>
const Item& item_at(const std::vector<Item>& items, const ReconstructRequest& request) {
  if (request.index >= 0 && request.index < std::ssize(items)) return items[request.index];
  throw UsageError("--index counts from 0, and {} holds {}", request.input, items.size());
}

Subject chosen_shape(const RunConfig& config, const ReconstructRequest& request, Monitor& monitor) {
  const data::ShapeSet set(request.input, config.reading_for(request.reading));
  set.report_notes(monitor);
  const std::vector<data::Shape> shapes = set.read(std::nullopt, monitor);
  const data::Shape& shape = item_at(shapes, request);
  return {config.recipe.input().shapes().for_inference(shape.points()), shape.name};
}

/// A crop as large as those of training, at a random place.
Subject chosen_crop(const SavedModel& model, const ReconstructRequest& request, Random& random,
                    Monitor& monitor) {
  data::ReadOptions reading = model.config.reading_for(request.reading);
  reading.ignore_labels = true;
  std::vector sources{item_at(data::ScanSet(request.input, reading).all_sources(), request)};
  const data::Scan scan =
      data::read_all(sources, reading, {}, data::Scan::Keep::kSummary, monitor).at(0);
  if (scan.summary.usable == 0) throw Error("{} has no point to show", scan.path.string());
  const transforms::SceneInput& input = model.config.recipe.input().scenes();
  const inference::FeaturePredictor predictor(model.for_inference(), {reading});
  for (const std::string& warning : predictor.check(scan)) monitor.note(warning);
  return {data::Crops({scan}, data::TrainingLabels::none(), input).draw(0, random), scan.path};
}

}  // namespace

Json reconstruct(const ReconstructRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  inference::check_single_output(request.out, ".html", request.overwrite);
  const SavedModel model = SavedModel::load(request.run);
  const Json trained_ratio = model.config.recipe.settings()["task"].value("mask_ratio", Json());
  if (trained_ratio.is_null())
    throw UsageError("{} reconstructs nothing: give a run that was pre-trained by masking",
                     request.run.string());
  const Json mask_ratio = request.mask_ratio ? Json(*request.mask_ratio) : trained_ratio;
  std::shared_ptr<Task> task = model.task;
  if (request.mask_ratio) {
    task = model.config.recipe.with("task", "mask_ratio", mask_ratio).build();
    task->load_weights(model.task->weights());
    task->eval();
  }

  Random random("reconstruct", {request.seed});
  const auto [cloud, name] = model.config.recipe.input().takes_scans()
                                 ? chosen_crop(model, request, random, monitor)
                                 : chosen_shape(model.config, request, monitor);
  const torch::NoGradGuard no_grad;
  Json facts{{"recipe", model.config.recipe_name},
             {"steps", model.steps_done},
             {"points", cloud.size()},
             {"mask_ratio", mask_ratio},
             {"synthetic", !std::filesystem::exists(request.input)}};
  const report::Page page{.title = name.filename().string(),
                          .facts = facts,
                          .pictures = report::pictures_json(task->explain(cloud, random))};
  write_atomically(inference::with_parent_folders(request.out), page.html());
  facts["page"] = request.out.string();
  return facts;
}

}  // namespace pointveil
