#include "release/notes.hpp"

#include <fmt/format.h>

#include "forge/failure.hpp"
#include "git/merge.hpp"
#include "git/range.hpp"
#include "history/log.hpp"
#include "history/numbers.hpp"
#include "model/backport.hpp"
#include "model/marker.hpp"
#include "policy/value.hpp"
#include "release/note_groups.hpp"

namespace backhaul::release {
namespace {

using history::ChangeStatus;
using history::LogEntry;
using report::Note;

/// Whether a file is about releasing, and so no part of what is released.
bool is_release_paperwork(const std::string& path, const policy::Component& component) {
  static const Pattern own_settings(R"(^\.(?:github|gitea|forgejo)/(?:workflows/)?backhaul\.ya?ml$)");
  const std::string changelog =
      replace_all(Pattern::escape(component.notes.file), Pattern::escape("{version}"), "[^/]+");
  return own_settings.matches(path) || (!changelog.empty() && Pattern("^" + changelog + "$").matches(path));
}

/// Whether a commit changes something of the component's other than its version.
bool affects(const git::Objects& objects, const git::Oid& id, const policy::Component& component) {
  const git::Commit commit = objects.commit(id);
  for (const auto& file : objects.diff(objects.parent_tree(commit), commit.tree)) {
    if (!component.paths.empty() && !any_matches(component.paths, file.path)) continue;
    if (is_release_paperwork(file.path, component)) continue;
    const auto is_this = [&](const policy::VersionFile& one) { return one.path == file.path; };
    const auto blanked = [&](const std::optional<git::Entry>& entry) {
      return versions::without_versions(objects.content(entry), file.path, component);
    };
    const bool holds_version = std::any_of(component.files.begin(), component.files.end(), is_this) ||
                               std::any_of(component.pins.begin(), component.pins.end(), is_this);
    if (!holds_version || blanked(file.before) != blanked(file.after)) return true;
  }
  return false;
}

/// A sum that is the negative of that of a commit which puts the same files back as they were.
history::Hash balance_of(const git::Objects& objects, const git::Oid& id) {
  const git::Commit commit = objects.commit(id);
  history::Hash sum = 0;
  for (const auto& file : objects.diff(objects.parent_tree(commit), commit.tree)) {
    const auto hash = [&](const std::optional<git::Entry>& entry) {
      return entry ? std::hash<std::string>()(file.path + entry->id.hex()) : 0;
    };
    sum += hash(file.after) - hash(file.before);
  }
  return sum;
}

/// Readers never saw the first landing of `Revert "Revert "Title""`, or its revert.
std::string without_reland(const std::string& title) {
  static const Pattern reland(R"re(^(?:Revert "Revert "(.+)"(?: \(#\d+\))?"|Reapply "(.+)")$)re");
  static const Pattern number(R"( \(#\d+\)$)");
  const auto found = reland.find(title);
  return found ? number.replace(std::string((*found)[(*found)[1].empty() ? 2 : 1]), "") : title;
}

/// Whether a release has any of what a commit undoes.
bool undoes_some_of(const git::Repository& repo, const git::Oid& id, const git::Oid& release) {
  const git::Commit commit = repo.objects().commit(id);
  const git::Oid tree = repo.objects().tree_of(release);
  const git::Merge merge = git::merge_trees(repo, {repo.objects().parent_tree(commit), tree, commit.tree});
  return !merge.conflicts.empty() || merge.tree != tree;
}

/// Turns what landed into the changes that people first made.
class Credits {
public:
  Credits(git::Clone& clone, forge::Forge* forge) : clone_(clone), forge_(forge) {}

  /// The note itself or, for a backport or a forward port, what it is a copy of.
  std::vector<Note> originals_of(const Note& note) {
    Note own = with_pull(note);
    std::vector<Note> originals;
    for (const long number : own.change.pull ? backported_pulls(*own.change.pull) : std::vector<long>()) {
      const auto pull = pull_of(number);
      if (!pull || !git::Oid::is_valid(pull->merge_commit)) continue;
      originals.push_back({{number, {git::Oid(pull->merge_commit)}, pull->title, pull}, "", pull->author});
    }
    if (originals.empty()) originals = picked_from(own.change);
    if (originals.empty()) originals = picked_commits(own.change);
    if (originals.empty()) originals.push_back(std::move(own));
    for (auto& original : originals) {
      original.partial = note.partial;
      original.change.title = without_reland(original.change.title);
    }
    return originals;
  }

private:
  [[nodiscard]] LogEntry landing_of(const git::Oid& id) const {
    const git::Oids known = clone_.objects().commit(id).first_parent();
    return history::Log(clone_.repo(), id, known).entries.back();
  }

  /// The commits that a change was cherry-picked from, if it has their titles.
  std::vector<Note> picked_from(const Change& change) {
    const auto is_readable = [&](const git::Oid& id) {
      if (!clone_.objects().has(id)) return false;
      const git::Oids parents = clone_.objects().commit(id).parents;
      return parents.empty() || clone_.objects().has(parents[0]);
    };
    std::vector<Note> originals;
    if (!is_readable(change.commits.back())) return originals;
    for (const auto& id : origins_in(landing_of(change.commits.back()).message)) {
      if (!is_readable(id)) continue;
      const LogEntry original = landing_of(id);
      if (!contains(history::plain_title(change.title), history::plain_title(original.change.title)))
        continue;
      // A pull request's number says more than a commit's id.
      if (original.change.pr || !change.pr)
        originals.push_back(with_pull({original.change, original.author}));
    }
    return originals;
  }

  /// A backport of commits that had no pull request, as under an embargo, keeps its number, and takes their
  /// titles and authors from its own commits: the originals may be in nobody else's clone.
  std::vector<Note> picked_commits(const Change& change) {
    const auto marker = change.pull ? read_marker(change.pull->body) : std::nullopt;
    if (!marker || marker->operation != Operation::pick || !git::Oid::is_valid(marker->base) ||
        !git::Oid::is_valid(change.pull->head_commit))
      return {};
    const git::Oid head(change.pull->head_commit);
    const git::Oids base{git::Oid(marker->base)};
    const auto is_gone = catch_failure([&] {
      clone_.origin().fetch({head, base[0]});
      git::fetch_range(clone_.repo(), clone_.origin(), head, base);
    });
    if (is_gone) return {};
    std::vector<Note> originals;
    for (const auto& landing : history::Log(clone_.repo(), head, base).entries) {
      const git::Oids origins = origins_in(landing.message);
      if (origins.empty() || !has(marker->commits, origins.back().hex())) continue;
      originals.push_back({{change.pr, {origins.back()}, landing.change.title, change.pull}, landing.author});
    }
    return originals;
  }

  Note with_pull(Note note) {
    Change& change = note.change;
    const git::Oid& id = change.commits.back();
    // A merge's own subject is seldom a title, and need not have the number.
    const bool is_merge = clone_.objects().has(id) && clone_.objects().commit(id).parents.size() > 1;
    if (change.pr) {
      change.pull = pull_of(*change.pr);
      if (change.pull && !is_of(*change.pull, change)) {
        change.pull.reset();
        change.pr.reset();
      }
    } else if (is_merge && may_ask()) {
      change.pull = forge_->pull_that_landed(id.hex());
    }
    if (!change.pull) return note;
    change.pr = change.pull->number;
    note.login = change.pull->author;
    if (is_merge && change.pull->merge_commit == id.hex()) change.title = change.pull->title;
    return note;
  }

  /// Whether a change that has a pull request's number is that one, one of its commits, or a copy of either.
  bool is_of(const PullRequest& pull, const Change& change) {
    const git::Objects& objects = clone_.objects();
    const git::Oid& id = change.commits.back();
    if (history::is_of(pull, change) || !objects.has(id) ||
        pr_in_subject(objects.commit(id).subject()) != change.pr)
      return true;
    if (pull.open) return false;
    const auto has_its_subject = [&](std::string_view message) {
      return history::plain_title(std::string(first_line(message))) == history::plain_title(change.title);
    };
    if (pull.merged && git::Oid::is_valid(pull.merge_commit) && objects.has(git::Oid(pull.merge_commit)) &&
        has_its_subject(objects.commit(git::Oid(pull.merge_commit)).message))
      return true;
    return has_its_subject(pull.title) ||
           std::ranges::any_of(forge_->commits_of(pull.number), has_its_subject, &PullCommit::message);
  }

  /// Absent too if the number is an issue's, or another repository's.
  std::optional<PullRequest> pull_of(long number) {
    if (!pulls_.contains(number)) pulls_[number] = may_ask() ? forge_->find_pull(number) : std::nullopt;
    return pulls_[number];
  }

  bool may_ask() {
    // Beyond this, a first release would spend the token's quota on names that git has too.
    constexpr int most_requests = 300;
    return forge_ != nullptr && ++asked_ <= most_requests;
  }

  git::Clone& clone_;
  forge::Forge* forge_;
  std::map<long, std::optional<PullRequest>> pulls_;
  int asked_ = 0;
};

/// Whether the branch had a change first, so that the source's is the copy.
bool came_first(const git::Objects& objects, const LogEntry& landing, const Change& on_source) {
  static const Pattern forward_port(R"((?i)(?:^\W*|[(\[])forward[ -]?port)");
  const git::Commit other = objects.commit(on_source.commits.back());
  if (contains(landing.message, other.id.hex())) return false;
  return has(origins_in(other.message), landing.id()) || forward_port.matches(on_source.title) ||
         objects.commit(landing.id()).commit_time < other.commit_time;
}

/// What a release on another branch has announced: its own commits, and those that they were picked from.
std::set<git::Oid> released_elsewhere(git::Clone& clone, const git::Oid& previous, const git::Oid& last) {
  std::set<git::Oid> released;
  git::fetch_range(clone.repo(), clone.origin(), previous, {last});
  for (const auto& id : git::commits_between(clone.repo(), previous, {last})) released.insert(id);
  if (released.empty()) return released;
  history::Log line(clone.repo(), previous, {last});
  line.link_reverts();
  for (const auto& landing : line.entries) {
    if (landing.reverted_by) released.erase(landing.id());
    if (landing.reverted_by || landing.reverts) continue;
    for (const auto& origin : origins_in(landing.message)) released.insert(origin);
  }
  return released;
}

}  // namespace

versions::Tagged tag_named(git::Clone& clone, const std::string& name) {
  Strings names;
  for (const auto& [known, tag] : git::list_tags(clone.repo(), clone.origin())) {
    if (known == name) return {.name = name, .commit = tag.commit};
    names.push_back(known);
  }
  const auto near = nearest(name, names);
  throw Error(ErrorKind::usage, fmt::format("there is no tag {}", policy::shown(name)),
              near ? fmt::format("Did you mean {}?", *near) : "Give --since the tag of an earlier release.");
}

report::Notes collect_notes(git::Clone& clone, forge::Forge* forge, const policy::Component& component,
                            const git::Oid& last, const std::optional<versions::Tagged>& previous,
                            const std::vector<ChangeStatus>& status) {
  const git::Objects& objects = clone.objects();
  git::Oids known;
  if (previous) known.push_back(previous->commit);
  if (previous && clone.is_online()) clone.origin().fetch(known);
  git::fetch_range(clone.repo(), clone.origin(), last, known);
  const auto released = previous ? released_elsewhere(clone, previous->commit, last) : std::set<git::Oid>();
  history::Log history(clone.repo(), last, known);
  for (auto& landing : history.entries) landing.balance = balance_of(objects, landing.id());
  history.link_reverts();

  std::multimap<git::Oid, const ChangeStatus*> held;
  std::set<git::Oid> withdrawn;
  std::set<git::Oid> withdrawals;
  for (const auto& change : status) {
    if (change.reverted_on_branch && change.backports.empty()) {
      withdrawn.insert(change.change.commits.back());
      withdrawals.insert(*change.reverted_on_branch);
    }
    if (change.is_coincidence) continue;
    for (const auto& backport : change.backports) held.emplace(backport, &change);
  }
  Credits credits(clone, forge);
  std::vector<Note> notes;
  // The number in a subject may be an issue's, which several changes share.
  std::set<std::pair<std::string, std::string>> noted;
  const auto add = [&](const Note& landed) {
    for (const auto& note : credits.originals_of(landed)) {
      const git::Oid& id = note.change.commits.back();
      if (!released.contains(id) && !withdrawn.contains(id) &&
          noted.emplace(note.change.reference(), note.change.title).second)
        notes.push_back(note);
    }
  };
  for (const auto& landing : history.entries) {
    const bool only_undoes = landing.reverts && (!landing.relands || landing.repeats);
    if (landing.reverted_by || only_undoes || !affects(objects, landing.id(), component)) continue;
    // It takes back a part of a roll-up that was never released, or merges the previous release's own commit.
    if (previous && withdrawals.contains(landing.id()) &&
        !undoes_some_of(clone.repo(), landing.id(), previous->commit))
      continue;
    if (const git::Oids parents = objects.commit(landing.id()).parents;
        previous && parents.size() > 1 && parents[1] == previous->commit &&
        objects.tree_of(landing.id()) == objects.tree_of(previous->commit))
      continue;
    bool credited = false;
    for (auto [one, end] = held.equal_range(landing.id()); one != end; ++one) {
      const ChangeStatus& original = *one->second;
      // An earlier release has announced a change whose bulk it held.
      if (!history.find_commit(original.backports[0].hex()) ||
          !affects(objects, original.change.commits[0], component) ||
          came_first(objects, landing, original.change))
        continue;
      add({original.change, original.author, "", original.state != history::State::backported});
      credited = credited || original.backports[0] == landing.id() ||
                 original.change.title == landing.change.title ||
                 contains(landing.message, original.change.commits[0].hex());
    }
    if (!credited) add({landing.change, landing.author});
  }
  return group_notes(notes, component.notes, forge);
}

}  // namespace backhaul::release
