#include "pointveil/io/arrays/pickle.h"

#include "pointveil/io/arrays/unpickler.h"
#include "pointveil/io/arrays/zip.h"
#include "pointveil/io/bytes.h"

namespace pointveil::io {
namespace {

using Kind = PickleValue::Kind;
using Storages = std::map<std::string_view, std::string_view>;

void expect(bool condition, std::string_view what) {
  if (!condition) throw Error("its pickle has something else where {} belongs", what);
}

/// Before PyTorch 1.6, the data is followed by a list of keys, and then by each key's storage.
Storages storages_after(Unpickler& unpickler, std::string_view bytes) {
  Storages storages;
  for (const PickleValue* key : unpickler.run(bytes)->list()) {
    expect(unpickler.storages.contains(key->text), "the key of a storage");
    const uint64_t count = std::min<uint64_t>(get<uint64_t>(bytes, 0), bytes.size());
    const auto data = storages[key->text] =
        part(bytes, 8, count * unpickler.storages[key->text].size());
    bytes.remove_prefix(8 + data.size());
  }
  return storages;
}

void attach(const Unpickler::Pending& tensor, std::string_view storage) {
  const size_t size = tensor.type.size();
  std::vector<int64_t> strides = tensor.strides;
  for (int64_t& stride : strides) stride *= static_cast<int64_t>(size);
  const uint64_t start = tensor.offset * size;
  tensor.value->array = std::make_unique<Array>(Array::strided(
      tensor.type, tensor.shape, strides, part(storage, start, storage.size() - start)));
  tensor.value->kind = Kind::kArray;
}

}  // namespace

const std::vector<PickleValue*>& PickleValue::list(size_t min_size) const {
  expect(kind == Kind::kList && items.size() >= min_size, "a list");
  return items;
}

const Array& PickleValue::numbers() const {
  expect(kind == Kind::kArray, "an array of numbers");
  return *array;
}

std::vector<std::string> PickleValue::texts() const {
  constexpr size_t kMaxLength = 256;
  std::vector<std::string> result;
  if (kind == Kind::kArray && array->size() == 0) return result;
  if (kind != Kind::kTexts) {
    for (const PickleValue* item : (kind == Kind::kObjects ? *objects : *this).list()) {
      expect(item->kind == Kind::kText && item->text.size() <= kMaxLength, "a name");
      result.emplace_back(item->text);
    }
    return result;
  }
  const size_t size = 4 * static_cast<size_t>(number);
  for (size_t start = 0; size > 0 && start + size <= text.size(); start += size) {
    std::string& name = result.emplace_back();
    for (size_t at = start; at < start + size && get<uint32_t>(text, at) != 0; at += 4)
      name += get<uint32_t>(text, at) < 128 ? text[at] : '?';
  }
  return result;
}

int64_t PickleValue::whole() const {
  const bool is_scalar = kind == Kind::kArray && array->size() == 1;
  const double value = is_scalar ? array->type.read(array->data.data()) : number;
  expect((is_scalar || kind == Kind::kNumber) && value == std::floor(value) &&
             std::abs(value) < 0x1p53,
         "a whole number");
  return static_cast<int64_t>(value);
}

std::map<std::string, const PickleValue*> PickleValue::entries() const {
  constexpr size_t kMaxKeyLength = 256;
  expect(kind == Kind::kDictionary, "a dictionary");
  std::map<std::string, const PickleValue*> result;
  for (size_t i = 0; i + 1 < items.size(); i += 2) {
    if (items[i]->kind == Kind::kText && items[i]->text.size() <= kMaxKeyLength)
      result[std::string(items[i]->text)] = items[i + 1];
  }
  return result;
}

Pickle::Pickle(std::string_view bytes) {
  constexpr std::string_view kOldTorch =
      "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
  std::optional<Zip> zip;
  std::string folder;
  if (Zip::is_zip(bytes)) {
    const std::vector<std::string> names = zip.emplace(bytes).names();
    const auto data =
        std::ranges::find_if(names, [](const auto& n) { return n.ends_with("/data.pkl"); });
    if (data == names.end()) throw Error("it is a zip archive, but not one that torch.save wrote");
    folder = data->substr(0, data->size() - 4);
    bytes = decoded_.emplace_back(zip->read(*data));
  }

  Unpickler unpickler(*this, bytes.size());
  const bool is_old_torch = bytes.starts_with(kOldTorch);
  // Skip the magic number, version and system info.
  for (int i = 0; is_old_torch && i < 3; ++i) unpickler.run(bytes);
  root_ = unpickler.run(bytes);

  Storages storages = is_old_torch ? storages_after(unpickler, bytes) : Storages();
  for (const Unpickler::Pending& tensor : unpickler.tensors) {
    if (zip && !storages.contains(tensor.key))
      storages[tensor.key] =
          decoded_.emplace_back(zip->read(fmt::format("{}/{}", folder, tensor.key)));
    attach(tensor, storages[tensor.key]);
  }
}

}  // namespace pointveil::io
