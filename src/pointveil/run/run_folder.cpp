#include "pointveil/run/run_folder.h"

#include <fcntl.h>

#include "pointveil/core/error.h"
#include "pointveil/run/builtin_models.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLockName = ".lock";

}  // namespace

bool RunFolder::holds_run() const {
  if (!fs::is_regular_file(config_file())) return false;
  const MappedFile config(config_file());
  const auto mentions = [&](std::string_view key) {
    return config.bytes().find(key) != std::string_view::npos;
  };
  return fs::exists(path / kLockName) || (mentions("format:") && mentions("program:"));
}

RunConfig RunFolder::read_config() const {
  if (names_builtin_model(path))
    throw UsageError("{} is not a run's folder: to train it further, give it to finetune as --from",
                     path.string());
  if (!fs::exists(path)) throw UsageError("{}: there is no such run", path.string());
  if (!fs::exists(config_file())) {
    throw UsageError("{} is not a run: it has no config.yaml. Give the --out folder of a training",
                     path.string());
  }
  const MappedFile file(config_file());
  return about(config_file(), [&] { return RunConfig::parse(file.bytes()); });
}

void RunFolder::check_free_or_run() const {
  if (path.empty()) throw UsageError("--out needs the name of a folder");
  if (names_builtin_model(path))
    throw UsageError(
        "--out cannot begin with builtin:, which names the models that come with pointveil");
  const auto is_ours = [](const fs::directory_entry& entry) {
    return entry.path().filename() == kLockName || AtomicFile::is_draft(entry.path());
  };
  if (!fs::exists(path) || holds_run()) return;
  if (fs::is_directory(path) && std::ranges::all_of(fs::directory_iterator(path), is_ours)) return;
  throw UsageError("{} exists and is not a run: give --out a new or empty folder", path.string());
}

void RunLock::acquire(Monitor& monitor) {
  std::error_code failure;
  fs::create_directories(folder_.path, failure);
  if (failure) throw Error("cannot make {}: {}", folder_.path.string(), failure.message());

  lock_ = std::make_unique<File>(folder_.path / kLockName, O_RDWR | O_CREAT);
  const LockResult result = lock_->try_lock();
  if (result == LockResult::kHeldByAnother) {
    throw Error("another process is training {}: wait for it, stop it, or choose another --out",
                folder_.path.string());
  }
  if (result == LockResult::kUnsupported) {
    monitor.note(
        fmt::format("The file system of {} cannot lock files (flock), so the run goes on without a "
                    "lock. Do not start a second training in that folder.",
                    folder_.path.string()));
  }
  AtomicFile::remove_drafts_in(folder_.path);
}

void RunLock::move_run_aside(Monitor& monitor) {
  const Path from = fs::canonical(folder_.path);
  if (!fs::relative(fs::current_path(), from).string().starts_with("..")) {
    throw UsageError("cannot move {} aside from within it: change to another folder",
                     from.string());
  }
  Path aside;
  for (int n = 1; aside.empty() || fs::exists(fs::symlink_status(aside)); ++n) {
    aside = fmt::format("{}.old-{}", from.string(), n);
  }
  fs::rename(from, aside);
  fs::create_directory(from);
  monitor.note(fmt::format("Moved the old run to {}.", aside.string()));
  acquire(monitor);
}

}  // namespace pointveil
