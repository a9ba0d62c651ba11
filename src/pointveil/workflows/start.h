#pragma once

#include "pointveil/run/pretrained.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

/// The run that a fine-tuning asks for, before its data is read. `from` may be null.
Config finetuning_config(const FinetuneRequest& request, const Pretrained* from, Monitor& monitor);

}  // namespace pointveil
