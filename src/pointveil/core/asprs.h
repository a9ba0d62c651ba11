// The class codes of the ASPRS LAS standard that pointveil gives a meaning of its own.
#pragma once

#include <cstdint>

namespace pointveil::asprs {

inline constexpr int64_t kUnclassified = 1;
inline constexpr int64_t kGround = 2;
inline constexpr int64_t kLowVegetation = 3;
inline constexpr int64_t kMediumVegetation = 4;
inline constexpr int64_t kHighVegetation = 5;
inline constexpr int64_t kBuilding = 6;
inline constexpr int64_t kLowNoise = 7;

/// LAS gives no meaning to the codes from 23 to 31, and all its point formats can hold them.
inline constexpr int64_t kFirstUnused = 23;

}  // namespace pointveil::asprs
