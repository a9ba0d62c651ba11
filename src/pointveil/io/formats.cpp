#include "pointveil/io/formats.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

struct Format {
  std::string_view extension;
  Geometry (*parse)(std::string_view bytes);
};

constexpr auto kFormats = std::to_array<Format>({{".ply", parse_ply},
                                                 {".off", parse_off},
                                                 {".obj", parse_obj},
                                                 {".stl", parse_stl},
                                                 {".npy", parse_npy}});

const Format* format_of(const Path& path) {
  return std::ranges::find(kFormats, extension_of(path), &Format::extension);
}

}  // namespace

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

bool is_las(const Path& path) {
  return extension_of(path) == ".las" || extension_of(path) == ".laz";
}

bool is_supported(const Path& path) { return is_las(path) || format_of(path) != kFormats.end(); }

std::string supported_formats() {
  return fmt::format(".las, .laz, {}",
                     fmt::join(kFormats | std::views::transform(&Format::extension), ", "));
}

Geometry read_geometry(const Path& path) {
  const MappedFile file(path);
  return about(path, [&] {
    if (!is_supported(path)) throw Error("its format is not one of {}", supported_formats());
    if (is_las(path))
      throw Error("it is a scan, not a shape: use a recipe or a run for scenes, such as msp-small");
    if (file.bytes().empty()) throw Error("it is empty");
    return format_of(path)->parse(file.bytes());
  });
}

}  // namespace pointveil::io
