#pragma once

#include "pointveil/run/pretrained.h"
#include "pointveil/workflows/commands.h"

// The two halves of `probe`. Each returns the linear probe's scores on the pre-trained encoder and
// on an untrained control of the same architecture.

namespace pointveil {

Json probe_shapes(const SavedModel& model, const ProbeRequest& request, Monitor& monitor);
Json probe_points(const Pretrained& run, const ProbeRequest& request, Monitor& monitor);

}  // namespace pointveil
