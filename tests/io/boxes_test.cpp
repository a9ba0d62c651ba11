#include <numbers>

#include "pointveil/io/boxes/box_text.h"
#include "pointveil/io/boxes/kitti_label.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(BoxText, GivesTheSameBoxHoweverItWasSaved) {
  for (const char* text :
       {"1.5 -2 3 4 5 6 0.5 night stand",
        "\xEF\xBB\xBF\r\n 1.5\t-2\t3\t4\t5\t6\t0.5\tnight stand\r\n\r\n",
        "1.5, -2, 3, 4, 5, 6, 0.5, \"night stand\",,\n,,,,\n", "1,5;-2;3;4;5;6;0,5;night stand\n",
        "1,5 -2 3 4 5 6 0,5 night stand\n",
        "# x y z dx dy dz yaw class\n# not degrees\n1.5 | -2 | 3 | 4 | 5 | 6 | 0.5 | night stand\n",
        "x,y,z,l,w,h,yaw,class,tilt\nm,m,m,m,m,m,rad,,deg\n1.5,-2,3,4,5,6,0.5,night stand,9\n",
        "x, y, z, dx, dy, dz, yaw, class\n1.5, -2, 3, 4, 5, 6, 0.5, night stand\n",
        "x,y,z,l,w,h,yaw,class\n(m),m,m,m,m,m,deg,\n1.5,-2,3,4,5,6,28.64788976,night stand\n",
        ("Room 12, labelled on 3 May 2026\n\nX,Y,Z,DX,DY,DZ,Yaw,Class\n1.5,-2,3,4,5,6,0.5,night "
         "stand\n"),
        ("# format: [x y z dx dy dz heading_angle category_name]\n1.5 -2 3 4 5 6 0.5 night stand # "
         "by the door"),
        "# x y z is the centre and dx dy dz the size\n1.5 -2 3 4 5 6 0.5 night stand",
        "name,x,y,z,l,w,h,yaw,class_id,class_name\nbox 1,1.5,-2,3,4,5,6,0.5,7,night stand",
        "# x y z dx dy dz yaw class\n1.5 -2 3 4 5 6 0.5 night stand\n# the end\n",
        ("id;Label;Height (m);Width;Length;center_x;center_y;center_z;Heading (deg);note\n"
         "7;night stand;6;5;4;1.5;-2;3;28.64788976;\n")}) {
    const std::vector<Object> objects = io::parse_boxes(text);
    ASSERT_EQ(objects.size(), 1) << text;
    EXPECT_EQ(objects[0].label, "night stand") << text;
    EXPECT_TRUE(
        near(as_tensor({&objects[0].box, 1})[0], at::tensor({1.5, -2., 3., 4., 5., 6., 0.5}), 1e-9))
        << text;
  }
  EXPECT_EQ(io::parse_boxes("0 0 0 1 1 1 0 3.000e+00")[0].label, "3");
  EXPECT_EQ(io::parse_boxes("0\t0\t0\t1\t1\t1\t0\ttype 1")[0].label, "type 1");
  for (const char* none : {"", "\n", "# nothing here\n", "# room 12\nx,y,z,dx,dy,dz,yaw,class\n"})
    EXPECT_TRUE(io::parse_boxes(none).empty());
}

TEST(BoxText, NamesTheLineAndTheCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"0 0 0 1 1 1 0 a\n0 0 0 1 1 1 a", "line 2: it has 7 values"},
           {"0 0 0 1 1 1 a\n0 0 0 1 1 1 0 a", "line 1: it has 7 values"},
           {"0 0 0 1 1 1 0 a 0.93", "it has 9 values"},
           {"a 0 0 0 1 1 1 0", "where a number belongs"},
           {"0 0 0 1 0 1 0 a", "above 0"},
           {"0 nan 0 1 1 1 0 a", "not finite"},
           {"0 0 0 1 1 1 90 a", "yaw_deg"},
           {"0 0 0 1 1 1 0 -1", "whole number from 0"},
           {"x y z dx dy dz class\n", "must name each"},
           {"scanned by the north team\n", "leave it empty"}}) {
    EXPECT_THAT([&] { io::parse_boxes(text); }, fails_with(cause)) << text;
  }
}

TEST(KittiLabel, MatchesAConversionCalculatedByHand) {
  const auto camera = io::Camera::parse(
      "P2: 100 0 600 0 0 100 200 0 0 0 1 0\nR0_rect: 1 0 0 0 1 0 0 0 1\n"
      "Tr_velo_to_cam: 0 -1 0 0 0 0 -1 0 1 0 0 -1\n");
  const Box box = io::KittiLabel::parse("Car 0 0 0 0 0 0 0 1.5 2 4 3 1 11 0\n", camera).at(0).box;
  EXPECT_TRUE(near(as_tensor({&box, 1})[0],
                   at::tensor({12., -3., -0.25, 4., 2., 1.5, -std::numbers::pi / 2})));
  // Its near side is 10 m away and its far side 12, from 1 m to 5 m to the right.
  EXPECT_EQ(io::KittiLabel::of("Small car", box, 0.5, camera).line(camera),
            "Small_car -1.00 -1 -0.27 608.33 195.00 650.00 210.00 1.50 2.00 4.00 3.00 1.00 11.00 "
            "0.00 0.5000\n");
  EXPECT_TRUE(camera.sees({5, 0, 0}));
  EXPECT_FALSE(camera.sees({-5, 0, 0}));
  EXPECT_FALSE(camera.sees({2, 7, 0}));
}

TEST(KittiLabel, IsWrittenBackAsItWasRead) {
  const char* shared = std::getenv("POINTVEIL_TEST_DATA");
  if (shared == nullptr || *shared == '\0') GTEST_SKIP() << "POINTVEIL_TEST_DATA is not set";
  const Path training = Path(shared) / "data/kitti/training";
  int64_t count = 0;
  for (const Path& file : std::filesystem::directory_iterator(training / "label_2")) {
    const auto camera = io::Camera::parse(MappedFile(training / "calib" / file.filename()).bytes());
    const std::string text(MappedFile(file).bytes());
    std::istringstream words(text);
    for (const io::KittiLabel& label : io::KittiLabel::parse(text, camera)) {
      std::istringstream written(label.line(camera));
      for (std::string ours, theirs; written >> ours && words >> theirs; ++count) {
        if (ours != theirs) EXPECT_NEAR(std::stod(ours), std::stod(theirs), 0.00501) << file;
      }
    }
  }
  EXPECT_GE(count, 15 * 112);
}

}  // namespace
}  // namespace pointveil::test
