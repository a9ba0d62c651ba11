#include "pointveil/io/safetensors.h"

#include <c10/util/safe_numerics.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <vector>

#include "pointveil/core/error.h"
#include "pointveil/io/tensor_checksums.h"

namespace pointveil {
namespace {

static_assert(std::endian::native == std::endian::little);

using Index = nlohmann::json;
using Length = uint64_t;
constexpr std::string_view kMetadataKey = "__metadata__";
constexpr const char* kChecksumsKey = "checksums";

struct Type {
  std::string_view name;
  at::ScalarType scalar;
};
constexpr auto kTypes = std::to_array<Type>({{"F64", at::kDouble},
                                             {"F32", at::kFloat},
                                             {"F16", at::kHalf},
                                             {"BF16", at::kBFloat16},
                                             {"I64", at::kLong},
                                             {"I32", at::kInt},
                                             {"U8", at::kByte}});

Tensor read_tensor(const std::string& name, const Index& entry, std::string_view data) {
  const auto type_name = entry.at("dtype").get<std::string>();
  const auto* type = std::ranges::find(kTypes, type_name, &Type::name);
  if (type == kTypes.end()) throw Error("{} has the unknown type {}", name, type_name);
  const auto shape = entry.at("shape").get<std::vector<int64_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::array<Length, 2>>();
  if (begin > end || end > data.size()) throw Error("it ends before {} does", name);

  Length size = c10::elementSize(type->scalar);
  const bool is_invalid = std::ranges::any_of(shape, [&](int64_t extent) {
    return extent < 0 || c10::mul_overflows(size, static_cast<Length>(extent), &size);
  });
  if (is_invalid || size != end - begin)
    throw Error("the shape of {} does not fit its bytes", name);
  Tensor tensor = at::empty(shape, type->scalar);
  if (size > 0) std::memcpy(tensor.data_ptr(), &data[begin], size);
  return tensor;
}

TensorFile parse(std::string_view bytes) {
  Length index_size = 0;
  if (bytes.size() < sizeof index_size) throw Error("it is too short");
  std::memcpy(&index_size, bytes.data(), sizeof index_size);
  bytes.remove_prefix(sizeof index_size);
  if (index_size > bytes.size()) throw Error("it ends before its index does");

  const Index index = Index::parse(bytes.substr(0, index_size));
  const std::string_view data = bytes.substr(index_size);
  TensorFile file;
  size_t used = 0;
  for (const auto& entry : index.items()) {
    if (entry.key() == kMetadataKey) {
      entry.value().get_to(file.metadata);
      continue;
    }
    used += (file.tensors[entry.key()] = read_tensor(entry.key(), entry.value(), data)).nbytes();
    if (used > data.size()) throw Error("its tensors overlap");
  }
  return file;
}

/// Removes the checksums from the metadata, and returns a description of any damaged tensor.
std::optional<std::string> verify(TensorFile& file) {
  if (const auto stored = file.metadata.extract(kChecksumsKey)) {
    file.verified = true;
    const auto name =
        find_changed_tensor(file.tensors, Index::parse(stored.mapped()).get<Checksums>());
    return name ? std::optional(*name + " does not match its checksum") : std::nullopt;
  }
  const bool is_checkpoint = file.metadata.contains("config");
  const auto name = is_checkpoint ? find_zeroed_weight(file.tensors) : std::nullopt;
  return name ? std::optional(*name + " has been overwritten with zeros") : std::nullopt;
}

}  // namespace

TensorFile TensorFile::read(const Path& path) {
  const MappedFile file(path);
  const auto damaged = [&](const std::exception& cause) {
    return Error("{} is not a whole safetensors file: {}", path.string(), cause.what());
  };
  TensorFile content;
  std::optional<std::string> damage;
  try {
    content = parse(file.bytes());
    damage = verify(content);
  } catch (const Error& cause) {
    throw damaged(cause);
  } catch (const Index::exception& cause) {
    throw damaged(cause);
  }
  if (!damage) return content;
  throw Error("{} is damaged: {}. Restore it from a copy{}", path.string(), *damage,
              path.filename() == "model.safetensors"
                  ? ", or let 'pointveil resume' write it again from its run's state.safetensors"
                  : ", or start the run again with --overwrite");
}

void TensorFile::write(const Path& path) const {
  // The widest types come first, so that every tensor is aligned for readers that map the file.
  std::vector<std::pair<std::string, Tensor>> ordered(tensors.begin(), tensors.end());
  std::ranges::stable_sort(ordered, std::greater(),
                           [](const auto& entry) { return entry.second.element_size(); });
  Index index{{kMetadataKey, metadata}};
  index[kMetadataKey][kChecksumsKey] = Index(checksums_of(tensors)).dump();
  size_t offset = 0;
  for (const auto& [name, tensor] : ordered) {
    const auto* type = std::ranges::find(kTypes, tensor.scalar_type(), &Type::scalar);
    if (type == kTypes.end()) throw Error("cannot save {}: its type is not supported", name);
    index[name] = {{"dtype", type->name},
                   {"shape", tensor.sizes().vec()},
                   {"data_offsets", {offset, offset + tensor.nbytes()}}};
    offset += tensor.nbytes();
  }
  std::string text = index.dump(-1, ' ', false, Index::error_handler_t::replace);
  text.append((sizeof(Length) - text.size() % sizeof(Length)) % sizeof(Length), ' ');
  const auto length = std::bit_cast<std::array<char, sizeof(Length)>>(Length{text.size()});

  AtomicFile file(path);
  file.write({length.data(), length.size()});
  file.write(text);
  for (const auto& entry : ordered) {
    const Tensor values = entry.second.detach().cpu().contiguous();
    file.write(bytes_in(values));
  }
  file.commit();
}

}  // namespace pointveil
