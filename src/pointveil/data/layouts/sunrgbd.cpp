// The points of SUN RGB-D's frames, as VoteNet prepares them.

#include "pointveil/data/layouts/common.h"
#include "pointveil/io/formats.h"

namespace pointveil::data {
namespace {

io::Table read_frame(const Entry& frame, const io::FieldChoice& /*choice*/) {
  return io::read_table(frame.path, {{"x", "y", "z", "red", "green", "blue"}});
}

}  // namespace

Listing list_sunrgbd(const Download& download) {
  Listing listing{.layout = "SUN RGB-D", .kind = Listing::Kind::kScenes};
  listing.entries = files_where(download, "_pc.npz", [](const Path& path) {
    return name_above(path).starts_with("sunrgbd_pc_");
  });
  for (Entry& frame : listing.entries) {
    frame.split = name_above(frame.path).ends_with("_val") ? Split::kVal : Split::kTrain;
    frame.read_table = read_frame;
  }
  // The extracted edition has text files of numbers, which must not pass for points.
  const auto is_extracted = [&](const Path& path) {
    return name_above(path) == "calib" && exists(above(path, 2) / "label_v1") &&
           has_whole(download, above(path, 2));
  };
  if (const auto files = files_where(download, ".txt", is_extracted);
      listing.entries.empty() && !files.empty()) {
    throw Error(
        "{} is SUN RGB-D as extracted, with boxes and cameras. Its points are read from the "
        "folders sunrgbd_pc_bbox_votes_50k_*, which are not in {}",
        files[0].path.parent_path().parent_path().string(), download.source.string());
  }
  return listing;
}

}  // namespace pointveil::data
