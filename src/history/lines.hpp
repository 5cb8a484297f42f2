#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "util/pattern.hpp"

/// Changed lines as hashes, so that those of a whole history fit in memory.
namespace backhaul::history {

using Hash = uint64_t;

Hash hash_of(std::string_view text, Hash seed = 0);

/// How unlikely it is that two people write a line independently.
enum class Weight : uint8_t { trivial, ordinary, telling };

/// A line that a change adds or removes, without the white space around it.
struct Line {
  Hash key;    ///< Its file, its text and, in the lowest bit, whether it is added.
  Hash above;  ///< The same together with the line before it.
  Hash below;
  Weight weight;
  bool is_marker = false;  ///< Whether it starts as a conflict marker does.

  [[nodiscard]] bool is_added() const { return (key & 1U) != 0; }
};

/// Sorted by key.
using Lines = std::vector<Line>;

/// The key of the line that undoes this one.
inline Hash opposite(Hash key) {
  return key ^ 1U;
}

/// What turns `before` into `after`. Blank lines and those that match `ignored` are left out. Lines that
/// only move or change their indentation count only if nothing else changes.
Lines lines_changed(Hash file, std::string_view before, std::string_view after,
                    const std::vector<Pattern>& ignored = {});

/// A line that stands for a fact with no text of its own, such as a mode or a binary file's content.
Line token_line(Hash file, std::string_view fact, bool added);

/// The runs of equal keys.
std::vector<std::span<const Line>> distinct(const Lines& lines);
/// The run with this key.
std::span<const Line> with_key(const Lines& lines, Hash key);

/// The key that a file's line has where it is added.
Hash key_of_added(Hash file, std::string_view line);
/// The added one of `lines` that a comment holds. Null if there is none, or `line` is no comment.
const Line* commented_out_in(std::string_view line, Hash file, const Lines& lines);

/// Says which changes hold a hash.
class LineIndex {
public:
  struct Posting {
    Hash hash;
    uint32_t change;
    uint32_t count;
  };

  void reserve(size_t count) { postings_.reserve(count); }
  void add(Hash hash, size_t change) { postings_.push_back({hash, static_cast<uint32_t>(change), 1}); }
  /// Call it once, between the last `add` and the first `find`.
  void seal();
  /// One posting for each change, the oldest first.
  [[nodiscard]] std::span<const Posting> find(Hash hash) const;

private:
  /// Hashes are spread evenly, so equal ranges of them make buckets of a few postings each.
  [[nodiscard]] size_t bucket_of(Hash hash) const { return ((hash >> 32U) * (starts_.size() - 1)) >> 32U; }

  std::vector<Posting> postings_;
  std::vector<uint32_t> starts_;  ///< Of each bucket in `postings_`, and then their end.
};

}  // namespace backhaul::history
