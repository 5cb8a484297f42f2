#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <mutex>

#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace backhaul {
namespace {

constexpr std::string_view scratch_prefix = "backhaul-scratch-";

std::string last_system_error() {
  return std::generic_category().message(errno);
}

void write_through(const fs::path& path, int flags, std::string_view content) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  if (!file.is_open()) throw_system_error("write", path);
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0) throw_system_error("write", path);
    content.remove_prefix(written);
  }
}

Descriptor open_folder(const fs::path& folder, int flags = 0) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags));
}

/// A live run holds the lock of its scratch folder, so one of ours that can be locked is abandoned.
void remove_abandoned_scratch() {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(fs::temp_directory_path(), error)) {
    if (!entry.path().filename().string().starts_with(scratch_prefix)) continue;
    const Descriptor folder = open_folder(entry.path(), O_NOFOLLOW);
    struct stat status {};
    if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
      remove_tree(entry.path());
    }
  }
}

}  // namespace

void throw_system_error(std::string_view action, const fs::path& path) {
  if (errno == ENOMEM) throw std::bad_alloc();
  throw Error(ErrorKind::system, fmt::format("cannot {} {}: {}", action, path.string(), last_system_error()),
              "Check the path, its permissions and the free disk space, then run again.");
}

std::string read_file(const fs::path& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, 65536> buffer{};
  while (true) {
    const ssize_t count = file.is_open() ? read(file.get(), buffer.data(), buffer.size()) : -1;
    if (count == 0) return content;
    if (count < 0) {
      throw Error(ErrorKind::usage, fmt::format("cannot read {}: {}", path.string(), last_system_error()),
                  "Check the path.");
    }
    content.append(buffer.data(), count);
    if (content.size() > limit) {
      throw Error(ErrorKind::usage,
                  fmt::format("{} is larger than the limit of {} bytes", path.string(), limit),
                  "Check that it is the right file.");
    }
  }
}

std::string read_if_present(const fs::path& path, size_t limit) {
  std::error_code error;
  return fs::file_size(path, error) <= limit ? read_file(path) : "";
}

void write_file(const fs::path& path, std::string_view content) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), getpid());
  try {
    write_through(partial, O_TRUNC, content);
    fs::rename(partial, path);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
}

void append_file(const fs::path& path, std::string_view content) {
  write_through(path, O_APPEND, content);
}

/// Build tools leave read-only folders (Go's module cache does), which `remove_all` alone cannot empty.
void remove_tree(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return;
  for (fs::recursive_directory_iterator it(folder, error), end; it != end; it.increment(error)) {
    if (fs::is_directory(it->symlink_status(error))) chmod(it->path().c_str(), S_IRWXU);
  }
  fs::remove_all(folder, error);
}

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

Descriptor lock_folder(const fs::path& folder) {
  Descriptor lock = open_folder(folder);
  if (!lock.is_open()) throw_system_error("open", folder);
  while (flock(lock.get(), LOCK_EX) != 0) {
    if (errno != EINTR) throw_system_error("lock", folder);
    throw_if_interrupted();
  }
  return lock;
}

Descriptor try_lock_folder(const fs::path& folder) {
  Descriptor lock = open_folder(folder);
  // Another run can remove the folder between our opening it and locking it.
  struct stat held {};
  struct stat named {};
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 || fstat(lock.get(), &held) != 0 ||
      stat(folder.c_str(), &named) != 0 || held.st_ino != named.st_ino)
    lock.close();
  return lock;
}

Scratch::Scratch() {
  static std::once_flag swept;
  std::call_once(swept, remove_abandoned_scratch);
  // Another run's sweep can take the folder between its creation and its lock.
  do {
    std::string name = fs::absolute(fs::temp_directory_path() / scratch_prefix).string() + "XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw_system_error("create", name);
    path_ = name;
    lock_ = open_folder(path_);
    flock(lock_.get(), LOCK_EX);
  } while (!fs::exists(path_));
}

Scratch::~Scratch() {
  remove_tree(path_);
}

}  // namespace backhaul
