#include "server/replay/inspect.hpp"

#include <array>
#include <utility>

#include "server/replay/records.hpp"
#include "server/replay/spectator.hpp"

namespace kerf {
namespace {

void add_to_info(ReplayInfo& info, const ReplayRecord& record) {
  const auto add_cuts = [&](const std::vector<StrokeReport>& strokes) {
    for (const StrokeReport& stroke : strokes) info.cuts += stroke.cuts;
  };
  if (const auto* tick = std::get_if<TickRecord>(&record)) {
    ++info.ticks;
    info.strokes += tick->inputs.strokes.size();
    add_cuts(tick->strokes);
  } else if (const auto* abandon = std::get_if<AbandonRecord>(&record)) {
    add_cuts(abandon->strokes);
  } else if (const auto* arena = std::get_if<ArenaRecord>(&record)) {
    info.arena = arena->name;
    info.mode = arena->mode;
  } else if (const auto* segment = std::get_if<SegmentRecord>(&record)) {
    info.segments.push_back({segment->head, info.ticks});
  } else if (const auto* note = std::get_if<NoteRecord>(&record); note && note->kind == RecordKind::kName) {
    info.players[note->player] = {note->player, note->text, note->account};
  } else if (const auto* result = std::get_if<MatchResult>(&record)) {
    info.result = *result;
    info.cuts = result->cuts;
  }
}

class EventLister {
 public:
  explicit EventLister(const std::function<void(const ReplayEvent&)>& take) : take_{take} {}

  void operator()(const ArenaRecord& /*arena*/) {}

  void operator()(const SegmentRecord& segment) {
    lose_unanswered();
    spectator_.emplace();
    start_ = segment.head.start;
    events_.push_back(
        {tick_, segment.state ? EventKind::kResume : EventKind::kStart, {}, segment.head.build});
  }

  void operator()(const TickRecord& record) {
    ++tick_;
    for (const PlayerId player : record.inputs.leaves) events_.push_back({tick_, EventKind::kLeave, player});
    for (const JoinInput& join : record.inputs.joins) {
      events_.push_back({tick_, EventKind::kJoin, join.player, "", raw(join.team)});
    }
    for (const MessageInput& message : record.inputs.messages) {
      std::string digits;
      for (const std::uint8_t byte : message.data) digits += hexadecimal(byte).substr(14);
      events_.push_back({tick_, EventKind::kMessage, message.player, digits});
    }
    for (const auto& [player, key] : record.inputs.presses)
      events_.push_back({tick_, EventKind::kPress, player, key});
    for (const StrokeInput& stroke : record.inputs.strokes)
      unanswered_[{stroke.ticket, stroke.player}] = stroke;
    answer(record.strokes);
  }

  void operator()(const AbandonRecord& record) { answer(record.strokes); }

  void operator()(const PacketRecord& record) {
    try {
      spectator_->read(record.packet, [this](const ServerMessage& message) {
        if (const auto* changes = std::get_if<Changes>(&message)) note_scores(*changes);
      });
    } catch (const Malformed& error) {
      throw BadFile{BadFile::Kind::kDamaged,
                    "damaged: the spectator's stream at tick " + std::to_string(tick_) + ": " + error.what()};
    }
    hand_over();
  }

  void operator()(const NoteRecord& note) {
    const auto add = [&](EventKind kind, std::string_view detail, std::int64_t number = 0) {
      events_.push_back({tick_, kind, note.player, std::string{detail}, number});
    };
    if (note.kind == RecordKind::kConnect) add(EventKind::kConnect, "");
    if (note.kind == RecordKind::kDrop) add(EventKind::kDrop, note.text);
    if (note.kind == RecordKind::kKick) add(EventKind::kKick, note.text);
    if (note.kind == RecordKind::kOmitted) add(EventKind::kOmitted, "", note.number);
    if (note.kind == RecordKind::kRefusal)
      add(EventKind::kRefusal, name_of(static_cast<StrokeOutcome>(note.number)));
  }

  void operator()(const MatchResult& result) {
    lose_unanswered();
    events_.push_back({tick_, EventKind::kEnd, {}, std::string{name_of(result.ending)}});
  }

  /// A tick's scores come with a later packet, so events wait for that.
  void hand_over() {
    for (const ReplayEvent& event : events_) take_(event);
    events_.clear();
  }

  /// Far more than the ticks between two packets can have.
  [[nodiscard]] bool crowded() const { return events_.size() + unanswered_.size() > 1 << 15; }

  void lose_unanswered() {
    for (auto& [key, stroke] : std::exchange(unanswered_, {})) {
      events_.push_back({tick_, EventKind::kStroke, key.second, "lost", 0, 0, 0, 0, std::move(stroke)});
    }
  }

 private:
  void answer(const std::vector<StrokeReport>& reports) {
    for (const StrokeReport& report : reports) {
      auto asked = unanswered_.extract({report.ticket, report.player});
      events_.push_back({tick_, EventKind::kStroke, report.player, std::string{name_of(report.outcome)}, 0,
                         report.points, report.cuts, report.rewind,
                         asked ? std::move(asked.mapped()) : StrokeInput{}});
    }
  }

  void note_scores(const Changes& changes) {
    for (const Score& score : changes.scores) {
      const std::int64_t change =
          std::int64_t{score.points} - std::exchange(totals_[score.player], score.points);
      if (change == 0) continue;
      const Tick tick = changes.tick - start_;
      events_.insert(std::ranges::upper_bound(events_, tick, {}, &ReplayEvent::tick),
                     {tick, EventKind::kScore, score.player, "", score.points, change});
    }
  }

  const std::function<void(const ReplayEvent&)>& take_;
  std::vector<ReplayEvent> events_;
  std::map<std::pair<std::uint32_t, PlayerId>, StrokeInput> unanswered_;  // By ticket.
  std::map<PlayerId, std::int32_t> totals_;
  std::optional<Spectator> spectator_;
  Tick start_ = 0;
  Tick tick_ = 0;
};

}  // namespace

ReplayInfo describe_replay(const ReplaySource& source) {
  ReplayInfo info;
  RecordReader reader{source};
  while (const std::optional<ReplayRecord> record = reader.next()) add_to_info(info, *record);
  info.unfinished = reader.unfinished();
  return info;
}

std::map<PlayerId, ReplayPlayer> players_in(const ReplaySource& source) {
  ReplayInfo info;
  try {
    RecordReader reader{source};
    while (const std::optional<ReplayRecord> record = reader.next()) add_to_info(info, *record);
  } catch (const BadFile&) {
    return std::move(info.players);
  }
  return std::move(info.players);
}

std::string_view name_of(EventKind kind) {
  static constexpr std::array<std::string_view, 14> kNames{"start",   "resume",  "connect", "drop",  "kick",
                                                           "join",    "leave",   "message", "press", "stroke",
                                                           "refusal", "omitted", "score",   "end"};
  return kNames.at(raw(kind));
}

void list_events(const ReplaySource& source, const std::function<void(const ReplayEvent&)>& take) {
  EventLister lister{take};
  try {
    RecordReader reader{source};
    while (const std::optional<ReplayRecord> record = reader.next()) {
      std::visit(lister, *record);
      if (!lister.crowded()) continue;
      lister.lose_unanswered();
      lister.hand_over();
    }
  } catch (const BadFile&) {
    lister.hand_over();
    throw;
  }
  lister.hand_over();
}

}  // namespace kerf
