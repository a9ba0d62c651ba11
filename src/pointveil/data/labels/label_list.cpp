#include "pointveil/data/labels/label_list.h"

#include "pointveil/core/hash.h"
#include "pointveil/data/index/split_lists.h"
#include "pointveil/io/arrays/pickle.h"
#include "pointveil/io/arrays/zip.h"

namespace pointveil::data {
namespace {

std::vector<int64_t> numbers_in(const io::PickleValue& value) {
  std::vector<int64_t> rows;
  if (value.kind == io::PickleValue::Kind::kList) {
    rows = transformed(value.list(), &io::PickleValue::whole);
  } else {
    const Tensor numbers = value.numbers().values().nan_to_num(-1).clamp(-1, 1e15).to(at::kLong);
    std::ranges::copy(elements<int64_t>(numbers), std::back_inserter(rows));
  }
  std::ranges::sort(rows);
  if (!rows.empty() && rows.front() < 0) throw Error("it has a point's number that is negative");
  return rows;
}

std::vector<int64_t> rows_in(const io::PickleValue& value) {
  // In a list of boxes, each scene has a pair: the boxes' indices and their instance IDs.
  if (const auto& items = value.items;
      items.size() == 2 && (items[0]->kind == io::PickleValue::Kind::kList ||
                            (items[0]->array && !items[0]->array->shape.empty())))
    return numbers_in(*items[0]);
  return numbers_in(value);
}

LabelList named(const Path& name, const std::function<LabelList()>& read) {
  LabelList list = about(name, read);
  list.name = name.string();
  return list;
}

/// Reads the official list `name` in the folder `tasks`, whether it is unpacked or in its archive.
std::optional<LabelList> official(const Path& tasks, const std::string& archive, const Path& name) {
  for (const Path& path : {tasks / name, tasks / archive / name}) {
    if (is_regular_file(path))
      return named(path, [&] { return LabelList::parse(MappedFile(path).bytes()); });
  }
  const Path path = tasks / (archive + ".zip");
  if (!is_regular_file(path)) return std::nullopt;
  const MappedFile file(path);
  const io::Zip zip = about(path, [&] { return io::Zip(file.bytes()); });
  for (const Path member : zip.names()) {
    if (member.filename() == name.filename())
      return named(path / member.relative_path(),
                   [&] { return LabelList::parse(zip.read(member)); });
  }
  return std::nullopt;
}

}  // namespace

uint64_t LabelList::hash() const {
  uint64_t all = 0;
  for (const auto& [scene, rows] : scenes)
    all = hash_combine(hash_combine(all, hash_text(scene)), rows ? hash_text(bytes_of(*rows)) : 0);
  return all;
}

const LabelList::Rows* LabelList::of(const std::string& scene, const Path& file) const {
  auto found = scenes.find(scene);
  if (found == scenes.end()) found = scenes.find(file.filename().string());
  return found == scenes.end() ? nullptr : &found->second;
}

LabelList LabelList::parse(std::string_view bytes) {
  LabelList list;
  if (io::Zip::is_zip(bytes) || bytes.starts_with('\x80')) {
    const io::Pickle pickle(bytes);
    for (const auto& [scene, rows] : pickle.root().entries()) list.scenes[scene] = rows_in(*rows);
  } else {
    for (const std::string& scene : names_listed_in(bytes)) list.scenes[scene];
  }
  if (list.scenes.empty()) throw Error("it lists no scene");
  return list;
}

std::optional<LabelList> LabelList::find(const LabelBudget& limit, const DatasetIndex& data,
                                         bool of_boxes) {
  if (limit.kind == LabelBudget::Kind::kListed) {
    LabelList list = named(limit.list, [&] { return parse(MappedFile(limit.list).bytes()); });
    if (list.scenes.begin()->second && data.subsampled && !of_boxes)
      throw UsageError("{} counts the points of whole scans, and these are thinned", list.name);
    return list;
  }
  if (data.label_lists.empty()) return std::nullopt;
  if (limit.kind == LabelBudget::Kind::kShare)
    return official(data.label_lists, "limited-reconstruction-scenes",
                    fmt::format("scenes/{}.txt", limit.amount));
  if (limit.kind != LabelBudget::Kind::kPerScene || data.subsampled || of_boxes)
    return std::nullopt;
  return official(data.label_lists, "limited-annotation-points",
                  fmt::format("points/points{}", limit.amount));
}

}  // namespace pointveil::data
