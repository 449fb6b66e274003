#include <map>

#include <gtest/gtest.h>

#include "protocol/client/playback_clock.hpp"
#include "tests/protocol/support.hpp"

namespace kerf::test {
namespace {

using namespace std::chrono_literals;

// A server that sends a frame at every even tick, a link, and a game that draws every 5 ms.
class Playback : public testing::Test {
 protected:
  /// What a stretch of drawing was like.
  struct Viewing {
    double slowest = 1e9;  // Ticks shown for each that passed.
    double fastest = 0;
    double starved = 0;  // The share of draws that were past the newest frame.
  };

  Viewing watch(Duration length) {
    constexpr Duration kDraw = 5ms;
    Viewing viewing;
    const auto draws = length / kDraw;
    for (auto draw = draws; draw > 0; --draw) {
      now += kDraw;
      carry();
      const Moment before = std::exchange(shown, clock.advance(now));
      const double speed =
          static_cast<double>(shown.value - before.value) / Moment::kPerTick / (kDraw / (1.0 * kTickPeriod));
      EXPECT_GE(shown, before);
      viewing.slowest = std::min(viewing.slowest, speed);
      viewing.fastest = std::max(viewing.fastest, speed);
      viewing.starved += shown > Moment::of(newest) ? 1.0 / static_cast<double>(draws) : 0;
    }
    return viewing;
  }

  void carry() {
    for (; next_frame_at <= now; next_frame_at += 2 * kTickPeriod, next_tick += 2) {
      if (link_up) air.emplace(next_frame_at + latency + 1ms * rng.below(jitter_ms + 1), next_tick);
    }
    for (; !air.empty() && air.begin()->first <= now; air.erase(air.begin())) {
      const auto [at, tick] = *air.begin();
      clock.observe(tick, at);
      if (newest > 0 && tick > newest) clock.observe_wait(newest, at);
      newest = std::max(newest, tick);
    }
  }

  /// How far the picture is behind the server, beside the link's own delay.
  [[nodiscard]] Duration lag() const {
    return (Moment::of(next_tick).value - shown.value) * kTickPeriod / Moment::kPerTick -
           (next_frame_at - now) - latency;
  }

  void expect_settled() {
    const Viewing viewing = watch(2s);
    EXPECT_EQ(viewing.starved, 0);
    EXPECT_LT(lag(), PlaybackClock::kMinDelay + 10ms);
    EXPECT_GT(viewing.slowest, 0.95);
    EXPECT_LT(viewing.fastest, 1.05);
  }

  Rng rng;
  PlaybackClock clock;
  Instant now{1h};
  Instant next_frame_at = now;
  Tick next_tick = 1'000'000;
  Duration latency = 50ms;
  unsigned jitter_ms = 0;
  bool link_up = true;
  std::multimap<Instant, Tick> air;
  Tick newest = 0;
  Moment shown;
};

TEST_F(Playback, ShowsTheStartUntilItHearsAnything) {
  EXPECT_EQ(clock.advance(now), Moment{});
  EXPECT_EQ(clock.newest(now), Moment{});
  clock.observe(1, now);
  EXPECT_EQ(clock.advance(now), Moment{});
  EXPECT_EQ(clock.newest(now + kTickPeriod), Moment::of(2));
}

TEST_F(Playback, RunsEvenlyAtTheLeastDelayOnACleanLink) {
  watch(200ms);
  expect_settled();
  EXPECT_EQ(clock.delay(), PlaybackClock::kMinDelay);
}

TEST_F(Playback, WaitsLongerUnderJitterAndLessOnceItPasses) {
  jitter_ms = 80;
  watch(3s);
  const Viewing rough = watch(20s);
  EXPECT_GT(clock.delay(), 70ms);
  EXPECT_LT(rough.starved, 0.03);
  EXPECT_GT(rough.slowest, 0.88);
  EXPECT_LT(rough.fastest, 1.12);
  jitter_ms = 0;
  watch(10s);
  expect_settled();
}

TEST_F(Playback, NeverWaitsLongerThanItsGreatestDelay) {
  jitter_ms = 3000;
  watch(10s);
  EXPECT_LE(clock.delay(), PlaybackClock::kMaxDelay);
  EXPECT_GT(clock.delay(), PlaybackClock::kMaxDelay / 2);
}

TEST_F(Playback, FollowsAChangeOfRouteEitherWayWithoutAJump) {
  watch(3s);
  for (const Duration route : {150ms, 20ms}) {
    latency = route;
    const Viewing change = watch(16s);
    EXPECT_GT(change.slowest, 0.88);
    EXPECT_LT(change.fastest, 1.12);
    expect_settled();
  }
}

TEST_F(Playback, StopsInAnOutageAndCatchesUpAtOnceAfterIt) {
  watch(3s);
  link_up = false;
  watch(3s);
  EXPECT_EQ(shown, Moment::of(newest + PoseTrack::kMaxExtrapolation));
  link_up = true;
  watch(100ms);
  EXPECT_LT(lag(), PlaybackClock::kMaxDelay);
  watch(10s);
  expect_settled();
}

TEST_F(Playback, StaysWithAServerThatSlipped) {
  watch(3s);
  next_frame_at += 5s;
  for (int step = 0; step < 80; ++step) {
    watch(100ms);
    ASSERT_LE(shown, Moment::of(newest + PoseTrack::kMaxExtrapolation));
  }
  watch(3s);
  EXPECT_EQ(watch(12s).starved, 0);
  expect_settled();
}

}  // namespace
}  // namespace kerf::test
