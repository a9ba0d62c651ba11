#pragma once

#include "pointveil/workflows/reproduce/paper_table.h"

namespace pointveil {

/// A stage of a table, with its data and the caller's changes: all that is needed to run it.
class Experiment {
 public:
  /// `before` is the pre-training that it begins from, or null. It and `request` must outlive this.
  Experiment(const TableStage& stage, std::string data, const Experiment* before,
             const ReproduceRequest& request);

  /// A key that is equal exactly for experiments that must give the same result.
  std::string identity() const;

  /// Describes its settings, cost and state. It reads no points.
  Json plan() const;

  /// Trains and scores, as far as that has not been done. `from` is the run that `before` gave.
  /// The result is that of its last command. All ranks call it.
  Json run(const Path& from, Monitor& monitor) const;

  /// The name of its run folder: the recipe, and a hash of the settings and the version.
  const std::string& name() const { return name_; }

 private:
  bool trains() const { return stage_.command == "pretrain" || stage_.command == "finetune"; }
  std::string state() const;
  Json score(const Path& run, Monitor& monitor) const;
  Json cached_score(const Path& run, Monitor& monitor) const;

  TableStage stage_;
  const Experiment* before_;
  const ReproduceRequest& request_;
  FinetuneRequest training_;
  std::string name_;
};

}  // namespace pointveil
