#pragma once

#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/pretrained.h"

// The two halves of `probe`. Each returns the scores of the encoder and of its untrained twin.

namespace pointveil {

Json probe_shapes(const SavedModel& model, const ProbeRequest& request, Monitor& monitor);
Json probe_points(const Pretrained& model, const ProbeRequest& request, Monitor& monitor);

}  // namespace pointveil
