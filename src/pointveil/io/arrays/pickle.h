#pragma once

#include <deque>
#include <optional>

#include "pointveil/io/arrays/array.h"

namespace pointveil::io {

/// A value of a pickle. It may refer to itself, so nothing may walk it without a bound.
struct Pickled {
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
  double number = 0;            ///< also the letters in each of an array's texts, which are UTF-32
  std::string_view text;        ///< also bytes, and the name of a type or a callable
  std::vector<Pickled*> items;  ///< of a list or a tuple; of a dictionary, keys and values in turns
  std::unique_ptr<Array> array;
  const Pickled* more = nullptr;  ///< the list behind an array of objects

  // Each is an error if the value is of another kind.
  const std::vector<Pickled*>& list(size_t least = 0) const;
  const Array& numbers() const;
  /// Of an array or a list of text, or of any array that is empty.
  /// Letters beyond ASCII in an array become "?".
  std::vector<std::string> texts() const;
  /// Of a number, or of an array that holds one.
  int64_t whole() const;
  /// The entries of a dictionary whose keys are text.
  std::map<std::string, const Pickled*> entries() const;
};

/// The data in a pickle, or in what torch.save wrote: lists, tuples, dictionaries, numbers, text,
/// NumPy arrays and tensors. Nothing that it names is run: a few names are known to build those,
/// and any other is an error. `bytes` must outlive this. Errors give the cause alone.
class Pickle {
 public:
  explicit Pickle(std::string_view bytes);

  const Pickled& root() const { return *root_; }

 private:
  friend class Unpickler;

  std::deque<Pickled> values_;
  std::deque<std::string> decoded_;
  const Pickled* root_ = nullptr;
};

}  // namespace pointveil::io
