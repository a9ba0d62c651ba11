#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pointveil/core/point_cloud.h"
#include "pointveil/io/las/header.h"

namespace pointveil::io::las {

/// A variable-length record, or an extended one.
struct Record {
  static constexpr size_t kExtendedHeader = 60;

  std::string_view user;
  uint16_t id = 0;
  std::string_view data;
  std::string_view whole;  ///< with its header

  bool is_laszip() const { return user == kLaszipUser && id == kLaszipId; }
  bool is_extra_bytes() const { return user == "LASF_Spec" && id == 4; }
  bool is_copc() const { return user == "copc"; }
};

/// One field of a point's extra bytes.
struct ExtraField {
  static constexpr size_t kDescriptorSize = 192;
  enum Type : uint8_t { kUndocumented = 0, kUint8 = 1, kInt32 = 6, kFloat32 = 9 };
  enum Option : uint8_t { kHasNoData = 1, kHasRange = 6, kHasScale = 8, kHasOffset = 16 };

  /// Of the types from 1 on. The next ten are pairs of these, and the ten after those triples.
  static constexpr std::array kTypes{at::kByte, at::kChar,   at::kUInt16, at::kShort, at::kUInt32,
                                     at::kInt,  at::kUInt64, at::kLong,   at::kFloat, at::kDouble};

  std::string_view name;
  std::string_view description;
  size_t size = 0;
  std::string_view descriptor;
};

/// Where everything is in the bytes of a LAS or LAZ file, which must outlive this.
struct Layout {
  explicit Layout(std::string_view file);

  std::string_view bytes;
  std::string_view header;
  std::vector<Record> records;
  std::string_view padding;  ///< between the records and the points
  size_t points_at = 0;
  std::string_view tail;  ///< what follows the points: extended records and waveforms
  std::vector<Record> extended_records;

  int format = 0;
  bool compressed = false;
  size_t point_size = 0;
  uint64_t points = 0;
  Vec3 scales{}, offsets{};
  std::vector<ExtraField> extra_fields;

  /// Formats 0 to 5 keep five bits of class beside three flags; the others keep eight.
  bool is_legacy() const { return format < 6; }
  size_t class_at() const { return is_legacy() ? 15 : 16; }
  int most_class() const { return is_legacy() ? 31 : 255; }
  std::optional<size_t> colour_at() const;
  size_t standard_size() const;
  bool has(EncodingBit bit) const { return (get<uint16_t>(header, kGlobalEncoding) & bit) != 0; }

  /// The first record, ordinary or extended, for which `wanted` holds.
  template <typename Wanted>
  const Record* find(const Wanted& wanted) const {
    for (const auto* list : {&records, &extended_records}) {
      const auto found = std::ranges::find_if(*list, wanted);
      if (found != list->end()) return &*found;
    }
    return nullptr;
  }

  /// The header's 64-bit `field`, or 0 if this version has none.
  uint64_t later_field(HeaderField field) const;

  /// Refuses the file for holding `held` points, which is more than its header counts.
  [[noreturn]] void refuse_uncounted(uint64_t held) const;
};

}  // namespace pointveil::io::las
