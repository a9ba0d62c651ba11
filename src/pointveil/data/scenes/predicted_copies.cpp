#include "pointveil/data/scenes/predicted_copies.h"

#include "pointveil/data/read_failures.h"

namespace pointveil::data {

void drop_predicted_copies(std::vector<Scan>& scans, std::vector<ScanSource>& sources,
                           Monitor& monitor) {
  const auto priority = [&](size_t i) {
    const ScanSummary& summary = scans[i].summary;
    int64_t labelled = 0;
    for (const auto& [code, count] : summary.codes) labelled += code > 1 ? count : 0;
    return std::tuple(summary.corrected, labelled, !summary.facts.has_predictions);
  };
  std::map<uint64_t, size_t> best_by_geometry;
  for (size_t i = 0; i < scans.size(); ++i) {
    size_t& best = best_by_geometry.try_emplace(scans[i].summary.geometry_hash, i).first->second;
    if (priority(i) > priority(best)) best = i;
  }

  FileNotes notes;
  std::vector<Scan> kept_scans;
  std::vector<ScanSource> kept_sources;
  for (size_t i = 0; i < scans.size(); ++i) {
    const ScanSummary& summary = scans[i].summary;
    const size_t best = best_by_geometry.at(summary.geometry_hash);
    if (best != i && (summary.facts.has_predictions || scans[best].summary.facts.has_predictions)) {
      const std::string lost =
          summary.corrected > 0 ? fmt::format(" with its {} corrections", summary.corrected) : "";
      notes.add(scans[i].path, fmt::format("it is ignored{}, as {} has the same points", lost,
                                           scans[best].path.string()));
      continue;
    }
    if (summary.facts.has_predictions) {
      notes.add(scans[i].path,
                fmt::format("it is an output of predict, so its ground truth is only the {} labels "
                            "that were corrected since, and those that it had before",
                            summary.corrected));
    }
    kept_scans.push_back(scans[i]);
    kept_sources.push_back(std::move(sources[i]));
  }
  notes.send_to(monitor);
  scans = std::move(kept_scans);
  sources = std::move(kept_sources);
}

}  // namespace pointveil::data
