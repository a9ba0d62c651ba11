#include "pointveil/inference/file_jobs.h"

#include "pointveil/core/context.h"
#include "pointveil/core/hash.h"
#include "pointveil/data/cache/cache.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/io/stamp.h"

namespace pointveil::inference {
namespace {

/// Whether the output is already what the job would write. Any other file there is an error.
bool is_finished(const FileJobs::Job& job) {
  if (!exists(job.output)) return false;
  if (io::stamp_of(job.output) == job.stamp) return true;
  throw UsageError(
      "{} exists, but is damaged, edited, or from another model, input or options. Delete it to "
      "make it again. --overwrite replaces every output, including any that you corrected",
      job.output.string());
}

}  // namespace

uint64_t FileJobs::Job::current_version() const {
  return data::CacheKey::of(input.files(), "").stamp;
}

void FileJobs::Job::write_unless_changed(const std::function<void()>& write) const {
  about(input.path, [&] {
    if (current_version() != version)
      throw Error("it was changed while it was in use: run this again");
    write();
    if (current_version() == version) return;
    std::filesystem::remove(output);
    throw Error("it was changed while its output was written: run this again");
  });
}

void read_input(const Path& path, const std::function<void()>& read) {
  if (const std::string cause = data::catch_file_error(path, read); !cause.empty())
    throw UnreadableInput("{}", cause);
}

void FileJobs::add(size_t argument, const data::DatasetIndex& index,
                   const ExtensionRule& extension_for) {
  const Path input = request_.inputs[argument];
  if (std::filesystem::is_directory(input)) index.report_notes(monitor_);
  for (const InputAndOutput& pair :
       pair_with_outputs(input, index, request_.inputs.size() == 1, request_.out, extension_for))
    jobs.push_back({pair, argument});
}

void FileJobs::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const JobError&) {
    throw;
  } catch (const UnreadableInput& cause) {
    if (jobs.size() == 1) throw;
    unreadable_.emplace_back(cause.what());
  } catch (const Error& cause) {
    if (jobs.size() == 1) throw;
    failures_.emplace_back(cause.what());
  } catch (const std::filesystem::filesystem_error& cause) {
    if (jobs.size() == 1) throw;
    failures_.push_back(fmt::format("{}: {}", cause.path1().string(), cause.code().message()));
  }
}

void FileJobs::plan(const std::string& options, const std::function<void(size_t)>& check) {
  Collective& ranks = *context().collective;
  const uint64_t settings =
      hash_combine(hash_of(predictor_.model().task->weights()), hash_text(options));
  std::map<Path, uint64_t> contents;  // an array of shapes is the input of many jobs
  for (int64_t i = ranks.rank(); i < std::ssize(jobs); i += ranks.size()) {
    monitor_.show_or_stop({"checking", i, std::ssize(jobs)});
    Job& job = jobs[i];
    attempt([&] {
      uint64_t content = job.detail.empty() ? 0 : hash_text(job.detail);
      read_input(job.input.path, [&] {
        for (const Path& file : job.input.files()) {
          if (!contents.contains(file)) contents[file] = hash_text(MappedFile(file).bytes());
          content += contents[file];
        }
      });
      check(i);
      job.stamp = fmt::format("{:016x}", hash_combine(settings, content));
      job.is_pending = request_.overwrite || !is_finished(job);
      skipped_ += job.is_pending ? 0 : 1;
    });
  }
  ranks.barrier();  // no rank may write while another still looks
  monitor_.show({"checking", std::ssize(jobs), std::ssize(jobs)});
}

Json FileJobs::run(const std::string& stage, const std::vector<std::string>& counts,
                   const std::function<Json(size_t)>& write) {
  Progress progress{stage, 0, std::ranges::count_if(jobs, &Job::is_pending)};
  Json rows = Json::array();
  std::set<Path> outputs;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const Job& job = jobs[i];
    if (!job.is_pending) continue;
    if (!stage.empty()) monitor_.show_or_stop(progress);
    ++progress.done;
    attempt([&] {
      AtomicFile{with_parent_folders(job.output)}.write({});  // an unwritable folder fails early
      Json row{{"output", job.output.string()}};
      row.update(write(i));
      rows.push_back(row);
      outputs.insert(job.output);
    });
  }
  if (!stage.empty()) monitor_.show(progress);
  AtomicFile::remove_drafts_of(outputs);
  context().collective->barrier();

  const bool any_is_done = context().collective->total(std::ssize(rows) + skipped_) > 0;
  const bool may_skip = any_is_done && predictor_.options().reading.skip_bad;
  for (const std::string& cause : unreadable_)
    may_skip ? monitor_.skip(cause) : failures_.push_back(cause);
  Json result{{"files", rows.size()}, {"skipped", skipped_}};
  for (const std::string& key : counts) {
    int64_t total = 0;
    for (const Json& row : rows) total += row[key].get<int64_t>();
    result[key] = total;
  }
  result.update({{"per_file", rows}, {"warnings", warnings_}, {"failures", failures_}});
  return merged_over_ranks(result);
}

void FileJobs::warn_of_losses(const Job& job, const std::vector<std::string>& losses) {
  for (const std::string& loss : losses)
    warn({{fmt::format("{}: {}.", job.output.string(), loss)}});
}

}  // namespace pointveil::inference
