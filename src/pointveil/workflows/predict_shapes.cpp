#include "pointveil/data/objects/shape_file.h"
#include "pointveil/io/format.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/text/csv.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/input_version.h"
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

struct ShapeJob {
  Shape shape;
  Path output;
  InputVersion version;
};

/// Each shape of the inputs, with the file to write it to. An array of shapes gets a folder.
std::vector<ShapeJob> shapes_with_outputs(const PredictRequest& request,
                                          const data::ReadOptions& reading, Monitor& monitor) {
  const Path extension = "." + (request.format.empty() ? "ply" : request.format);
  std::vector<InputAndOutput> pairs;
  std::set<Path> roots;
  data::ClassNames names;
  for (const Path input : request.inputs) {
    const data::ShapeSet set(input, reading);
    set.tell_notes(monitor);
    std::ranges::move(pair_with_outputs(input, set, request.inputs.size(), request.out,
                                        [&](const Path&) { return Path(extension); }),
                      std::back_inserter(pairs));
    if (roots.insert(set.root).second) names.merge(set.class_names());
  }
  refuse_clashes(pairs);
  std::vector<data::FileRecord> entries;
  std::map<Path, Path> outputs;
  std::map<Path, InputVersion> versions;
  for (const auto& [input, output] : pairs) {
    outputs[entries.emplace_back(input).path] = output;
    versions.emplace(input.path, input.files());
  }

  std::vector<ShapeJob> jobs;
  for (const Shape& shape : data::read_shapes(entries, reading, {&names}, monitor)) {
    Path output = outputs.at(shape.entry->path);
    if (shape.row) {
      if (output == request.out && io::is_writable(output))
        throw UsageError("{} is an array of shapes: give --out a folder",
                         shape.entry->path.string());
      output = (output == request.out ? output : output.replace_extension()) /
               (std::to_string(*shape.row) + extension.string());
    }
    if (!io::is_writable(output))
      throw UsageError("--out must end in .ply, or as another format of points does, but is '{}'",
                       output.string());
    refuse_existing(output, request);
    jobs.push_back({shape, output, versions.at(shape.entry->path)});
  }
  return jobs;
}

/// A file of points keeps all its fields. Returns what the output could not hold.
std::vector<std::string> write_parts(const Shape& shape, const io::Geometry& geometry,
                                     io::FieldOptions choice, const io::PointLabels& labelling,
                                     const Path& output) {
  fs::create_directories(fs::absolute(output).parent_path());
  const data::FileRecord& entry = *shape.entry;
  choice.ignore_labels = true;
  if (!shape.row && entry.read_table == nullptr && !io::is_mesh_format(entry.path) &&
      !io::is_las(entry.path))
    return io::ScanFile::open(entry.path, choice)->write(output, labelling);

  // In LAS the labels would replace the classification, so that is kept as any other field is.
  const io::Table table = entry.read_table != nullptr ? entry.read_table(entry, choice)
                          : io::is_las(entry.path)    ? io::read_table(entry.path, choice)
                                                      : geometry.table();
  return io::write_labelled(
      table, io::ColumnMap::of(table, choice), labelling, output,
      geometry.is_mesh() ? gather_rows(geometry.finite_rows(), geometry.triangles) : Tensor());
}

}  // namespace

Json predict_classes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor) {
  const ShapeModel model(saved, request.votes);
  if (io::extension_of(request.out) != ".csv")
    throw UsageError("--out must end in .csv, but is '{}'", request.out.string());
  refuse_existing(request.out, request);
  const std::vector<Shape> shapes = data::read_inputs(
      request.inputs, saved.reading_for(request.reading),
      [&](const Path& path, const Path&) {
        std::error_code missing;
        if (fs::equivalent(path, request.out, missing))
          throw UsageError("{} is an input: choose another --out", path.string());
        return true;
      },
      monitor);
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
    files.insert(shape.entry == nullptr ? Path(shape.name) : shape.entry->path);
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
  const Tensor parts = model.part_codes();
  const data::ReadOptions reading = saved.reading_for(request.reading);
  const auto jobs = shapes_with_outputs(request, reading, monitor);
  std::vector<int64_t> categories;
  for (const auto& job : jobs) categories.push_back(model.category_of(job.shape, request.category));

  Json written = Json::array();
  std::vector<std::string> warnings;
  const data::FileRecord* open_entry = nullptr;
  data::ShapeFile file;
  context().collective->meet();  // none writes while another still looks
  for (const int64_t number : own_share(jobs.size())) {
    const auto& [shape, output, version] = jobs[number];
    monitor.show_or_stop({"labelling", number, std::ssize(jobs)});
    const data::FileRecord& entry = *shape.entry;
    if (std::exchange(open_entry, &entry) != &entry)
      file = about(entry.path,
                   [&] { return data::ShapeFile::open(entry, reading, /*with_parts=*/false); });
    const io::Geometry geometry = file.shape(shape.row.value_or(0)).geometry;
    const Tensor& places = geometry.cloud.xyz;
    int64_t& category = categories[number];
    const bool guessed = category < 0;
    const auto [confidence, rows] =
        model
            .label_parts(shape.points(), data::up_axis_of(entry, reading).to_z_up(places), category)
            .max(1);

    const int64_t points = geometry.coordinates.size(0);
    io::PointLabels labelling{std::vector(points, io::kNoCode), std::vector<float>(points), "parts",
                              "part"};
    const Tensor finite = geometry.finite_rows();
    for (size_t i = 0; const int64_t point : elements<int64_t>(finite)) {
      labelling.codes[point] =
          static_cast<int32_t>(elements<int64_t>(parts)[elements<int64_t>(rows)[i]]);
      labelling.confidence[point] = elements<float>(confidence)[i++];
    }
    about(entry.path, [&] {
      version.write_unless_changed(output, [&] {
        for (const std::string& loss : write_parts(shape, geometry, reading, labelling, output))
          warnings.push_back(fmt::format("{}: {}.", output.string(), loss));
      });
    });
    written.push_back({{"output", output.string()},
                       {"points", points},
                       {"class", model.classes()[category]},
                       {"class_guessed", guessed}});
  }
  monitor.show({"labelling", std::ssize(jobs), std::ssize(jobs)});
  return merged_over_ranks(
      {{"files", written.size()}, {"per_file", written}, {"warnings", warnings}});
}

}  // namespace pointveil
