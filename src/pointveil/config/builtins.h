#pragma once

#include "pointveil/config/registry.h"

namespace pointveil {

/// The components that come with the library. The first task and the first encoder of each kind of
/// data are the defaults of a recipe that names none.
std::deque<EncoderSpec> builtin_encoders();
std::deque<TaskSpec> builtin_tasks();

}  // namespace pointveil
