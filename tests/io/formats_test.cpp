#include "pointveil/io/readers.h"

#include <regex>

#include "pointveil/io/arrays/npy.h"
#include "pointveil/io/text/csv.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

struct Example {
  io::Geometry (*parse)(std::string_view);
  std::string text;
};

/// One triangle in each text format.
std::vector<Example> triangles() {
  return {{io::parse_off, "OFF\n3 1 0\n0 0 0\n1.5 0 0\n0 2 0\n3 0 1 2\n"},
          {io::parse_obj, "v 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1/1 -2//1 3\n"},
          {io::parse_stl,
           "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 2 0\n"
           "endloop\nendfacet\nendsolid a\n"},
          {io::parse_ply,
           "ply\nformat ascii 1.0\nelement vertex 3\nproperty float y\nproperty float x\n"
           "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
           "0 0 0\n0 1.5 0\n2 0 0\n3 0 1 2\n"}};
}

std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

TEST(TextFormats, AcceptCommonEncodingsAndSpellings) {
  for (const auto& [parse, text] : triangles()) {
    std::string upper = text;
    for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
    for (const std::string& variant :
         {text, upper, "\xEF\xBB\xBF" + text, text.substr(0, text.size() - 1),
          replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, "\n", " \n\n  "),
          replaced(text, " ", "\t"), replaced(text, "1\\.5", "1,5"),
          replaced(text, "1\\.5", "+15e-1")}) {
      SCOPED_TRACE(variant);
      const io::Geometry mesh = parse(variant);
      EXPECT_EQ(mesh.bounds.max, (Vec3{1.5, 2, 0}));
      EXPECT_THAT(as_vector(mesh.triangles), testing::ElementsAre(0, 1, 2));
    }
  }
}

TEST(TextFormats, ReadOrRefuseAnyDamageWithoutCrashing) {
  Random random("damage");
  for (const auto& [parse, text] : triangles()) {
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
      std::string damaged = text;
      damaged[random.below(std::ssize(text))] = "9- \n#e,x"[random.below(8)];
      if (trial % 4 == 0) damaged.resize(1 + random.below(std::ssize(text)));
      try {
        const io::Geometry mesh = parse(damaged);
        if (mesh.is_mesh()) EXPECT_TRUE(mesh.triangles.lt(mesh.cloud.size()).all().item<bool>());
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 100);
  }
}

TEST(Off, ReadsCountsJoinedToTheKeywordAsModelNetWritesThem) {
  const io::Geometry mesh =
      io::parse_off("OFF4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 1 2\n3 0 1 3\n3 0 2 3\n3 1 2 3\n");
  EXPECT_EQ(mesh.cloud.size(), 4);
  EXPECT_EQ(mesh.triangles.size(0), 4);
}

TEST(Off, NamesTheLineAndTheCause) {
  EXPECT_THAT([] { io::parse_off("OFF\n999999999999 1 0\n0 0 0\n"); }, fails_with("cut short"));
  EXPECT_THAT([] { io::parse_off("OFF\n1 1 0\n0 0 0\n3 0 0 7\n"); }, fails_with("vertex 7"));
  EXPECT_THAT([] { io::parse_off("OFF\n1 0 0\n0 x 0\n"); }, fails_with("line 3: \"x\""));
}

TEST(Obj, LeavesOutNonFinitePointsWithTheirFaces) {
  const io::Geometry mesh =
      io::parse_obj("v nan 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 2 3 4\n");
  EXPECT_EQ(mesh.not_finite, 1);
  EXPECT_THAT(as_vector(mesh.triangles), testing::ElementsAre(0, 1, 2));
}

TEST(Obj, CoversAConcaveFaceExactly) {
  // An L of area 3. A fan from its first corner would cover 4.
  const io::Geometry mesh =
      io::parse_obj("v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n");
  const auto corner = gather_rows(mesh.cloud.xyz, mesh.triangles).unbind(1);
  const Tensor normals = at::linalg_cross(corner[1] - corner[0], corner[2] - corner[0]);
  EXPECT_FLOAT_EQ(normals.norm(2, 1).sum().item<float>() / 2, 3);
}

TEST(Npy, RefusesAFileTooShortForItsShape) {
  const std::string bytes = io::npy_header(1'000'000'000'000, 3) + "1234";
  EXPECT_THAT([&] { io::parse_npy(bytes); }, fails_with("too short for its shape"));
}

TEST(Csv, EscapesQuotesAndFormulas) {
  EXPECT_EQ(io::csv_cell("chair.off"), "chair.off");
  EXPECT_EQ(io::csv_cell("a,\"b\""), R"("a,""b""")");
  EXPECT_EQ(io::csv_cell("=1+1"), R"("'=1+1")");
}

}  // namespace
}  // namespace pointveil::test
