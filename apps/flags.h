// The flags that several commands share. Each function adds some, which fill what it is given.
#pragma once

#include <CLI/CLI.hpp>

#include "pointveil/workflows/commands.h"

namespace pointveil::app {

inline constexpr const char* kDataHelp =
    "A folder, a file, or demo:shapes, demo:rooms or demo:streets (synthetic)";
inline constexpr const char* kRunHelp = "A run's folder, or its model.safetensors";

void add_compute(CLI::App& command, Compute& compute);
void add_size(CLI::App& command, RecipeChoice& recipe);
void add_changes(CLI::App& command, RecipeChoice& recipe);
void add_codes(CLI::App& command, const std::string& flag, std::vector<std::string>& codes,
               const std::string& help);
void add_reading(CLI::App& command, data::ReadOptions& reading);
void add_training(CLI::App& command, TrainRequest& request,
                  const std::string& out_help = "The run's folder");
void add_finetuning(CLI::App& command, FinetuneRequest& request);
void add_labels(CLI::App& command, std::string& labels);
void add_passes(CLI::App& command, inference::Tiling& tiling, int64_t& votes);

}  // namespace pointveil::app
