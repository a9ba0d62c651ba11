#include "pointveil/io/glb/gltf_file.h"

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"
#include "pointveil/io/scalar_type.h"

namespace pointveil::io {
namespace {

/// Throws for an extension, unless it is supported or affects only appearance.
void check_gltf_extension(const std::string& name) {
  for (const char* prefix : {"KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_materials_",
                             "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_",
                             "EXT_lights_", "KHR_techniques_", "KHR_xmp"}) {
    if (name.starts_with(prefix)) return;
  }
  throw Error(
      "it needs the glTF extension {:?}, which is not supported: export it again without that, or "
      "as PLY",
      name.substr(0, 80));
}

at::ScalarType gltf_component(int64_t code) {
  static const std::map<int64_t, at::ScalarType> types{{5120, at::kChar},   {5121, at::kByte},
                                                       {5122, at::kShort},  {5123, at::kUInt16},
                                                       {5125, at::kUInt32}, {5126, at::kFloat}};
  if (!types.contains(code)) throw Error("it has numbers of the unknown type {}", code);
  return types.at(code);
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t pending = 0;
  int bits = 0;
  for (const char character : text.substr(0, text.find('='))) {
    const size_t digit = kDigits.find(character);
    if (digit == std::string_view::npos) throw Error("one of its buffers is damaged");
    pending = pending << 6 | digit;
    bits += 6;
    if (bits >= 8) bytes += static_cast<char>(pending >> (bits -= 8));
  }
  return bytes;
}

int64_t byte_offset_in(const GltfFile::Json& object) {
  return object.contains("byteOffset") ? GltfFile::as_index(object["byteOffset"]) : 0;
}

}  // namespace

GltfFile::GltfFile(std::string_view bytes) : file_size_(bytes.size()) {
  constexpr size_t kHeader = 12, kChunkHeader = 8;
  if (!bytes.starts_with("glTF")) throw Error("it is not GLB: it lacks that signature");
  part(bytes, 0, get<uint32_t>(bytes, 8));
  if (const auto version = get<uint32_t>(bytes, 4); version != 2)
    throw Error("it is of glTF version {}: export it again as glTF 2.0", version);
  const auto chunk_at = [&](size_t at) {
    return part(bytes, at + kChunkHeader, get<uint32_t>(bytes, at));
  };
  const std::string_view text = chunk_at(kHeader);
  root_ = Json::parse(text);
  const size_t next = kHeader + kChunkHeader + (text.size() + 3) / 4 * 4;
  if (next + kChunkHeader <= bytes.size()) binary_ = chunk_at(next);
  for (const Json& name : optional(root_, "extensionsRequired")) check_gltf_extension(name);
}

int64_t GltfFile::as_index(const Json& number) {
  const double value = number;
  if (value >= 0 && value <= std::numeric_limits<uint32_t>::max() && value == std::floor(value))
    return static_cast<int64_t>(value);
  throw Error("it is damaged: it has {} for an index or a size", value);
}

const GltfFile::Json& GltfFile::optional(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object[key] : none;
}

void GltfFile::refuse_missing_data() const {
  for (const Json& name : optional(root_, "extensionsUsed")) check_gltf_extension(name);
  throw Error("it is damaged: one of its arrays has no data");
}

std::string_view GltfFile::buffer(const Json& index) {
  const Json& uri = optional(entry("buffers", index), "uri");
  if (uri.is_null()) {
    if (as_index(index) != 0 || binary_.empty()) refuse_missing_data();
    return binary_;
  }
  // A URI may name any file on the disk, so only data URIs are read.
  constexpr std::string_view kEncoding = ";base64,";
  const std::string_view address = uri.get_ref<const std::string&>();
  const size_t at = address.find(kEncoding);
  if (!address.starts_with("data:") || at == std::string_view::npos)
    throw Error("it needs other files, such as {}: export it as one GLB file", excerpt(address));
  std::string& bytes = inline_buffers_[as_index(index)];
  if (bytes.empty()) bytes = from_base64(address.substr(at + kEncoding.size()));
  return bytes;
}

std::vector<double> GltfFile::read_view(const Json& source, const Json& component_type,
                                        size_t count, size_t width) {
  if (count == 0) return {};
  const ScalarType type{gltf_component(as_index(component_type))};
  const Json& view = entry("bufferViews", source.at("bufferView"));
  const size_t element = width * type.size();
  const size_t given = view.contains("byteStride") ? as_index(view["byteStride"]) : 0;
  const size_t stride = std::max(given, element);
  const std::string_view bytes =
      part(part(buffer(view.at("buffer")), byte_offset_in(view), as_index(view.at("byteLength"))),
           byte_offset_in(source), (count - 1) * stride + element);
  std::vector<double> values(count * width);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = type.read(&bytes[i / width * stride + i % width * type.size()]);
  return values;
}

std::vector<double> GltfFile::read(const Json& index, size_t width) {
  const Json& accessor = entry("accessors", index);
  const Json& component_type = accessor.at("componentType");
  const size_t count = count_of(index);
  if (accessor.at("type") != (width == 1 ? "SCALAR" : fmt::format("VEC{}", width)))
    throw Error("it is damaged: an array of it should have {} numbers in a row", width);

  // A sparse accessor replaces some elements, of its buffer view or else of zeros.
  const Json& sparse = optional(accessor, "sparse");
  const bool is_stored = accessor.contains("bufferView");
  if (!is_stored && (sparse.is_null() || count > file_size_)) refuse_missing_data();
  std::vector<double> values = is_stored ? read_view(accessor, component_type, count, width)
                                         : std::vector<double>(count * width);
  if (!sparse.is_null()) {
    const size_t changes = as_index(sparse.at("count"));
    const Json& indices = sparse.at("indices");
    const std::vector<double> rows = read_view(indices, indices.at("componentType"), changes, 1);
    const std::vector<double> given =
        read_view(sparse.at("values"), component_type, changes, width);
    for (size_t i = 0; i < changes; ++i) {
      const size_t row = as_index(rows[i]);
      if (row >= count) throw Error("it is damaged: a sparse array names a row that it lacks");
      std::copy_n(&given[i * width], width, &values[row * width]);
    }
  }

  const at::ScalarType type = gltf_component(as_index(component_type));
  if (optional(accessor, "normalized") == true && type != at::kFloat) {
    const int bits =
        8 * static_cast<int>(c10::elementSize(type)) - (c10::isSignedType(type) ? 1 : 0);
    for (double& value : values) value = std::max(-1.0, value / (std::ldexp(1.0, bits) - 1));
  }
  return values;
}

}  // namespace pointveil::io
