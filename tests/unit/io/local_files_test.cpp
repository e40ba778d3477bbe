// Patterns, the path policy and file versions, on a real folder.
#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "base/work_scope.h"
#include "errors.h"
#include "io/glob.h"
#include "io/local_file_system.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class LocalFiles : public testing::Test {
 protected:
  void SetUp() override { root = ::mkdtemp((testing::TempDir() + "tarn-XXXXXX").data()); }
  void TearDown() override { fs::remove_all(root); }

  void write(const fs::path& name, std::string_view text = "x") const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  /// The matches below the root, with spaces between them.
  std::string find(std::string_view pattern) const {
    std::vector<std::string> names;
    for (const FileVersion& file : findFiles(*files, (root / pattern).native())) {
      names.push_back(fs::path(file.path).lexically_relative(root));
    }
    return fmt::to_string(fmt::join(names, " "));
  }

  fs::path root;
  std::shared_ptr<const FileSystem> files = makeLocalFileSystem({});
};

TEST(Braces, ExpandInOrder) {
  EXPECT_THAT(expandBraces("{a,b}-{1,}"), ElementsAre("a-1", "a-", "b-1", "b-"));
  EXPECT_THAT(expandBraces("a}{b"), ElementsAre("a}{b"));
}

TEST(Braces, TooManyAlternativesAreRefused) {
  const auto pattern = std::views::repeat(std::string_view("{a,b}"), 64) | std::views::join;
  EXPECT_THAT(messageOf([&] { expandBraces(std::ranges::to<std::string>(pattern)); }),
              HasSubstr("at most 10000 paths"));
}

TEST_F(LocalFiles, PatternsMatchWithinOneName) {
  for (const char* name : {"a1", "a2", "b1", "d/a3", "d/e/a4", "_x/a5", ".a6", "d/SUCCESS"}) {
    write(name);
  }
  write("a7", "");
  EXPECT_EQ(find("a*"), "a1 a2");
  EXPECT_EQ(find("?1"), "a1 b1");
  EXPECT_EQ(find("[!a]1"), "b1");
  EXPECT_EQ(find("*/a?"), "d/a3");
  EXPECT_EQ(find("**/a*"), "a1 a2 d/a3 d/e/a4");
  EXPECT_EQ(find("**/**/a4"), "d/e/a4");
  EXPECT_EQ(find("{a1,d,d/a3}"), "a1 d/a3 d/e/a4");
  EXPECT_EQ(find("*"), "a1 a2 b1 d/a3 d/e/a4");
  EXPECT_EQ(find("_*"), "_x/a5");
}

TEST_F(LocalFiles, APathThatExistsMeansItself) {
  write("a[1]");
  write("a1");
  EXPECT_EQ(find("a[1]"), "a[1]");
}

TEST_F(LocalFiles, ALinkToAFolderAboveIsAnErrorAndRepeatsNoRow) {
  write("d/a");
  fs::create_directory_symlink(root / "d", root / "d/loop");
  EXPECT_THAT(messageOf([&] { find("d"); }), HasSubstr("symbolic links"));
  EXPECT_THAT(messageOf([&] { find("d/**/a"); }), HasSubstr("symbolic links"));
}

TEST_F(LocalFiles, AWalkStopsWhenItsWorkIsCancelled) {
  write("d/a");
  Cancellation cancellation;
  cancellation.cancel(Error(ErrorKind::User, ErrorCode::Cancelled, "stopped by the test"));
  const WorkScope scope(cancellation);
  for (const char* pattern : {"d", "d/*"}) {
    EXPECT_THAT(messageOf([&] { find(pattern); }), HasSubstr("stopped by the test"));
  }
}

TEST_F(LocalFiles, ThePolicyJudgesWhereAPathLeads) {
  write("open/a");
  write("opening/b");
  fs::create_directory_symlink(root / "opening", root / "open/out");
  fs::create_directory_symlink(root / "open", root / "in");
  const PathPolicy policy(std::vector{root / "open/"}, {root / "open/data"});
  for (const char* path : {"open", "open/a", "open/new/file", "in/a", "open/database"}) {
    EXPECT_EQ(messageOf([&] { policy.admit(root / path); }), "no error") << path;
  }
  for (const char* path : {"", "opening/b", "open/../opening", "open/out/b", "open/out/new",
                           "open/missing/../out/b", "open/data", "in/data/x"}) {
    EXPECT_THAT(messageOf([&] { policy.admit(root / path); }), HasSubstr("is denied")) << path;
  }
}

TEST_F(LocalFiles, AnExtensionIsFoundOnlyWhereThePolicyAllows) {
  for (const char* name : {"open/t.c", "open/t.d/part", "open/kept.a", "shut/t.a"}) {
    write(name);
  }
  fs::create_symlink(root / "open/nowhere", root / "open/t.b");
  fs::create_symlink(root / "shut/t.a", root / "open/out.b");
  files = makeLocalFileSystem(
      {std::vector{root / "open"}, {root / "open/kept.a", root / "open/unmade.c"}});
  const std::vector<std::string> extensions = {".a", ".b", ".d", ".c"};
  const auto extensionOf = [&](const char* stem) {
    return files->findExtension(root / stem, extensions);
  };
  EXPECT_EQ(extensionOf("open/t"), ".d");
  EXPECT_EQ(extensionOf("open/absent"), std::nullopt);
  EXPECT_EQ(extensionOf("open/absent/t"), std::nullopt);
  for (const char* stem : {"open/out", "open/kept", "open/unmade", "shut/t", "shut/absent"}) {
    EXPECT_THAT(messageOf([&] { extensionOf(stem); }), HasSubstr("is denied")) << stem;
  }
}

TEST_F(LocalFiles, AReadGivesItsVersionOrFails) {
  write("a", "first");
  const FileVersion version = files->status((root / "a").native())->version;
  const auto file = files->open(version);
  std::string text(3, ' ');
  const auto read = [&] { file->read(2, std::as_writable_bytes(std::span(text))); };
  read();
  EXPECT_EQ(text, "rst");
  write("a", "second");
  EXPECT_THAT(messageOf(read), HasSubstr("changed while"));
  EXPECT_THAT(messageOf([&] { files->open(version); }), HasSubstr("changed while"));
}

TEST_F(LocalFiles, ANewFileAppearsWholeAndReplacesNothing) {
  const std::string path = root / "new/a";
  const auto draft = [&](std::string_view text) {
    auto file = files->create(path);
    file->append(std::as_bytes(std::span(text)));
    file->close();
    return file;
  };
  draft("abandoned");
  EXPECT_TRUE(fs::is_empty(root / "new"));

  const auto first = draft("first");
  EXPECT_FALSE(files->status(path));
  first->publish();
  EXPECT_THAT(messageOf([&] { draft("the second")->publish(); }), HasSubstr("File exists"));
  EXPECT_EQ(fs::file_size(path), 5);
  EXPECT_EQ(files->list((root / "new").native()).size(), 1);
}

}  // namespace
}  // namespace tarn
