#pragma once

#include <deque>
#include <optional>

#include "pointveil/io/arrays/array.h"

namespace pointveil::io {

/// A value in a pickle. It may refer to itself, so every traversal needs a bound.
struct PickleValue {
  enum class Kind : uint8_t {
    kNone,
    kNumber,
    kText,
    kList,
    kDictionary,
    kArray,
    kType,
    kCallable,
    kStorage,
    kTexts,
    kObjects
  };

  Kind kind = Kind::kNone;
  double number = 0;      ///< For a string array, the UTF-32 characters in each string.
  std::string_view text;  ///< It also holds bytes, or a dtype's or callable's name.
  /// A list's or tuple's items, or a dict's alternating keys and values.
  std::vector<PickleValue*> items;
  std::unique_ptr<Array> array;
  const PickleValue* objects = nullptr;  ///< The items of an object array, as a list.

  // Each accessor throws if the value is of another kind.
  const std::vector<PickleValue*>& list(size_t min_size = 0) const;
  const Array& numbers() const;
  /// Returns the strings of an array or a list, or none for an empty array of any type. In an
  /// array, characters outside ASCII become "?".
  std::vector<std::string> texts() const;
  /// Returns an integer, from a number or an array with one element.
  int64_t whole() const;
  /// Returns the entries of a dictionary that have string keys.
  std::map<std::string, const PickleValue*> entries() const;
};

/// The data in a pickle, or in a file from torch.save: lists, tuples, dictionaries, numbers,
/// strings, NumPy arrays and tensors. No code is run. The few callables that build these types are
/// on an allow-list and are emulated, and any other is an error. `bytes` must outlive this object.
/// Errors give the cause without the path.
class Pickle {
 public:
  explicit Pickle(std::string_view bytes);

  const PickleValue& root() const { return *root_; }

 private:
  friend class Unpickler;

  std::deque<PickleValue> values_;
  std::deque<std::string> decoded_;
  const PickleValue* root_ = nullptr;
};

}  // namespace pointveil::io
