#pragma once

#include <algorithm>
#include <functional>
#include <vector>

// Operations on whole containers, most of which the standard library has only from C++23 on.

namespace pointveil {

bool contains(const auto& items, const auto& value) {
  return std::ranges::find(items, value) != std::ranges::end(items);
}

/// Returns the value of `key` in `map`, or `fallback` if it has none.
template <typename Map>
Map::mapped_type find_or(const Map& map, const typename Map::key_type& key,
                         const typename Map::mapped_type& fallback) {
  const auto entry = map.find(key);
  return entry == map.end() ? fallback : entry->second;
}

template <typename T>
void append(std::vector<T>& items, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(items));
}

/// Returns `project(item)` for each item, in order. `project` may point to a member.
auto transformed(const auto& items, const auto& project) {
  std::vector<std::decay_t<decltype(std::invoke(project, *items.begin()))>> results;
  for (const auto& item : items) results.push_back(std::invoke(project, item));
  return results;
}

/// Returns the items for which `keep` is true, in order.
template <typename T>
std::vector<T> filtered(const std::vector<T>& items, const auto& keep) {
  std::vector<T> kept;
  std::ranges::copy_if(items, std::back_inserter(kept), keep);
  return kept;
}

}  // namespace pointveil
