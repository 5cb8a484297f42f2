#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace backhaul {

namespace fs = std::filesystem;

/// Throws a system error that names the action, the path and `errno`.
[[noreturn]] void throw_system_error(std::string_view action, const fs::path& path);

/// Throws a usage error if the file is missing or longer than `limit` bytes.
std::string read_file(const fs::path& path, size_t limit = size_t{1} << 30U);
/// Empty if there is no such file, or if it is longer than `limit` bytes.
std::string read_if_present(const fs::path& path, size_t limit = size_t{1} << 30U);
/// Writes all of `content` or leaves the file as it was. Makes missing folders.
void write_file(const fs::path& path, std::string_view content);
void append_file(const fs::path& path, std::string_view content);
/// Removes a file or folder as far as it can, even one that holds read-only folders.
void remove_tree(const fs::path& folder);

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void close();

private:
  int number_;
};

/// Waits for an exclusive lock on a folder and holds it while the result lives. It makes no file, and
/// the kernel drops it with the process, so a crash leaves nothing to clean up.
Descriptor lock_folder(const fs::path& folder);
/// Like `lock_folder`, but the result is closed if someone holds the lock or the folder is missing.
Descriptor try_lock_folder(const fs::path& folder);

/// A private folder in the temporary directory, removed with this object. Making one also removes
/// those that killed runs left behind.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const fs::path& path() const { return path_; }

private:
  fs::path path_;
  Descriptor lock_;
};

}  // namespace backhaul
