#include "pointveil/io/format.h"

#include "pointveil/core/text.h"
#include "pointveil/io/arrays/columns.h"
#include "pointveil/io/scan_file.h"
#include "pointveil/io/stamp.h"

namespace pointveil::io {
namespace {

std::string list_extensions(bool only_writable) {
  std::vector<std::string_view> extensions;
  for (const Format& format : formats()) {
    if (!only_writable || format.writer.write != nullptr)
      extensions.insert(extensions.end(), format.extensions.begin(), format.extensions.end());
  }
  return fmt::to_string(fmt::join(extensions, ", "));
}

}  // namespace

const Format& format_of(const Path& path) {
  static const Format unknown;
  const std::string extension = extension_of(path);
  for (const Format& format : formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return format;
  }
  return unknown;
}

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

bool is_supported(const Path& path) { return !format_of(path).extensions.empty(); }

std::string supported_formats() { return list_extensions(/*only_writable=*/false); }

std::string writable_formats() { return list_extensions(/*only_writable=*/true); }

bool is_las(const Path& path) { return format_of(path).name == "LAS"; }

bool is_mesh_format(const Path& path) {
  const Format& format = format_of(path);
  return format.read_mesh != nullptr && format.read_table == nullptr;
}

bool is_text_format(const Path& path) { return format_of(path).is_text; }

bool is_array_format(const Path& path) { return format_of(path).read_arrays != nullptr; }

bool is_scanner_format(const Path& path) { return format_of(path).is_scanner_only; }

double estimate_points(const Path& path) try {
  const Format& format = format_of(path);
  if (format.count_points != nullptr)
    return static_cast<double>(format.count_points(MappedFile(path).bytes()));
  return static_cast<double>(file_size(path)) / format.bytes_per_point;
} catch (const std::runtime_error&) {
  return 0;  // The error is reported when the file is read.
}

std::shared_ptr<const MappedFile> map_nonempty(const Path& path) {
  auto file = std::make_shared<const MappedFile>(path);
  if (file->bytes().empty()) throw Error("it is empty");
  return file;
}

Table read_table(const Path& path, const FieldOptions& options) {
  if (is_mesh_format(path)) return read_mesh(path).table();
  if (is_array_format(path)) return table_of(read_arrays(path), options);
  const auto file = map_nonempty(path);
  if (!is_supported(path)) throw Error("its format is not one of {}", supported_formats());
  Table table = format_of(path).read_table(file->bytes(), options);
  table.hold(file);
  return table;
}

std::unique_ptr<ScanFile> ScanFile::open(const Path& path, const FieldOptions& options) {
  const Format& format = format_of(path);
  if (format.open_scan != nullptr) return format.open_scan(path, options);
  Table table = read_table(path, options);
  if (options.ground_truth) table.stamp = stamp_of(path);
  // Where a format cannot name its columns, `predict` puts these two last.
  if (!table.stamp.empty() && !format.writer.keeps_column_names && table.columns.size() >= 5) {
    table.columns[table.columns.size() - 2].name = "confidence";
    if (ColumnMap::of(table, options).label.value_or(SIZE_MAX) < table.columns.size() - 2)
      table.columns.back().name = "original_class";
  }
  return std::make_unique<ScanFile>(std::move(table), options);
}

Geometry read_mesh(const Path& path) {
  return format_of(path).read_mesh(map_nonempty(path)->bytes());
}

Arrays read_arrays(const Path& path) {
  const auto file = map_nonempty(path);
  Arrays arrays = format_of(path).read_arrays(file->bytes());
  for (auto& entry : arrays) {
    if (entry.second.owner == nullptr) entry.second.owner = file;
  }
  return arrays;
}

Array read_array(const Path& path) { return read_arrays(path).begin()->second; }

}  // namespace pointveil::io
