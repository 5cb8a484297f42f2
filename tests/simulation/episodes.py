"""What sequences are drawn from.

Moves that are drawn one by one seldom meet: an edit to a paused worktree needs a conflict and a pause
first. So most moves come in *episodes*, short stories about one fix and one branch, which are then
interleaved, cut up by stray moves and given random options.

`A | B` is either move, and `-` none. In an option, `a/b` is either value, and an empty one leaves it out.
`fix=+1` is a second fix of the episode, and `to=other` the other release branch. `policy` asks for settings.
"""

BACKPORT = "pick by_label | pick | bot event=merge/label/push/comment/schedule | pick_pending roll_up=yes/"
UNASKED = "pick by_label | bot event=merge/label/schedule | pick_pending roll_up=yes/"
ASK = "status | status | where | compare"
SHIP = "status | release publish=yes/"
TESTS = "yes/yes/lacks/wobbles/idles/skips"
GIT_FAULT = "fail=git:merge-tree/git:merge-tree/git:diff-tree/git:log/git:rev-list/git:grep/git:cat-file"

# By the promise that each is most likely to test.
EPISODES: dict[int, list[list[str]]] = {
    1: [
        ["land", BACKPORT, "merge_backport", "release publish=yes/", "where | bump | release publish"],
        ["policy auto_merge require=yes/", "land kind=broken/flaky", BACKPORT, "merge_backport | pick | -"],
        ["policy steps=cases auto_merge", "land with_test", BACKPORT, "merge_backport | pick refresh | -"],
        [
            "policy steps=cases auto_merge require=yes/",
            "hotfix kind=broken/flaky | -",
            f"land with_test={TESTS}",
            f"land fix=+1 with_test={TESTS} kind=next/broken/",
            "pick | pick hand_off | bot event=merge | pick_pending roll_up | pick_pending roll_up",
            "merge_backport | -",
            "release | verify | -",
        ],
        ["policy steps=piped auto_merge", "land kind=broken", "pick | pick hand_off | bot event=merge"],
        [
            "policy steps=tidy require",
            "land kind=untidy",
            "pick | backport_by_hand",
            "merge_backport",
            "release",
        ],
        [
            "policy auto_merge require",
            "land",
            "pick no_steps | pick hand_off=unverified | pick",
            "hotfix kind=broken/ | push_to_backport kind=broken",
            "pick refresh no_steps=yes/ | bot event=push_to_backport/merge",
        ],
        ["policy auto_merge", "land", "revert_on_main | exclude_by_hand | unlabel", f"{UNASKED} | pick"],
        [
            "policy auto_merge",
            "land",
            "pick by_label hand_off between=revert_on_main/exclude_by_hand/hotfix/backport_by_hand"
            " | bot event=merge hand_off between=revert_on_main/exclude_by_hand/unlabel/hotfix",
        ],
        ["policy drafts no_inference", "land kind=clash", "bot event=merge | pick", "merge_backport", SHIP],
        ["land | hotfix kind=broken | -", "push_tag", "release publish"],
        ["hotfix kind=broken", "release publish=yes/", "verify | -"],
        ["policy require drafts", "land kind=broken/", "pick no_steps=yes/ | pick hand_off=unverified"],
        ["policy steps=none", "fail_ci", "release publish"],
        [
            "policy agent auto_merge",
            "land kind=broken/clash",
            "pick agent=cheats/poisons/drops/quits/",
            "land fix=+1 kind=broken",
            "pick fix=+1 agent=quits | merge_backport",
        ],
        [
            "policy require auto_merge",
            "land",
            "pick local",
            "commit_on_local kind=broken | hotfix kind=broken/",
            "merge_into_local | -",
            "publish",
        ],
        [
            "policy auto_merge",
            "land",
            "land fix=+1 kind=broken/flaky/next",
            "pick_pending roll_up",
            "exclude_by_hand | revert_on_main | merge_backport",
            "pick_pending roll_up | status",
        ],
    ],
    2: [
        [
            "land",
            "merge_main strategy=ours/ours/prefer_ours/",
            "push_tag",
            "where",
            "status | compare | release",
        ],
        ["land two_files", "backport_by_hand extent=partial/decoy/", ASK, "pick | release | -"],
        ["land", BACKPORT, "merge_backport", "rewind | revert_on_branch", ASK],
        ["land", "backport_by_hand", "push_tag | -", "revert_on_branch | revert_on_main | rewind | -", ASK],
        [
            "land",
            "pick | backport_by_hand | -",
            "revert_on_main",
            "reland",
            "compare",
            "bot event=schedule | -",
        ],
        ["land", "pick local", "backport_by_hand | merge_main", "publish"],
        ["land how=feature", SHIP],
        ["land", "backport_by_hand", "push_tag", "where", "pick | compare"],
        ["land kind=twin", "backport_by_hand extent=misplaced", ASK],
        ["land", "hotfix", "merge_main | backport_by_hand", "merge_back strategy=ours/", ASK],
        [
            "policy no_inference",
            "land kind=clash",
            "pick pause agent=quits",
            "edit_paused settle=ours/stray/both only_settle=yes/",
            "continue",
            "merge_backport",
            ASK,
        ],
        [
            "land",
            "land fix=+1 kind=next",
            "pick",
            "pick fix=+1",
            "merge_backport",
            "bot event=push_to_branch",
        ],
        ["land", "pick", "close_backport", "label | unlabel | -", f"{UNASKED} | triage", "status"],
    ],
    3: [
        [
            "land two_files",
            "backport_by_hand extent=decoy/partial cites=title/",
            f"status {GIT_FAULT} | compare",
            f"where {GIT_FAULT} | pick {GIT_FAULT} | release {GIT_FAULT}",
        ],
        [
            "land",
            "merge_main strategy=ours | -",
            f"status {GIT_FAULT}",
            f"release {GIT_FAULT} | where {GIT_FAULT}",
        ],
        ["land", "status fail=api:/issues/api:/pulls/api:/labels | release fail=api:/issues/api:/pulls"],
        [
            "policy auto_merge",
            "land kind=needy",
            f"pick {GIT_FAULT} | pick clone=blobless fail=api:upload-pack",
        ],
        ["policy auto_merge", "land kind=needy", "pick fail=git:grep/git:grep/git:ls-tree/git:diff-tree"],
        [
            "land kind=twin",
            "backport_by_hand extent=misplaced",
            "status fail=git:merge-tree at=1",
            "where fail=git:merge-tree | pick fail=git:merge-tree | release fail=git:merge-tree | compare",
        ],
        ["land label=typo", "status every_branch"],
        [
            "land label=no",
            "label | -",
            "backport_by_hand",
            "revert_on_branch silently",
            f"status {GIT_FAULT}",
        ],
    ],
    4: [
        [
            "commit_in_private",
            "pick | pick allow_unpublished | pick dry_run",
            "pick local | -",
            "publish | -",
        ],
        ["commit_in_private two_files several", "pick local", "publish dry_run=yes/ | pick"],
        [
            "policy agent no_inference",
            "commit_in_private kind=clash",
            "pick local pause",
            "abort | repair | -",
        ],
        [
            "policy no_inference",
            "land kind=clash label=both",
            "pick local pause agent=quits",
            "edit_paused only_settle",
            "continue",
            "commit_on_local",
            "pick to=other",
        ],
        ["land", "pick local", "commit_on_local kind=secret", "publish"],
        [
            "policy no_inference",
            "land kind=clash",
            "pick pause agent=quits",
            "edit_paused kind=secret",
            "continue",
        ],
        ["policy drafts=yes/", "land kind=broken", "pick by_label agent=quits | bot event=merge agent=quits"],
        ["policy generator", "land", "pick generator=leaks | regen generator=leaks | bump generator=leaks"],
        ["policy agent", "land kind=broken/clash", "pick agent=leaks/quits/ | bot event=merge agent=leaks/"],
        [
            "land",
            "pick dry_run | bot event=merge dry_run | pick_pending dry_run | exclude dry_run",
            "release dry_run | cut dry_run | retire dry_run | bump dry_run",
        ],
    ],
    5: [
        [
            "policy no_inference",
            "land kind=clash",
            "pick pause agent=quits",
            "edit_paused settle=no/both",
            "abort | abort | continue skip | repair | pick pause",
        ],
        [
            "policy no_inference",
            "land kind=clash",
            "pick pause agent=quits",
            "edit_paused",
            "continue | repair",
            "hotfix",
            "pick refresh | continue | abort",
        ],
        [
            "land",
            BACKPORT,
            "push_to_backport | describe_backport",
            "hotfix",
            "pick refresh | pick refresh race=push_to_backport | pick_pending roll_up",
        ],
        [
            "land",
            "pick local",
            "reword_local | commit_on_local",
            "publish | pick local",
            "hotfix",
            "pick refresh",
        ],
        [
            "land",
            "land fix=+1",
            "exclude race=exclude other=+1 | exclude",
            "exclude fix=+1 | -",
            "merge_backport to=main | close_backport to=main",
            "status | -",
        ],
        ["land", "pick", "push_to_backport", "merge_backport", "revert", "merge_backport | -"],
        [
            "policy window",
            "land label=both",
            "cut",
            "close_backport to=main | merge_backport to=main",
            "status",
        ],
        ["policy sync auto_merge", "hotfix synced", "sync", "merge_backport | -"],
    ],
}

# Each seed draws its stray moves from a random half of these.
PEOPLE = [
    *["land", "label", "unlabel", "revert_on_main", "reland", "exclude_by_hand", "hotfix", "push_tag"],
    *["merge_main", "merge_back", "rewind", "backport_by_hand", "revert_on_branch", "commit_in_private"],
    *["merge_backport", "merge_backport to=main", "close_backport", "push_to_backport", "describe_backport"],
    *["commit_on_local", "reword_local", "merge_into_local", "edit_paused"],
]
COMMANDS = [
    *[
        "pick",
        "pick_pending",
        "continue",
        "abort",
        "repair",
        "publish",
        "verify",
        "matrix",
        "check",
        "triage",
    ],
    *["status", "where", "compare", "exclude", "revert", "sync", "regen", "bump", "cut", "retire", "release"],
    *["doctor", "init", "manual", "completion", "bot event=merge/label/comment/dispatch/push/schedule"],
]

_TROUBLE = {
    "kill=before/after": 0.06,
    "race=pick/hotfix/push_to_backport/merge_backport/backport_by_hand/revert_on_main/close_backport": 0.06,
    f"{GIT_FAULT}/api:/pulls/api:/issues/api:graphql/api:/comments/api:upload-pack": 0.06,
    "at=2/2/3/4/5": 0.4,
}
_MAKES = {"dry_run": 0.04, "no_steps": 0.04, "draft": 0.03, "generator=fails/leaks": 0.05, **_TROUBLE}
_READS = {"clone=shallow/blobless": 0.15, "stale": 0.3, "local": 0.05, GIT_FAULT: 0.05, "at=2/3": 0.3}
_MERGES = {"how=merge/rebase/bare": 0.5}
_FIXES = {"two_files": 0.4, f"with_test={TESTS}": 0.3, "kind=clash/next/twin/needy/broken/flaky": 0.1}

# Options that any move of that name may get, unless it has them, each with its chance.
OPTIONS: dict[str, dict[str, float]] = {
    "policy": {
        "auto_merge": 0.4,
        "require": 0.4,
        "steps=piped/tidy/own/cases/cases/gpu": 0.3,
        "drafts": 0.2,
        "generator": 0.1,
        "signed": 0.05,
        "submodule": 0.05,
    },
    "land": {**_MERGES, **_FIXES, "label=both/no": 0.15},
    "commit_in_private": {**_FIXES, "several": 0.3},
    "revert_on_main": {**_MERGES, "words=git": 0.5, "hidden=silently/in_words": 0.3},
    "reland": {**_MERGES, "retitled": 0.5, "label=no": 0.2},
    "backport_by_hand": {"cites=commit/head/number/title": 0.7, "extent=partial/decoy": 0.1},
    "revert_on_branch": {"silently": 0.3},
    "merge_main": {"strategy=ours/prefer_ours": 0.4},
    "merge_back": {"strategy=ours/prefer_ours": 0.4},
    "merge_backport": _MERGES,
    "describe_backport": {"above": 0.5},
    "push_tag": {"lightweight": 0.3},
    "pick": {
        **_MAKES,
        "clone=shallow/blobless": 0.1,
        "stale": 0.3,
        "commit": 0.1,
        "first": 0.1,
        "refresh": 0.1,
        "with_prerequisites": 0.05,
    },
    "pick_pending": {"roll_up": 0.2, "dry_run": 0.04, **_TROUBLE},
    "bot": {"hand_off": 0.08, **_TROUBLE},
    "status": {**_READS, "every_branch": 0.15},
    "where": {**_READS, "commit": 0.2},
    "compare": {"clone=shallow/blobless": 0.2},
    "check": {"post": 0.5},
    "triage": {"answer=exclude/next": 0.5},
    "cut": {"next": 0.3, **_TROUBLE},
    "release": {"publish": 0.2, "no_steps": 0.03, "stale": 0.3, **_TROUBLE},
    **dict.fromkeys(["continue", "publish", "exclude", "revert", "sync", "regen", "bump", "retire"], _MAKES),
}
