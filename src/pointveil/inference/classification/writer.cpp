#include "pointveil/core/collective.h"
#include "pointveil/data/objects/shape_set.h"
#include "pointveil/inference/classification/classification.h"
#include "pointveil/io/text/csv.h"

namespace pointveil::inference {
namespace {

Json classify_files(const Predictor& predictor, const FileRequest& request, Monitor& monitor) {
  check_single_output(request.out, ".csv", request.overwrite);
  const auto refuse_output = [&](const Path& file, const Path& /*input*/) {
    if (std::error_code missing; !equivalent(file, request.out, missing)) return true;
    throw UsageError("{} is an input: choose another --out", file.string());
  };
  const std::vector<data::Shape> shapes =
      data::read_inputs(request.inputs, predictor.options().reading, refuse_output, monitor);
  if (shapes.empty()) throw UsageError("there is no shape to classify");
  AtomicFile file(with_parent_folders(request.out));

  const Output output = predictor.predict(ObjectSource{shapes}, monitor);
  const data::ClassNames names = predictor.classes();
  std::string table = "shape,class,confidence,unusual_size\n";
  std::set<Path> files;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const bool is_unusual = output.unusual_size.defined() && elements<bool>(output.unusual_size)[i];
    table += fmt::format("{},{},{:.4f},{}\n", io::csv_cell(shapes[i].name),
                         io::csv_cell(names.at(elements<int64_t>(output.codes)[i])),
                         elements<float>(output.confidence)[i], is_unusual ? "yes" : "no");
    files.insert(shapes[i].entry == nullptr ? Path(shapes[i].name) : shapes[i].entry->path);
  }
  file.write(table);
  file.commit();

  Json per_class;
  for (const int64_t code : predictor.labels().classes)
    per_class.push_back(
        {{"class", names.at(code)}, {"shapes", output.codes.eq(code).sum().item<int64_t>()}});
  return {{"files", files.size()},
          {"shapes", shapes.size()},
          {"output", request.out.string()},
          {"per_class", per_class},
          {"warnings", output.warnings}};
}

}  // namespace

Json write_class_table(Predictor& predictor, const FileRequest& request, Monitor& monitor) {
  if (!request.format.empty())
    throw UsageError("--format is for a folder of labelled points: classes go into a CSV file");
  return run_on_leader([&] { return classify_files(predictor, request, monitor); });
}

}  // namespace pointveil::inference
