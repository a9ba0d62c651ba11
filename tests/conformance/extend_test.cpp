// The encoder and the task of examples/extend/, which are linked into this program. The test knows
// them only by their registered names.

#include "conformance/tiny_run.h"
#include "pointveil/workflows/model.h"

namespace pointveil::test {
namespace {

const std::vector<std::string> kShapeClasses{"ball", "disc", "rod"};

/// A cloud of that class, in a random pose: [100, 3].
Tensor shape_of_class(int64_t row, Random& random) {
  const Tensor proportions = at::tensor({1.F, 1.F, 1.F, 1.F, 1.F, 0.1F, 0.15F, 0.15F, 1.F});
  const Tensor rotation = std::get<0>(at::linalg_qr(normal({3, 3}, random)));
  return (normal({100, 3}, random) * proportions.view({3, 3})[row]).mm(rotation);
}

std::string as_xyz(const Tensor& points) {
  std::string text;
  for (const Tensor& point : points.unbind())
    text += fmt::format("{}\n", fmt::join(elements<float>(point), " "));
  return text;
}

class Extension : public testing::Test {
 protected:
  Extension() {
    Random random("extension");
    for (const auto& [split, count] : {std::pair("train", 48), {"test", 60}}) {
      for (int64_t i = 0; i < count; ++i) {
        shapes_[split].push_back(shape_of_class(i % 3, random));
        folder_.write(fmt::format("data/{}/{}/{}.xyz", split, kShapeClasses[i % 3], i),
                      as_xyz(shapes_[split].back()));
      }
    }
  }

  /// Trains the task's default recipe with `overrides`, and returns the run's folder.
  Path train(const std::string& task, std::vector<std::string> overrides, int64_t steps) {
    FinetuneRequest request;
    request.task = task;
    request.data = data_.string();
    request.out = folder_.path / fmt::format("{}-{}", task, steps);
    request.recipe = {.overrides = std::move(overrides), .steps = steps, .batch = 12};
    request.recipe.overrides.insert(request.recipe.overrides.end(),
                                    {"input.points=64", "train.rate=0.01"});
    request.compute = kOneCore;
    finetune(request, silent_);
    return request.out;
  }

  Json scores_of(const Path& run) {
    return evaluate({.run = run, .data = data_.string(), .compute = kOneCore}, silent_);
  }

  /// Training must lift the accuracy on the test split far above that of the untrained model.
  void expect_to_learn(const std::string& task, const std::vector<std::string>& overrides) {
    const double untrained = scores_of(train(task, overrides, 0)).at("accuracy");
    const double trained = scores_of(train(task, overrides, 150)).at("accuracy");
    RecordProperty("accuracy", fmt::format("{:.1f}, untrained {:.1f}", trained, untrained));
    EXPECT_GE(trained, 90);
    EXPECT_LE(untrained, 55);
  }

  Scratch folder_;
  Path data_ = folder_.path / "data";
  std::map<std::string, Tensors> shapes_;  ///< by split; shape i has the class i % 3
  Monitor silent_;
};

TEST_F(Extension, TheNewTaskLearnsOnTheNewEncoder) {
  expect_to_learn("cosine", {"encoder.name=pointnet", "encoder.widths=16,32"});
}

TEST_F(Extension, ABuiltInTaskLearnsOnTheNewEncoder) {
  expect_to_learn("classify", {"encoder.name=pointnet", "encoder.widths=16,32", "task.hidden=32",
                               "task.dropout=0", "task.size=false"});
}

TEST_F(Extension, TheNewTaskLearnsOnABuiltInEncoder) {
  expect_to_learn("cosine",
                  {"encoder.patches=8,4", "encoder.neighbours=16,2", "encoder.widths=16,24",
                   "encoder.embedding=8,16,24", "encoder.heads=2"});
}

TEST_F(Extension, EvaluatePredictAndModelAgree) {
  // After so few steps some answers are wrong, which sets macro F1 apart from accuracy.
  const Path run = train("cosine", {"encoder.name=pointnet", "encoder.widths=16,32"}, 10);
  const Path table = folder_.path / "classes.csv";
  predict({.run = run, .inputs = {(data_ / "test").string()}, .out = table, .compute = kOneCore},
          silent_);
  const std::string rows(MappedFile(table).bytes());
  const Model model(run, {.compute = kOneCore});
  EXPECT_EQ(model.task(), "cosine");

  std::map<std::string, double> hits;
  std::map<std::string, double> predictions;
  for (int64_t i = 0; i < 60; ++i) {
    const Prediction prediction = model.predict({shapes_["test"][i]});
    const std::string& truth = kShapeClasses[i % 3];
    const std::string predicted = model.classes().at(prediction.codes.item<int64_t>());
    EXPECT_THAT(rows, testing::HasSubstr(fmt::format("{}/{}.xyz,{},", truth, i, predicted)));
    ++predictions[predicted];
    if (predicted == truth) ++hits[truth];
  }
  double macro_f1 = 0;
  for (const auto& [name, count] : hits) {
    const double precision = count / predictions[name];
    const double recall = count / 20;
    macro_f1 += 100 * 2 * precision * recall / (precision + recall) / 3;
  }
  const Json scores = scores_of(run);
  EXPECT_EQ(scores.at("metric"), "macro_f1");
  EXPECT_NEAR(scores.at("macro_f1").get<double>(), macro_f1, 1e-9);
  EXPECT_GT(std::abs(scores.at("accuracy").get<double>() - macro_f1), 0.01);
}

TEST_F(Extension, ItsOptionsAreCheckedLikeBuiltInOnes) {
  EXPECT_THAT([&] { train("cosine", {"task.margn=0.1"}, 1); }, fails_with("task.margin"));
  EXPECT_THAT([&] { train("cosine", {"task.margin=2"}, 1); }, fails_with("task.margin must"));
}

TEST(Recipes, ListTheRegisteredOneAndNoTinyOne) {
  const std::string listed = recipes({}).dump();
  EXPECT_THAT(listed, testing::HasSubstr("\"cosine-small\""));
  EXPECT_THAT(listed, testing::Not(testing::HasSubstr("conformance")));
}

}  // namespace
}  // namespace pointveil::test
