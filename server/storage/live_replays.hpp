// The replays that are being written. Each has a position, which is where it ends once all that waits is
// written. A checkpoint names that position whether it is written or not, and resuming finds out.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "server/replay/blocks.hpp"
#include "server/storage/checkpoint_store.hpp"

namespace kerf {

/// Calls that give a string give the fault, if any. Ids have passed is_match_id.
class LiveReplays {
 public:
  /// `has_result` may throw DiskError.
  LiveReplays(Disk& disk, std::function<bool(std::string_view)> has_result)
      : disk_{disk}, has_result_{std::move(has_result)} {}

  /// Knows a recovered room's replay, and leaves its file alone for now.
  void hold(const RoomCheckpoint& room);
  /// Cuts it back if that is still to do, and writes what waits.
  std::string flush(std::string_view match);

  /// `room` is empty for the last chunk, after which others are ignored.
  std::string append(std::string_view match, ByteView chunk, const std::shared_ptr<const Arena>& arena,
                     std::optional<RoomKey> room);
  void break_off(std::string_view match, std::string_view why);
  /// For a match that is known to have no result yet. The end lies past the position, so that a checkpoint
  /// never includes it and it can be written again.
  std::string end(const MatchResult& result);
  /// Syncs the replays whose ends were written since the last call, as one group. Gives the faults by match.
  std::map<std::string, std::string> sync();
  /// Looks for files that were deleted or cut short, which are then broken off. Says how many were.
  std::size_t check_files();

  /// Each forgets replays as soon as all of them is on the disk.
  void close(std::string_view match);
  void close(RoomKey room);
  std::string retry();

  [[nodiscard]] bool has(std::string_view match) const { return replays_.contains(match); }
  [[nodiscard]] ReplayPosition position_of(std::string_view match) const;
  [[nodiscard]] std::size_t backlog() const { return backlog_; }

 private:
  /// The preamble and the arena, which are the same for each of its matches.
  struct Opening {
    Bytes bytes;
    ReplayPosition position;
  };

  struct Replay {
    std::string path;
    RoomKey room{};
    ReplayPosition written;                  // What the file has, once it is cut back.
    std::shared_ptr<const Opening> opening;  // Null once it is written.
    Bytes waiting;                           // The blocks from there to `position`.
    ReplayPosition position;
    std::string result;  // The end's JSON.

    bool lacks_result = false;  // Its match is known to have had no result, so the file is ours to change.
    bool cut_back = false;      // The file is known to hold `written`.
    bool suspect =
        false;  // A sync may have failed, so the file is checked and written again before the next.
    bool has_last_chunk = false;
    bool dirty = false;  // There is something to do on the disk.
    bool closed = false;
  };
  using Replays = std::map<std::string, Replay, std::less<>>;

  Replays::iterator begin(std::string_view match, const std::shared_ptr<const Arena>& arena);
  void put(Replay& replay, BlockKind kind, ByteView content);
  void keep_waiting(Replay& replay, std::size_t bytes);
  std::string flush(Replays::iterator at);
  std::string cut_back(Replay& replay);
  void write_again(const Replay& replay, std::uint64_t size);
  void write_out(Replay& replay);
  void free_space(const Replay& replay);
  Replays::iterator forget(Replays::iterator at);

  Disk& disk_;
  std::function<bool(std::string_view)> has_result_;
  BlockWriter writer_;
  ArenaMemo<std::shared_ptr<const Opening>> openings_;
  Replays replays_;
  std::set<std::string> unsynced_;
  std::size_t backlog_ = 0;
  std::size_t closed_ = 0;
};

}  // namespace kerf
