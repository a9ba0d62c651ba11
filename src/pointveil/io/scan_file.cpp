#include "pointveil/io/scan_file.h"

#include "pointveil/core/text.h"
#include "pointveil/io/formats.h"

namespace pointveil::io {

bool ScanFile::supports(const Path& path) { return is_las(path) || extension_of(path) == ".ply"; }

std::unique_ptr<ScanFile> ScanFile::open(const Path& path, const std::string& label_field,
                                         const std::string& usual_field) {
  if (!supports(path)) throw Error("a scan must be LAS, LAZ, COPC or PLY");
  if (!is_las(path)) return open_ply_scan(path, lower_case(label_field), lower_case(usual_field));
  if (!label_field.empty() && lower_case(label_field) != "classification") {
    throw Error("the labels of a LAS file are its classification: leave out --label-field");
  }
  return open_las_scan(path);
}

std::unique_ptr<ScanFile> ScanFile::open_unlabelled(const Path& path) {
  return extension_of(path) == ".ply" ? open_ply_scan(path, std::nullopt, {}) : open(path);
}

std::string ScanFile::unused_name(const std::string& name) const {
  const auto is_taken = [&](const std::string& wanted) {
    return std::ranges::count(facts_.fields, wanted, lower_case) > 0;
  };
  std::string chosen = name;
  for (int n = 2; is_taken(chosen); ++n) chosen = fmt::format("{}_{}", name, n);
  return chosen;
}

}  // namespace pointveil::io
