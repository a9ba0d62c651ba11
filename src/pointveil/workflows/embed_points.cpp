#include "pointveil/workflows/embed_points.h"

#include "pointveil/core/text.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/io/arrays/npy.h"
#include "pointveil/io/text/csv.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {
namespace {

/// A float32 array on the disk, whose rows come in any order.
class RowWriter {
 public:
  RowWriter(const AtomicFile& file, int64_t rows, int64_t columns)
      : file_(file), row_bytes_(columns * sizeof(float)) {
    constexpr int64_t kRowsAtOnce = 4096;
    const std::string header = io::npy_header(rows, columns);
    start_ = header.size();
    file.write(header);
    const Tensor blank = at::full({kRowsAtOnce, columns}, NAN, at::kFloat);
    for (int64_t done = 0; done < rows; done += kRowsAtOnce)
      file.write(bytes_of(blank, 0, std::min(kRowsAtOnce, rows - done)));
  }

  /// `rows` (int64 [N]) rise, so that neighbours are written together.
  void put(const Tensor& rows, const Tensor& values) const {
    const auto places = elements<int64_t>(rows);
    for (int64_t first = 0, end = 1; first < rows.size(0); ++end) {
      if (end < rows.size(0) && places[end] == places[end - 1] + 1) continue;
      file_.overwrite(start_ + places[first] * row_bytes_, bytes_of(values, first, end - first));
      first = end;
    }
  }

 private:
  std::string_view bytes_of(const Tensor& values, int64_t first, int64_t count) const {
    return bytes_in(values).substr(first * row_bytes_, count * row_bytes_);
  }

  const AtomicFile& file_;
  size_t row_bytes_;
  size_t start_ = 0;
};

std::vector<data::ScanSource> sources_of(const EmbedRequest& request,
                                         const data::ReadOptions& reading) {
  std::vector<data::ScanSource> sources;
  for (const std::string& input : request.inputs) {
    std::ranges::move(data::ScanSet(input, reading).all_sources(), std::back_inserter(sources));
  }
  return sources;
}

}  // namespace

Embedded embed_points(const SavedModel& saved, const EmbedRequest& request, const AtomicFile& array,
                      Monitor& monitor) {
  const SceneModel model(saved, request.tiling);
  model.check_describes_points();
  data::ReadOptions reading = saved.reading_for(request.reading);
  reading.ignore_labels = true;
  std::vector<data::ScanSource> sources = sources_of(request, reading);
  const std::vector<data::Scan> scans =
      data::read_all(sources, reading, {}, data::Need::kSurvey, monitor);

  Embedded result{.dim = saved.task->encoder().query_width()};
  Progress progress{"embedding"};
  std::vector<int64_t> first_rows;
  for (const data::Scan& scan : scans) {
    first_rows.push_back(result.rows);
    result.names += fmt::format("{},{},{}\n", result.rows, scan.summary.facts.points,
                                io::csv_cell(scan.path.string()));
    result.rows += scan.summary.facts.points;
    progress.total += scan.summary.usable;
  }
  if (const auto bytes = static_cast<double>(result.rows * result.dim * sizeof(float));
      bytes > 100e6)
    monitor.note(fmt::format("The features take {}.", size_text(bytes)));
  const RowWriter writer(array, result.rows, result.dim);

  monitor.show(progress);
  inference::Mosaic mosaic = model.mosaic_of(scans, sources, reading, monitor);
  for (size_t i = 0; i < scans.size(); ++i) {
    const inference::SceneContext scene = mosaic.around(i);
    for (const std::string& doubt : model.check(scene.own, reading)) monitor.note(doubt);
    model.describe(
        scene,
        [&](const Tensor& rows, const Tensor& values) { writer.put(rows + first_rows[i], values); },
        [&](int64_t points) {
          progress.done += points;
          monitor.show_or_stop(progress);
        });
  }
  return result;
}

}  // namespace pointveil
