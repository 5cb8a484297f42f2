#include "textmerge/merged_file.hpp"

namespace backhaul::textmerge {

MergedFile::MergedFile(std::string_view path, const Versions& versions, std::string_view merged)
    : language(language_of(path)),
      base(std::string(versions.base), language),
      source(std::string(versions.source), language),
      target(std::string(versions.target), language),
      result(std::string(merged), language),
      hunks(git::diff_lines(target.text, result.text)) {
  for (const auto& hunk : hunks) {
    for (long line = hunk.before.start; line < hunk.before.end; ++line) removed.push_back(line);
    for (long line = hunk.after.start; line < hunk.after.end; ++line) added.push_back(line);
  }
}

}  // namespace backhaul::textmerge
