#include "pointveil/data/read_failures.h"

#include <ATen/Parallel.h>

#include "pointveil/core/text.h"
#include "pointveil/data/cache/cache.h"

namespace pointveil::data {

void ReadEstimate::announce(Monitor& monitor) const {
  const double time =
      seconds / static_cast<double>(std::clamp<int64_t>(files, 1, at::get_num_threads()));
  if (time < 2 && bytes < 100e6) return;
  std::string text = fmt::format(
      "Reading {} files takes roughly {}", files,
      time < 100 ? fmt::format("{:.0f} s", std::ceil(time)) : fmt::format("{:.0f} min", time / 60));
  if (bytes > 0) {
    const Path folder = cache_folder();
    text += fmt::format(", and {} in {}, which has {} free", size_text(bytes), folder.string(),
                        size_text(static_cast<double>(space(folder).available)));
  }
  if (const auto cap = static_cast<double>(cache_cap()); bytes > cap)
    text +=
        fmt::format(". Only {} of that is kept for later runs: POINTVEIL_CACHE_GB raises the limit",
                    size_text(cap));
  monitor.note(text + ".");
}

std::string catch_file_error(const Path& path, const std::function<void()>& work) {
  try {
    about(path, work);
    return {};
  } catch (const JobError&) {
    throw;
  } catch (const Error& cause) {
    return cause.what();
  } catch (const std::bad_alloc&) {
    return path.string() + ": it does not fit in memory";
  }
}

void throw_or_skip(std::span<const std::string> failures, bool skip_bad, Monitor& monitor) {
  std::vector<std::string> causes;
  std::ranges::remove_copy(failures, std::back_inserter(causes), "");
  if (causes.empty()) return;
  if (failures.size() == 1) throw Error("{}", causes.front());
  const bool none_left = causes.size() == failures.size();
  if (!skip_bad || none_left) {
    throw Error("{} of the {} files cannot be read{}:\n  {}", causes.size(), failures.size(),
                none_left ? "" : ". Fix or move them, or add --skip-bad",
                fmt::join(causes, "\n  "));
  }
  for (const std::string& cause : causes) monitor.skip(cause);
}

void FileNotes::add(const Path& path, const std::string& note) {
  constexpr size_t kMaxNotes = 10;
  if (++count_ <= kMaxNotes) notes_.push_back(fmt::format("{}: {}.", path.string(), note));
}

void FileNotes::add_not_finite(const Path& path, int64_t points) {
  if (points > 0) add(path, fmt::format("left out {} points that are not finite", points));
}

void FileNotes::send_to(Monitor& monitor) const {
  for (const std::string& note : notes_) monitor.note(note);
  if (const size_t omitted = count_ - notes_.size(); omitted > 0)
    monitor.note(fmt::format("{} more notes are not shown: see 'pointveil info FILE'.", omitted));
}

}  // namespace pointveil::data
