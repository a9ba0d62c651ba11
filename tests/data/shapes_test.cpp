#include "pointveil/data/objects/labelled_shapes.h"
#include "pointveil/data/objects/surface.h"
#include "pointveil/io/readers.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using data::ClassNames;

std::string triangle(int height) {
  return fmt::format("v 0 0 0\nv 1 0 0\nv 0 {} 0\nf 1 2 3\n", height);
}

data::LabelledShapes labelled(const Scratch& scratch, const std::vector<std::string>& wanted = {}) {
  Monitor silent;
  return data::LabelledShapes::read(data::ShapeSet(scratch.path), wanted, {}, silent);
}

TEST(Surface, IsSampledUniformlyByArea) {
  const io::Geometry mesh =
      io::parse_obj("v 0 0 0\nv 3 0 0\nv 0 3 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\nf 4 5 6\n");
  Random random("surface");
  const PointCloud sample = data::sample_surface(mesh, 20'000, random);
  // Centroids (1, 1, 0) and (1/3, 1/3, 1), with areas of 9 to 1.
  EXPECT_TRUE(near(sample.xyz.mean(0) + at::tensor(sample.origin),
                   at::tensor({0.9333, 0.9333, 0.1}), 0.015));
}

TEST(Shapes, DependOnTheirContentAlone) {
  const Scratch scratch;
  scratch.write("a.obj", triangle(1));
  scratch.write("b.obj", triangle(2));
  scratch.write("deep/er/Z é.OBJ", triangle(1));
  Monitor silent;
  const auto shapes =
      data::read_shapes(data::DatasetIndex::of(scratch.path).entries, {}, {}, silent);
  ASSERT_EQ(shapes.size(), 3);
  EXPECT_TRUE(shapes[0].points().xyz.equal(shapes[2].points().xyz));
  EXPECT_EQ(shapes[0].hash, shapes[2].hash);
  EXPECT_NE(shapes[0].hash, shapes[1].hash);
}

TEST(LabelledShapes, TakeSplitsAndClassesFromFoldersInEitherOrderAndAnyCase) {
  const Scratch scratch;
  scratch.write("Train/Nut/a.obj", triangle(1));
  scratch.write("bolt/train/a.obj", triangle(2));
  scratch.write("val/nut/a.obj", triangle(3));
  const auto shapes = labelled(scratch);
  EXPECT_THAT(shapes.classes, testing::ElementsAre("bolt", "Nut"));
  EXPECT_EQ(shapes.held_out_name, "val");
  EXPECT_THAT(as_vector(shapes.classes_of(shapes.held_out)), testing::ElementsAre(1));
  EXPECT_THAT([&] { labelled(scratch, {"bolt", "nutt"}); }, fails_with("no class 'nutt'"));
}

TEST(LabelledShapes, HoldOutAboutAFifthOfEachClassWithoutSplittingCopies) {
  const Scratch scratch;
  for (int i = 0; i < 40; ++i) {
    scratch.write(fmt::format("{}/{}.obj", i < 20 ? "a" : "b", i), triangle(1 + i / 2));
  }
  const auto shapes = labelled(scratch);
  const auto from_a_tenth_to_a_third = testing::AnyOf(2, 4, 6);
  EXPECT_THAT(as_vector(shapes.classes_of(shapes.held_out).bincount()),
              testing::ElementsAre(from_a_tenth_to_a_third, from_a_tenth_to_a_third));
  for (const data::Shape& shape : shapes.held_out) {
    EXPECT_EQ(std::ranges::count(shapes.train, shape.hash, &data::Shape::hash), 0);
  }
}

std::vector<std::string> places_in(const std::vector<std::string>& files) {
  const Scratch scratch;
  for (const std::string& file : files) scratch.write(file, "");
  const auto index = data::DatasetIndex::of(scratch.path);
  Monitor silent;
  index.training_split(silent);
  std::vector<std::string> places;
  for (const data::FileRecord& entry : index.entries) {
    places.push_back(
        fmt::format("{}:{}{}", name_of(entry.split), entry.folder, entry.labels ? "+" : ""));
  }
  return places;
}

TEST(DatasetIndex, TellsAClassNamedTrainFromTheSplit) {
  EXPECT_THAT(places_in({"car/train/a.obj", "train/test/a.obj", "train/train/a.obj"}),
              testing::ElementsAre("train:car", "test:train", "train:train"));
  EXPECT_THAT(places_in({"test/train/a.obj", "train/train/a.obj"}),
              testing::ElementsAre("test:train", "train:train"));
  EXPECT_THAT([] { places_in({"car/a.obj", "plane/a.obj", "train/a.obj"}); },
              fails_with("If it is a class"));
}

TEST(DatasetIndex, FindsTheSplitsAndLabelsOfArrays) {
  EXPECT_THAT(places_in({"m_val_points.npy", "m_val_labels.npy", "points_test.npy",
                         "spare_parts.npy", "train.npy", "train_labels.npy"}),
              testing::ElementsAre("val:+", "test:", "all:", "train:+"));
}

TEST(ClassNames, ReadAsPeopleSaveThem) {
  const ClassNames expected{{2, "bare ground"}, {6, "roof"}};
  for (const char* text :
       {"2 bare ground\n6 roof",
        "\xEF\xBB\xBF"
        "2\tbare ground\r\n\r\n6\troof\r\n",
        "code;name\n2;bare ground;;\n;;\n6;roof;;\n", "\"2\",\"bare ground\"\n\"6\",\"roof\"\n"}) {
    EXPECT_EQ(data::parse_class_names(text), expected) << text;
  }
  EXPECT_EQ(data::parse_class_names("bed\n\nchair\n"), (ClassNames{{0, "bed"}, {1, "chair"}}));
  EXPECT_THAT([] { data::parse_class_names("2 ground\nroof\n"); }, fails_with("\"roof\" does not"));
  EXPECT_THAT([] { data::parse_class_names("2 a\n2 b\n"); }, fails_with("repeats"));
  EXPECT_THAT([] { data::parse_class_names("bed\nT\xFCr\n"); },
              fails_with("line 2: it is not UTF-8"));
}

}  // namespace
}  // namespace pointveil::test
