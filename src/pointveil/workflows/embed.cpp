#include "pointveil/core/error.h"
#include "pointveil/data/demo_shapes.h"
#include "pointveil/data/listing.h"
#include "pointveil/io/csv.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/npy.h"
#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/features.h"
#include "pointveil/workflows/saved_model.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNamesHeader = "row,shape\n";

struct Outputs {
  Path features;
  Path names;

  bool includes(const Path& path) const {
    std::error_code missing;
    return fs::equivalent(path, features, missing) || fs::equivalent(path, names, missing);
  }

  /// Whether they are from an earlier `embed`, and so can be made again.
  bool are_earlier_outputs() const {
    return fs::is_regular_file(names) && MappedFile(names).bytes().starts_with(kNamesHeader);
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

/// The shapes of all inputs, of every split, in the order given.
std::vector<data::Shape> read_inputs(const EmbedRequest& request, const Outputs& outputs,
                                     Monitor& monitor) {
  if (request.inputs == std::vector{std::string(data::kDemoShapes)}) {
    std::vector<data::Shape> shapes = data::demo_shapes(data::Split::kTrain);
    std::ranges::move(data::demo_shapes(data::Split::kTest), std::back_inserter(shapes));
    return shapes;
  }
  std::vector<data::Entry> entries;
  for (const std::string& input : request.inputs) {
    const data::Listing listing = data::Listing::of(input);
    listing.note_unread(monitor);
    for (const data::Entry& entry : listing.entries) {
      if (!outputs.includes(entry.path)) {
        entries.push_back(entry);
      } else if (!fs::is_directory(input) || !outputs.are_earlier_outputs()) {
        throw UsageError("{} is an input: choose another --out", entry.path.string());
      }
    }
  }
  return data::read_shapes(entries, monitor);
}

}  // namespace

Json embed(const EmbedRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const Outputs outputs = checked_outputs(request);
  const SavedModel model = SavedModel::load(request.run);
  const FeatureExtractor extractor{model.task->encoder(), model.config.method().shapes()};
  if (!model.caveat().empty()) monitor.note(model.caveat());
  const std::vector<data::Shape> shapes = read_inputs(request, outputs, monitor);
  if (shapes.empty()) throw UsageError("there is no shape to embed");

  // Opened first, so that a folder that cannot be written is found before the work is done.
  fs::create_directories(fs::absolute(outputs.features).parent_path());
  AtomicFile array(outputs.features);
  AtomicFile names(outputs.names);

  const Tensor features = extractor.features(shapes, "embedding", monitor);
  array.write(io::npy_header(features.size(0), features.size(1)));
  array.write({static_cast<const char*>(features.data_ptr()), features.nbytes()});
  std::string table(kNamesHeader);
  for (size_t row = 0; row < shapes.size(); ++row) {
    table += fmt::format("{},{}\n", row, io::csv_cell(shapes[row].name));
  }
  names.write(table);
  names.commit();
  array.commit();
  return {{"rows", features.size(0)},
          {"dim", features.size(1)},
          {"features", outputs.features.string()},
          {"names", outputs.names.string()}};
}

}  // namespace pointveil
