#pragma once

#include <vector>

#include "pointveil/data/index/dataset_index.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

inline constexpr std::string_view kDemoRooms = "demo:rooms";

ClassNames demo_room_classes();

/// Synthetic, labelled rooms: a floor, walls and 4 to 10 pieces of furniture at any yaw, each with
/// its box, and clutter. Only what three scanners see is kept, with 1 cm of noise. Colours are
/// random, so they do not give a class away. The splits share no room.
std::vector<ScanSource> demo_rooms(Split split);

}  // namespace pointveil::data
