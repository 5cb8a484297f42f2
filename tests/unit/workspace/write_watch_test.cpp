#include "workspace/write_watch.hpp"

#include <gtest/gtest.h>

#include "util/process.hpp"

namespace backhaul::workspace {

TEST(WriteWatch, TellsAnEditThatIsUndoneFromAFileThatIsMadeAgain) {
  const struct {
    const char* script;
    Strings changed;
  } cases[] = {
      {"cat src/a >out; cat src/a >out; rm out", {}},
      {"touch src/a; touch src/a", {}},
      {": >>src/a; cat src/a; : >>src/a", {}},
      {"{ printf ol; echo d; } >src/a", {}},
      {"sed -i s/absent/x/ src/a", {}},
      {"echo new >src/a; echo old >src/a", {"src/a"}},
      {"sed -i s/old/new/ src/a; sed -i s/new/old/ src/a", {"src/a"}},
      {"cp -p src/a kept; echo more >>src/a; cp -p kept src/a", {"src/a"}},
      {"rm src/a; echo old >src/a", {"src/a"}},
      {"mv src away; mv away src", {"src"}},
  };
  for (const auto& [script, changed] : cases) {
    const Scratch root;
    write_file(root.path() / "src/a", "old\n");
    WriteWatch watch(root.path(), {"src/a"});
    ASSERT_TRUE(run_process({.argv = {"sh", "-ec", script}, .directory = root.path()}).ok()) << script;
    EXPECT_EQ(watch.finish(), changed) << script;
  }
}

TEST(WriteWatch, NamesEveryFileThatWasTouchedIfItCouldNotWatch) {
  const Scratch root;
  write_file(root.path() / "same", "");
  WriteWatch watch(root.path(), {"same", "unwatched/a"});
  write_file(root.path() / "unwatched/a", "");
  EXPECT_EQ(watch.finish(), Strings{"unwatched/a"});
}

}  // namespace backhaul::workspace
