#include "history/presence.hpp"

#include "git/conflict_markers.hpp"
#include "git/line_diff.hpp"
#include "history/file_roles.hpp"

namespace backhaul::history {
namespace {

/// Whether the policy expects a file to differ from the source's.
bool may_differ(const Comparison& comparison, const std::string& path) {
  const policy::PathRule* rule = comparison.branch.rule_for(path);
  return (rule != nullptr && rule->rule != policy::Rule::move) || comparison.is_generated(path);
}

/// Whether a file is as the change left it, or as the source has it now, with or without the change.
bool is_as_on_source(const Divergence& both, const LogEntry& change, const FileEdit& edit) {
  const auto there = both.branch_tip.file(edit);
  return !edit.is_rename &&
         (there == edit.after || (there && !change.reverted_by && there == both.source_tip.file(edit)));
}

/// Lines say nothing of the mode that a change gives a file.
bool lacks_mode(const Divergence& both, const FileEdit& edit) {
  if (!edit.after || (edit.before && edit.before->mode == edit.after->mode)) return false;
  const auto there = both.branch_tip.file(edit);
  const auto on_source = both.source_tip.file(edit);
  return there && there->mode != edit.after->mode && on_source && on_source->mode == edit.after->mode;
}

size_t count_among(const Lines& lines, const Lines& others) {
  return std::count_if(lines.begin(), lines.end(),
                       [&](const Line& line) { return !with_key(others, line.key).empty(); });
}

/// Whether a commit of the branch turned one of these added lines into a comment.
bool comments_out(const Divergence& both, size_t commit, const FileEdit& edit, const Lines& lines) {
  if (role_of(edit.path) < Role::code) return false;
  const std::string text = both.branch_tip.text(edit).value_or("");
  for (const auto line : split_lines(text)) {
    const Line* code = commented_out_in(line, hash_of(edit.name), lines);
    if (code != nullptr && code->weight != Weight::trivial &&
        both.made(key_of_added(hash_of(edit.name), line), {commit}) > 0)
      return true;
  }
  return false;
}

}  // namespace

Shortfall::Meaning Shortfall::meaning(bool is_declared) const {
  if (clean > 0 || (contested > 0 && !is_declared)) return Meaning::missing;
  return contested * 2 <= replacing * 3 ? Meaning::nothing_lacks : Meaning::left_out_of_conflict;
}

const Presence& Presences::of(size_t change) {
  change = both_.source.first_copy(change);
  if (const auto known = known_.find(change); known != known_.end()) return known->second;
  if (source_[change].only_merges) return known_[change];
  Presence presence{matcher_.propose(change)};
  if (!presence.backports.empty())
    presence.lack = Finding<Lack>::of([&] { return find_lack(change, presence); });
  if (presence.lack.is_found() && presence.lack.value().kind == Lack::Kind::all) presence.backports.clear();
  if (presence.reverted_by && !reverts_backport(*presence.reverted_by, change)) presence.reverted_by.reset();
  for (const auto& edit : source_[change].edits) {
    if (!presence.lack.is_clear() && both_.unreadable().contains(edit.path))
      presence.lack = Finding<Lack>::not_checked("this clone lacks versions of " + edit.path);
  }
  if (!presence.lack.is_clear() && both_.is_cut_off())
    presence.lack =
        Finding<Lack>::not_checked("this shallow clone lacks history; run `git fetch --unshallow`");
  return known_[change] = std::move(presence);
}

/// Whether a commit that undoes a line of a change is the backport of an earlier change that did so.
bool Presences::is_earlier_work(size_t commit, size_t change, const Line& line) const {
  const auto undoers = both_.source_lines.find(opposite(line.key));
  return std::any_of(undoers.begin(), undoers.end(), [&](const auto& undoer) {
    return undoer.change < change && matcher_.claim(undoer.change, commit);
  });
}

/// Whether a commit that undoes a change's lines reverts its backport, and not another change with such
/// lines.
bool Presences::reverts_backport(size_t commit, size_t change) const {
  const LogEntry& wanted = source_[change];
  if (wanted.any_line([&](const Line& line) { return is_earlier_work(commit, change, line); })) return false;
  const git::Oids before = comparison_.repo.objects().commit(branch_[commit].id()).first_parent();
  if (before.empty() || matcher_.is_cited(change) || matcher_.claim(change, commit) ||
      !both_.unreadable().empty())
    return true;
  return std::any_of(wanted.edits.begin(), wanted.edits.end(), [&](const FileEdit& edit) {
    const Remainder rest = try_file(edit, before[0]);
    return count_among(edit.lines, rest.clean) + count_among(edit.lines, rest.contested) < edit.lines.size();
  });
}

/// Whether the branch has rewritten all the lines of an edit that it would need, as by taking the source's
/// file.
bool Presences::has_followed(const FileEdit& edit) {
  return both_.branch_tip.file(edit) != edit.before && !both_.branch_tip.keeps_any_removed(edit) &&
         (both_.unreadable().contains(edit.path) || try_file(edit, comparison_.base).clean.empty());
}

Presence Presences::of_requested(size_t change, bool is_thorough) {
  Presence presence = of(change);
  LogEntry& wanted = source_[change];
  if (!presence.lack.is_found() || presence.lack.value().kind > Lack::Kind::part || wanted.edits.empty())
    return presence;
  both_.read_rest(wanted);
  // A branch that never took a change equals a source that has undone it since.
  const auto has_file = [&](const FileEdit& edit) {
    return is_as_on_source(both_, wanted, edit) &&
           (both_.branch_tip.file(edit) == edit.after || !presence.backports.empty() || has_followed(edit));
  };
  const auto shows = [&](const FileEdit& edit) {
    const auto agrees = [&](const Line& line) {
      return !line.is_added() || both_.branch_tip.agrees(edit, line);
    };
    return has_file(edit) || std::all_of(edit.lines.begin(), edit.lines.end(), agrees);
  };
  const bool is_shown = std::all_of(wanted.edits.begin(), wanted.edits.end(), shows);
  if (!is_shown && !is_thorough && presence.backports.empty()) return presence;
  const Lack lack = presence.lack.value();
  presence.lack = Finding<Lack>::of([&]() -> std::optional<Lack> {
    const git::Oid& tip = comparison_.base;
    const pick::Attempt& attempt = trials_.pick(wanted.id(), tip);
    if (attempt.conflicts.empty() && attempt.held.empty() &&
        attempt.tree == comparison_.repo.objects().tree_of(tip)) {
      if (trials_.drops_substance(wanted.id(), tip)) return Lack{Lack::Kind::substance};
      const auto is_dropped = [&](const FileEdit& edit) {
        return std::any_of(
            attempt.resolutions.begin(), attempt.resolutions.end(),
            [&](const Resolution& one) { return one.path == edit.path && !one.dropped.empty(); });
      };
      const bool is_ruled_out = std::all_of(wanted.edits.begin(), wanted.edits.end(), is_dropped);
      // A re-land changes nothing until the branch has followed the revert.
      const bool waits = wanted.relands && !is_shown;
      return waits || (is_ruled_out && presence.backports.empty()) ? std::optional(lack) : std::nullopt;
    }
    // It may conflict only with later edits beside it. That a removed line is absent proves nothing, since
    // the branch may spell it differently.
    const auto is_there = [&](const FileEdit& edit) {
      if (!presence.backports.empty() && applies_again(change, edit, presence)) return false;
      if (has_file(edit) || (is_shown && has(attempt.held, edit.path))) return true;
      if (!is_shown || !edit.adds_lines()) return false;
      const Remainder rest = try_file(edit, tip);
      return count_among(edit.lines, rest.clean) + count_among(edit.lines, rest.contested) == 0;
    };
    const bool is_whole =
        !presence.reverted_by && std::all_of(wanted.edits.begin(), wanted.edits.end(), is_there);
    return is_whole ? std::nullopt : std::optional(lack);
  });
  return presence;
}

std::optional<Lack> Presences::find_lack(size_t change, Presence& presence) {
  const LogEntry& wanted = source_[change];
  presence.shared = both_.count_shared(wanted, presence.backports);
  Strings paths;
  // The source's side of a conflict may have brought its lines along with another change.
  std::set<size_t> bringers(presence.backports.begin(), presence.backports.end());
  for (const auto& edit : wanted.edits) {
    for (const auto& line : edit.lines) {
      if (!line.is_added() || both_.source_lines.find(line.key).size() != 1) continue;
      for (const auto& maker : both_.branch_lines.find(line.key)) bringers.insert(maker.change);
    }
  }
  for (const size_t commit : bringers) {
    for (const auto& path : markers_left_by(commit)) {
      if (wanted.edit_of(both_.names.name_of(path)) != nullptr) add_once(paths, path);
    }
  }
  if (!paths.empty()) return Lack{Lack::Kind::markers, paths};

  paths = find_undone(change, presence);
  if (presence.reverted_by) return Lack();
  for (const auto& path : find_not_brought(change, presence)) add_once(paths, path);
  if (!paths.empty()) {
    if (presence.link == Link::ancestry && presence.shared == 0) presence.dropped_by = presence.backports[0];
    if (presence.dropped_by || presence.only_resembles()) return Lack();
    std::sort(paths.begin(), paths.end());
    return Lack{Lack::Kind::part, paths};
  }

  const auto is_ruled = [&](const FileEdit& edit) {
    return comparison_.branch.rule_for(edit.path) != nullptr;
  };
  const bool is_shaped =
      (wanted.skipped && presence.link == Link::citation) ||
      (presence.shared < wanted.size && std::any_of(wanted.edits.begin(), wanted.edits.end(), is_ruled));
  const size_t first = *std::min_element(presence.backports.begin(), presence.backports.end());
  const git::Oids before = comparison_.repo.objects().commit(branch_[first].id()).first_parent();
  if (is_shaped && (presence.link == Link::citation || !brings_substance(change, presence)) &&
      !before.empty() && trials_.drops_substance(wanted.id(), before[0]))
    return Lack{Lack::Kind::substance};
  return std::nullopt;
}

Strings Presences::markers_left_by(size_t commit) {
  // The source may have added them, as a test of a merge tool does, but not by merging a backport back.
  const auto is_original = [&](const auto& maker) {
    return !source_[maker.change].only_merges && !lists_a_backport(source_[maker.change].message);
  };
  const auto is_marker = [&](const Line& line) {
    return line.is_marker && line.is_added() &&
           std::ranges::none_of(both_.source_lines.find(line.key), is_original);
  };
  Strings paths;
  for (const auto& edit : branch_[commit].edits) {
    if (std::any_of(edit.lines.begin(), edit.lines.end(), is_marker) &&
        git::has_leftover_markers(edit.path, both_.branch_tip.text(edit).value_or(""),
                                  {comparison_.repo.objects().content(edit.before)}))
      paths.push_back(edit.path);
  }
  return paths;
}

/// Whether one later change of the source undid all of an edit, and the source has all of it again.
bool Presences::is_landed_again(size_t change, const FileEdit& edit) {
  if (const auto known = landed_again_.find(&edit); known != landed_again_.end()) return known->second;
  const Weight least = edit.least_telling();
  std::set<std::optional<size_t>> undoers;
  for (const auto& line : edit.lines) {
    if (line.weight < least) continue;
    if (!both_.source_tip.agrees(edit, line)) return landed_again_[&edit] = false;
    undoers.insert(both_.superseder(line.key, change));
  }
  return landed_again_[&edit] = undoers.size() == 1;
}

/// The later change of the source that excuses the branch from a line of an edit.
std::optional<size_t> Presences::replaced_by(size_t change, const FileEdit& edit, const Line& line) {
  const auto later = both_.superseder(line.key, change);
  return later && !both_.branch_tip.agrees(edit, line) && is_landed_again(change, edit) ? std::nullopt
                                                                                        : later;
}

/// The files from which later commits took the change's lines out again. If one took them all, as the revert
/// of one part of a roll-up does, it sets `reverted_by`.
Strings Presences::find_undone(size_t change, Presence& presence) {
  const LogEntry& wanted = source_[change];
  const git::Objects& objects = comparison_.repo.objects();
  const bool has_more_than_notes = wanted.highest_role() != Role::release_note;
  std::map<size_t, std::map<const FileEdit*, Lines>> by_commit;
  size_t brought = 0;
  Strings paths;
  for (const auto& edit : wanted.edits) {
    if (has_more_than_notes && role_of(edit.path) == Role::release_note) continue;
    if (applies_again(change, edit, presence)) add_once(paths, edit.path);
    for (const auto run : distinct(edit.lines)) {
      const Hash key = run[0].key;
      if (both_.made(key, presence.backports) == 0) continue;
      ++brought;
      const auto undoers = both_.branch_lines.find(opposite(key));
      if (undoers.empty() || undoers.back().change <= both_.branch_lines.find(key).back().change) continue;
      if (presence.only_resembles() && is_earlier_work(undoers.back().change, change, run[0]))
        add_once(paths, edit.path);
      // Following the source's later work undoes nothing, unless that is its revert.
      if (wanted.reverted_by || !replaced_by(change, edit, run[0]))
        by_commit[undoers.back().change][&edit].push_back(run[0]);
    }
  }
  // One merge or squash may bring both the change and its revert.
  if (wanted.reverted_by && brought == 0 && matcher_.claim(*wanted.reverted_by, presence.backports[0]))
    presence.reverted_by = presence.backports[0];
  for (const auto& [commit, files] : by_commit) {
    both_.read_rest(branch_[commit]);
    size_t undone = 0;
    for (const auto& file : files) undone += file.second.size();
    const bool only_undoes = at_least(90, undone, branch_[commit].size);
    const bool says_so = contains(lower(branch_[commit].message), "revert") ||
                         (wanted.reverted_by && matcher_.claim(*wanted.reverted_by, commit));
    if (at_least(90, undone, brought) && (only_undoes || says_so || presence.link == Link::lines))
      presence.reverted_by = commit;
    // An edit that is older than the change does not build on it.
    const bool is_older = !presence.is_declared && objects.commit(branch_[commit].id()).commit_time <
                                                       objects.commit(wanted.id()).commit_time;
    for (const auto& [edit, lines] : files) {
      if (presence.reverted_by || only_undoes ||
          (!may_differ(comparison_, edit->path) && (is_older || comments_out(both_, commit, *edit, lines))))
        add_once(paths, edit->path);
    }
  }
  return paths;
}

/// Whether some of an edit is gone from the tip so that it would apply cleanly again, although the source has
/// not replaced it. Editing or moving the lines that it added does not take it back.
bool Presences::applies_again(size_t change, const FileEdit& edit, const Match& match) {
  const LogEntry& wanted = source_[change];
  const git::Objects& objects = comparison_.repo.objects();
  const auto [first, last] = std::minmax_element(match.backports.begin(), match.backports.end());
  const git::Oid& backport = branch_[*last].id();
  const git::Oid& tip = comparison_.base;
  const auto file_in = [&](const git::Oid& commit) {
    return objects.leaf(objects.tree_of(commit), edit.path);
  };
  if (may_differ(comparison_, edit.path) || both_.unreadable().contains(edit.path)) return false;
  // Lines say nothing of the name that a change gives a file.
  if (!file_in(tip) && both_.branch_tip.file(edit) && file_in(backport) && file_in(both_.source.tip)) {
    const pick::Attempt& attempt = pick_onto_tip(change);
    if (objects.leaf(attempt.tree, edit.path) &&
        std::none_of(attempt.conflicts.begin(), attempt.conflicts.end(),
                     [&](const auto& conflict) { return conflict.path == edit.path; }))
      return true;
  }
  if (edit.is_rename || is_as_on_source(both_, wanted, edit) ||
      both_.branch_tip.file(edit) ==
          Tip(objects, both_.names, objects.tree_of(branch_[*first].id())).file(edit))
    return false;
  Lines reordered;
  for (const auto& line : try_file(edit, tip).clean) {
    if (!wanted.reverted_by && replaced_by(change, edit, line)) continue;
    const auto undoers = both_.branch_lines.find(opposite(line.key));
    if (both_.made(line.key, match.backports) > 0 && !undoers.empty() && undoers.back().change > *first)
      return true;
    if (!line.is_added()) reordered.push_back(line);
  }
  // No commit's lines need show that an order was restored, so the files are compared.
  return !reordered.empty() && count_among(reordered, try_file(edit, backport).clean) == 0 &&
         count_among(reordered, try_file(edit, both_.source.tip).clean) == 0;
}

/// The lines of an edit that the backports neither changed nor have in the form that the source later gave
/// them.
Lines Presences::unmade_lines(size_t change, const FileEdit& edit, const Match& match) {
  const auto is_later_work = [&](const Line& line) {
    const auto makers = both_.source_lines.find(line.key);
    return line.is_added() && !makers.empty() && makers.back().change > change &&
           with_key(edit.lines, line.key).empty();
  };
  const auto has_later_work = [&](size_t commit) {
    const FileEdit* theirs = branch_[commit].edit_of(edit.name);
    return theirs != nullptr && std::any_of(theirs->lines.begin(), theirs->lines.end(), is_later_work);
  };
  const bool is_newer = std::any_of(match.backports.begin(), match.backports.end(), has_later_work);
  const auto is_only_removed_by = [&](size_t later) {
    return !source_[later].edit_of(edit.name)->adds_lines() &&
           matcher_.claim(later, match.backports[0]) >= Link::ancestry;
  };
  Lines unmade;
  for (const auto run : distinct(edit.lines)) {
    const auto later = match.is_declared ? replaced_by(change, edit, run[0]) : std::nullopt;
    if (later && (is_newer || is_only_removed_by(*later))) continue;
    const size_t made = std::min(both_.made(run[0].key, match.backports), run.size());
    unmade.insert(unmade.end(), run.begin() + static_cast<long>(made), run.end());
  }
  return unmade;
}

Remainder Presences::try_file(const FileEdit& edit, const git::Oid& onto) const {
  const git::Objects& objects = comparison_.repo.objects();
  const git::Oid tree = objects.tree_of(onto);
  if (edit.is_rename) return {.clean = objects.leaf(tree, edit.path) ? Lines() : edit.lines};
  const auto there = Tip(objects, both_.names, tree).file(edit);
  if (there == edit.after) return {};
  if (there == edit.before) return {.clean = edit.lines};
  const std::string base = objects.content(edit.before);
  const std::string source = objects.content(edit.after);
  // A binary file, a mode or a submodule has no lines to tell by.
  if (base == source || git::is_binary(base) || git::is_binary(source)) {
    const bool has_mode = there && edit.before && edit.after && edit.before->id == edit.after->id &&
                          there->mode == edit.after->mode;
    return has_mode ? Remainder() : Remainder{.contested = edit.lines, .conflicts = true};
  }
  return remainder_of(hash_of(edit.name), base, objects.content(there), source);
}

size_t Presences::count_replacing(const FileEdit& edit, const Remainder& rest, const Match& match) const {
  size_t own = 0;
  bool is_in_place = false;
  for (const size_t commit : match.backports) {
    const FileEdit* theirs = branch_[commit].edit_of(edit.name);
    for (const auto& line : theirs != nullptr ? std::span(theirs->lines) : std::span<const Line>()) {
      if (!both_.source_lines.find(line.key).empty()) continue;
      ++own;
      is_in_place = is_in_place || (line.is_added() && !with_key(rest.contested, opposite(line.key)).empty());
    }
  }
  return is_in_place ? own : 0;
}

/// Whether the backport came through a pull request, which showed its reviewers what it left out.
bool Presences::is_reviewed(size_t change, const Match& match) const {
  const LogEntry& best = branch_[match.backports[0]];
  const auto is_its_pull = [&](const MergedBackport& pull) {
    return pull.merge_commit == best.id().hex() ||
           (pull.changes.contains(change) && both_.branch.find_commit(pull.merge_commit));
  };
  return match.link != Link::ancestry &&
         (best.change.pr ||
          std::any_of(records_.merged_backports.begin(), records_.merged_backports.end(), is_its_pull));
}

/// Whether the backports changed something that matters as much as the change's most important file.
bool Presences::brings_substance(size_t change, const Match& match) const {
  const Role highest = source_[change].highest_role();
  std::vector<git::FileChange> elsewhere;
  for (const size_t commit : match.backports) {
    for (const auto& theirs : branch_[commit].edits) {
      const FileEdit* edit = source_[change].edit_of(theirs.name);
      if (role_of(theirs.path) < highest) continue;
      if (edit != nullptr && count_among(theirs.lines, edit->lines) > 0) return true;
      // Any backport may refresh a stale output, and in a roll-up other changes have lines too.
      const auto is_own = [&](const Line& line) { return both_.source_lines.find(line.key).empty(); };
      if (edit == nullptr && !comparison_.is_generated(theirs.path) &&
          std::ranges::any_of(theirs.lines, is_own))
        elsewhere.push_back({theirs.path, theirs.before, theirs.after});
    }
  }
  if (elsewhere.empty()) return false;
  // The branch may keep that code in another file. Unrelated work that was merged along does not count.
  const std::set<Hash> wanted = line_keys(comparison_, git::Oids{source_[change].id()}, Weight::ordinary);
  return std::ranges::any_of(line_keys(comparison_, elsewhere, Weight::ordinary),
                             [&](Hash key) { return wanted.contains(key); });
}

/// The files in which the backports did not bring all of the change.
Strings Presences::find_not_brought(size_t change, const Presence& presence) {
  const LogEntry& wanted = source_[change];
  const auto keeps_existing = [&](const FileEdit& edit) {
    const policy::PathRule* rule = comparison_.branch.rule_for(edit.path);
    return rule != nullptr && rule->rule == policy::Rule::existing;
  };
  Strings missing;
  std::vector<std::pair<const FileEdit*, Lines>> in_doubt;
  for (const auto& edit : wanted.edits) {
    if (lacks_mode(both_, edit)) missing.push_back(edit.path);
    const bool is_ruled = may_differ(comparison_, edit.path);
    const bool is_regenerated = comparison_.is_generated(edit.path) && presence.is_declared &&
                                branch_[presence.backports[0]].edit_of(edit.name) != nullptr;
    if (has(missing, edit.path) || is_as_on_source(both_, wanted, edit) || is_regenerated ||
        (is_ruled && presence.link == Link::citation))
      continue;
    Lines unmade = unmade_lines(change, edit, presence);
    if (presence.is_declared && unmade.empty()) continue;
    // Merging by lines tells nothing of a file that a generator or a rule writes, unless it only drops lines.
    const bool is_rewritten = comparison_.is_generated(edit.path) || (is_ruled && !keeps_existing(edit));
    const size_t absent = std::count_if(unmade.begin(), unmade.end(), [&](const Line& line) {
      return (is_rewritten || (!presence.is_declared && !is_ruled)) && !both_.branch_tip.agrees(edit, line);
    });
    if (absent > (is_rewritten ? edit.lines.size() / 4 : 0)) {
      missing.push_back(edit.path);
    } else if (!is_rewritten) {
      in_doubt.emplace_back(&edit, std::move(unmade));
    }
  }
  if (!missing.empty() && !presence.is_declared) return missing;

  const git::Objects& objects = comparison_.repo.objects();
  const auto [first, last] = std::minmax_element(presence.backports.begin(), presence.backports.end());
  const git::Oid& onto = branch_[*last].id();
  Strings left_out;
  bool is_adapted = false;
  for (const auto& [edit, unmade] : in_doubt) {
    const auto there = Tip(objects, both_.names, objects.tree_of(onto)).file(*edit);
    if (!there && keeps_existing(*edit)) continue;
    if (presence.is_declared && !there && edit->before && edit->after) {
      left_out.push_back(edit->path);
      continue;
    }
    const Remainder rest = try_file(*edit, onto);
    Shortfall shortfall{count_among(presence.is_declared ? unmade : edit->lines, rest.clean),
                        keeps_existing(*edit) ? 0 : count_among(unmade, rest.contested),
                        count_replacing(*edit, rest, presence)};
    // Shared lines may stand in another function, and any rewrite removes the same old ones.
    if (!presence.is_declared && !keeps_existing(*edit) &&
        (edit->adds_lines() ? count_among(edit->lines, rest.contested) == edit->lines.size()
                            : shortfall.replacing > 0))
      ++shortfall.contested;
    const auto meaning = shortfall.meaning(presence.is_declared);
    if (meaning == Shortfall::Meaning::nothing_lacks) {
      is_adapted = is_adapted || role_of(edit->path) == wanted.highest_role();
      continue;
    }
    const git::Oids before = objects.commit(branch_[*first].id()).first_parent();
    const bool was_decided = meaning == Shortfall::Meaning::left_out_of_conflict && !before.empty() &&
                             is_reviewed(change, presence) && try_file(*edit, before[0]).conflicts;
    (was_decided ? left_out : missing).push_back(edit->path);
  }
  // The branch may have no use for a part, but not for the fix itself.
  if (!left_out.empty() && !is_adapted && !brings_substance(change, presence)) append(missing, left_out);
  return missing;
}

}  // namespace backhaul::history
