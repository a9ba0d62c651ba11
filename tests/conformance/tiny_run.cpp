#include "conformance/tiny_run.h"

#include "conformance/tiny_data.h"
#include "pointveil/workflows/start_run.h"
#include "support/scenes.h"
#include "support/ties.h"

namespace pointveil::test {
namespace {

FinetuneRequest request_for(const Path& recipe_file) {
  FinetuneRequest request;
  request.recipe.name = recipe_file.string();
  const TaskSpec& task = Recipe(request.recipe.resolve()).task();
  request.data = tiny_data_for(task).string();
  if (task.needs_labels()) {
    request.task = task.task_name();
    request.head = task.name;
  }
  return request;
}

TrainingData read_data(const FinetuneRequest& request) {
  Monitor silent;
  return TrainingData::read(request.task.empty()
                                ? new_config("pretrain", request, "", "", nullptr, silent)
                                : finetuning_config(request, nullptr, silent),
                            silent);
}

void remove_ground_truth(PointCloud& scan) {
  if (scan.fields.contains("label")) scan.fields["label"] = at::full_like(scan.fields["label"], -1);
  if (scan.boxes.defined())
    transforms::keep_boxes(scan, at::zeros({scan.boxes.size(0)}, at::kBool));
}

}  // namespace

TinyRun::TinyRun(const std::string& yaml)
    : request_(request_for(folder_.write("tiny.yaml", yaml))), data_(read_data(request_)) {
  const TrainOptions& train = recipe().train();
  if (train.batch % 2 != 0 || train.accumulate != 1 || data_.config.steps() < 4)
    throw Error("a tiny recipe needs an even train.batch, no accumulation and at least 4 steps");
}

std::shared_ptr<Task> TinyRun::initialised_task() const {
  std::shared_ptr<Task> task = recipe().build();
  task->initialise(0);
  return task;
}

Clouds TinyRun::clouds(int64_t draw) const {
  const int64_t count = recipe().train().batch;
  Clouds batch;
  for (int64_t i = 0; i < count; ++i) {
    Random random("cloud", {draw, i});
    batch.push_back(data_.augmented((draw + i) % data_.dataset->size(), random));
    if (2 * i < count) remove_ground_truth(batch.back());
  }
  return batch;
}

const std::vector<Clouds>& TinyRun::batches_clear_of_ties(int64_t size) const {
  constexpr size_t kBatches = 3;
  constexpr int64_t kMaxDraws = 300;
  if (clear_of_ties_.contains(size)) return clear_of_ties_[size];
  std::vector<Clouds> batches;
  for (int64_t draw = 0; batches.size() < kBatches; ++draw) {
    if (draw == kMaxDraws) throw Error("too few batches are clear of ties: make the model smaller");
    const std::shared_ptr<Task> task = initialised_task();
    Clouds batch = clouds(draw);
    if (size > 0) batch.erase(batch.begin(), batch.end() - size);
    if (is_clear_of_ties(*task, prepared(*task, batch))) batches.push_back(batch);
  }
  return clear_of_ties_[size] = batches;
}

Json TinyRun::train(const Path& out, const Compute& compute, Monitor& monitor) const {
  FinetuneRequest request = request_;
  request.out = out;
  request.compute = compute;
  return recipe().task().needs_labels() ? finetune(request, monitor) : pretrain(request, monitor);
}

}  // namespace pointveil::test
