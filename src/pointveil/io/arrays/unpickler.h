#pragma once

#include <unordered_map>

#include "pointveil/io/arrays/pickle.h"

namespace pointveil::io {

/// The stack machine of pickle protocols 2 to 5, without the ability to call arbitrary functions.
class Unpickler {
 public:
  /// The values that it builds are stored in `pickle`.
  Unpickler(Pickle& pickle, size_t input_size) : pickle_(pickle), decode_budget_(input_size) {}

  /// Reads one pickle, and removes it from the front of `bytes`.
  PickleValue* run(std::string_view& bytes);

  /// A tensor whose values lie outside the pickle, in the storage that has this key.
  struct Pending {
    PickleValue* value;
    std::string_view key;
    ScalarType type;
    int64_t offset;                       ///< It is in elements.
    std::vector<int64_t> shape, strides;  ///< The strides are in elements too.
  };
  std::vector<Pending> tensors;
  std::map<std::string_view, ScalarType> storages;

 private:
  using Kind = PickleValue::Kind;

  bool push_plain(char code);
  bool change_stack(char code);
  bool build_object(char code);

  PickleValue* callable(std::string_view module, std::string_view name);
  PickleValue* call(const PickleValue& callee, const PickleValue& arguments);
  void set_state(PickleValue& value, const PickleValue& state);
  PickleValue* storage(const PickleValue& id);
  std::string_view latin1(std::string_view utf8);

  PickleValue* make(Kind kind, double number = 0, std::string_view text = {});
  PickleValue* pop();
  std::vector<PickleValue*> pop_from(size_t first);
  std::vector<PickleValue*> pop_marked();
  void extend(Kind kind, const std::vector<PickleValue*>& items);
  std::string_view take(uint64_t size);
  std::string_view take_line();
  template <typename Number>
  Number take();

  Pickle& pickle_;
  size_t decode_budget_;  ///< The number of bytes that `latin1` may still decode.
  std::string_view rest_;
  std::vector<PickleValue*> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<uint32_t, PickleValue*> memo_;
};

}  // namespace pointveil::io
