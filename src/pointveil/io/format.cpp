#include "pointveil/io/format.h"

#include <ranges>

#include "pointveil/core/text.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/arrays/npy.h"
#include "pointveil/io/las/layout.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {
namespace {

/// Each has one of the three readers, and PLY two.
struct Format {
  std::string_view extension;
  double bytes_per_point;  ///< in a usual file
  Table (*table)(std::string_view, const FieldOptions&) = nullptr;
  Geometry (*mesh)(std::string_view) = nullptr;
  Arrays (*arrays)(std::string_view) = nullptr;
};

constexpr auto kFormats = std::to_array<Format>({{".las", 30, read_las},
                                                 {".laz", 6, read_las},
                                                 {".e57", 15, read_e57},
                                                 {".ply", 22, read_ply, parse_ply},
                                                 {".pcd", 16, read_pcd},
                                                 {".pts", 45, read_pts},
                                                 {".ptx", 45, read_ptx},
                                                 {".xyz", 35, read_text},
                                                 {".txt", 35, read_text},
                                                 {".csv", 35, read_text},
                                                 {".tsv", 35, read_text},
                                                 {".asc", 35, read_text},
                                                 {".bin", 16, read_kitti},
                                                 {".npy", 16, nullptr, nullptr, parse_npy},
                                                 {".npz", 12, nullptr, nullptr, parse_npz},
                                                 {".h5", 12, nullptr, nullptr, parse_hdf5},
                                                 {".hdf5", 12, nullptr, nullptr, parse_hdf5},
                                                 {".off", 60, nullptr, parse_off},
                                                 {".obj", 90, nullptr, parse_obj},
                                                 {".stl", 17, nullptr, parse_stl},
                                                 {".glb", 40, nullptr, parse_glb}});

Format format_of(const Path& path) {
  const auto* found = std::ranges::find(kFormats, extension_of(path), &Format::extension);
  return found == kFormats.end() ? Format{"", 24} : *found;
}

}  // namespace

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

bool is_supported(const Path& path) { return !format_of(path).extension.empty(); }

std::string supported_formats() {
  return fmt::to_string(fmt::join(kFormats | std::views::transform(&Format::extension), ", "));
}

bool is_las(const Path& path) { return format_of(path).table == read_las; }

bool is_mesh_format(const Path& path) {
  return format_of(path).mesh != nullptr && format_of(path).table == nullptr;
}

bool is_text_format(const Path& path) {
  return format_of(path).table == read_text || format_of(path).table == read_pts;
}

bool is_array_format(const Path& path) { return format_of(path).arrays != nullptr; }

bool is_scanner_format(const Path& path) {
  const auto read = format_of(path).table;
  return read == read_las || read == read_e57 || read == read_ptx || read == read_kitti;
}

double estimate_points(const Path& path) try {
  if (is_las(path)) return static_cast<double>(las::Layout(MappedFile(path).bytes()).points);
  return static_cast<double>(file_size(path)) / format_of(path).bytes_per_point;
} catch (const std::runtime_error&) {
  return 0;  // reading it will name the cause
}

std::shared_ptr<const MappedFile> map_nonempty(const Path& path) {
  auto file = std::make_shared<const MappedFile>(path);
  if (file->bytes().empty()) throw Error("it is empty");
  return file;
}

Table read_table(const Path& path, const FieldOptions& choice) {
  if (is_mesh_format(path)) return read_mesh(path).table();
  if (is_array_format(path)) return table_of(read_arrays(path), choice);
  const auto file = map_nonempty(path);
  if (!is_supported(path)) throw Error("its format is not one of {}", supported_formats());
  Table table = format_of(path).table(file->bytes(), choice);
  table.hold(file);
  return table;
}

std::unique_ptr<ScanFile> ScanFile::open(const Path& path, const FieldOptions& choice) {
  if (is_las(path)) return open_las_scan(path, choice);
  if (extension_of(path) == ".ply") return open_ply_scan(path, choice);
  if (extension_of(path) == ".pcd") return open_pcd_scan(path, choice);
  if (is_mesh_format(path)) return open_mesh_scan(path, choice);
  Table table = read_table(path, choice);
  if (choice.ground_truth) table.stamp = stamp_of(path);
  // An array does not name its columns, but `predict` puts these two last.
  if (!table.stamp.empty() && is_array_format(path) && table.columns.size() >= 5) {
    table.columns[table.columns.size() - 2].name = "confidence";
    if (ColumnMap::of(table, choice).label.value_or(SIZE_MAX) < table.columns.size() - 2)
      table.columns.back().name = "original_class";
  }
  return std::make_unique<ScanFile>(std::move(table), choice);
}

Geometry read_mesh(const Path& path) { return format_of(path).mesh(map_nonempty(path)->bytes()); }

Arrays read_arrays(const Path& path) {
  const auto file = map_nonempty(path);
  Arrays arrays = format_of(path).arrays(file->bytes());
  for (auto& entry : arrays) {
    if (entry.second.owner == nullptr) entry.second.owner = file;
  }
  return arrays;
}

Array read_array(const Path& path) { return read_arrays(path).begin()->second; }

}  // namespace pointveil::io
