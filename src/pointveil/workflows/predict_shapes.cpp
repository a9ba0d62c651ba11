#include "pointveil/core/text.h"
#include "pointveil/data/demo_shapes.h"
#include "pointveil/io/csv.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/npy.h"
#include "pointveil/io/ply_writer.h"
#include "pointveil/tasks/parts/part_segmentation.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/output_paths.h"
#include "pointveil/workflows/shape_model.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;
using data::Shape;

void refuse_existing(const Path& output, const PredictRequest& request) {
  if (request.overwrite || !fs::exists(output)) return;
  throw UsageError("{} exists: choose another --out, or add --overwrite", output.string());
}

/// Each shape of the inputs, with the file to write it to. An array of shapes gets a folder.
std::vector<std::pair<Shape, Path>> shapes_with_outputs(const PredictRequest& request,
                                                        Monitor& monitor) {
  std::map<Path, Path> outputs;
  for (const auto& [input, output] :
       pair_with_outputs(request.inputs, request.out, monitor, data::Listing::of, ".ply"))
    outputs[input] = output;

  std::vector<std::pair<Shape, Path>> jobs;
  for (const Path input : request.inputs) {
    data::Listing listing = data::Listing::of(input);
    std::erase_if(listing.entries,
                  [&](const data::Entry& entry) { return !outputs.contains(entry.path); });
    for (const Shape& shape :
         data::read_labelled_shapes(listing.entries, data::class_names_in(listing.root), monitor)) {
      Path output = outputs.at(shape.path);
      if (shape.row) {
        if (output == request.out && io::extension_of(output) == ".ply")
          throw UsageError("{} is an array of shapes: give --out a folder", input.string());
        output = (output == request.out ? output : output.replace_extension()) /
                 fmt::format("{}.ply", *shape.row);
      }
      if (io::extension_of(output) != ".ply")
        throw UsageError("--out must end in .ply, but is '{}'", output.string());
      refuse_existing(output, request);
      jobs.emplace_back(shape, output);
    }
  }
  return jobs;
}

/// -1 if the model is to guess it.
int64_t category_of(const Shape& shape, const ShapeModel& model, const PartOptions& options,
                    const std::string& given) {
  const int64_t row = model.row_of(given.empty() ? shape.label : given);
  if (row >= 0) return row;
  if (!given.empty())
    throw UsageError("--category: the model has no class '{}': {}", given,
                     suggest(given, model.classes()));
  if (model.classes().size() == 1) return 0;
  if (options.category_dropout > 0) return -1;
  throw UsageError(
      "this model must be told the class of {}: give --category, or a folder for each class",
      shape.name);
}

/// A PLY file is copied exactly. Of any other, the points and triangles are kept.
void write_parts(const Shape& shape, const io::Geometry& geometry, const io::Labelling& labelling,
                 const Path& output) {
  fs::create_directories(fs::absolute(output).parent_path());
  if (io::extension_of(shape.path) == ".ply") {
    about(shape.path, [&] { io::ScanFile::open_unlabelled(shape.path)->write(output, labelling); });
  } else {
    io::write_labelled_ply(output, geometry, labelling);
  }
}

}  // namespace

Json predict_classes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor) {
  const ShapeModel model(saved, request.votes);
  if (io::extension_of(request.out) != ".csv")
    throw UsageError("--out must end in .csv, but is '{}'", request.out.string());
  refuse_existing(request.out, request);
  std::vector<Shape> shapes;
  for (const std::string& input : request.inputs)
    std::ranges::move(data::ShapeSet(input).read_all(monitor), std::back_inserter(shapes));
  if (shapes.empty()) throw UsageError("there is no shape to classify");
  fs::create_directories(fs::absolute(request.out).parent_path());
  AtomicFile file(request.out);

  const auto [confidence, rows] = model.classify(shapes, monitor).probabilities.max(1);
  std::string table = "shape,class,confidence,unusual_size\n";
  std::set<Path> files;
  for (size_t i = 0; const Shape& shape : shapes) {
    table +=
        fmt::format("{},{},{:.4f},{}\n", io::csv_cell(shape.name),
                    io::csv_cell(model.classes()[elements<int64_t>(rows)[i]]),
                    elements<float>(confidence)[i], model.is_unusual(shape.radius) ? "yes" : "no");
    files.insert(shape.path);
    ++i;
  }
  file.write(table);
  file.commit();

  Json counts = Json::array();
  for (int64_t row = 0; const std::string& name : model.classes())
    counts.push_back({{"class", name}, {"shapes", rows.eq(row++).sum().item<int64_t>()}});
  return {{"files", files.size()},
          {"shapes", shapes.size()},
          {"output", request.out.string()},
          {"per_class", counts},
          {"warnings", model.doubts_about(shapes)}};
}

Json predict_parts(const SavedModel& saved, const PredictRequest& request, Monitor& monitor) {
  const ShapeModel model(saved, request.votes);
  const PartOptions& options = dynamic_cast<const PartSegmentation&>(*saved.task).options();
  const auto jobs = shapes_with_outputs(request, monitor);
  std::vector<int64_t> categories;
  for (const auto& job : jobs)
    categories.push_back(category_of(job.first, model, options, request.category));

  Json written = Json::array();
  for (const auto& [shape, output] : jobs) {
    monitor.show_or_stop({"labelling", std::ssize(written), std::ssize(jobs)});
    const io::Geometry geometry =
        shape.row ? io::NpyArray(MappedFile(shape.path).bytes()).cloud(*shape.row)
                  : io::read_geometry(shape.path);
    int64_t& category = categories[written.size()];
    const bool guessed = category < 0;
    const auto [confidence, rows] =
        model.label_parts(shape.points(), geometry.cloud.xyz, category).max(1);

    const int64_t points = geometry.coordinates.size(0);
    io::Labelling labelling{std::vector(points, io::kNoCode), std::vector<float>(points), "parts",
                            "part"};
    const Tensor finite = geometry.finite_rows();
    for (size_t i = 0; const int64_t point : elements<int64_t>(finite)) {
      labelling.codes[point] = static_cast<int32_t>(options.parts[elements<int64_t>(rows)[i]]);
      labelling.confidence[point] = elements<float>(confidence)[i++];
    }
    write_parts(shape, geometry, labelling, output);
    written.push_back({{"output", output.string()},
                       {"points", points},
                       {"class", model.classes()[category]},
                       {"class_guessed", guessed}});
  }
  monitor.show({"labelling", std::ssize(jobs), std::ssize(jobs)});
  return {{"files", written.size()}, {"per_file", written}, {"warnings", Json::array()}};
}

}  // namespace pointveil
