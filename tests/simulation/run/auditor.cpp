#include "tests/simulation/run/auditor.hpp"

#include <set>

#include "server/replay/verify.hpp"
#include "server/storage/replay_file.hpp"

namespace kerf::test {
namespace {

void promise(bool kept, std::string_view what, std::string_view where = {}) {
  if (!kept) throw BrokenPromise{std::string{what} + " " + std::string{where}};
}

std::vector<Standing> standings_in(const MatchResult& result) {
  std::vector<Standing> standings;
  for (const Placing& place : result.ranking) {
    if (!place.left) standings.push_back({place.player, place.team, place.points, place.rank});
  }
  return standings;
}

}  // namespace

void Auditor::check_rooms() {
  if (!world_.server_is_up()) return;
  for (const Listing* listing : world_.front().directory().list()) {
    const Room* room = world_.room(listing->spec.id);
    if (room == nullptr) continue;
    promise(room->match().ledger().balances(), "the ledger does not balance in", listing->spec.id);
    promise(room->match().fragments().size() <= kMaxFragments, "too many fragments in", listing->spec.id);
    trace_ = trace_ * 1'000'003 + room->match().hash();
  }
  for (const HostStats* stats : {&world_.stats(0), &world_.stats(1)}) {
    promise(stats->room_failures.get() == 0, "a room failed");
    promise(stats->bad_messages.get() + stats->dropped_not_a_packet.get() == 0,
            "the server could not read a bot");
  }
}

void Auditor::check_bot(SimBot& bot) {
  const ClientCounts& counts = bot.client().counts();
  promise(counts.desyncs == 0, "a desync in", bot.room());
  promise(counts.stray_results == 0, "a stroke was answered twice in", bot.room());
  trace_ = trace_ * 1'000'003 + counts.bytes_received;

  const Mirror& mirror = bot.mirror();
  if (mirror.round().phase == Phase::kResults && mirror.round().storage == Storage::kStored) {
    note_ranking(mirror.match(), mirror.round().ranking);
  }
  const Room* room = world_.room(bot.room());
  // For a while after a crash, a client believes in a connection that is gone.
  if (room == nullptr || bot.client().state() != ClientState::kConnected ||
      bot.dialled_at() < world_.started_at())
    return;
  for (const SeatReport& seat : room->report().seats) {
    promise(seat.backlog <= 2 * kMaxBacklogBytes, "a backlog has no bound in", bot.room());
    // With everything acknowledged, the mirror has the news of this very tick.
    if (seat.player == bot.player() && seat.connected && seat.backlog == 0) compare(bot, *room);
  }
}

void Auditor::compare(SimBot& bot, const Room& room) {
  const Mirror& mirror = bot.mirror();
  const Match& match = room.match();
  promise(mirror.in_step() && mirror.match() == room.status().match, "a mirror shows another match in",
          bot.room());
  promise(std::ranges::count_if(mirror.fragments(), &MirrorFragment::alive) == std::ssize(match.fragments()),
          "a mirror has other fragments in", bot.room());
  for (const FragmentState& truth : match.fragments()) {
    const MirrorFragment* copy = mirror.find(truth.info->id);
    promise(copy != nullptr && copy->alive() && *copy->info.shape == *truth.info->shape &&
                copy->info.colour == truth.info->colour && copy->info.tag == truth.info->tag &&
                copy->info.anchored == truth.info->anchored,
            "a mirror has another fragment in", bot.room());
  }
  promise(std::ranges::equal(mirror.scores(), match.scores()) &&
              std::ranges::equal(mirror.mode_state(), match.mode_state()),
          "a mirror has other scores or another state of the mode in", bot.room());
  ++counts_.mirrors_compared;
}

void Auditor::retire(SimBot& bot) {
  check_bot(bot);
  const sim::Tally& tally = bot.tally();
  promise(tally.strokes_unanswered == 0, "a stroke was not answered in", bot.room());
  if (bot.done()) {
    promise(tally.strokes_sent == tally.strokes_answered + tally.strokes_lost, "a stroke went missing in",
            bot.room());
  }
  counts_.strokes += tally.strokes_answered;
  counts_.rejoins += std::max<std::uint64_t>(bot.client().counts().connections, 1) - 1;
}

void Auditor::note_ranking(const std::string& match, const std::vector<Standing>& ranking) {
  promise(seen_.try_emplace(match, ranking).first->second == ranking, "players saw two results of", match);
}

void Auditor::collect() {
  if (!world_.server_is_up()) return;
  const bool queued = world_.storage().read([this](Store& store) {
    const Attempt<ResultPage> page = store.results_after(cursor_, 3);
    if (page.fault.empty() && !world_.disk().crashed()) take(page.value);
  });
  promise(queued || world_.disk_stalled, "the storage queue refused a read");
}

void Auditor::take(const ResultPage& page) {
  promise(page.skipped.empty(), "a result is unreadable");
  for (const StoredResult& stored : page.results) collected_.push_back(stored.result);
  cursor_ = page.cursor;
}

void Auditor::check_storage(bool lossless) {
  constexpr std::size_t kAll = 100'000;
  Store store{world_.disk()};
  take(store.results_after(cursor_, kAll).value);
  const auto files = std::ranges::count_if(world_.disk().paths(), [](const std::string& path) {
    return path.starts_with("results/") && path.ends_with(".json");
  });
  promise(std::ssize(collected_) == files, "the backend did not collect each result once");

  std::set<std::pair<std::string, std::uint32_t>> rounds;
  for (const MatchResult& result : collected_) {
    promise(rounds.emplace(result.room, result.round).second, "a round has two results:", result.match);
    promise(store.result(result.match).value.value().result == result, "a result changed:", result.match);
    if (const auto seen = seen_.find(result.match); seen != seen_.end()) {
      promise(seen->second == standings_in(result), "players saw another result of", result.match);
      seen_.erase(seen);
      ++counts_.results_seen;
    }
    ++counts_.results;
    counts_.match_ticks += result.ticks;

    if (!lossless && !store.has_replay(result.match)) continue;
    const Verification proof = verify_replay(open_replay(world_.disk(), replay_path(result.match)));
    const bool proved = proof.verdict == Verdict::kProved && proof.result->ranking == result.ranking;
    // A disk that fails and then crashes can leave a file that ends before its match starts.
    const bool cut_short = proof.verdict == Verdict::kUnfinished || proof.message.starts_with("cut off");
    promise(proved || (!lossless && cut_short), "a replay fails: " + proof.message, result.match);
    counts_.replays_proved += proved ? 1 : 0;
  }
  promise(seen_.empty(), "a result that players saw is lost:", seen_.empty() ? "" : seen_.begin()->first);
}

}  // namespace kerf::test
