#include "pick/file_texts.hpp"

#include "git/line_diff.hpp"
#include "textmerge/compare.hpp"
#include "textmerge/reshape.hpp"

namespace backhaul::pick {

bool is_too_large(std::string_view text) {
  constexpr size_t most_bytes = size_t{16} << 20U;
  constexpr long most_lines = 1'000'000;
  return text.size() > most_bytes ||
         (std::ssize(text) > most_lines && std::count(text.begin(), text.end(), '\n') > most_lines);
}

std::optional<std::string> read_text(const git::Objects& objects, const std::optional<git::Entry>& entry) {
  if (!entry || !entry->is_file()) return std::nullopt;
  std::string text = objects.blob(entry->id);
  if (is_too_large(text) || git::is_binary(text)) return std::nullopt;
  return text;
}

std::optional<FileTexts> read_texts(const git::Objects& objects, const git::Conflict& file) {
  if (!file.target || !file.source) return std::nullopt;
  auto base = file.base ? read_text(objects, file.base) : "";
  auto target = read_text(objects, file.target);
  auto source = read_text(objects, file.source);
  if (!base || !target || !source) return std::nullopt;
  return FileTexts{std::move(*base), std::move(*target), std::move(*source)};
}

uint32_t merged_mode(const git::Conflict& file) {
  const uint32_t source = file.source.value().mode;
  return file.base && file.base->mode != source ? source : file.target.value().mode;
}

std::string describe_loss(const git::Objects& objects, const git::Conflict& file) {
  const auto before = file.base ? read_text(objects, file.base) : "";
  const auto after = file.source ? read_text(objects, file.source) : "";
  const std::string lines = before && after ? textmerge::describe_change(*before, *after) : "";
  return lines.empty() ? "the whole change to this file" : lines;
}

std::vector<Excerpt> compare_result(const git::Objects& objects, const git::Conflict& file,
                                    const std::optional<git::Entry>& result) {
  const auto texts = read_texts(objects, file);
  const auto merged = read_text(objects, result);
  if (!texts || !merged) return {};
  return textmerge::compare(texts->versions(), *merged);
}

void settle(git::Objects& objects, Attempt& attempt, const git::Edits& edits, Resolution resolution) {
  attempt.tree = objects.edit_tree(attempt.tree, edits);
  std::erase_if(attempt.conflicts,
                [&](const git::Conflict& conflict) { return edits.contains(conflict.path); });
  resolution.needs_review = true;
  attempt.resolutions.push_back(std::move(resolution));
}

}  // namespace backhaul::pick
