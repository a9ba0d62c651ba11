#include "pointveil/report/report.h"

#include "pointveil/report/curves.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Page, EscapesTextFromUsers) {
  const std::string title = "</script><b>{{data}}<!--";
  const std::string html = report::Page{.title = title}.html();
  const size_t begin = html.find('>', html.find("id=\"data\"")) + 1;
  const std::string data = html.substr(begin, html.find("</script>", begin) - begin);
  EXPECT_EQ(Json::parse(data)["title"], title);
  EXPECT_THAT(data, testing::Not(testing::HasSubstr("<")));
}

TEST(Curves, AverageALongRunDownTo400Points) {
  report::Curves curves(99'999);
  for (int64_t step = 0; step < 100'000; ++step) curves.add("x", step, static_cast<double>(step));
  const Json points = curves.to_json()["x"];
  EXPECT_EQ(points.size(), 400);
  EXPECT_EQ(points[0], (Json{249, 124.5}));
}

}  // namespace
}  // namespace pointveil::test
