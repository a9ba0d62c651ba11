#pragma once

#include "pointveil/core/json.h"
#include "pointveil/inference/output_paths.h"
#include "pointveil/inference/predictor.h"

namespace pointveil::inference {

/// The files that `predict` is to label. The members are those of `PredictRequest`.
struct FileRequest {
  std::vector<std::string> inputs;
  Path out;
  std::string format;
  std::vector<std::string> keep, unlabelled;
  std::string category;
  bool overwrite = false;
};

/// Labels the files of a request and writes the outputs. It returns what `predict --json` prints.
using Writer = std::function<Json(Predictor&, const FileRequest&, Monitor&)>;

/// The failure to read an input, which `--skip-bad` passes over. Its message names the file.
class UnreadableInput : public Error {
 public:
  using Error::Error;
};

/// Runs `read`, and turns its failure into an `UnreadableInput`.
void read_input(const Path& path, const std::function<void()>& read);

/// Runs one job for each output file, and is the one place for these rules:
///
/// - Ranks take the jobs in turn.
/// - Each output is stamped with a hash of the model, the options and the input. A job whose output
///   has that stamp is skipped, and one with another file in its way fails.
/// - A job that fails is listed, and does not stop the others.
/// - An input that changes while it is in use gets no output.
class FileJobs {
 public:
  struct Job : InputAndOutput {
    size_t argument = 0;  ///< the index of the request's input that it is in
    std::string detail;   ///< whatever else decides the output, such as a shape's class
    std::string stamp;
    bool is_pending = false;
    uint64_t version = current_version();  ///< of the input, from before it was read

    uint64_t current_version() const;
    /// Runs `write`, which writes the output. An input is read more than once, so one that was
    /// replaced meanwhile is an error: its labels would belong to other points.
    void write_unless_changed(const std::function<void()>& write) const;
  };

  /// Makes a job for each file of `sets`, which list the request's inputs in order.
  template <typename Set>
  FileJobs(const Predictor& predictor, const FileRequest& request, const std::vector<Set>& sets,
           const ExtensionRule& extension_for, Monitor& monitor)
      : predictor_(predictor), request_(request), monitor_(monitor) {
    for (size_t i = 0; i < sets.size(); ++i) add(i, sets[i], extension_for);
    refuse_clashes({jobs.begin(), jobs.end()});
  }

  /// Decides which of this rank's jobs are pending. `options` describes those that affect outputs.
  /// `check` takes a job's index, and throws if the job is bound to fail. All ranks call this.
  void plan(const std::string& options, const std::function<void(size_t)>& check);

  /// Runs `write` for each pending job, with progress shown as `stage` unless that is empty. It
  /// returns the job's row of "per_file", and the result has the total of each of `counts`.
  Json run(const std::string& stage, const std::vector<std::string>& counts,
           const std::function<Json(size_t)>& write);

  void warn(std::span<const std::string> warnings) { add_warnings(warnings_, warnings); }
  /// Warns of what the format of `job`'s output could not hold.
  void warn_of_losses(const Job& job, const std::vector<std::string>& losses);

  std::vector<Job> jobs;

 private:
  void add(size_t argument, const data::DatasetIndex& index, const ExtensionRule& extension_for);
  /// Runs `work`, and lists its failure. The failure of a lone job is thrown.
  void attempt(const std::function<void()>& work);

  const Predictor& predictor_;
  const FileRequest& request_;
  Monitor& monitor_;
  int64_t skipped_ = 0;
  std::vector<std::string> warnings_, failures_, unreadable_;
};

}  // namespace pointveil::inference
