#include "pointveil/io/readers.h"
#include "support/tables.h"

namespace pointveil::test {
namespace {

using testing::ElementsAre;
using Rows = std::vector<std::vector<double>>;

/// x, y, z and the label, where NaN is -1.
Rows read(const std::string& text, const io::FieldOptions& options = {}) {
  Rows rows;
  io::ScanFile(io::read_text(text, options), options).read([&](std::span<io::ScanPoint> points) {
    for (const auto& p : points)
      rows.push_back({p.xyz[0], p.xyz[1], p.xyz[2], static_cast<double>(p.code)});
  });
  return rows;
}

auto refusal(const std::string& text, const io::FieldOptions& options = {}) {
  return [=] { read(text, options); };
}

TEST(Text, AcceptsCommonSeparatorsHeadersAndEncodings) {
  const Rows clean{{1.5, -2, 3, 2}, {4, 5.25, 6, -1}, {7, 8, 9, 6}};
  for (const char* text : {
           "x,y,z,label\n1.5,-2,3,2\n4,5.25,6,\n7,8,9,6\n",
           "\xEF\xBB\xBFX;Y;Z;Class\r\n1,5;-2;3;2,0\r\n;;;\r\n4;5,25;6;\r\n\r\n7;8;9;6,0",
           "x y z label\r1,5 -2 3 2\r4 5,25 6\r7 8 9 6\r",
           "label\tz\tx\ty\n2\t3\t1.5\t-2\n\t6\t4\t5.25\n6\t9\t7\t8\n",
           "x | y | z | label\n1.5 | -2 | 3 | 2\n4 | 5.25 | 6 | NA\n7 | 8 | 9 | 6\n",
           "//X Y Z Classification\n3\n1.5 -2 3 2.000\n4 5.25 6 nan\n7 8 9 6.000\n",
           "# x y z label\n1.5e0 -2 +3 2\n4 5.25 6 -1\n# a note\n7  8\t9 6\n",
           "Site 12, 3, 2024\n\nx,y,z,label,\n1.5,-2,3,2,\n4,5.25,6,,\nx,y,z,label\n7,8,9,6,\n",
           "\"x\",\"y\",\"z\",label\n\"1,5\",\"-2\",3,\"2\"\n4,\"5,25\",6,\"\"\n7,8,9,6",
           "No,N,E,Elev,Note,Class\nA,-2,1.5,3,\"a,\"\"\",2\nB,5.25,4,6,,\nC,8,7,9,1,6",
           "# columns: y x z label\n-2 1.5 3 2\n5.25 4 6 -1\n8 7 9 6\nEnd of report\nTotal: 3\n",
           "X [m] Y [m] Z [m] Class\n----- -----\n1.5 -2 3 2\n4 5.25 6\n7 8 9 6\n",
           "\"x\" \"y\" \"z\" \"label\"\n\"1\" 1.5 -2 3 2\n\"2\" 4 5.25 6 NA\n\"3\" 7 8 9 6\n",
           "id,x,y,z,label\n#1,1.5,-2,3,2\n#2,4,5.25,6,\n3,7,8,9,6\nTotal,12.5,11.25,18\n",
           "E N H label note\n1.5 -2 3 2 old oak tree\n4 5.25 6 -1 kerb\n7 8 9 6\n",
           ",x,y,z,height,label\n0,1.5,-2,3,0,2\n1,4,5.25,6,0,\n2,7,8,9,0,6\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(read(text), clean);
  }
  EXPECT_EQ(read("0,1,2,3\n1.5,-2,3,2\n4,5.25,6,\n7,8,9,6\n", {{"x", "y", "z", "label"}}), clean);
  EXPECT_EQ(read("x,y,z\nNA,NA,NA\n1,2,3\n").size(), 2);
  EXPECT_EQ(read("My survey\n1.5 -2 3 2\n4 5.25 6\n7 8 9 6\n", {{"x", "y", "z", "label"}}), clean);
  EXPECT_EQ(read("1,-2,1.5,3,2\n2,5.25,4,6,\n3,8,7,9,6\n", {{"_", "y", "x", "z", "label"}}), clean);
  EXPECT_EQ(read("x,y,z,a,class\n1.5,-2,3,2,0\n4,5.25,6,,0\n7,8,9,6,0\n", {.label_field = "A"}),
            clean);
}

TEST(Text, NamesWhatIsAmbiguousOrWrong) {
  EXPECT_THAT(refusal("1,9.5,2,3\n2,4,5,6\n3,7,8,9\n"), fails_with("points' numbers, names"));
  EXPECT_THAT(refusal("P1,9.5,2,3\nP2,4,5,6\n"), fails_with("points' numbers, names"));
  EXPECT_THAT(refusal("1,5,2,5,3,5\n4,5,5,5,6,5\n"), fails_with("separators or decimal marks"));
  EXPECT_THAT(refusal("x,y,z\n1,5,2,5,3,5\n"), fails_with("line 2: it has 6 cells"));
  EXPECT_THAT(refusal("x;y;z\n1,234;2;3\n4.5;5;6\n"), fails_with("thousands separator"));
  EXPECT_THAT(refusal("a,b,c\n1,2,3\n"), fails_with("no column x"));
  EXPECT_THAT(refusal("x y height elevation\n1 2 3 4\n"), fails_with("its z could be"));
  EXPECT_THAT(refusal("x y z class label\n1 2 3 4 5\n"), fails_with("--label-field"));
  EXPECT_THAT(refusal("x y z label\n1 2 3 4\n1 2 3 2a\n"), fails_with("line 3 has \"2a\""));
  EXPECT_THAT(refusal("x y z label\n1 2 3 0.5\n"), fails_with("not a class code"));
  EXPECT_THAT(refusal("1.0 2.x 3.0\n4 5 6\n7 8 9\n"), fails_with("line 1 has \"2.x\""));
  EXPECT_THAT(refusal("1.x 2.0 3.0\n4 5 6\n7 8 9\n"), fails_with("line 1 has \"1.x\""));
  EXPECT_THAT(refusal("1 2 3\n4 5 6\n7 8"), fails_with("line 3: it ends before its 'z'"));
  EXPECT_THAT(refusal("X Y Z GPS Time Class\n1 2 3 4 5\n"), fails_with("6 names, and its rows 5"));
  EXPECT_THAT(refusal("Northing Easting Depth\n1 2 3\n"), fails_with("no column z"));
  EXPECT_THAT(refusal("//X Y Z\n1 2 3\n//Y X Z\n1 2 3\n"),
              fails_with("line 3: it is a second header"));
  EXPECT_THAT(refusal("x,y,z\n#REF!,2,3\n1,2,3\n"), fails_with("line 2 has \"#REF!\""));
  EXPECT_THAT(refusal("7 0.5 0.5 0.5\n2 0.2 0.5 0.5\n9 0.5 0.1 0.5\n"),
              fails_with("points' numbers"));
  EXPECT_THAT(refusal("4\n1 2 3\n4 5 6\n"), fails_with("counts 4 points"));
  std::string rows;
  for (int i = 0; i < 20; ++i) rows += "1.25 2.25 103.25\n";
  EXPECT_EQ(read(rows + "1.25 2.25 103.25").size(), 21);
  EXPECT_THAT(refusal(rows + "1.25 2.25 10"), fails_with("line 21: it is shorter"));
  EXPECT_THAT(refusal(rows + std::string(99, '\0')), fails_with("is zero"));
  EXPECT_THAT(refusal("x,y,z\n"), fails_with("three numbers"));
  EXPECT_THAT(refusal("1 2 3\n", {{"x", "y", "z", "a", "b"}}), fails_with("names 5 columns"));
  EXPECT_THAT([] { io::read_pts("3\n1 2 3\n4 5 6\n", {}); },
              fails_with("counts 3 points, but holds 2"));
}

TEST(Text, InfersColumnNamesOnlyFromUnambiguousValues) {
  const auto after_xyz = [](const char* text) {
    const auto names = io::read_text(text, {}).names();
    return std::vector(names.begin() + 3, names.end());
  };
  EXPECT_THAT(after_xyz("0.5 0 0 200 90 10\n0 1 0 20 255 99\n"),
              ElementsAre("red", "green", "blue"));
  EXPECT_THAT(after_xyz("0.5 0 0 0.6 0 -0.8\n0 1 0 0 1 0\n"), ElementsAre("nx", "ny", "nz"));
  EXPECT_THAT(after_xyz("0.5 0 0 200 1 2\n0 1 0 20 2 6\n"),
              ElementsAre("column3", "column4", "column5"));
  EXPECT_THAT(after_xyz("0.5 0 0 2\n0 1 0 6\n"), ElementsAre("column3"));
  EXPECT_THAT(after_xyz("0.5 0 0 99 200 90 10\n0 1 0 180 20 255 99\n"),
              ElementsAre("column3", "column4", "column5", "column6"));
}

/// Forty rows of x, y and z with decimals, each between what `before` and `after` give it.
std::string rows_between(const std::function<std::string(int)>& before,
                         const std::function<std::string(int)>& after) {
  std::string text;
  for (int i = 0; i < 40; ++i) {
    text += fmt::format("{}{:.2f} {:.2f} {:.2f}{}\n", before(i), 500.25 + i * 7 % 11,
                        900.5 + i * 5 % 13, 12.75 + i % 3, after(i));
  }
  return text;
}

std::string nothing(int /*row*/) { return ""; }

TEST(Text, RefusesAPossibleThousandsSeparator) {
  EXPECT_THAT(refusal("X\tY\tZ\n5,096\t1,617\t2,575\n328\t758\t582\n"),
              fails_with("line 2 has \"5,096\" beside whole numbers"));
  EXPECT_THAT(refusal("x,y,z\n\"5,096\",\"1,617\",57\n"), fails_with("thousands separator"));
  EXPECT_THAT(refusal("x y z i\n0.5 0 0 1,202\n1 0 0 328\n"), fails_with("\"1,202\""));
  std::string points = "x;y;z\n";
  for (int i = 0; i < 10; ++i) points += "5.096;1.617;2.575\n328;758;582\n";
  EXPECT_THAT(refusal(points), fails_with("its point could be"));
  EXPECT_EQ(read("5,096;1,617;2,575\n328;758,5;582\n")[0][0], 5.096);
  EXPECT_EQ(read("5,096;1,617;0\n")[0][0], 5.096);
  EXPECT_EQ(read("5.096 1.617 2.575\n328 758 582\n")[0][0], 5.096);
}

TEST(Text, RefusesAFirstColumnOfTimesButNotASortedX) {
  using Time = double (*)(int);
  for (const Time time : std::to_array<Time>({[](int i) { return 345678.1 + i / 1e3; },
                                              [](int i) { return 345678.1 + i * 7 % 40 / 1e3; },
                                              [](int i) { return 3.1e8 + (i >> 1) / 4.0; },
                                              [](int i) { return i * i / 150.0; }})) {
    const auto before = [&](int i) { return fmt::format("{:.4f} ", time(i)); };
    EXPECT_THAT(refusal(rows_between(before, nothing)), fails_with("names or times"));
  }
  std::string sorted;
  for (int i = 0; i < 40; ++i)
    sorted += fmt::format("{} {}.5 {}.5 0.{}\n", i * i / 150.0, i * 5 % 13, i % 3, i);
  EXPECT_EQ(read(sorted).size(), 40);
}

TEST(Text, RefusesANumericTitleButNotAnIntegerPoint) {
  const std::string rows = rows_between(nothing, nothing);
  for (const std::string title : {"2024 05 17\n", "17 5 2024\n", "40 3 1\n", "1 1 1\n2024 5 17\n"})
    EXPECT_THAT(refusal(title + rows), fails_with("looks like a date or a title"));
  EXPECT_THAT(refusal(rows + "2024 05 17\n"), fails_with("line 41: \"2024 05 17\""));
  EXPECT_THAT(refusal("2024 05 17\n1 2 3\n4 5 6\n"), fails_with("line 1"));
  for (const std::string point : {"505 901 13\n", "0 0 0\n", "2024.0 5 17\n"})
    EXPECT_EQ(read(point + rows).size(), 41);
}

TEST(Pts, InfersFromTheValuesWhetherColourComesFirst) {
  const auto names_with = [](const char* rest) {
    const std::string text = rows_between(nothing, [&](int) { return rest; });
    return fmt::to_string(fmt::join(io::read_pts(text, {}).names(), ","));
  };
  for (const char* rest : {" 120 78 63 1202", " 120 78 63 -9", " 120 78 63 0.5", " .1 .2 .3 -4"})
    EXPECT_EQ(names_with(rest), "x,y,z,red,green,blue,intensity");
  for (const char* rest : {" -1613 52 70 64", " 90 52 70 64", " 0.5 52 70 64", " 9 900 800 700"})
    EXPECT_EQ(names_with(rest), "x,y,z,intensity,red,green,blue");
  EXPECT_THAT([&] { names_with(" 9 0.6 0 -0.8"); }, fails_with("--columns"));
}

TEST(Text, TakesUnitsAndDegreesFromItsHeader) {
  EXPECT_EQ(io::read_text("Easting (ft),Northing (ft),Elev (m)\n1,2,3\n", {}).crs->horizontal,
            0.3048);
  EXPECT_EQ(io::read_text("x_mm,y_mm,z_m\n1,2,3\n", {}).crs->vertical, 1);
  EXPECT_EQ(io::read_text("X Y Z Class\n[mm] [mm] [mm]\n1 2 3 4\n", {}).crs->vertical, 0.001);
  EXPECT_EQ(io::read_text("A [ft],B [ft],C [ft]\n1,2,3\n", {{"y", "x", "z"}}).crs->horizontal,
            0.3048);
  EXPECT_TRUE(io::read_text("East,North,Elevation (ft)\n1,2,3\n", {}).unclear_unit);
  EXPECT_NE(io::read_text("lat,lon,alt\n1,2,3\n", {}).crs->unusable_reason, "");
  EXPECT_FALSE(io::read_text("lat,lon,east,north,alt\n1,2,3,4,5\n", {}).crs);
}

TEST(Ptx, AppliesEachScansPoseAndKeepsRowsWithoutAReturn) {
  const std::string header =
      "2\n1\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 20 30 1\n";
  const std::string text = header + "0 0 0 0.5\n1 2 3 0.25\n";
  const Tensor rows = values_of(io::read_ptx(text, {}));
  EXPECT_TRUE(rows[0][0].isnan().item<bool>());
  EXPECT_TRUE(near(rows[1], at::tensor({8.0, 21.0, 33.0, 0.25})));
  EXPECT_THAT([&] { io::read_ptx(header + "1 2 3 4\n", {}); }, fails_with("cut short"));
}

}  // namespace
}  // namespace pointveil::test
