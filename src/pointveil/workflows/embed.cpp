#include "pointveil/core/error.h"
#include "pointveil/data/objects/shape_set.h"
#include "pointveil/io/arrays/npy.h"
#include "pointveil/io/format.h"
#include "pointveil/io/text/csv.h"
#include "pointveil/run/checkpoint.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/embed_points.h"
#include "pointveil/workflows/features.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kShapesHeader = "row,shape\n";
constexpr std::string_view kPointsHeader = "first_row,rows,file\n";

struct Outputs {
  Path features;
  Path names;

  bool includes(const Path& path) const {
    std::error_code missing;
    return fs::equivalent(path, features, missing) || fs::equivalent(path, names, missing);
  }

  /// Whether they are from an earlier `embed`, and so can be made again.
  bool are_earlier_outputs() const {
    if (!fs::is_regular_file(names)) return false;
    const MappedFile file(names);
    return file.bytes().starts_with(kShapesHeader) || file.bytes().starts_with(kPointsHeader);
  }
};

Outputs checked_outputs(const EmbedRequest& request) {
  if (io::extension_of(request.out) != ".npy") {
    throw UsageError("--out must end in .npy, but is '{}'", request.out.string());
  }
  const Outputs outputs{request.out, Path(request.out).replace_extension(".csv")};
  for (const Path& path : {outputs.features, outputs.names}) {
    if (!fs::exists(path) || request.overwrite || outputs.are_earlier_outputs()) continue;
    throw UsageError("{} exists: choose another --out, or add --overwrite", path.string());
  }
  return outputs;
}

/// Without the output of an earlier call that is among them.
std::vector<data::Shape> shapes_of(const EmbedRequest& request, const data::ReadOptions& reading,
                                   const Outputs& outputs, Monitor& monitor) {
  const auto is_wanted = [&](const Path& file, const Path& input) {
    if (!outputs.includes(file)) return true;
    if (fs::is_directory(input) && outputs.are_earlier_outputs()) return false;
    throw UsageError("{} is an input: choose another --out", file.string());
  };
  return data::read_inputs(request.inputs, reading, is_wanted, monitor);
}

Embedded embed_shapes(const SavedModel& model, const std::vector<data::Shape>& shapes,
                      const AtomicFile& array, Monitor& monitor) {
  if (shapes.empty()) throw UsageError("there is no shape to embed");
  const FeatureExtractor extractor{model.task->encoder(), model.config.method().shapes()};
  const Tensor features = extractor.features(shapes, "embedding", monitor);
  array.write(io::npy_header(features.size(0), features.size(1)));
  array.write(bytes_in(features));
  Embedded result{features.size(0), features.size(1)};
  for (size_t row = 0; row < shapes.size(); ++row)
    result.names += fmt::format("{},{}\n", row, io::csv_cell(shapes[row].name));
  return result;
}

}  // namespace

Json embed(const EmbedRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const Outputs outputs = checked_outputs(request);
  const SavedModel model = SavedModel::load(request.run);
  if (model.config.method().takes_scenes() != request.per_point) {
    throw UsageError(
        "{}", request.per_point
                  ? "--per-point needs a model of scenes"
                  : "this model is for scenes, and gives a row for each point: add --per-point");
  }
  if (!model.caveat().empty()) monitor.note(model.caveat());
  const auto shapes =
      request.per_point ? std::vector<data::Shape>()
                        : shapes_of(request, model.reading_for(request.reading), outputs, monitor);

  // Opened first, so that a folder that cannot be written is found before the work is done.
  fs::create_directories(fs::absolute(outputs.features).parent_path());
  AtomicFile array(outputs.features);
  AtomicFile names(outputs.names);
  const Embedded embedded = request.per_point ? embed_points(model, request, array, monitor)
                                              : embed_shapes(model, shapes, array, monitor);
  names.write(request.per_point ? kPointsHeader : kShapesHeader);
  names.write(embedded.names);
  names.commit();
  array.commit();
  return {{"rows", embedded.rows},
          {"dim", embedded.dim},
          {"features", outputs.features.string()},
          {"names", outputs.names.string()}};
}

}  // namespace pointveil
