#pragma once

#include "pick/attempt.hpp"
#include "textmerge/infer.hpp"

/// Reads git's entries as the texts that `textmerge` works on, and stores its results.
namespace backhaul::pick {

/// Whether a text could not be merged or reviewed within seconds.
bool is_too_large(std::string_view text);

/// The content of an ordinary file that is neither binary nor too large.
std::optional<std::string> read_text(const git::Objects& objects, const std::optional<git::Entry>& entry);

struct FileTexts {
  std::string base;
  std::string target;
  std::string source;

  [[nodiscard]] textmerge::Versions versions() const { return {base, target, source}; }
};

/// The three sides of a file, if each is text. A base that is absent counts as empty.
std::optional<FileTexts> read_texts(const git::Objects& objects, const git::Conflict& file);

/// The mode that a merge gives a file that the target and the source both have.
uint32_t merged_mode(const git::Conflict& file);

/// The change to a file, for the list of what was left out.
std::string describe_loss(const git::Objects& objects, const git::Conflict& file);

/// Each conflict of a file beside what `result` has there. Nothing unless all are text.
std::vector<Excerpt> compare_result(const git::Objects& objects, const git::Conflict& file,
                                    const std::optional<git::Entry>& result);

/// Makes `edits` in the attempt's tree, ends the conflicts of those paths, and asks for a review.
void settle(git::Objects& objects, Attempt& attempt, const git::Edits& edits, Resolution resolution);

}  // namespace backhaul::pick
