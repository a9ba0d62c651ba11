// extend DATA OUT [KEY=VALUE...]: trains the cosine classifier on PointNet, and scores it beside
// the untrained model. DATA is a folder of labelled shapes, or demo:shapes.

#include <pointveil/workflows/commands.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 3) throw pointveil::UsageError("usage: extend DATA OUT [KEY=VALUE...]");
  pointveil::Monitor silent;
  pointveil::FinetuneRequest request;
  request.task = "cosine";
  request.data = argv[1];
  request.recipe.overrides = {"encoder.name=pointnet"};
  request.recipe.overrides.insert(request.recipe.overrides.end(), argv + 3, argv + argc);

  for (const std::string name : {"untrained", "trained"}) {
    request.out = pointveil::Path(argv[2]) / name;
    request.recipe.steps = name == "untrained" ? std::optional(0) : std::nullopt;
    pointveil::finetune(request, silent);
    const pointveil::Json scores = pointveil::evaluate({request.out, request.data}, silent);
    std::cout << fmt::format("{}: macro F1 {:.1f}\n", name, scores["macro_f1"].get<double>());
  }
  return 0;
} catch (const std::exception& failure) {
  std::cerr << pointveil::message_of(failure) << '\n';
  return 1;
}
