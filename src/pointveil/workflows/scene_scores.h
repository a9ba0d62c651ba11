#pragma once

#include "pointveil/workflows/commands.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {

/// What `evaluate` says of a model of points on `request.data`.
Json score_scenes(SceneModel& model, const EvaluateRequest& request, Monitor& monitor);

}  // namespace pointveil
