#include "pointveil/io/arrays/pickle.h"

#include "pointveil/io/arrays/unpickler.h"
#include "pointveil/io/arrays/zip.h"
#include "pointveil/io/bytes.h"

namespace pointveil::io {
namespace {

using Kind = Pickled::Kind;
using Storages = std::map<std::string_view, std::string_view>;

void expect(bool holds, std::string_view what) {
  if (!holds) throw Error("its pickle has something else where {} belongs", what);
}

/// Before PyTorch 1.6, the data is followed by a list of keys, and then by each key's storage.
Storages storages_after(Unpickler& machine, std::string_view bytes) {
  Storages storages;
  for (const Pickled* key : machine.run(bytes)->list()) {
    expect(machine.storages.contains(key->text), "the key of a storage");
    const uint64_t count = std::min<uint64_t>(get<uint64_t>(bytes, 0), bytes.size());
    const auto data = storages[key->text] =
        part(bytes, 8, count * machine.storages[key->text].size());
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

const std::vector<Pickled*>& Pickled::list(size_t least) const {
  expect(kind == Kind::kList && items.size() >= least, "a list");
  return items;
}

const Array& Pickled::numbers() const {
  expect(kind == Kind::kArray, "an array of numbers");
  return *array;
}

std::vector<std::string> Pickled::texts() const {
  constexpr size_t kLongest = 256;
  std::vector<std::string> found;
  if (kind == Kind::kArray && array->size() == 0) return found;
  if (kind != Kind::kTexts) {
    for (const Pickled* item : (kind == Kind::kObjects ? *more : *this).list()) {
      expect(item->kind == Kind::kText && item->text.size() <= kLongest, "a name");
      found.emplace_back(item->text);
    }
    return found;
  }
  const size_t size = 4 * static_cast<size_t>(number);
  for (size_t start = 0; size > 0 && start + size <= text.size(); start += size) {
    std::string& name = found.emplace_back();
    for (size_t at = start; at < start + size && get<uint32_t>(text, at) != 0; at += 4)
      name += get<uint32_t>(text, at) < 128 ? text[at] : '?';
  }
  return found;
}

int64_t Pickled::whole() const {
  const bool is_single = kind == Kind::kArray && array->size() == 1;
  const double value = is_single ? array->type.read(array->data.data()) : number;
  expect((is_single || kind == Kind::kNumber) && value == std::floor(value) &&
             std::abs(value) < 0x1p53,
         "a whole number");
  return static_cast<int64_t>(value);
}

std::map<std::string, const Pickled*> Pickled::entries() const {
  constexpr size_t kLongestKey = 256;
  expect(kind == Kind::kDictionary, "a dictionary");
  std::map<std::string, const Pickled*> found;
  for (size_t i = 0; i + 1 < items.size(); i += 2) {
    if (items[i]->kind == Kind::kText && items[i]->text.size() <= kLongestKey)
      found[std::string(items[i]->text)] = items[i + 1];
  }
  return found;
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

  Unpickler machine(*this, bytes.size());
  const bool is_old_torch = bytes.starts_with(kOldTorch);
  for (int i = 0; is_old_torch && i < 3; ++i) machine.run(bytes);  // its mark, version and system
  root_ = machine.run(bytes);

  Storages storages = is_old_torch ? storages_after(machine, bytes) : Storages();
  for (const Unpickler::Pending& tensor : machine.tensors) {
    if (zip && !storages.contains(tensor.key))
      storages[tensor.key] =
          decoded_.emplace_back(zip->read(fmt::format("{}/{}", folder, tensor.key)));
    attach(tensor, storages[tensor.key]);
  }
}

}  // namespace pointveil::io
