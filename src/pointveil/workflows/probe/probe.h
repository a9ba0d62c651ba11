#pragma once

#include "pointveil/run/pretrained.h"
#include "pointveil/workflows/commands.h"

// The two halves of `probe`. Each returns the scores of the encoder and of its untrained twin.

namespace pointveil {

Json probe_shapes(const SavedModel& model, const ProbeRequest& request, Monitor& monitor);
Json probe_points(const Pretrained& model, const ProbeRequest& request, Monitor& monitor);

}  // namespace pointveil
