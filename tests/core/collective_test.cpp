#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Collective, GathersMergesAndLetsTheLeaderWorkAlone) {
  on_two_ranks([](int64_t rank) {
    const Json result{{"files", 1 + rank},
                      {"names", std::vector(rank + 1, std::string(rank, 'x'))}};
    EXPECT_EQ(merged_over_ranks(result), Json::parse(R"({"files": 3, "names": ["", "x", "x"]})"));
    EXPECT_EQ(run_on_leader([&] { return 10 * rank + context().collective->size(); }), 1);
  });
}

}  // namespace
}  // namespace pointveil::test
