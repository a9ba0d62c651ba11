#include "pointveil/data/objects/shape_file.h"
#include "pointveil/data/objects/shape_set.h"
#include "pointveil/inference/part_segmentation/part_segmentation.h"
#include "pointveil/io/format.h"

namespace pointveil::inference {
namespace {

/// A file of points keeps all its fields. Returns what the output could not hold.
std::vector<std::string> write_parts(const data::Shape& shape, const io::Geometry& geometry,
                                     io::FieldOptions options, const io::PointLabels& labels,
                                     const Path& output) {
  const data::FileRecord& input = *shape.entry;
  options.ignore_labels = true;
  if (!shape.row && input.read_table == nullptr && !io::is_mesh_format(input.path) &&
      !io::is_las(input.path))
    return io::ScanFile::open(input.path, options)->write(output, labels);
  // In a copy of a LAS file the parts would replace the classification, so it is converted instead.
  const io::Table table = input.read_table != nullptr ? input.read_table(input, options)
                          : io::is_las(input.path)    ? io::read_table(input.path, options)
                                                      : geometry.table();
  return io::write_labelled(
      table, io::ColumnMap::of(table, options), labels, output,
      geometry.is_mesh() ? gather_rows(geometry.finite_rows(), geometry.triangles) : Tensor());
}

/// Reads the inputs, and replaces the job of each file by a job for each of its shapes. Returns the
/// shapes in the order of the jobs. For a file that cannot be read, the name is the cause.
std::vector<data::Shape> split_into_shapes(std::vector<FileJobs::Job>& jobs,
                                           const data::ClassNames& names,
                                           const data::ReadOptions& reading, const Path& out,
                                           const std::string& extension, Monitor& monitor) {
  std::vector<std::string> causes;
  const std::vector<data::Shape> read = data::read_shapes(transformed(jobs, &FileJobs::Job::input),
                                                          reading, {names}, monitor, &causes);
  std::vector<data::Shape> shapes;
  const bool is_lone_file = jobs.size() == 1;
  auto next = read.begin();
  for (size_t i = 0; const FileJobs::Job& file : std::exchange(jobs, {})) {
    if (const std::string& cause = causes[i++]; !cause.empty()) {
      jobs.push_back(file);
      shapes.push_back({.name = cause});
    }
    for (; next != read.end() && next->entry->path == file.input.path; ++next) {
      FileJobs::Job& job = jobs.emplace_back(file);
      job.detail = shapes.emplace_back(*next).label;
      if (!next->row) continue;
      if (job.output == out && io::is_writable(out))
        throw UsageError("{} is an array of shapes: give --out a folder", file.input.path.string());
      // A lone array made `out` its folder, and keeps it when the job is repeated.
      if (is_lone_file && out.has_filename() && exists(out / ("0" + extension))) job.output = out;
      if (job.output != out) job.output.replace_extension();
      job.output /= std::to_string(*next->row) + extension;
    }
  }
  return shapes;
}

}  // namespace

Json write_part_labels(Predictor& predictor, const FileRequest& request, Monitor& monitor) {
  const data::ReadOptions& reading = predictor.options().reading;
  const std::string extension = "." + (request.format.empty() ? "ply" : request.format);
  std::vector<data::ShapeSet> sets;
  std::set<Path> roots;
  data::ClassNames names;
  for (const Path input : request.inputs) {
    if (roots.insert(sets.emplace_back(input, reading).root).second)
      names.merge(sets.back().class_names());
  }
  FileJobs files(predictor, request, sets, [&](const Path&) { return Path(extension); }, monitor);
  const std::vector<data::Shape> shapes =
      split_into_shapes(files.jobs, names, reading, request.out, extension, monitor);
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i].entry == nullptr) continue;
    predictor.category_row(shapes[i], request.category);
    if (io::is_writable(files.jobs[i].output)) continue;
    throw UsageError("--out must end in .ply, or as another format of points does, but is '{}'",
                     files.jobs[i].output.string());
  }
  files.plan(fmt::format("{} {:?} {}", reading.text(), data::class_key(request.category),
                         predictor.votes()),
             [&](size_t i) {
               if (shapes[i].entry == nullptr) throw UnreadableInput("{}", shapes[i].name);
             });

  const data::FileRecord* open_input = nullptr;
  data::ShapeFile file;
  return files.run("labelling", {"points"}, [&](size_t i) -> Json {
    const FileJobs::Job& job = files.jobs[i];
    const data::Shape& shape = shapes[i];
    io::Geometry geometry;
    read_input(job.input.path, [&] {
      if (open_input != shape.entry.get())
        file = data::ShapeFile::open(job.input, reading, /*with_parts=*/false);
      open_input = shape.entry.get();
      geometry = file.shape(shape.row.value_or(0)).geometry;
    });
    const Output output = predictor.predict(
        ObjectSource{
            {&shape, 1}, {geometry}, data::up_axis_of(job.input, reading), request.category},
        monitor);
    const Tensor codes = output.codes.to(at::kInt);
    const io::PointLabels labels{elements<int32_t>(codes), elements<float>(output.confidence),
                                 job.stamp, "part"};
    job.write_unless_changed([&] {
      files.warn_of_losses(job, write_parts(shape, geometry, reading, labels, job.output));
    });
    return {{"points", output.codes.numel()},
            {"class", data::name_of(predictor.labels().names, output.categories.item<int64_t>())},
            {"class_guessed", predictor.category_row(shape, request.category) < 0}};
  });
}

}  // namespace pointveil::inference
