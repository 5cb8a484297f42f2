#pragma once

#include <map>
#include <mutex>

namespace backhaul::forge {

/// Answers that are asked for once. Any thread may use it, so it hands out copies.
template <typename Key, typename Value>
class Memo {
public:
  template <typename Ask>
  Value get(const Key& key, Ask ask) {
    const std::lock_guard lock(mutex_);
    const auto found = known_.find(key);
    return found != known_.end() ? found->second : known_.emplace(key, ask()).first->second;
  }

  /// Changes an answer, if there is one yet.
  template <typename Change>
  void update(const Key& key, Change change) {
    const std::lock_guard lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) change(found->second);
  }

private:
  std::mutex mutex_;
  std::map<Key, Value> known_;
};

}  // namespace backhaul::forge
