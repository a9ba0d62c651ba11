#pragma once

#include <unordered_map>

#include "pointveil/io/arrays/pickle.h"

namespace pointveil::io {

/// The stack machine that pickle protocols 2 to 5 describe, without its power to call anything.
class Unpickler {
 public:
  /// Its values go into `pickle`.
  Unpickler(Pickle& pickle, size_t input_size) : pickle_(pickle), budget_(input_size) {}

  /// Reads one pickle from the front of `bytes`, and cuts it off.
  Pickled* run(std::string_view& bytes);

  /// A tensor whose values lie outside the pickle, in the storage that has this key.
  struct Pending {
    Pickled* value;
    std::string_view key;
    ScalarType type;
    int64_t offset;                       ///< in elements, ...
    std::vector<int64_t> shape, strides;  ///< ... as these strides are
  };
  std::vector<Pending> tensors;
  std::map<std::string_view, ScalarType> storages;

 private:
  using Kind = Pickled::Kind;

  bool push_plain(char code);
  bool change_stack(char code);
  bool build_object(char code);

  Pickled* callable(std::string_view module, std::string_view name);
  Pickled* call(const Pickled& callee, const Pickled& arguments);
  void set_state(Pickled& value, const Pickled& state);
  Pickled* storage(const Pickled& id);
  std::string_view latin1(std::string_view utf8);

  Pickled* make(Kind kind, double number = 0, std::string_view text = {});
  Pickled* pop();
  std::vector<Pickled*> pop_from(size_t first);
  std::vector<Pickled*> pop_marked();
  void extend(Kind kind, const std::vector<Pickled*>& items);
  std::string_view take(uint64_t size);
  std::string_view take_line();
  template <typename Number>
  Number take();

  Pickle& pickle_;
  size_t budget_;  ///< of bytes that may still be decoded
  std::string_view rest_;
  std::vector<Pickled*> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<uint32_t, Pickled*> memo_;
};

}  // namespace pointveil::io
