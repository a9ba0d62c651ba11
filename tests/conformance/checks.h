#pragma once

#include "conformance/tiny_run.h"

// What every task and encoder must do. Each function reports its failures to GoogleTest.

namespace pointveil::test {

/// The gradient by the reference ops matches central differences along random directions.
void check_finite_differences(const TinyRun& run);

// These compare the loss, the gradient and the buffers after one step with those of a plain step.

void check_reference_ops(const TinyRun& run);
void check_gradient_checkpointing(const TinyRun& run);
void check_two_ranks(const TinyRun& run);
void check_step_on_gpu(const TinyRun& run, at::Device gpu);

/// A run that is stopped halfway and resumed ends in exactly the state of one that is not.
void check_exact_resume(const TinyRun& run);

/// A trained model in memory and its file give exactly the same losses, features and predictions.
void check_save_and_load(const TinyRun& run);

/// The commands train the model and, if it is for a downstream task, evaluate it. `Model` runs it.
void check_commands(const TinyRun& run, const Compute& compute);

}  // namespace pointveil::test
