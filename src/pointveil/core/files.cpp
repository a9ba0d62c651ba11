#include "pointveil/core/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "pointveil/core/error.h"

namespace pointveil {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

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

void File::sync() const {
  // EINVAL: this file system has no such step for folders.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

bool File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock");
  return false;
}

void File::fail(std::string_view action) const {
  throw Error("cannot {} {}: {}", action, shown_as_.string(), last_error());
}

AtomicFile::AtomicFile(Path path)
    : path_(std::move(path)),
      draft_path_(fmt::format("{}.{}{}", path_.string(), ::getpid(), kDraftExtension)),
      draft_(draft_path_, O_WRONLY | O_CREAT | O_TRUNC, path_) {}

AtomicFile::~AtomicFile() { ::unlink(draft_path_.c_str()); }

void AtomicFile::overwrite(size_t at, std::string_view bytes) const {
  ::lseek(draft_.descriptor(), static_cast<off_t>(at), SEEK_SET);
  draft_.write(bytes);
  ::lseek(draft_.descriptor(), 0, SEEK_END);
}

void AtomicFile::commit() {
  draft_.sync();
  if (::rename(draft_path_.c_str(), path_.c_str()) != 0) {
    throw Error("cannot write {}: {}", path_.string(), last_error());
  }
  File(std::filesystem::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void AtomicFile::remove_drafts_of(const Path& path) {
  for (const auto& entry : std::filesystem::directory_iterator(absolute(path).parent_path())) {
    if (is_draft(entry) && entry.path().stem().stem() == path.filename()) remove(entry.path());
  }
}

void write_atomically(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

MappedFile::MappedFile(const Path& path) : path_(path) {
  const File file(path, O_RDONLY | O_NONBLOCK);  // a named pipe must not block
  if (::fstat(file.descriptor(), &status_) != 0 || !S_ISREG(status_.st_mode)) {
    throw Error("cannot open {}: it is not a regular file", path.string());
  }
  if (status_.st_size == 0) return;
  start_ = ::mmap(nullptr, status_.st_size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start_ == MAP_FAILED) throw Error("cannot read {}: {}", path.string(), last_error());
  size_ = status_.st_size;
}

void MappedFile::check_unchanged() const {
  struct stat now{};
  if (::stat(path_.c_str(), &now) != 0 || now.st_ino != status_.st_ino) return;  // ours lives on
  const auto version = [](const struct stat& of) {
    return std::tuple(of.st_size, of.st_mtim.tv_sec, of.st_mtim.tv_nsec);
  };
  if (version(now) != version(status_))
    throw Error("{} was changed while it was in use", path_.string());
}

MappedFile::~MappedFile() {
  if (size_ > 0) ::munmap(start_, size_);
}

}  // namespace pointveil
