#include <gmock/gmock.h>

#include "pointveil/core/text.h"

namespace pointveil::test {
namespace {

using Names = std::vector<std::string>;
using Guesses = std::initializer_list<std::pair<const char*, const char*>>;

Names recipe_keys() {
  return {"input.voxel",    "input.colour",   "input.points",       "encoder.widths",
          "encoder.blocks", "encoder.heads",  "encoder.neighbours", "task.width",
          "task.overlap",   "task.smoothing", "task.teacher_decay", "task.mask_ratio",
          "train.length",   "train.batch",    "train.rate",         "train.lowest_rate",
          "train.clip",     "train.unit",     "train.weight_decay"};
}

void expect_matches(const Names& choices, Guesses guesses) {
  for (const auto& [typed, meant] : guesses)
    EXPECT_EQ(closest_match(typed, choices).value_or("nothing"), meant) << typed;
}

TEST(Suggest, MapsTheUsualWordsToSettings) {
  expect_matches(recipe_keys(), {{"train.lr", "train.rate"},
                                 {"lr", "train.rate"},
                                 {"--learning-rate", "train.rate"},
                                 {"optimizer.LR", "train.rate"},
                                 {"train.min_lr", "train.lowest_rate"},
                                 {"train.batch_size", "train.batch"},
                                 {"train.epochs", "train.length"},
                                 {"train.grad_clip", "train.clip"},
                                 {"input.num_points", "input.points"},
                                 {"input.voxel_size", "input.voxel"},
                                 {"train.label_smoothing", "task.smoothing"},
                                 {"task.nms_iou", "task.overlap"},
                                 {"task.ema_decay", "task.teacher_decay"}});
}

TEST(Suggest, CorrectsSpellings) {
  expect_matches(recipe_keys(), {{"input.color", "input.colour"},
                                 {"encoder.neighbors", "encoder.neighbours"},
                                 {"train.rtae", "train.rate"},
                                 {"mask_ratio", "task.mask_ratio"},
                                 {"trian.batch", "train.batch"}});
  expect_matches({"normals", "normalise"}, {{"normalize", "normalise"}});
}

TEST(Suggest, PrefersTheSectionThatWasTyped) {
  expect_matches(recipe_keys(), {{"encoder.dim", "encoder.widths"},
                                 {"task.dim", "task.width"},
                                 {"input.flip", "nothing"},
                                 {"input.rotate", "nothing"}});
}

TEST(Suggest, FindsCommandsByPrefixAndSynonym) {
  const Names commands{"info", "pretrain", "finetune", "evaluate", "predict", "recipes"};
  EXPECT_EQ(suggest("eval", commands), "did you mean 'evaluate'?");
  EXPECT_EQ(suggest("infer", commands), "did you mean 'predict'?");
  EXPECT_EQ(suggest("fine-tune", commands), "did you mean 'finetune'?");
  EXPECT_EQ(suggest("train", commands), "did you mean 'pretrain' or 'finetune'?");
}

TEST(Suggest, DoesNotMistakeASettingForAShortFlag) {
  expect_matches({"--up", "--c", "--data", "--out", "--batch"}, {{"--lr", "nothing"},
                                                                 {"--rate", "nothing"},
                                                                 {"--batch-size", "--batch"},
                                                                 {"--output", "--out"}});
}

TEST(Suggest, ListsTheChoicesWhenNoneIsClose) {
  EXPECT_EQ(suggest("lr", {"cat", "dog"}), "choose from cat, dog");
  EXPECT_EQ(suggest("", {"cat", "dog"}), "choose from cat, dog");
  EXPECT_EQ(closest_match("cat", {}), std::nullopt);
}

}  // namespace
}  // namespace pointveil::test
