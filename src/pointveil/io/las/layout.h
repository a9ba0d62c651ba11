#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pointveil/core/point_cloud.h"
#include "pointveil/io/las/header.h"

namespace pointveil::io::las {

/// A variable-length record (VLR), or an extended one (EVLR).
struct Record {
  static constexpr size_t kExtendedHeader = 60;

  std::string_view user;
  uint16_t id = 0;
  std::string_view data;
  std::string_view whole;  ///< The header and the payload.

  bool is_laszip() const { return user == kLaszipUser && id == kLaszipId; }
  bool is_extra_bytes() const { return user == "LASF_Spec" && id == 4; }
  bool is_copc() const { return user == "copc"; }
};

/// One field of a point's extra bytes.
struct ExtraField {
  static constexpr size_t kDescriptorSize = 192;
  enum Type : uint8_t { kUndocumented = 0, kUint8 = 1, kInt32 = 6, kFloat32 = 9 };
  enum Option : uint8_t { kHasNoData = 1, kHasRange = 6, kHasScale = 8, kHasOffset = 16 };

  /// The data types 1 to 10. Types 11 to 20 are pairs of these, and 21 to 30 are triples.
  static constexpr std::array kTypes{at::kByte, at::kChar,   at::kUInt16, at::kShort, at::kUInt32,
                                     at::kInt,  at::kUInt64, at::kLong,   at::kFloat, at::kDouble};

  std::string_view name;
  std::string_view description;
  size_t size = 0;
  std::string_view descriptor;
};

/// The parsed structure of a LAS or LAZ file, as views into its bytes, which must outlive this.
struct Layout {
  explicit Layout(std::string_view file);

  std::string_view bytes;
  std::string_view header;
  std::vector<Record> records;
  std::string_view padding;  ///< The bytes between the VLRs and the points.
  size_t points_at = 0;
  std::string_view tail;  ///< The EVLRs and waveforms that follow the points.
  std::vector<Record> extended_records;

  int format = 0;
  bool compressed = false;
  size_t point_size = 0;
  uint64_t points = 0;
  Vec3 scales{}, offsets{};
  std::vector<ExtraField> extra_fields;

  /// Point formats 0 to 5 have five bits of class and three flags in a byte. The others have eight
  /// bits.
  bool is_legacy() const { return format < 6; }
  size_t class_at() const { return is_legacy() ? 15 : 16; }
  int max_class() const { return is_legacy() ? 31 : 255; }
  std::optional<size_t> colour_at() const;
  size_t standard_size() const;
  bool has(EncodingBit bit) const { return (get<uint16_t>(header, kGlobalEncoding) & bit) != 0; }

  /// Returns the first VLR or EVLR that satisfies `predicate`, or null.
  template <typename Wanted>
  const Record* find(const Wanted& predicate) const {
    for (const auto* list : {&records, &extended_records}) {
      const auto match = std::ranges::find_if(*list, predicate);
      if (match != list->end()) return &*match;
    }
    return nullptr;
  }

  /// Returns the header's 64-bit `field`, or 0 if this version of LAS does not have it.
  uint64_t versioned_field(HeaderField field) const;

  /// Throws because the file holds `held` points, which is more than its header states.
  [[noreturn]] void refuse_uncounted(uint64_t held) const;
};

}  // namespace pointveil::io::las
