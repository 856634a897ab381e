#include "sites/allocation.hpp"

#include <gmock/gmock.h>

namespace shoal::sites {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Phase = hosts::JobState::Phase;

class AnAllocation : public ::testing::Test {
 protected:
  AnAllocation() {
    allocation.on_submitted("7_1", "job 7_1");
    launch();
  }

  void launch() {
    allocation.begin_life({.on_address = [this](const http::Url&) { events.emplace_back("address"); },
                           .on_end = [this](const std::string& how) { events.push_back(how); },
                           .on_expiring =
                               [this](TimePoint end) {
                                 events.push_back(fmt::format("ends at {}", (end - TimePoint()) / 1s));
                               }});
  }

  void report(std::size_t beat, std::size_t life, const std::string& ended = "",
              Clock::duration passed = 1s) {
    const Mail mail{{.beat = beat, .node = "n1", .life = life, .ended = ended}, http::Url::loopback(1)};
    allocation.on_mail(&mail, passed);
  }

  Allocation allocation{120s};
  std::vector<std::string> events;
};

TEST_F(AnAllocation, WaitsInTheQueueForAnyTime) {
  allocation.on_state({Phase::waiting, "Priority"}, {});
  allocation.on_mail(nullptr, 1000h);
  allocation.on_state({Phase::running}, {});
  EXPECT_THAT(events, IsEmpty());
}

TEST_F(AnAllocation, DoesNotTakeTheLastLifesReportForTheNewOnes) {
  report(1, 1, "exited");
  launch();
  report(2, 1, "exited");
  report(3, 2);
  report(4, 2);
  EXPECT_THAT(events, ElementsAre("exited in job 7_1 on n1", "address"));
  EXPECT_EQ(allocation.wanted_life(), 2U);
}

TEST_F(AnAllocation, IsGivenUpForSilenceOnlyOnceTheSchedulerSaysThatItShouldSpeak) {
  report(1, 1);
  report(1, 1, "", 1h);
  EXPECT_TRUE(allocation.suspicious());
  EXPECT_FALSE(allocation.over());
  allocation.on_state({Phase::waiting, "SUSPENDED"}, {});
  report(1, 1, "", 1h);
  allocation.on_state({Phase::running}, {});
  EXPECT_FALSE(allocation.over());

  report(1, 1, "", 121s);
  allocation.on_state({Phase::running}, {});
  EXPECT_THAT(events, ElementsAre("address", "lost job 7_1 on n1, which has not reported for 120 s"));
}

TEST_F(AnAllocation, TellsEachLifeItsEndAndAnyChangeOfIt) {
  allocation.on_state({Phase::running, "", 600s}, TimePoint(0s));
  allocation.on_state({Phase::running, "", 571s}, TimePoint(30s));
  allocation.on_state({Phase::running, "", 840s}, TimePoint(60s));
  launch();
  report(1, 2);
  EXPECT_THAT(events, ElementsAre("ends at 600", "ends at 900", "address", "ends at 900"));
}

TEST(Report, CountsOnlyWhenWholeWhateverTheServerPrinted) {
  const std::string text =
      "beat 12\nlife 2\nended exited with status 1\noutput end 12\noutput port 9\nend 12\n";
  const Report report = read_report(text + "port 8\nend 11\n").value();
  EXPECT_EQ(std::tie(report.life, report.port, report.output), std::tuple(2U, 0, "end 12\nport 9\n"));
  for (std::size_t size = 0; size + 1 < text.size(); ++size) EXPECT_FALSE(read_report(text.substr(0, size)));
  EXPECT_FALSE(read_report("beat 12\nlife 2\nend 13\n"));
}

TEST(Sockets, ShowWhyAServerIsNotHeard) {
  const auto why = [](std::string_view sockets) {
    return why_unheard(read_sockets(sockets), http::Url::resolve("http://10.0.0.7:4242"));
  };
  using ::testing::HasSubstr;
  EXPECT_EQ(why("00000000:1F90 00000000:1F91 "), "It listens on ports 8080, 8081 instead");
  EXPECT_THAT(why("0100007F:1092 00000000000000000000000001000000:1092"),
              HasSubstr("only on 127.0.0.1 and ::1;"));
  for (const char* heard : {"00000000:1092", "0700000A:1092", "00000000000000000000000000000000:1092"})
    EXPECT_THAT(why(heard), HasSubstr("firewall"));
  EXPECT_EQ(why("0100007F 0100007G:1092 00:1092 0100007F:10920 0100007F:"), "");
}

}  // namespace
}  // namespace shoal::sites
