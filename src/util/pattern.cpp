#include "util/pattern.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/error.hpp"

namespace backhaul {

Pattern::Pattern(std::string_view expression, Mode mode) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_case_sensitive(mode == Mode::bytes);
  options.set_encoding(mode == Mode::bytes ? RE2::Options::EncodingLatin1 : RE2::Options::EncodingUTF8);
  compiled_ = std::make_shared<const RE2>(std::string(expression), options);
  if (!compiled_->ok()) {
    throw Error(ErrorKind::usage, fmt::format("not a regular expression: {}", compiled_->error()),
                "Patterns use RE2's syntax, which has no look-around and no back-references.");
  }
}

std::string Pattern::escape(std::string_view text) {
  return RE2::QuoteMeta({text.data(), text.size()});
}

bool Pattern::matches(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<Pattern::Groups> Pattern::find(std::string_view text, size_t from) const {
  std::vector<re2::StringPiece> pieces(group_count() + 1);
  if (!compiled_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, pieces.data(),
                        static_cast<int>(pieces.size()))) {
    return std::nullopt;
  }
  Groups groups;
  for (const auto& piece : pieces) groups.emplace_back(piece.data(), piece.size());
  return groups;
}

std::vector<Pattern::Groups> Pattern::find_all(std::string_view text) const {
  std::vector<Groups> found;
  for (size_t from = 0; from <= text.size();) {
    auto groups = find(text, from);
    if (!groups) break;
    const std::string_view whole = groups->front();
    from = static_cast<size_t>(whole.data() - text.data()) + std::max<size_t>(whole.size(), 1);
    found.push_back(std::move(*groups));
  }
  return found;
}

std::string Pattern::replace(std::string text, const std::string& rewrite) const {
  RE2::GlobalReplace(&text, *compiled_, rewrite);
  return text;
}

std::string Pattern::replace_each(std::string_view text,
                                  const std::function<std::string(const Groups&)>& replacement) const {
  std::string result;
  const char* copied = text.data();
  for (const auto& found : find_all(text)) {
    result.append(copied, found[0].data()).append(replacement(found));
    copied = found[0].data() + found[0].size();
  }
  return result.append(copied, text.data() + text.size());
}

int Pattern::group_count() const {
  return compiled_->NumberOfCapturingGroups();
}

const std::string& Pattern::expression() const {
  return compiled_->pattern();
}

}  // namespace backhaul
