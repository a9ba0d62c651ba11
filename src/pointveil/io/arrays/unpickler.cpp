#include "pointveil/io/arrays/unpickler.h"

#include "pointveil/core/text.h"
#include "pointveil/io/bytes.h"

namespace pointveil::io {
namespace {

constexpr size_t kMaxValues = 10'000'000;

[[noreturn]] void damaged() { throw Error("its pickle is damaged"); }

const std::map<std::string, at::ScalarType, std::less<>>& storage_types() {
  static const std::map<std::string, at::ScalarType, std::less<>> types{
      {"DoubleStorage", at::kDouble}, {"FloatStorage", at::kFloat}, {"HalfStorage", at::kHalf},
      {"LongStorage", at::kLong},     {"IntStorage", at::kInt},     {"ShortStorage", at::kShort},
      {"CharStorage", at::kChar},     {"ByteStorage", at::kByte},   {"BoolStorage", at::kByte}};
  return types;
}

bool is_allowed(std::string_view module, std::string_view name) {
  if (module == "numpy") return name == "ndarray" || name == "dtype";
  if (module == "numpy.core.multiarray" || module == "numpy._core.multiarray")
    return name == "_reconstruct" || name == "scalar";
  if (module == "numpy.core.numeric" || module == "numpy._core.numeric")
    return name == "_frombuffer";
  if (module == "torch") return storage_types().contains(name);
  if (module == "torch._utils") return name == "_rebuild_tensor_v2";
  if (module == "builtins" || module == "__builtin__") return name == "bytes";
  return (module == "collections" && name == "OrderedDict") ||
         (module == "_codecs" && name == "encode");
}

std::vector<int64_t> extents_in(const PickleValue& tuple) {
  if (tuple.list().size() > 8) damaged();
  std::vector<int64_t> extents;
  for (const PickleValue* item : tuple.list()) extents.push_back(item->whole());
  return extents;
}

/// Fills in an array of numbers, strings or objects. Any other dtype stays `kNone`, which is
/// unusable.
void fill(PickleValue& value, const PickleValue& type, const std::vector<int64_t>& shape,
          const PickleValue& bytes, bool column_major) {
  if (type.kind != PickleValue::Kind::kType) damaged();
  if (type.text.starts_with('O') && bytes.kind == PickleValue::Kind::kList) {
    value.kind = PickleValue::Kind::kObjects;
    value.objects = &bytes;
  }
  if (type.text.starts_with('U') && type.number == 0) {
    const auto characters = number_in<uint16_t>(type.text.substr(1)).value_or(0);
    value.kind = PickleValue::Kind::kTexts;
    value.number = characters;
    value.text = bytes.text;
  }
  if (type.text.find_first_of("biuf") != 0) return;
  const std::string name = (type.number != 0 ? ">" : "<") + std::string(type.text.substr(0, 8));
  value.array = std::make_unique<Array>(
      Array::dense(Array::type_named(name), shape, bytes.text, column_major));
  value.kind = PickleValue::Kind::kArray;
}

}  // namespace

PickleValue* Unpickler::run(std::string_view& bytes) {
  if (!bytes.starts_with('\x80'))
    throw Error("it is not a pickle of protocol 2 or later, as Python 3 and PyTorch write");
  rest_ = bytes;
  memo_.clear();
  for (char code = take<char>(); code != '.'; code = take<char>()) {
    if (!push_plain(code) && !change_stack(code) && !build_object(code))
      throw Error("its pickle has the instruction {:#x}, which plain data does not need",
                  static_cast<uint8_t>(code));
    if (stack_.size() + marks_.size() + memo_.size() > 2 * kMaxValues) damaged();
  }
  bytes = rest_;
  return pop();
}

bool Unpickler::push_plain(char code) {
  const auto number = [&](double value) { stack_.push_back(make(Kind::kNumber, value)); };
  const auto text = [&](uint64_t size) { stack_.push_back(make(Kind::kText, 0, take(size))); };
  switch (code) {
      // clang-format off
    case 'N': stack_.push_back(make(Kind::kNone)); break;
    case '\x88': number(1); break;
    case '\x89': number(0); break;
    case 'K': number(take<uint8_t>()); break;
    case 'M': number(take<uint16_t>()); break;
    case 'J': number(take<int32_t>()); break;
    case 'G': number(ScalarType{at::kDouble, /*big_endian=*/true}.read(take(8).data())); break;
    case 'U': case 'C': case '\x8c': text(take<uint8_t>()); break;
    case 'T': case 'B': case 'X': text(take<uint32_t>()); break;
    case '\x8d': case '\x8e': case '\x96': text(take<uint64_t>()); break;
    case ']': case ')': stack_.push_back(make(Kind::kList)); break;
    case '}': stack_.push_back(make(Kind::kDictionary)); break;
    // clang-format on
    case '\x8a': {  // LONG1: a little-endian integer of any length.
      const std::string_view digits = take(take<uint8_t>());
      double value = digits.empty() ? 0 : static_cast<int8_t>(digits.back());
      for (size_t i = digits.size(); i > 1; --i)
        value = 256 * value + static_cast<uint8_t>(digits[i - 2]);
      number(value);
      break;
    }
    default:
      return false;
  }
  return true;
}

bool Unpickler::change_stack(char code) {
  const auto tuple = [&](std::vector<PickleValue*> items) {
    stack_.emplace_back(make(Kind::kList))->items = std::move(items);
  };
  const auto remember = [&](uint32_t key) { stack_.push_back(memo_[key] = pop()); };
  const auto recall = [&](uint32_t key) {
    if (!memo_.contains(key) || memo_[key] == nullptr) damaged();
    stack_.push_back(memo_[key]);
  };
  switch (code) {
      // clang-format off
    case '\x80': take(1); break;  // the protocol
    case '\x95': take(8); break;  // a frame's length
    case '(': marks_.push_back(stack_.size()); break;
    case 't': tuple(pop_marked()); break;
    case '\x85': case '\x86': case '\x87': tuple(pop_from(stack_.size() - (code - '\x84'))); break;
    case 'a': extend(Kind::kList, pop_from(stack_.size() - 1)); break;
    case 'e': extend(Kind::kList, pop_marked()); break;
    case 's': extend(Kind::kDictionary, pop_from(stack_.size() - 2)); break;
    case 'u': extend(Kind::kDictionary, pop_marked()); break;
    case 'q': remember(take<uint8_t>()); break;
    case 'r': remember(take<uint32_t>()); break;
    case '\x94': remember(memo_.size()); break;
    case 'h': recall(take<uint8_t>()); break;
    case 'j': recall(take<uint32_t>()); break;
    default: return false;
      // clang-format on
  }
  return true;
}

bool Unpickler::build_object(char code) {
  if (code == 'c') {
    const std::string_view module = take_line();
    stack_.push_back(callable(module, take_line()));
  } else if (code == 'Q') {
    stack_.push_back(storage(*pop()));
  } else if (code == '\x93' || code == 'R' || code == 'b') {
    const PickleValue* second = pop();
    PickleValue* first = pop();
    if (code == 'b') set_state(*first, *second);
    stack_.push_back(code == 'b'   ? first
                     : code == 'R' ? call(*first, *second)
                                   : callable(first->text, second->text));
  } else {
    return false;
  }
  return true;
}

PickleValue* Unpickler::callable(std::string_view module, std::string_view name) {
  if (is_allowed(module, name)) return make(Kind::kCallable, 0, name);
  throw Error("its pickle names {}, which is not plain data. Nothing was run",
              excerpt(fmt::format("{}.{}", module.substr(0, 100), name.substr(0, 100))));
}

PickleValue* Unpickler::call(const PickleValue& callee, const PickleValue& arguments) {
  const std::string_view name = callee.kind == Kind::kCallable ? callee.text : "";
  if (name == "OrderedDict" && arguments.list().empty()) return make(Kind::kDictionary);
  if (name == "bytes" && arguments.list().empty()) return make(Kind::kText);
  if (name == "encode") return make(Kind::kText, 0, latin1(arguments.list(1)[0]->text));
  if (name == "dtype") return make(Kind::kType, 0, arguments.list(1)[0]->text);

  PickleValue* value = make(Kind::kNone);
  if (name == "scalar") {
    const auto& args = arguments.list(2);
    fill(*value, *args[0], {}, *args[1], false);
  } else if (name == "_frombuffer") {
    const auto& args = arguments.list(4);
    if (args[3]->text != "C" && args[3]->text != "F") damaged();
    fill(*value, *args[1], extents_in(*args[2]), *args[0], args[3]->text == "F");
  } else if (name == "_rebuild_tensor_v2") {
    const auto& args = arguments.list(4);
    if (args[0]->kind != Kind::kStorage || tensors.size() > kMaxValues / 10) damaged();
    tensors.push_back({value, args[0]->text, storages.at(args[0]->text), args[1]->whole(),
                       extents_in(*args[2]), extents_in(*args[3])});
  } else if (name != "_reconstruct") {  // Its content arrives with the BUILD opcode.
    damaged();
  }
  return value;
}

void Unpickler::set_state(PickleValue& value, const PickleValue& state) {
  if (value.kind == Kind::kType) value.number = state.list(2)[1]->text == ">" ? 1 : 0;
  if (value.kind != Kind::kNone) return;
  const auto& parts = state.list(5);
  fill(value, *parts[2], extents_in(*parts[1]), *parts[4], parts[3]->number != 0);
}

PickleValue* Unpickler::storage(const PickleValue& id) {
  const auto& parts = id.list(3);
  const auto type = storage_types().find(parts[1]->text);
  if (type == storage_types().end() || parts[2]->text.size() > 100) damaged();
  storages.emplace(parts[2]->text, ScalarType{type->second});
  return make(Kind::kStorage, 0, parts[2]->text);
}

/// Protocol 2 has no bytes type, and stores bytes as a Latin-1 string encoded in UTF-8.
std::string_view Unpickler::latin1(std::string_view utf8) {
  if (utf8.size() > decode_budget_) damaged();
  decode_budget_ -= utf8.size();
  std::string& bytes = pickle_.decoded_.emplace_back();
  for (size_t i = 0; i < utf8.size(); ++i) {
    const bool is_pair = (utf8[i] & 0x80) != 0 && i + 1 < utf8.size();
    bytes += is_pair ? static_cast<char>((utf8[i] & 3) << 6 | (utf8[i + 1] & 0x3F)) : utf8[i];
    if (is_pair) ++i;
  }
  return bytes;
}

PickleValue* Unpickler::make(Kind kind, double number, std::string_view text) {
  if (pickle_.values_.size() >= kMaxValues)
    throw Error("its pickle has over {} values, which is the limit", kMaxValues);
  return &pickle_.values_.emplace_back(PickleValue{kind, number, text});
}

PickleValue* Unpickler::pop() { return pop_from(stack_.size() - 1)[0]; }

std::vector<PickleValue*> Unpickler::pop_from(size_t first) {
  if (first > stack_.size()) damaged();
  std::vector<PickleValue*> items(stack_.begin() + static_cast<ptrdiff_t>(first), stack_.end());
  stack_.resize(first);
  return items;
}

std::vector<PickleValue*> Unpickler::pop_marked() {
  if (marks_.empty()) damaged();
  const size_t first = marks_.back();
  marks_.pop_back();
  return pop_from(first);
}

void Unpickler::extend(Kind kind, const std::vector<PickleValue*>& items) {
  if (stack_.empty() || stack_.back()->kind != kind) damaged();
  stack_.back()->items.insert(stack_.back()->items.end(), items.begin(), items.end());
}

std::string_view Unpickler::take(uint64_t size) {
  if (size > rest_.size()) throw Error("it ends within its pickle: is it cut short?");
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

std::string_view Unpickler::take_line() {
  const std::string_view line = take(rest_.find('\n'));
  take(1);
  return line;
}

template <typename Number>
Number Unpickler::take() {
  return get<Number>(take(sizeof(Number)), 0);
}

}  // namespace pointveil::io
