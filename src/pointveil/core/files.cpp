#include "pointveil/core/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <map>
#include <random>
#include <system_error>

#include "pointveil/core/error.h"
#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"

namespace pointveil {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

/// The process that writes a draft. It is recorded in the draft's name, because some file systems
/// have no locks, or locks that other hosts do not see.
struct DraftWriter {
  pid_t process = 0;
  std::string host;  ///< a hash of its name

  static DraftWriter current() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return {::getpid(), fmt::format("{:06x}", hash_text(name.data()) >> 40)};
  }

  /// "PROCESS-HOST-RANDOM". The last part tells apart threads, and containers on one host.
  std::string new_tag() const {
    return fmt::format("{}-{}-{:06x}", process, host, std::random_device()() >> 8);
  }

  /// Parses the tag in a draft's name. A tag without a host is taken to be from this host.
  static DraftWriter of(const Path& draft) {
    const std::string tag = draft.stem().extension().string();
    const size_t first = tag.find('-');
    if (tag.empty()) return {0, current().host};
    return {number_in<pid_t>(tag.substr(1, first - 1)).value_or(0),
            first == std::string::npos ? current().host
                                       : tag.substr(first + 1, tag.rfind('-') - first - 1)};
  }

  bool is_running_here() const {
    return process > 0 && (::kill(process, 0) == 0 || errno == EPERM);
  }
};

bool is_abandoned_draft(const Path& path) try {
  if (!AtomicFile::is_draft(path)) return false;
  const File draft(path, O_RDWR);
  const LockResult lock = draft.try_lock();
  if (lock == LockResult::kHeldByAnother) return false;
  const DraftWriter writer = DraftWriter::of(path);
  if (writer.host != DraftWriter::current().host) {
    // Another host's lock may not be visible here, but a live job writes without long pauses.
    const auto idle = std::filesystem::file_time_type::clock::now() - last_write_time(path);
    return idle > std::chrono::minutes(lock == LockResult::kTaken ? 1 : 60);
  }
  // An empty draft may be so new that its writer has yet to lock it.
  return (lock == LockResult::kTaken && draft.size() > 0) || !writer.is_running_here();
} catch (const std::runtime_error&) {
  return false;  // it was committed or removed meanwhile, or it is another user's
}

void remove_if_abandoned_draft(const Path& path) {
  if (is_abandoned_draft(path)) ::unlink(path.c_str());
}

}  // namespace

File::File(const Path& path, int flags, const Path& shown_as)
    : shown_as_(shown_as.empty() ? path : shown_as),
      descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail((flags & O_ACCMODE) == O_RDONLY ? "open" : "write");
}

File::~File() { ::close(descriptor_); }

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail("write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

std::string File::read(size_t at, size_t size) const {
  std::string bytes(size, '\0');
  size_t done = 0;
  for (ssize_t count = -1; done < size && count != 0; done += std::max<ssize_t>(count, 0)) {
    count = ::pread(descriptor_, &bytes[done], size - done, static_cast<off_t>(at + done));
    if (count < 0 && errno != EINTR) fail("read");
  }
  bytes.resize(done);
  return bytes;
}

size_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode))
    throw Error("cannot open {}: it is not a regular file", shown_as_.string());
  return status.st_size;
}

void File::sync() const {
  // EINVAL: this file system has no such step for folders.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

LockResult File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return LockResult::kTaken;
  // File systems say that they cannot lock in many ways: ENOSYS, ENOLCK, EOPNOTSUPP and more.
  return errno == EWOULDBLOCK ? LockResult::kHeldByAnother : LockResult::kUnsupported;
}

void File::fail(std::string_view action) const {
  throw Error("cannot {} {}: {}", action, shown_as_.string(), last_error());
}

AtomicFile::AtomicFile(Path path)
    : path_(std::move(path)),
      draft_path_(fmt::format("{}.{}{}", path_.string(), DraftWriter::current().new_tag(),
                              kDraftExtension)),
      draft_(draft_path_, O_WRONLY | O_CREAT | O_TRUNC, path_) {
  draft_.try_lock();  // tells other jobs that the draft is in use
}

AtomicFile::~AtomicFile() { ::unlink(draft_path_.c_str()); }

void AtomicFile::overwrite(size_t at, std::string_view bytes) const {
  ::lseek(draft_.descriptor(), static_cast<off_t>(at), SEEK_SET);
  draft_.write(bytes);
  ::lseek(draft_.descriptor(), 0, SEEK_END);
}

void AtomicFile::commit(const std::function<void(const Path&)>& finish) {
  draft_.sync();
  if (finish) finish(draft_path_);
  if (::rename(draft_path_.c_str(), path_.c_str()) != 0) {
    throw Error("cannot write {}: {}", path_.string(), last_error());
  }
  File(std::filesystem::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void AtomicFile::remove_drafts_of(const std::set<Path>& paths) {
  std::map<Path, std::set<Path>> names;
  for (const Path& path : paths) names[absolute(path).parent_path()].insert(path.filename());
  for (const auto& [folder, wanted] : names) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (wanted.contains(entry.path().stem().stem())) remove_if_abandoned_draft(entry);
    }
  }
}

void AtomicFile::remove_drafts_in(const Path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    remove_if_abandoned_draft(entry);
}

void write_atomically(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

// O_NONBLOCK, so that opening a named pipe does not hang.
MappedFile::MappedFile(const Path& path) : MappedFile(File(path, O_RDONLY | O_NONBLOCK)) {}

MappedFile::MappedFile(const File& file, bool editable) {
  const size_t size = file.size();
  if (size == 0) return;
  start_ = ::mmap(nullptr, size, PROT_READ | (editable ? PROT_WRITE : 0),
                  editable ? MAP_SHARED : MAP_PRIVATE, file.descriptor(), 0);
  if (start_ == MAP_FAILED) file.fail("open");
  size_ = size;
}

void MappedFile::release() const {
  if (size_ > 0) ::madvise(start_, size_, MADV_DONTNEED);
}

MappedFile::~MappedFile() {
  if (size_ > 0) ::munmap(start_, size_);
}

}  // namespace pointveil
