#pragma once

#include "pointveil/run/pretrained.h"
#include "pointveil/workflows/commands.h"

// What the commands that begin a run have in common.

namespace pointveil {

/// Loads the run of `--from` for a training in `out`, or returns nothing if `from` is empty.
std::optional<Pretrained> load_source(const Path& from, const Path& out, Monitor& monitor);

/// A run of the recipe that the request names, or else of `fallback`, with a note that it is for
/// `purpose`. `from` is the pre-trained run whose settings it inherits, or null.
RunConfig new_config(const std::string& command, const TrainRequest& request,
                     const std::string& fallback, const std::string& purpose,
                     const Pretrained* from, Monitor& monitor);

/// The run that a fine-tuning asks for, before its data is read. `from` may be null. `defaults`
/// replace the task's own default recipes.
RunConfig finetuning_config(const FinetuneRequest& request, const Pretrained* from,
                            Monitor& monitor,
                            const std::optional<TaskSpec::Recipes>& defaults = {});

/// Reads the data, and trains or resumes `config` in the request's folder.
Json start_run(const TrainRequest& request, RunConfig config, Monitor& monitor);

}  // namespace pointveil
